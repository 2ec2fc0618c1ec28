"""The training job: labelled files in, a model folder out."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import fsspec
import torch

from model import store
from model.annotator.documents import split_documents
from model.annotator.examples import Example, examples_of
from model.annotator.loading import LazyAnnotator
from model.annotator.training import AnnotatorTask
from model.edt.training import EdtTask
from model.neural.loading import choose_device
from model.neural.training import fit
from schemas.card import EncoderSpec, Provenance, TrainingOptions
from schemas.settings import Settings
from schemas.tables import Tables
from transforms.corpus import annotate_corpus, read_corpus, with_gold_relations
from transforms.readers.source import Source
from transforms.sources import find_sources

_LOG = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainingJob:
    method: str
    inputs: Sequence[str]
    dev: Sequence[str]
    output: str
    encoder: EncoderSpec
    options: TrainingOptions
    settings: Settings
    start_from: str | None = None
    licence: str = "unspecified"
    command: str = ""


def train(job: TrainingJob) -> dict[str, float]:
    """Trains, or resumes the same job, and writes the model folder. Returns the dev scores."""
    store.check_output(job.output)
    device = choose_device(job.settings.device)
    sources = [find_sources(inputs, job.settings) for inputs in (job.inputs, job.dev)]
    checkpoint = _checkpoint_path(job, sources)
    torch.manual_seed(job.options.seed)
    task = _TASKS[job.method](job)
    if job.start_from:
        task.network.start_from(store.model_folder(job.start_from))
    _LOG.info("Training on %s sentences, on %s", f"{len(task.pieces.lengths):,}", device)
    scores = fit(task, job.options, device=device, checkpoint=checkpoint)
    provenance = Provenance(
        data=[source.name for source in sources[0]],
        licence=job.licence,
        command=job.command,
        training=job.options,
    ).with_scores(scores)
    language = job.settings.language_code
    card = task.card.model_copy(update={"provenance": provenance, "language": language})
    store.save_model(job.output, card, task.network.serialize_weights())
    checkpoint.unlink()
    return scores


def _edt_task(job: TrainingJob) -> EdtTask:
    def tables(inputs: Sequence[str], role: str) -> Tables:
        labelled = with_gold_relations(read_corpus(inputs, job.settings), role)
        return annotate_corpus(labelled, job.settings)

    dev = tables(job.dev, "--dev") if job.dev else None
    weight = job.options.unlabelled_weight
    return EdtTask(tables(job.inputs, "--input"), dev, job.encoder, unlabelled_weight=weight)


def _annotator_task(job: TrainingJob) -> AnnotatorTask:
    def examples(inputs: Sequence[str]) -> list[Example]:
        documents = read_corpus(inputs, job.settings)
        return examples_of(split_documents(documents, LazyAnnotator(job.settings))[0])

    return AnnotatorTask(examples(job.inputs), examples(job.dev), job.encoder)


_TASKS: dict[str, Callable[[TrainingJob], EdtTask | AnnotatorTask]] = {
    "edt": _edt_task,
    "annotator": _annotator_task,
}


def _checkpoint_path(job: TrainingJob, sources: list[list[Source]]) -> Path:
    """Only the same files, options and output find a checkpoint again."""
    output = fsspec.url_to_fs(job.output)[1]
    identity = repr((job.method, sources, job.encoder, job.options, job.start_from, output))
    name = hashlib.sha256(identity.encode()).hexdigest()[:24]
    return store.cache_folder() / "checkpoints" / f"{name}.safetensors"
