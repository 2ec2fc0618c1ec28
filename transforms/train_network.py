"""`train --method edt` and `annotator`."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress

import loky
import torch

from model import store
from model.annotator.documents import split_documents
from model.annotator.examples import Example, examples_of
from model.annotator.loading import LazyAnnotator
from model.annotator.training import AnnotatorTask
from model.edt.training import EdtTask
from model.neural.devices import find_gpus
from model.neural.training import fit
from schemas.tables import Tables
from transforms.corpus import annotate_corpus, read_corpus, with_gold_relations
from transforms.storage import Folder
from transforms.training_job import NetworkPlan, TrainingJob

_LOG = logging.getLogger(__name__)


def train_network(job: TrainingJob, plan: NetworkPlan) -> dict[str, float]:
    device = "cuda" if find_gpus(job.settings.device) else "cpu"
    task = _TASKS[job.method](job, plan)
    if plan.start_from:
        task.network.start_from(store.model_folder(plan.start_from))
    _LOG.info("Training on %s sentences, on %s", f"{len(task.pieces.lengths):,}", device)

    checkpoint, lasting = store.cache_folder() / "checkpoints" / plan.checkpoint, job.work_folder
    if lasting:
        torch.set_num_threads(loky.cpu_count())  # A cluster's other steps get one core each.
        with suppress(FileNotFoundError):
            Folder(str(checkpoint.parent)).put(plan.checkpoint, lasting.get(plan.checkpoint))

    def keep() -> None:
        if lasting:
            lasting.put(plan.checkpoint, checkpoint.read_bytes())

    scores = fit(task, plan.options, device=device, checkpoint=checkpoint, on_checkpoint=keep)
    provenance, language = job.provenance.with_scores(scores), job.settings.language_code
    card = task.card.model_copy(update={"provenance": provenance, "language": language})
    store.save_model(job.output, card, task.network.cpu().serialize_weights())
    checkpoint.unlink(missing_ok=True)
    torch.cuda.empty_cache()  # Another process may score on this GPU next.
    return scores


def _edt_task(job: TrainingJob, plan: NetworkPlan) -> EdtTask:
    def tables(inputs: Sequence[str], role: str) -> Tables:
        labelled = with_gold_relations(read_corpus(inputs, job.settings), role)
        return annotate_corpus(labelled, job.settings)

    dev = tables(job.dev, "--dev") if job.dev else None
    weight = plan.options.unlabelled_weight
    train = tables(job.inputs, "--input")
    # Loading an annotator into this process draws random numbers, and only the first time.
    torch.manual_seed(plan.options.seed)
    return EdtTask(train, dev, plan.encoder, unlabelled_weight=weight)


def _annotator_task(job: TrainingJob, plan: NetworkPlan) -> AnnotatorTask:
    def examples(inputs: Sequence[str]) -> list[Example]:
        documents = read_corpus(inputs, job.settings)
        return examples_of(split_documents(documents, LazyAnnotator(job.settings))[0])

    train, dev = examples(job.inputs), examples(job.dev)
    torch.manual_seed(plan.options.seed)
    return AnnotatorTask(train, dev, plan.encoder)


_TASKS: dict[str, Callable[[TrainingJob, NetworkPlan], EdtTask | AnnotatorTask]] = {
    "edt": _edt_task,
    "annotator": _annotator_task,
}
