"""What each stage's results depend on, so that a change redoes what it affects and no more."""

import hashlib
from functools import cache
from pathlib import Path

from model import store
from model.annotator.loading import annotator_folder, only_splits
from model.relations.loading import scorer_folder
from schemas.ontology import JobOntology
from schemas.settings import Settings
from transforms.shards import digest

_PACKAGES = ("model", "schemas", "transforms")


def stage_recipes(settings: Settings, ontology: JobOntology) -> dict[str, str]:
    """A stage also depends on those before it, through its shard's key."""
    annotator, scorer = annotator_folder(settings), scorer_folder(settings)
    learned = [store.model_folder(part.folder) for part in ontology.parts if part.folder]
    parts = {
        "read": (settings.format, settings.text_column, settings.id_column, settings.encoding),
        "annotate": (
            _model(annotator) if annotator else _stanza(settings),
            settings.annotator == "auto",
            only_splits(settings),
            settings.mentions,
            settings.precision,
        ),
        "score": scorer
        and (_model(scorer), settings.precision, settings.threshold, settings.other_languages),
        "group": (
            [part.model_dump_json(exclude={"folder"}) for part in ontology.parts],
            [_model(folder) for folder in learned],
            settings.values and Path(settings.values).name,
        ),
    }
    return {stage: digest(_code(), each) for stage, each in parts.items()}


def _model(folder: Path) -> tuple[str, str]:
    return store.digest(folder), store.read_card(folder).model_dump_json(exclude={"provenance"})


def _stanza(settings: Settings) -> object:
    files = sorted(Path(settings.stanza_dir).rglob("*.pt")) if settings.stanza_dir else []
    return settings.language_code, [(str(file), file.stat().st_mtime_ns) for file in files]


@cache
def _code() -> str:
    """Another release, or an edited checkout, reuses nothing. This covers shipped weights."""
    code = hashlib.sha256()
    for package in _PACKAGES:
        for file in sorted((Path(__file__).parents[1] / package).rglob("*")):
            if file.suffix in (".py", ".json", ".safetensors"):
                code.update(file.read_bytes())
    return code.hexdigest()
