"""The score stage: `pairs` in, `relations` out."""

from collections import Counter

from model.edt.tags import TAG_COLUMNS
from model.relations.loading import load_scorer, scorer_folder
from schemas.errors import RelweaveError
from schemas.settings import Settings
from schemas.tables import REJECTS, RELATIONS, Tables
from transforms.isolation import isolate_tables
from transforms.job import Job, job_ontology
from transforms.recipes import stage_recipes
from transforms.shards import Shard
from transforms.shipping import unpacked

_NEEDED = {
    "documents": ["doc_id", "source", "text"],
    "sentences": ["doc_id", "start", "end", "words", *TAG_COLUMNS],
    "pairs": None,
}


def score(tables: Tables, settings: Settings) -> Tables:
    """Returns `relations` and `rejects`, from `documents`, `sentences` and `pairs`."""
    scorer = load_scorer(settings) if len(tables["pairs"]) else None
    if scorer is None:
        return {"relations": RELATIONS.empty_table(), "rejects": REJECTS.empty_table()}
    needed = {name: tables[name] for name in _NEEDED}
    return isolate_tables(lambda part: {"relations": scorer.relations(part)}, needed, "score")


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
        tables = {name: steps.read(shard, name, columns) for name, columns in _NEEDED.items()}
        return score(tables, job.settings), Counter()

    is_scored = scorer_folder(job.settings) is not None
    return steps.run(shard, "score", recipe or job.recipes["score"], work) if is_scored else shard
