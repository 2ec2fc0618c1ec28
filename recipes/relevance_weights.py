"""Fits the shipped relevance weights on labelled pages, and prints pairwise F1 on their dev parts.

python -m recipes.relevance_weights DATA
"""

import json
import sys
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np

from model.metrics import Counts, compare
from model.records.instances import group_values
from model.records.relevance import WEIGHTS_PATH, fit_weights, pair_features
from model.records.tree import LogicalTree
from model.records.values import Value
from schemas.ontology import Concept, Property
from schemas.settings import Settings
from transforms.corpus import read_corpus

# Each set's key property. In `affiliations` no property opens a record, so it is left out.
KEYS = {"wikivoyage": "name", "azure-params": "name", "climate-columns": "month"}


def labelled(folder: Path, part: str) -> Iterator[tuple[LogicalTree, dict[Value, int]]]:
    """Yields each page, and the instance number of each of its values, in text order."""
    documents = {each.doc_id: each for each in read_corpus([str(folder / part)], Settings())}
    for line in (folder / f"{part}.jsonl").read_text(encoding="utf-8").splitlines():
        labels = json.loads(line)
        document = documents[labels["doc"]]
        gold = {}
        for number, instance in enumerate(labels["instances"]):
            for each in instance["values"]:
                value = Value(each["property"], each["start"], each["start"] + len(each["text"]), 1)
                if document.text[value.start : value.end] != each["text"]:
                    raise ValueError(f"{document.doc_id}: the reader does not give {each}")
                gold[value] = number
        ordered = dict(sorted(gold.items(), key=lambda item: item[0].start))
        yield LogicalTree(document.text, document.blocks), ordered


def main(data: Path) -> None:
    examples = []
    for name, key in KEYS.items():
        pages = []
        for tree, gold in labelled(data / "records" / name, "train"):
            pairs, features = pair_features(list(gold), key, tree)
            first, second = np.array(list(gold.values()))[pairs.T]
            pages.append((features, first == second))
        # Each layout counts the same, however many pages it has.
        size = sum(len(relevant) for _, relevant in pages)
        examples += [(features, relevant, 1 / size) for features, relevant in pages]
    weights = fit_weights(examples)
    card = {"data": list(KEYS), "licence": "CC BY-SA 3.0", "weights": weights}
    WEIGHTS_PATH.write_text(json.dumps(card, indent=2) + "\n")

    for name, key in KEYS.items():
        counts = Counts()
        for tree, gold in labelled(data / "records" / name, "dev"):
            others = {value.property: Property(multiple=True) for value in gold}
            concept = Concept(properties={key: Property()} | others | {key: Property()})
            found = group_values(list(gold), concept, tree, weights)
            wanted = [[each for each in gold if gold[each] == n] for n in set(gold.values())]
            counts += compare(
                *(
                    (pair for group in groups for pair in combinations(group, 2))
                    for groups in (wanted, found)
                )
            )
        print(f"{name}: pairwise F1 {counts.f1:.4f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
