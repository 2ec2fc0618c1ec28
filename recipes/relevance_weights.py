"""Fits the shipped relevance weights.

python -m recipes.relevance_weights DATA
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from random import Random

from model.records.relevance import WEIGHTS_PATH, Example, Relevance, shared_regression
from model.records.training import LabelledPage, concepts_of, relevance_examples
from recipes.layouts import composed_pages, written_pages
from schemas.ontology import Concept, Property
from schemas.settings import Settings
from transforms.labels import read_labelled

SETS = ("wikivoyage", "azure-params", "climate-columns", "affiliations")

_NOTES = {"data": [*SETS, "composed and model-written pages"], "licence": "CC BY-SA 4.0"}
# The weight of all the pairs of one real set, and of the composed pages.
_SET_WEIGHT, _COMPOSED_WEIGHT = 3_000, 50_000


def labelled(data: Path, name: str, part: str) -> list[LabelledPage]:
    return read_labelled([str(data / "records" / name / part)], [], Settings())[1]


def made_pages(listings: Sequence[LabelledPage]) -> list[LabelledPage]:
    return [*composed_pages(listings, 3_000, seed=0), *written_pages(listings, 4, seed=0)]


def fit_shared_relevance(
    sets: Sequence[list[LabelledPage]], composed: Sequence[LabelledPage]
) -> Relevance:
    random = Random(0)

    def varied(concept: Concept) -> Concept:
        """A user lists properties in any order, and with `--values` alone any may repeat."""
        key, *others = concept.properties
        random.shuffle(others)
        specs = {name: Property(multiple=random.random() < 0.5) for name in others}
        return Concept(
            properties={
                key: Property(multiple=concept.properties[key].multiple or random.random() < 0.1),
                **specs,
            }
        )

    def weighted(pages: Sequence[LabelledPage], total: float) -> list[Example]:
        concepts = concepts_of(pages)
        examples = [
            example
            for page in pages
            for example in relevance_examples(page, {n: varied(c) for n, c in concepts.items()})
        ]
        weight = total / sum(len(each.pairs.first) for each in examples)
        return [each._replace(weight=weight) for each in examples]

    examples = [each for pages in sets for each in weighted(pages, _SET_WEIGHT)]
    examples += weighted(composed, _COMPOSED_WEIGHT)
    return Relevance(*[shared_regression({})] * 2).fitted(examples, by_property=False)


def main(data: Path) -> None:
    sets = [labelled(data, name, "train") for name in SETS]
    fitted = fit_shared_relevance(sets, made_pages(sets[0]))
    weights = {
        name: dict(zip(part.features, part.weights[0].round(4).tolist(), strict=True))
        for name, part in vars(fitted).items()
    }
    WEIGHTS_PATH.write_text(json.dumps(_NOTES | weights, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
