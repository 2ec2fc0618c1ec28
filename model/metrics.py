"""Precision, recall and F1, under each of the matching rules that `evaluate` offers."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from typing import NamedTuple

import pyarrow as pa

from schemas.document import GoldRelation, is_relation


@dataclass(frozen=True)
class Counts:
    correct: int = 0
    predicted: int = 0
    gold: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.correct + other.correct, self.predicted + other.predicted, self.gold + other.gold
        )

    @property
    def precision(self) -> float:
        return self.correct / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.correct / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.correct / (self.predicted + self.gold) if self.correct else 0.0


class Judged(NamedTuple):
    """One document's gold and predicted relations."""

    gold: Sequence[GoldRelation]
    predicted: Sequence[GoldRelation]
    labelled_for: Collection[str] | None


def compare(gold: Iterable[Hashable], predicted: Iterable[Hashable]) -> Counts:
    gold, predicted = set(gold), set(predicted)
    return Counts(len(gold & predicted), len(predicted), len(gold))


def judge(documents: pa.Table, relations: pa.Table) -> list[Judged]:
    """Sets each labelled document's gold relations beside the rows of `relations` for it.

    The gold side is the input's own, so a pair that was never scored still counts as a miss.
    """
    spans = [field.name for field in fields(GoldRelation)][:-1]
    predicted = defaultdict(list)
    columns = relations.select(["doc_id", *spans, "relation"]).to_pydict().values()
    for doc_id, *row in zip(*columns, strict=True):
        predicted[doc_id].append(GoldRelation(*row))
    return [
        Judged(
            [GoldRelation(**each) for each in row["gold_relations"] if is_relation(each["label"])],
            predicted[row["doc_id"]],
            row["labelled_for"],
        )
        for row in documents.select(["doc_id", "gold_relations", "labelled_for"]).to_pylist()
        if row["gold_relations"] is not None
    ]


def exact_counts(documents: Iterable[Judged]) -> dict[str, Counts]:
    """A prediction is right when it has a gold relation's label and both of its spans."""
    return _count(documents, lambda gold, predicted: gold == predicted)


def overlap_counts(documents: Iterable[Judged]) -> dict[str, Counts]:
    """KnowledgeNet's text F1: it is enough that a prediction overlaps both spans."""
    return _count(
        documents,
        lambda gold, predicted: (
            gold.label == predicted.label
            and gold.subject_start < predicted.subject_end
            and predicted.subject_start < gold.subject_end
            and gold.object_start < predicted.object_end
            and predicted.object_start < gold.object_end
        ),
    )


def _count(
    documents: Iterable[Judged], matches: Callable[[GoldRelation, GoldRelation], bool]
) -> dict[str, Counts]:
    """A prediction that matches nothing is false only if its relation was labelled there."""
    counts: dict[str, Counts] = defaultdict(Counts)
    for gold, predicted, labelled_for in documents:
        for fact in {astuple(fact): fact for fact in gold}.values():
            found = any(matches(fact, guess) for guess in predicted)
            counts[fact.label] += Counts(found, found, 1)
        for guess in predicted:
            is_judged = labelled_for is None or guess.label in labelled_for
            if is_judged and not any(matches(fact, guess) for fact in gold):
                counts[guess.label] += Counts(predicted=1)
    return dict(sorted(counts.items()))


def semeval_counts(gold: Mapping[str, str], predicted: Mapping[str, str]) -> dict[str, Counts]:
    """The counts behind SemEval-2010 Task 8's official score, from one label for each id.

    Both directions of a relation count as one class, but a wrong direction is wrong. `Other`,
    and classes that the gold data lacks, are left out. The score is the mean of the classes' F1.
    """

    def name(label: str) -> str:
        return label.partition("(")[0]

    counts = {name(label): Counts() for label in sorted(gold.values()) if is_relation(label)}
    for id_, label in gold.items():
        guess = predicted.get(id_, "")
        if name(label) in counts:
            counts[name(label)] += Counts(correct=guess == label, gold=1)
        if name(guess) in counts:
            counts[name(guess)] += Counts(predicted=1)
    return counts
