"""A training job, checked and resolved before anything runs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from model import store
from model.kernels.methods import kernel_of, with_defaults
from model.records.ontologies import load_ontology
from schemas.card import (
    MULTILINGUAL_ENCODER,
    EncoderSpec,
    NeuralCard,
    Provenance,
    RelationCard,
    TrainingOptions,
)
from schemas.errors import RelweaveError
from schemas.kernels import KERNEL_METHODS, KernelMethod, KernelOptions
from schemas.ontology import JobOntology
from schemas.settings import NONE, Settings
from transforms.job import Job, check_annotator
from transforms.output import Output
from transforms.recipes import stage_recipes
from transforms.shards import digest
from transforms.shipping import ship_models, shipped_folder, unpacked
from transforms.sources import find_sources, list_sources
from transforms.storage import Folder

# Epochs, adapter rank, the adapters' learning rate, and word pieces in a batch.
_DEFAULTS = {
    "edt": (10, 16, 1e-3, 512),
    "joint": (8, 16, 1.5e-3, 320),
    "annotator": (12, 48, 2e-3, 1280),
}
_FULL_LEARNING_RATE = 5e-5
_EDT_OPTIONS = {"entity_markers", "unlabelled_weight", "without"}
_ADAPTATION = ("adapter_rank", "layers", "frozen_layers")
# In the model's folder, for as long as a cluster trains it.
_WORK_FOLDER = "_training"

AnyCard = TypeVar("AnyCard", bound=BaseModel)


@dataclass(frozen=True)
class NetworkPlan:
    encoder: EncoderSpec
    options: TrainingOptions
    start_from: str | None
    given: list[str]  # The options that are no defaults. The others may yet follow the data.
    checkpoint: str  # Only the same files, options and output find it again.


@dataclass(frozen=True)
class KernelPlan:
    method: KernelMethod
    options: KernelOptions
    encoder: EncoderSpec | None  # For the word classes.


@dataclass(frozen=True)
class TrainingJob:
    method: str
    inputs: Sequence[str]
    dev: Sequence[str]
    output: str
    settings: Settings
    provenance: Provenance
    network: NetworkPlan | None = None
    kernel: KernelPlan | None = None
    # A records model has neither plan, but has the next two.
    labels: Sequence[str] = ()
    ontology: JobOntology = field(default_factory=lambda: JobOntology(parts=[]))
    carrier: Job | None = None  # Brings the models that training reads to a cluster.

    def described(self, card: AnyCard, scores: dict[str, float], **provenance: object) -> AnyCard:
        """Returns a trained model's card with what this job knows of it."""
        update: dict[str, object] = {
            "provenance": self.provenance.with_scores(scores).model_copy(update=provenance),
            "language": self.settings.language_code,
        }
        if self.settings.threshold is not None and isinstance(card, RelationCard):
            update["threshold"] = self.settings.threshold
        return card.model_copy(update=update)

    @property
    def work_folder(self) -> Folder | None:
        """Outlives a cluster's worker."""
        return self.carrier.output.steps.folder if self.carrier else None


def plan_training(
    inputs: Sequence[str],
    output: str,
    settings: Settings | None = None,
    *,
    method: str = "edt",
    dev: Sequence[str] = (),
    labels: Sequence[str] = (),
    ontology: Sequence[str] = (),
    licence: str = "unspecified",
    command: str = "",
    **options: Any,
) -> TrainingJob:
    """Takes the options of `pipelines.train`."""
    settings = settings or Settings()
    mentions = settings.mentions if "mentions" in settings.model_fields_set else "both"
    settings = settings.model_copy(update={"mentions": mentions})
    if method == "joint":
        if settings.annotator not in ("auto", NONE):
            raise RelweaveError("--annotator has no part in --method joint")
        settings = settings.model_copy(update={"annotator": NONE, "mentions": "given"})
    elif settings.annotator == NONE and method != "records":
        raise RelweaveError(f"--method {method} needs trees, which --annotator none does not give")
    sources = [find_sources(each, settings) for each in (inputs, dev)]
    provenance = Provenance(data=list(inputs), licence=licence, command=command)
    job = TrainingJob(method, inputs, dev, Folder(output).url, settings, provenance)
    options = {name: value for name, value in options.items() if value is not None}
    if method == "records":
        if options:
            raise RelweaveError(f"--{min(options)} has no part in --method records")
        store.check_output(output)
        return replace(job, labels=labels, ontology=load_ontology(ontology))
    if method not in (*_DEFAULTS, *KERNEL_METHODS):
        raise RelweaveError(f"There is no method {method!r}")
    if labels or ontology:
        raise RelweaveError("--labels and --ontology are for --method records")
    files = digest([[each.row() for each in found] for found in sources])
    plan: NetworkPlan | KernelPlan
    if method in KERNEL_METHODS:
        plan = _kernel_plan(method, **options)
        job = replace(job, kernel=plan)
    else:
        plan = _network_plan(method, digest(files, job.output), **options)
        job = replace(job, network=plan)
    store.check_output(output)
    settings = settings.without_model()
    recipes = itemgetter("read", "annotate")(stage_recipes(settings, job.ontology))
    lesson = files, plan, recipes, settings.language_code, settings.threshold, licence
    described = {
        "data": [source.name for source in sources[0]],
        "training": plan.options,
        "fingerprint": digest(lesson),
    }
    return replace(job, settings=settings, provenance=provenance.model_copy(update=described))


def _kernel_plan(
    method: KernelMethod, encoder: str | None = None, revision: str | None = None, **options: object
) -> KernelPlan:
    _refuse_others(method, options, KernelOptions)
    chosen = with_defaults(method, KernelOptions.model_validate(options))
    has_classes = kernel_of(method, chosen).has_word_classes
    if (encoder or revision) and not has_classes:
        raise RelweaveError("--encoder has no part in a kernel with --word_classes 0")
    spec = _encoder(encoder, revision, {}, None, None) if has_classes else None
    return KernelPlan(method, chosen, spec)


def _network_plan(
    method: str,
    files: str,
    encoder: str | None = None,
    revision: str | None = None,
    fine_tune: str = "adapters",
    start_from: str | None = None,
    **options: Any,
) -> NetworkPlan:
    adaptation = {name: options.pop(name) for name in _ADAPTATION if name in options}
    if fine_tune == "full":
        adaptation["adapter_rank"] = None
    _refuse_others(method, options, TrainingOptions)
    epochs, rank, rate, batch_pieces = _DEFAULTS[method]
    parent = store.model_folder(start_from) if start_from else None
    if method == "joint":
        if others := options.keys() & _EDT_OPTIONS:
            raise RelweaveError(f"--{min(others)} has no part in --method joint")
        encoder = encoder or (None if parent else MULTILINGUAL_ENCODER)
    spec = _encoder(encoder, revision, adaptation, parent, rank)
    rate = rate if spec.adapter_rank else _FULL_LEARNING_RATE
    usual = {"epochs": epochs, "learning_rate": rate, "batch_pieces": batch_pieces}
    training, given = TrainingOptions.model_validate(usual | options), sorted(options)
    lesson = digest(method, files, spec, training, given, parent and store.digest(parent))
    return NetworkPlan(spec, training, start_from, given, f"{lesson}.safetensors")


def _refuse_others(method: str, options: Iterable[str], known: type[BaseModel]) -> None:
    if others := set(options) - known.model_fields.keys():
        raise RelweaveError(f"--{min(others)} has no part in --method {method}")


def _encoder(
    name: str | None,
    revision: str | None,
    adaptation: dict[str, int | None],
    parent: Path | None,
    usual_rank: int | None,
) -> EncoderSpec:
    """What is not asked for is as in the model to start from, or else the default."""
    base = EncoderSpec(adapter_rank=usual_rank)
    if parent:
        base = store.card_of(parent, NeuralCard).encoder
    if name or revision:
        from model.neural.encoder import pin_encoder

        adaptation = base.model_dump(exclude={"name", "revision"}) | adaptation
        return pin_encoder(name or base.name, revision, **adaptation)
    return EncoderSpec.model_validate(base.model_dump() | adaptation)


def ship_training(job: TrainingJob) -> TrainingJob:
    """Returns the job as another machine can run it."""
    settings, network = job.settings, job.network
    if not (job.dev and job.ontology.parts):  # Only a given ontology can read relations.
        settings = settings.without_model()
    settings = check_annotator(settings, list_sources(job.inputs, settings))
    output = Output(f"{job.output}/{_WORK_FOLDER}")
    carrier = Job([], output, settings, job.ontology, stage_recipes(settings, job.ontology))
    start = {"start_from": network.start_from} if network and network.start_from else {}
    # Workers have other working directories.
    inputs, dev, labels = (
        [Folder(name).url for name in names] for names in (job.inputs, job.dev, job.labels)
    )
    plan = network or job.kernel
    carrier = ship_models(carrier, [plan.encoder] if plan and plan.encoder else [], start)
    return replace(job, inputs=inputs, dev=dev, labels=labels, carrier=carrier)


def unpacked_training(job: TrainingJob) -> TrainingJob:
    """Returns the job with this machine's copies of the models that it reads."""
    if job.carrier is None:
        return job
    here, network = unpacked(job.carrier), job.network
    if network and (start := shipped_folder(job.carrier, "start_from")):
        network = replace(network, start_from=start)
    return replace(job, settings=here.settings, ontology=here.ontology, network=network)


def remove_work_folder(job: TrainingJob) -> None:
    if folder := job.work_folder:
        for name in folder.names():
            folder.remove(name)
        if folder.is_local:
            Folder(job.output).remove(_WORK_FOLDER)
