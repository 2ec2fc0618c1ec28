"""An extraction job, checked and resolved before anything runs."""

import hashlib
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from model import store
from model.annotator.loading import annotator_folder, load_annotator
from model.edt.loading import load_scorer, scorer_card, scorer_folder
from model.neural.loading import choose_device, compile_model
from model.records.ontologies import load_ontology
from model.tagger.tagging import FOLDER as TAGGER
from schemas.errors import RelweaveError
from schemas.manifest import OUTPUT_FORMAT, Manifest
from schemas.ontology import JobOntology
from schemas.settings import Settings
from schemas.tables import DOCUMENTS, SCHEMAS
from transforms.given import read_values, values_source, with_given_concepts
from transforms.group import single_columns, with_single_values
from transforms.output import Output, Shard
from transforms.read import ReadTask, plan_reading
from transforms.readers import FORMATS
from transforms.readers.source import Source
from transforms.sources import find_sources
from transforms.workers import Workers

_LOG = logging.getLogger(__name__)
# One record for each finished shard, with the attributes `stage` and `documents`.
PROGRESS = logging.getLogger("relweave.progress")


@dataclass(frozen=True)
class Job:
    """What every stage may need. It is small: the list of files is not part of it."""

    inputs: list[str]
    output: Output
    settings: Settings
    ontology: JobOntology
    fingerprint: str
    workers: Workers = Workers()  # noqa: RUF009 - frozen


def plan_job(inputs: Sequence[str], output: str, settings: Settings) -> tuple[Job, list[ReadTask]]:
    """Stops on a missing input, model or ontology, or an output folder that is not ours."""
    sources = find_sources(inputs, settings)
    ontology = job_ontology(settings)
    folders = _model_folders(settings, ontology)
    folders += [store.model_folder(part.folder) for part in ontology.parts if part.folder]
    if given := values_source(settings):
        ontology = with_given_concepts(ontology, read_values(given)[0])
        # Workers have other working directories.
        settings = settings.model_copy(update={"values": given.url})
        sources = [source for source in sources if source.url != given.url]
        if not sources:
            raise RelweaveError("--input must name the documents that --values is about")
    if annotator_folder(settings) is None:
        settings = _check_stanza(settings, sources)
    if settings.model is None and not settings.is_english and not settings.stop_after:
        _LOG.warning("No relations are scored: `general` reads English, and no --model is given")
    parts = [
        [(source.url, source.size, source.version) for source in (*sources, given) if source],
        settings.model_dump_json(),
        ontology.model_dump_json(),
        [(store.digest(folder), store.read_card(folder)) for folder in folders],
    ]
    fingerprint = hashlib.sha256(repr(parts).encode()).hexdigest()
    job = Job(list(inputs), Output(output), settings, ontology, fingerprint)
    job.output.check()
    return job, plan_reading(sources)


def job_ontology(settings: Settings) -> JobOntology:
    card = scorer_card(settings)
    return load_ontology(
        () if settings.stop_after else settings.ontology, card.labels if card else None
    )


def prepare_models(job: Job) -> None:
    """Compiles the models for this machine, so that a broken one stops the job before it starts."""
    settings = job.settings
    is_int8 = choose_device(settings.device) == "cpu" and settings.precision == "auto"
    for folder in _model_folders(settings, job.ontology):
        if is_int8 or folder == TAGGER:
            compile_model(folder)


def load_models(settings: Settings) -> None:
    """Loads the models into this process ahead of its first shard."""
    if settings.mentions != "given-only":
        load_annotator(settings)
    load_scorer(settings)


def commit(shards: Iterable[Shard], job: Job) -> Manifest:
    shards = list(shards)
    output, instances = job.output, job.ontology.instances_schema()
    if job.ontology.undeclared:
        tables = (output.read(each, "instances", empty=instances) for each in shards)
        single = single_columns(tables, job.ontology)
        for place, shard in enumerate(shards):
            table = with_single_values(output.read(shard, "instances", empty=instances), single)
            shards[place] = output.write(shard, {"instances": table}, "commit")
        instances = table.schema
    documents = pa.schema([*DOCUMENTS, *shards[0].carried])
    schemas = SCHEMAS | {"documents": documents, "instances": instances}
    manifest = Manifest(
        format_version=OUTPUT_FORMAT,
        inputs=job.inputs,
        settings=job.settings.model_dump(),
        fingerprint=job.fingerprint,
    )
    return job.output.commit(shards, schemas, manifest)


def _model_folders(settings: Settings, ontology: JobOntology) -> list[Path]:
    """The neural models that the job runs."""
    is_tagged = not settings.values and any(part.needs_tagger for part in ontology.parts)
    folders = (annotator_folder(settings), scorer_folder(settings), TAGGER if is_tagged else None)
    return [folder for folder in folders if folder]


def _check_stanza(settings: Settings, sources: Sequence[Source]) -> Settings:
    """Input with its own trees can do without Stanza, unless Stanza was asked for."""
    try:
        load_annotator(settings)
    except RelweaveError as error:
        formats = (FORMATS[source.format] for source in sources if source.format)
        has_trees = all(each.may_have_trees for each in formats)
        if settings.annotator != "auto" or settings.stanza_dir or not has_trees:
            raise
        _LOG.warning("%s\nOnly the input's own trees and entities are used.", error)
        return settings.model_copy(update={"mentions": "given-only"})
    return settings
