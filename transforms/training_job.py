"""A training job, checked and resolved before anything runs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from pathlib import Path

from model import store
from model.records.ontologies import load_ontology
from schemas.card import EncoderSpec, NeuralCard, Provenance, TrainingOptions
from schemas.errors import RelweaveError
from schemas.ontology import JobOntology
from schemas.settings import Settings
from transforms.job import Job, check_annotator
from transforms.output import Output
from transforms.recipes import stage_recipes
from transforms.shards import digest
from transforms.shipping import ship_models, shipped_folder, unpacked
from transforms.sources import find_sources, list_sources
from transforms.storage import Folder

# Epochs, adapter rank, the adapters' learning rate, and word pieces in a batch.
_DEFAULTS = {"edt": (10, 16, 1e-3, 512), "annotator": (12, 48, 2e-3, 1280)}
_FULL_LEARNING_RATE = 5e-5
# In the model's folder, for as long as a cluster trains it.
_WORK_FOLDER = "_training"


@dataclass(frozen=True)
class NetworkPlan:
    encoder: EncoderSpec
    options: TrainingOptions
    start_from: str | None
    given: list[str]  # The options that are no defaults. The others may yet follow the data.
    checkpoint: str  # Only the same files, options and output find it again.


@dataclass(frozen=True)
class TrainingJob:
    method: str
    inputs: Sequence[str]
    dev: Sequence[str]
    output: str
    settings: Settings
    provenance: Provenance
    network: NetworkPlan | None = None  # A records model has none, but has the next two.
    labels: Sequence[str] = ()
    ontology: JobOntology = field(default_factory=lambda: JobOntology(parts=[]))
    carrier: Job | None = None  # Brings the models that training reads to a cluster.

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
    encoder: str | None = None,
    revision: str | None = None,
    fine_tune: str = "adapters",
    adapter_rank: int | None = None,
    layers: int | None = None,
    frozen_layers: int | None = None,
    start_from: str | None = None,
    licence: str = "unspecified",
    command: str = "",
    **options: object,
) -> TrainingJob:
    """Takes the options of `pipelines.train`; `options` are the fields of `TrainingOptions`."""
    settings = settings or Settings()
    mentions = settings.mentions if "mentions" in settings.model_fields_set else "both"
    settings = settings.model_copy(update={"mentions": mentions})
    sources = [find_sources(each, settings) for each in (inputs, dev)]
    provenance = Provenance(data=list(inputs), licence=licence, command=command)
    job = TrainingJob(method, inputs, dev, Folder(output).url, settings, provenance)
    if method == "records":
        store.check_output(output)
        return replace(job, labels=labels, ontology=load_ontology(ontology))
    if method not in _DEFAULTS:
        raise RelweaveError(f"There is no method {method!r}")
    if labels or ontology:
        raise RelweaveError("--labels and --ontology are for --method records")
    if unknown := options.keys() - TrainingOptions.model_fields.keys():
        raise RelweaveError(f"There is no training option {min(unknown)}")
    epochs, rank, rate, batch_pieces = _DEFAULTS[method]
    parent = store.model_folder(start_from) if start_from else None
    chosen = {"adapter_rank": adapter_rank, "layers": layers, "frozen_layers": frozen_layers}
    adaptation: dict[str, int | None] = {
        name: value for name, value in chosen.items() if value is not None
    }
    if fine_tune == "full":
        adaptation["adapter_rank"] = None
    spec = _encoder(encoder, revision, adaptation, parent, rank)
    rate = rate if spec.adapter_rank else _FULL_LEARNING_RATE
    usual = {"epochs": epochs, "learning_rate": rate, "batch_pieces": batch_pieces}
    training = TrainingOptions.model_validate(usual | options)
    store.check_output(output)
    start = parent and store.digest(parent)
    given = sorted(options)
    rows = [[each.row() for each in files] for files in sources]
    lesson = method, rows, spec, training, given, start
    settings = settings.without_model()
    recipes = itemgetter("read", "annotate")(stage_recipes(settings, job.ontology))
    described = {
        "data": [source.name for source in sources[0]],
        "training": training,
        "fingerprint": digest(lesson, recipes, settings.language_code, settings.threshold, licence),
    }
    return replace(
        job,
        settings=settings,
        provenance=provenance.model_copy(update=described),
        network=NetworkPlan(
            spec, training, start_from, given, f"{digest(lesson, job.output)}.safetensors"
        ),
    )


def _encoder(
    name: str | None,
    revision: str | None,
    adaptation: dict[str, int | None],
    parent: Path | None,
    usual_rank: int,
) -> EncoderSpec:
    """What is not asked for is as in the model to start from, or else the default."""
    from model.neural.encoder import pin_encoder

    base = EncoderSpec(adapter_rank=usual_rank)
    if parent:
        base = store.card_of(parent, NeuralCard).encoder
    if name or revision:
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
    carrier = ship_models(carrier, [network.encoder] if network else [], start)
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
