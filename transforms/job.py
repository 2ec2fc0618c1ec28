"""An extraction job, checked and resolved before anything runs."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from model import store
from model.annotator.loading import annotator_folder, load_annotator
from model.neural.loading import compile_model
from model.records.ontologies import idle_rules, load_ontology
from model.relations.loading import load_scorer, scorer_card, scorer_folder
from model.tagger.tagging import FOLDER as TAGGER
from schemas.card import AnnotatorCard, EncoderSpec, JointCard, KernelCard, NeuralCard
from schemas.document import NATIONALITY
from schemas.errors import RelweaveError
from schemas.ontology import JobOntology
from schemas.settings import Settings
from transforms.given import read_values, values_source, with_given_concepts
from transforms.output import Output
from transforms.plan import ReadTask, plan_reading
from transforms.readers import FORMATS
from transforms.readers.source import Source
from transforms.recipes import stage_recipes
from transforms.sources import Listing, list_sources
from transforms.storage import Folder
from transforms.workers import Workers

_LOG = logging.getLogger(__name__)
# One record for each finished shard, with the attributes `stage` and `documents`.
PROGRESS = logging.getLogger("relweave.progress")


class Shipment(NamedTuple):
    """The models that wait in the output folder for a cluster's workers."""

    folders: dict[str, list[str]]  # Each one's place in a worker's cache, and its files.
    roles: dict[str, str]  # Which of those replaces a setting, or an ontology's folder.


@dataclass(frozen=True)
class Job:
    """What every stage may need. It is small: the list of files is not part of it."""

    inputs: list[str]
    output: Output
    settings: Settings
    ontology: JobOntology
    # For each stage, a digest of the code, settings and models that its results depend on.
    recipes: dict[str, str]
    workers: Workers = Workers()  # noqa: RUF009 - frozen
    shipment: Shipment | None = None
    is_model_new: bool = False  # A step of the same pipeline trains `settings.model`.

    @property
    def at_launch(self) -> Settings:
        """The settings, less a model that is not there yet."""
        return self.settings.without_model() if self.is_model_new else self.settings


def plan_job(
    inputs: Sequence[str], output: str, settings: Settings, *, new_model: str | None = None
) -> tuple[Job, list[ReadTask]]:
    """Stops on a missing input, model or ontology, or an output folder that is not ours or in use.

    The folder is then this job's, until it commits or this process ends. `new_model` is the
    folder that a `Train` of the same pipeline writes, and takes the place of `settings.model`.
    """
    if new_model:
        settings = settings.without_model()
    ontology, given = job_ontology(settings, is_scored=bool(new_model)), values_source(settings)
    sources = list_sources(inputs, settings)
    listing = Listing((each for each in sources if not given or each.url != given.url), settings)
    if given:
        ontology = with_given_concepts(ontology, read_values(given)[0])
        # Workers have other working directories.
        settings = settings.model_copy(update={"values": given.url})
        if not any(listing):
            raise RelweaveError("--input must name the documents that --values is about")
    settings = check_annotator(settings, listing)
    if settings.model is None and not settings.is_english and not settings.stop_after:
        _LOG.warning("No relations are scored: `general` reads English, and no --model is given")
    job = Job(list(inputs), Output(output), settings, ontology, stage_recipes(settings, ontology))
    if new_model:
        trained = settings.model_copy(update={"model": Folder(new_model).url})
        job = replace(job, settings=trained, is_model_new=True)
    job.output.check()
    job.output.lease.take()
    return job, plan_reading(listing, job.output.steps, settings)


def job_ontology(settings: Settings, *, is_scored: bool = False) -> JobOntology:
    card, annotator = scorer_card(settings), annotator_folder(settings)
    names = () if settings.stop_after else settings.ontology
    ontology = load_ontology(names, card.labels if card else None)
    types = (
        [*store.card_of(annotator, AnnotatorCard).mention_types, NATIONALITY] if annotator else []
    )
    types += card.mention_types if isinstance(card, JointCard) else []
    for fault in (
        () if settings.values else idle_rules(ontology, types, is_scored=is_scored or bool(card))
    ):
        _LOG.warning("In the ontology, %s", fault)
    return ontology


def prepare_models(job: Job) -> None:
    """Compiles the models for this machine, so that a broken one stops the job before it starts."""
    settings = job.at_launch
    is_int8 = not job.workers.devices and settings.precision == "auto"
    for folder in neural_folders(settings, job.ontology):
        if is_int8 or folder == TAGGER:
            compile_model(folder)
    for encoder in word_class_encoders(settings):
        store.fetch_encoder(encoder)


def load_models(settings: Settings) -> None:
    """Loads the models into this process ahead of its first shard."""
    if settings.mentions != "given-only":
        load_annotator(settings)
    load_scorer(settings)


def neural_folders(settings: Settings, ontology: JobOntology) -> list[Path]:
    """The neural models that the job runs."""
    is_tagged = not settings.values and any(part.needs_tagger for part in ontology.parts)
    folders = (annotator_folder(settings), scorer_folder(settings), TAGGER if is_tagged else None)
    return [each for each in folders if each and isinstance(store.read_card(each), NeuralCard)]


def word_class_encoders(settings: Settings) -> list[EncoderSpec]:
    card = scorer_card(settings)
    return [card.encoder] if isinstance(card, KernelCard) and card.encoder else []


def check_annotator(settings: Settings, sources: Iterable[Source]) -> Settings:
    """Input with its own trees can do without Stanza, unless Stanza was asked for."""
    if annotator_folder(settings):
        return settings
    try:
        load_annotator(settings.on_cpu())  # The launcher may have no GPU, and is to fill none.
    except RelweaveError as error:
        formats = (FORMATS[source.format] for source in sources if source.format)
        has_trees = all(each.may_have_trees for each in formats)
        if settings.annotator != "auto" or settings.stanza_dir or not has_trees:
            raise
        _LOG.warning("%s\nOnly the input's own trees and entities are used.", error)
        return settings.model_copy(update={"mentions": "given-only"})
    return settings
