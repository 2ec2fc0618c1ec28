"""Learns an ontology, its relevance and its value finder from labelled documents."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from model.records.finder import ValueFinder, fit_finder
from model.records.pairs import describe_pairs
from model.records.relevance import Example, Relevance, shipped_relevance
from model.records.tree import LogicalTree
from model.records.values import Record, ValuesByConcept, values_by_concept
from schemas.ontology import Concept, Property


class LabelledPage(NamedTuple):
    doc_id: str
    tree: LogicalTree
    records: list[Record]

    @property
    def values(self) -> ValuesByConcept:
        return values_by_concept(self.records)


def concepts_of(pages: Sequence[LabelledPage]) -> dict[str, Concept]:
    """The key is a `name`, or the property that opens most records. The rest keep their order."""
    records = defaultdict(list)
    for concept, values in (record for page in pages for record in page.records):
        records[concept].append([value.property for value in sorted(values)])
    concepts = {}
    for concept, held in sorted(records.items()):
        places = defaultdict(list)
        for properties in held:
            for place, name in enumerate(properties):
                places[name].append(place / len(properties))
        repeated = {name for each in held for name, count in Counter(each).items() if count > 1}
        key = "name" if "name" in places else max(places, key=lambda name: places[name].count(0))
        names = sorted(places, key=lambda name: (name != key, fmean(places[name])))
        specs = {name: Property(multiple=name in repeated) for name in names}
        concepts[concept] = Concept(properties=specs)
    return concepts


def relevance_examples(page: LabelledPage, concepts: Mapping[str, Concept]) -> Iterator[Example]:
    for name, values in page.values.items():
        numbers = {
            value: number
            for number, record in enumerate(page.records)
            for value in (record.values if record.concept == name else ())
        }
        if len(values) > 1:
            pairs = describe_pairs(values, concepts[name], page.tree)
            instances = np.array([numbers[value] for value in values])
            yield Example(pairs, [value.property for value in values], instances)


def fit_relevance(pages: Sequence[LabelledPage], concepts: Mapping[str, Concept]) -> Relevance:
    examples = [each for page in pages for each in relevance_examples(page, concepts)]
    return shipped_relevance().fitted(examples) if examples else shipped_relevance()


def fit_records(
    pages: Sequence[LabelledPage], concepts: Mapping[str, Concept]
) -> tuple[Relevance, ValueFinder]:
    return fit_relevance(pages, concepts), fit_finder([(page.tree, page.values) for page in pages])
