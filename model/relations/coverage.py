"""Says which gold relations training can learn from, and why it cannot from the others."""

from collections import Counter, defaultdict
from typing import NamedTuple

import pyarrow.compute as pc

from schemas.document import GoldRelation, is_relation
from schemas.tables import Tables

_SPANS = ["subject_start", "subject_end", "object_start", "object_end"]


class Coverage(NamedTuple):
    used: Counter[str]  # By label.
    unusable: list[str]


def coverage(tables: Tables) -> Coverage:
    spans: dict[str, dict[str, list[tuple[int, int]]]] = {}
    for name in ("sentences", "mentions"):
        spans[name] = defaultdict(list)
        for row in tables[name].select(["doc_id", "start", "end"]).to_pylist():
            spans[name][row["doc_id"]].append((row["start"], row["end"]))
    learned: dict[str, list[GoldRelation]] = defaultdict(list)
    labelled = tables["pairs"].filter(pc.is_valid(tables["pairs"]["labels"]))
    for row in labelled.select(["doc_id", "labels", *_SPANS]).to_pylist():
        ends = {name: row[name] for name in _SPANS}
        learned[row["doc_id"]] += [GoldRelation(**ends, label=label) for label in row["labels"]]

    found = Coverage(Counter(), [])
    for row in (
        tables["documents"].select(["doc_id", "source", "text", "gold_relations"]).to_pylist()
    ):
        doc_id, text = row["doc_id"], row["text"]
        for fact in (GoldRelation(**each) for each in row["gold_relations"] or []):
            if any(fact.label == each.label and fact.overlaps(each) for each in learned[doc_id]):
                found.used[fact.label] += 1
            elif is_relation(fact.label):
                subject, object_ = (text[start:end] for start, end in fact.arguments)
                reason = _reason(fact, spans["sentences"][doc_id], spans["mentions"][doc_id])
                found.unusable.append(
                    f"{row['source'].rpartition('/')[2]}, document {doc_id}: "
                    f"{subject!r} {fact.label} {object_!r}: {reason}"
                )
    return found


def _reason(
    fact: GoldRelation, sentences: list[tuple[int, int]], mentions: list[tuple[int, int]]
) -> str:
    def touched(spans: list[tuple[int, int]]) -> list[set[tuple[int, int]]]:
        return [
            {span for span in spans if span[0] < end and start < span[1]}
            for start, end in fact.arguments
        ]

    if not set.intersection(*touched(sentences)):
        return "its arguments are in different sentences"
    subjects, objects = touched(mentions)
    if not (subjects and objects):
        return f"no mention was found at its {'object' if subjects else 'subject'}"
    if len(subjects | objects) == 1:
        return "both arguments are in one mention"
    return "its pair was left out of a sentence with very many mentions"
