"""The score stage: `pairs` in, `relations` out."""

from model.edt.loading import load_scorer
from schemas.settings import Settings
from schemas.tables import REJECTS, RELATIONS, Tables
from transforms.isolation import isolate_tables
from transforms.output import Output, Shard

_NEEDED = {
    "documents": ["doc_id", "source", "text"],
    "sentences": ["doc_id", "start", "end", "words"],
    "pairs": None,
}


def score(tables: Tables, settings: Settings) -> Tables:
    """Returns `relations` and `rejects`, from `documents`, `sentences` and `pairs`."""
    scorer = load_scorer(settings) if len(tables["pairs"]) else None
    if scorer is None:
        return {"relations": RELATIONS.empty_table(), "rejects": REJECTS.empty_table()}
    needed = {name: tables[name] for name in _NEEDED}
    return isolate_tables(lambda part: {"relations": scorer.relations(part)}, needed, "score")


def score_shard(shard: Shard, output: Output, settings: Settings) -> Shard:
    tables = {name: output.read(shard, name, columns) for name, columns in _NEEDED.items()}
    return output.write(shard, score(tables, settings), "score")
