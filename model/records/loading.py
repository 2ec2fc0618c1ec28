"""Opens an ontology's extractor, and writes the weights of a trained one."""

from functools import lru_cache

from model import store
from model.records.extractor import Extractor
from model.records.finder import ValueFinder
from model.records.relevance import Relevance, shipped_relevance
from model.records.weights import load_parts, serialize
from schemas.card import WEIGHTS_FILE
from schemas.ontology import OntologyPart


def load_extractor(part: OntologyPart) -> Extractor:
    """It stays loaded, since a long list of terms is slow to compile."""
    version = part.folder and store.digest(store.model_folder(part.folder))
    return _load(part.model_dump_json(), version)


@lru_cache(maxsize=8)
def _load(described: str, _version: str | None) -> Extractor:
    part = OntologyPart.model_validate_json(described)
    if part.folder is None:
        return Extractor(part.concepts, shipped_relevance())
    stored = load_parts(store.model_folder(part.folder) / WEIGHTS_FILE)
    relevance = Relevance(stored["steps"], stored["pairs"])
    return Extractor(
        part.concepts, relevance, ValueFinder(stored["properties"], stored["concepts"])
    )


def serialize_weights(relevance: Relevance, finder: ValueFinder) -> bytes:
    return serialize({"steps": relevance.steps, "pairs": relevance.pairs, **finder._asdict()})
