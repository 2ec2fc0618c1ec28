"""`train --method records`: labelled pages in, a folder for `--ontology` out."""

import logging
from collections.abc import Sequence

from model import store
from model.records.loading import serialize_weights
from model.records.ontologies import load_ontology
from model.records.training import LabelledPage, concepts_of, fit_records
from model.records.values import Record
from schemas.card import RecordsCard
from schemas.errors import RelweaveError
from schemas.ontology import Concept, Ontology
from transforms.evaluate_records import judge_ontology, overall_scores
from transforms.labels import read_labelled
from transforms.training_job import TrainingJob

_LOG = logging.getLogger(__name__)


def train_records(job: TrainingJob) -> dict[str, float]:
    """Writes the model folder, and returns its scores on the dev pages."""
    inputs, dev, labels, output = job.inputs, job.dev, job.labels, job.output
    # This step asks no cluster for a GPU.
    settings = job.settings.on_cpu() if job.carrier else job.settings
    declared = job.ontology.concepts
    documents, pages = read_labelled(inputs, labels, settings, job.ontology)
    held_out = read_labelled(dev, labels, settings, job.ontology, is_dev=True) if dev else None
    if held_out and (both := {e.source for e in documents} & {e.source for e in held_out[0]}):
        raise RelweaveError(f"{min(both)} is in both --input and --dev")
    if declared:
        pages = _within(pages, declared)
    concepts = declared or concepts_of(pages)
    records = sum(len(page.records) for page in pages)
    _LOG.info("Training on %s records in %s documents", f"{records:,}", f"{len(pages):,}")
    weights = serialize_weights(*fit_records(pages, concepts))
    card = RecordsCard(ontology=Ontology(concepts=concepts))
    store.save_model(output, job.described(card, {}), weights)
    if held_out is None:
        return {}
    trained = load_ontology([output])
    scores = overall_scores(*judge_ontology(*held_out, trained, settings))
    store.save_model(output, job.described(card, scores), weights)
    return scores


def _within(pages: Sequence[LabelledPage], concepts: dict[str, Concept]) -> list[LabelledPage]:
    """Leaves out the labels that the ontology has no place for, and says so."""
    known = {(name, each) for name, concept in concepts.items() for each in concept.properties}
    named = {(name, v.property) for page in pages for name, values in page.records for v in values}
    unknown = ", ".join(sorted(map(".".join, named - known)))
    if named.isdisjoint(known):
        raise RelweaveError(f"The ontology has none of the labelled properties: {unknown}")
    if unknown:
        _LOG.warning("These labels are not in the ontology, and are left out: %s", unknown)

    def kept(page: LabelledPage) -> list[Record]:
        records = (
            Record(name, [value for value in values if (name, value.property) in known])
            for name, values in page.records
        )
        return [record for record in records if record.values]

    return [page._replace(records=kept(page)) for page in pages]
