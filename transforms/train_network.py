"""`train --method edt`, `joint` and `annotator`."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress

import loky
import torch

from model import store
from model.annotator.documents import split_documents
from model.annotator.examples import examples_of, with_trees
from model.annotator.loading import LazyAnnotator, annotator_folder
from model.annotator.training import AnnotatorTask
from model.edt.training import EdtTask
from model.joint.training import JointTask
from model.neural.devices import find_gpus
from model.neural.training import fit
from schemas.card import AnnotatorCard, TrainingOptions
from schemas.document import Document
from schemas.errors import BadInput, RelweaveError
from transforms.corpus import annotate_corpus, read_corpus
from transforms.labelled_pairs import labelled_pairs, log_labels
from transforms.overlap import unseen
from transforms.storage import Folder
from transforms.training_job import NetworkPlan, TrainingJob

_LOG = logging.getLogger(__name__)
_Task = EdtTask | JointTask | AnnotatorTask
_MOST_EPOCHS = 40


def train_network(job: TrainingJob, plan: NetworkPlan) -> dict[str, float]:
    return train_task(job, plan, task_of(job, plan))


def train_task(job: TrainingJob, plan: NetworkPlan, task: _Task) -> dict[str, float]:
    device = "cuda" if find_gpus(job.settings.device) else "cpu"
    options = _suited_options(task, plan)
    _LOG.info("Training on %s sentences, on %s", f"{len(task.pieces.lengths):,}", device)

    checkpoint, lasting = store.cache_folder() / "checkpoints" / plan.checkpoint, job.work_folder
    if lasting:
        torch.set_num_threads(loky.cpu_count())  # A cluster's other steps get one core each.
        with suppress(FileNotFoundError):
            Folder(str(checkpoint.parent)).put(plan.checkpoint, lasting.get(plan.checkpoint))

    def keep() -> None:
        if lasting:
            lasting.put(plan.checkpoint, checkpoint.read_bytes())

    scores = fit(task, options, device=device, checkpoint=checkpoint, on_checkpoint=keep)
    if isinstance(task, EdtTask):
        task.calibrate()
        if task.card.calibration is None:
            _LOG.info("Scores are not calibrated: that takes a --dev set with some dozen facts")
    card = job.described(task.card, scores, training=options)
    store.save_model(job.output, card, task.network.cpu().serialize_weights())
    checkpoint.unlink(missing_ok=True)
    torch.cuda.empty_cache()  # Another process may score on this GPU next.
    return scores


def task_of(job: TrainingJob, plan: NetworkPlan) -> _Task:
    task = _TASKS[job.method](job, plan)
    if plan.start_from:
        task.network.start_from(store.model_folder(plan.start_from), task.card)
    return task


def _suited_options(task: _Task, plan: NetworkPlan) -> TrainingOptions:
    """Fits the defaults to the data: a few sentences need more epochs."""

    def defaults(options: TrainingOptions, **new: float) -> TrainingOptions:
        return options.model_copy(update={name: new[name] for name in new.keys() - plan.given})

    options = plan.options
    if isinstance(task, AnnotatorTask) and task.has_parent:
        # At the usual rate, the parser forgets.
        options = defaults(options, learning_rate=5e-4, batch_pieces=512)
    epoch_steps = sum(1 for _ in task.pieces.batches(options.batch_pieces))
    wanted = min(task.least_steps // epoch_steps, _MOST_EPOCHS)
    return defaults(options, epochs=max(options.epochs, wanted))


def _edt_task(job: TrainingJob, plan: NetworkPlan) -> EdtTask:
    train, dev = labelled_pairs(job)
    # Loading an annotator into this process draws random numbers, and only the first time.
    torch.manual_seed(plan.options.seed)
    parent = store.read_card(store.model_folder(plan.start_from)) if plan.start_from else None
    return EdtTask(train, dev, plan.encoder, plan.options, parent)


def _joint_task(job: TrainingJob, plan: NetworkPlan) -> JointTask:
    def labelled(inputs: Sequence[str], role: str) -> list[Document]:
        documents = read_corpus(inputs, job.settings)
        kept = [document for document in documents if document.mentions is not None]
        if not kept:
            raise RelweaveError(f"No document of {role} has entities. A brat .txt needs its .ann")
        if left_out := len(documents) - len(kept):
            _LOG.warning("%d documents of %s have no annotations and are left out", left_out, role)
        return kept

    documents, dev = labelled(job.inputs, "--input"), None
    if job.dev:
        dev = annotate_corpus(unseen(labelled(job.dev, "--dev"), documents), job.settings)
    torch.manual_seed(plan.options.seed)
    try:
        task = JointTask(annotate_corpus(documents, job.settings), dev, plan.encoder)
    except BadInput as error:
        raise RelweaveError(f"In --input, {error}") from error
    log_labels(task.label_counts)
    if task.unusable:
        _LOG.warning("%d relations cannot be used: they join two sentences", task.unusable)
    return task


def _annotator_task(job: TrainingJob, plan: NetworkPlan) -> AnnotatorTask:
    """With no treebank, the built-in annotator is the start, and its trees are the ones to keep."""
    annotator, documents = LazyAnnotator(job.settings), read_corpus(job.inputs, job.settings)
    held_out = unseen(read_corpus(job.dev, job.settings), documents)
    train, dev = (
        examples_of(split_documents(each, annotator)[0]) for each in (documents, held_out)
    )
    log_labels(Counter(span.type for each in train for span in each.mentions))
    if any(each.sentence.heads and each.sentence.upos for each in train):
        torch.manual_seed(plan.options.seed)
        return AnnotatorTask(train, dev, plan.encoder)
    if not train:
        raise RelweaveError("No document of --input has a tree or entities with types")
    parent = annotator_folder(job.settings)
    encoder = parent and store.card_of(parent, AnnotatorCard).encoder
    if not encoder or encoder != plan.encoder.model_copy(update={"neurons": encoder.neurons}):
        raise RelweaveError(
            "With another encoder or language than the annotator's, training needs tags and "
            "trees: add a CoNLL-U treebank to --input"
        )
    train = with_trees(train, annotator)
    torch.manual_seed(plan.options.seed)
    return AnnotatorTask(train, dev, encoder, parent)


_TASKS: dict[str, Callable[[TrainingJob, NetworkPlan], _Task]] = {
    "edt": _edt_task,
    "joint": _joint_task,
    "annotator": _annotator_task,
}
