"""Precision, recall and F1, under each of the matching rules that `evaluate` offers."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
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

    doc_id: str
    gold: Sequence[GoldRelation]
    predicted: Sequence[tuple[GoldRelation, float]]  # With their scores.
    labelled_for: Collection[str] | None


class Outcome(NamedTuple):
    """A gold label beside the predicted one. None is "no relation"."""

    doc_id: str
    gold: str | None
    predicted: str | None
    at: GoldRelation | None = None  # For its spans.
    score: float | None = None


def compare(gold: Iterable[Hashable], predicted: Iterable[Hashable]) -> Counts:
    gold, predicted = set(gold), set(predicted)
    return Counts(len(gold & predicted), len(predicted), len(gold))


def judge(documents: pa.Table, relations: pa.Table) -> list[Judged]:
    """Sets each labelled document's gold relations beside the rows of `relations` for it.

    The gold side is the input's own, so a pair that was never scored still counts as a miss.
    """
    spans = ["subject_start", "subject_end", "object_start", "object_end"]
    predicted = defaultdict(list)
    columns = relations.select(["doc_id", "score", *spans, "relation"]).to_pydict().values()
    for doc_id, score, *row in zip(*columns, strict=True):
        predicted[doc_id].append((GoldRelation(*row), score))
    return [
        Judged(
            row["doc_id"],
            [GoldRelation(**each) for each in row["gold_relations"] if is_relation(each["label"])],
            predicted[row["doc_id"]],
            row["labelled_for"],
        )
        for row in documents.select(["doc_id", "gold_relations", "labelled_for"]).to_pylist()
        if row["gold_relations"] is not None
    ]


def outcomes(documents: Iterable[Judged], *, exact: bool) -> Iterator[Outcome]:
    """Yields one outcome for each gold relation, and one for each other false prediction.

    A prediction is right when it has a gold relation's label and both of its spans or, as in
    KnowledgeNet's text F1, overlaps them. It is false only if its relation was labelled there.
    """

    def meets(fact: GoldRelation, guess: GoldRelation) -> bool:
        return fact.arguments == guess.arguments if exact else fact.overlaps(guess)

    def matches(fact: GoldRelation, guess: GoldRelation) -> bool:
        return fact.label == guess.label and meets(fact, guess)

    for doc_id, gold, predicted, labelled_for in documents:
        false = [
            (guess, score)
            for guess, score in predicted
            if labelled_for is None or guess.label in labelled_for
            if not any(matches(fact, guess) for fact in gold)
        ]
        for fact in {(fact.arguments, fact.label): fact for fact in gold}.values():
            if scores := [score for guess, score in predicted if matches(fact, guess)]:
                yield Outcome(doc_id, fact.label, fact.label, fact, max(scores))
            elif instead := next((each for each in false if meets(fact, each[0])), None):
                false.remove(instead)
                yield Outcome(doc_id, fact.label, instead[0].label, fact, instead[1])
            else:
                yield Outcome(doc_id, fact.label, None, fact)
        yield from (Outcome(doc_id, None, guess.label, guess, score) for guess, score in false)


def label_counts(found: Iterable[Outcome], name: Callable[[str], str] = str) -> dict[str, Counts]:
    """Labels with the same `name` are counted together, but are not right for each other."""
    counts: dict[str, Counts] = defaultdict(Counts)
    for _, gold, predicted, *_ in found:
        if gold:
            counts[name(gold)] += Counts(correct=int(gold == predicted), gold=1)
        if predicted:
            counts[name(predicted)] += Counts(predicted=1)
    return dict(sorted(counts.items()))


def semeval_counts(found: Iterable[Outcome]) -> dict[str, Counts]:
    """The counts behind SemEval-2010 Task 8's official score, from one outcome a sentence.

    Both directions of a relation count as one class, but a wrong direction is wrong. `Other`,
    and classes that the gold data lacks, are left out. The score is the mean of the classes' F1.
    """
    counts = label_counts(found, lambda label: label.partition("(")[0])
    return {name: each for name, each in counts.items() if each.gold}
