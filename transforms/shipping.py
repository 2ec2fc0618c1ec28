"""Carries a job's models to a cluster's workers through the output folder, which all can reach.

The launcher resolves and compiles each model once. No worker then calls a hub or reads its paths.
"""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import filelock

from model import store
from model.annotator.loading import annotator_folder, only_splits
from model.neural.loading import compile_model
from model.relations.loading import scorer_folder
from schemas.card import CARD_FILE, WEIGHTS_FILE, EncoderSpec, NeuralCard
from transforms.job import Job, Shipment, neural_folders, word_class_encoders
from transforms.shards import digest

_SETTINGS = ("annotator", "model", "stanza_dir")


def ship_models(
    job: Job, encoders: Sequence[EncoderSpec] = (), models: Mapping[str, str] | None = None
) -> Job:
    """Returns the job as another machine can run it.

    `encoders` and `models` are needed besides its own; `shipped_folder` finds the latter by key.
    """
    settings, roles = job.at_launch, {}
    folders: dict[str, tuple[Path, list[str]]] = {}
    own = {"annotator": annotator_folder(settings), "model": scorer_folder(settings)}
    own |= {
        part.folder: store.model_folder(part.folder) for part in job.ontology.parts if part.folder
    }
    own |= {role: store.model_folder(name) for role, name in (models or {}).items()}
    for role, folder in own.items():
        if folder and store.SHIPPED not in folder.parents:
            roles[role] = f"models/{digest(store.digest(folder), store.read_card(folder))}"
            folders[roles[role]] = folder, [CARD_FILE, WEIGHTS_FILE]
    encoders = [*encoders, *word_class_encoders(settings)]
    for folder in neural_folders(settings, job.ontology):
        compiled = compile_model(folder)
        folders[_in_cache(compiled)] = compiled, _files(compiled, "*")
        encoders.append(store.card_of(folder, NeuralCard).encoder)
    for spec in encoders:
        snapshot = store.fetch_encoder(spec)
        folders[_in_cache(store.encoder_folder(spec))] = snapshot, _files(snapshot, "*")
    if own["annotator"] is None and settings.mentions != "given-only" and not only_splits(settings):
        from model.annotator.stanza import model_files

        roles["stanza_dir"] = f"stanza/{job.recipes['annotate']}"
        folders[roles["stanza_dir"]] = model_files(settings.language_code, settings.stanza_dir)

    shared = job.output.steps.folder
    for name, (folder, files) in folders.items():
        for file in files:
            if shared.size(_stored(name, file)) != (folder / file).stat().st_size:
                shared.upload(folder / file, _stored(name, file))
    return replace(job, shipment=Shipment({name: each[1] for name, each in folders.items()}, roles))


def unpacked(job: Job) -> Job:
    """Returns the job with this machine's copies of its models, which the first caller fetches."""
    if job.shipment is None:
        return job
    # A cluster starts one process, or one thread, a core.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    for name, files in job.shipment.folders.items():
        if not (store.cache_folder() / name).exists():
            _fetch(job, name, files)
    paths = {role: str(store.cache_folder() / name) for role, name in job.shipment.roles.items()}
    parts = [
        part.model_copy(update={"folder": part.folder and paths[part.folder]})
        for part in job.ontology.parts
    ]
    options = {role: path for role, path in paths.items() if role in _SETTINGS}
    return replace(
        job,
        settings=job.settings.model_copy(update=options),
        ontology=job.ontology.model_copy(update={"parts": parts}),
        shipment=None,
    )


def shipped_folder(job: Job, role: str) -> str | None:
    """Where `unpacked` puts a model, unless it comes with Relweave and so did not travel."""
    name = job.shipment and job.shipment.roles.get(role)
    return str(store.cache_folder() / name) if name else None


def _fetch(job: Job, name: str, files: list[str]) -> None:
    folder = store.cache_folder() / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            for file in files:
                (partial / file).parent.mkdir(parents=True, exist_ok=True)
                job.output.steps.folder.download(_stored(name, file), partial / file)
            partial.rename(folder)


def _files(folder: Path, pattern: str) -> list[str]:
    return sorted(
        file.relative_to(folder).as_posix() for file in folder.glob(pattern) if file.is_file()
    )


def _in_cache(folder: Path) -> str:
    return folder.relative_to(store.cache_folder()).as_posix()


def _stored(name: str, file: str) -> str:
    """No shard keeps these files, so the commit removes them."""
    return f"model-{digest(name, file)}"
