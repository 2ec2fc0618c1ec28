"""The score stage: `pairs` in, `relations` out."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.annotator.loading import only_splits
from model.edt.tags import TAG_COLUMNS
from model.joint.sentences import SENTENCE_COLUMNS
from model.relations.language import english_pairs
from model.relations.loading import load_scorer, scorer_card, scorer_folder
from schemas.document import Reject
from schemas.errors import RelweaveError
from schemas.settings import Settings
from schemas.tables import REJECTS, RELATIONS, Tables, table_of
from transforms.isolation import isolate_tables, stage_reject
from transforms.job import Job, job_ontology
from transforms.recipes import stage_recipes
from transforms.shards import Shard
from transforms.shipping import unpacked

_DOCUMENTS = {"documents": ["doc_id", "source", "text"]}
_SENTENCES = ["doc_id", "start", "end", "words"]
_FOR_PAIRS = {**_DOCUMENTS, "sentences": [*_SENTENCES, "heads", *TAG_COLUMNS], "pairs": None}
_FOR_JOINT = {**_DOCUMENTS, "sentences": [*SENTENCE_COLUMNS, "start", "end"], "mentions": None}


def score(tables: Tables, settings: Settings) -> tuple[Tables, Counter[str]]:
    """Returns `relations` and `rejects`, and what was skipped.

    A joint model also completes `mentions`.
    """
    needed = {name: tables[name] for name in _needed(settings)}
    card, counters = scorer_card(settings), Counter[str]()
    rejects = REJECTS.empty_table()
    if card and card.only_english and settings.other_languages == "skip":
        needed["pairs"], languages, counters["foreign_sentences"] = english_pairs(needed, card)
        rejects = table_of(REJECTS, _foreign_rejects(needed["documents"], languages))
    scorer = load_scorer(settings) if len(needed.get("pairs", tables["sentences"])) else None
    if scorer is None:
        return {"relations": RELATIONS.empty_table(), "rejects": rejects}, +counters
    scored = isolate_tables(scorer.tables, needed, "score")
    scored["rejects"] = pa.concat_tables([rejects, scored["rejects"]])
    if "found" in scored:
        mentions = pa.concat_tables([tables["mentions"], scored.pop("found")])
        documents = pc.index_in(mentions["doc_id"], tables["documents"]["doc_id"].combine_chunks())
        scored["mentions"] = mentions.take(np.lexsort([mentions["start"], documents]))
    return scored, +counters


def _foreign_rejects(documents: pa.Table, languages: Mapping[str, str]) -> Iterator[Reject]:
    for row in documents.select(["source", "doc_id"]).to_pylist() if languages else ():
        if code := languages.get(row["doc_id"]):
            cause = (
                f"the language seems to be {code!r}, and the model reads only English. Give "
                "--language and a --model for it, or --model none"
            )
            yield stage_reject(row["source"], row["doc_id"], "score", cause)


def _needed(settings: Settings) -> Mapping[str, list[str] | None]:
    return _FOR_JOINT if only_splits(settings) else _FOR_PAIRS


def trained_recipe(model: str, job: Job) -> str:
    """The score stage's recipe, once a step of the same pipeline has written the model."""
    if model != job.settings.model:
        raise RelweaveError(f"{model} was trained, but plan_job was not given it as new_model")
    if job.shipment is None:  # A cluster's workers cannot read the launcher's ontology files.
        job_ontology(job.settings)
    here = unpacked(job)
    return stage_recipes(here.settings, here.ontology)["score"]


def score_shard(shard: Shard, job: Job, recipe: str | None = None) -> Shard:
    steps = job.output.steps

    def work() -> tuple[Tables, Counter[str]]:
        needed = _needed(job.settings).items()
        tables = {name: steps.read(shard, name, columns) for name, columns in needed}
        return score(tables, job.settings)

    is_scored = scorer_folder(job.settings) is not None
    return steps.run(shard, "score", recipe or job.recipes["score"], work) if is_scored else shard
