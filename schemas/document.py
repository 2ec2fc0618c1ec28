"""The record types that readers make and annotators fill. Offsets are code points into `text`."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, count, pairwise
from typing import Any, Self

PERSON = "PERSON"
ORGANIZATION = "ORGANIZATION"
LOCATION = "LOCATION"
NATIONALITY = "NATIONALITY"
DATE = "DATE"
NUMBER = "NUMBER"
MISC = "MISC"
PRONOUN = "PRONOUN"
UNTYPED = "ENTITY"

PATH_JOINER = " > "
# The name of the field around text that is struck out.
STRUCK = "struck out"

# Corpora and Stanza's models spell the same few types in many ways.
_TYPE_SPELLINGS = {
    "PER": PERSON,
    "ORG": ORGANIZATION,
    "ORGANISATION": ORGANIZATION,
    "COMPANY": ORGANIZATION,
    "LOC": LOCATION,
    "GPE": LOCATION,
    "PLACE": LOCATION,
    "CITY": LOCATION,
    "COUNTRY": LOCATION,
    "STATE_OR_PROVINCE": LOCATION,
    "NORP": NATIONALITY,
    "TIME": DATE,
    "NUM": NUMBER,
    "CARDINAL": NUMBER,
}

# Labels that say that a pair is unrelated. They never get a row in `relations`.
_NO_RELATION = frozenset({"other", "no_relation", "no relation", "none", "na"})


def standard_type(name: str) -> str:
    """Returns Relweave's spelling of an entity type: `PER` and `person` give `PERSON`."""
    return _TYPE_SPELLINGS.get(name.upper(), name.upper())


def folded(name: str) -> str:
    """Names of columns, labels and concepts are the same however they were typed."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def is_relation(label: str | None) -> bool:
    return label is not None and label.lower() not in _NO_RELATION


def free_ids(taken: set[str]) -> Iterator[str]:
    """Yields m1, m2, ... for found mentions, but for the ids that the input uses."""
    return (id_ for number in count(1) if (id_ := f"m{number}") not in taken)


def word_spans(token: str, words: list[str], start: int) -> list[tuple[int, int]]:
    """Words that do not spell their token ("in" and "dem" for "im") all get its offsets."""
    if "".join(words) != token:
        return [(start, start + len(token))] * len(words)
    return list(pairwise(accumulate(map(len, words), initial=start)))


@dataclass(slots=True)
class Sentence:
    """Words with their offsets, and their analysis where there is one."""

    words: list[str]
    word_starts: list[int]
    word_ends: list[int]
    upos: list[str] | None = None
    heads: list[int] | None = None
    deprels: list[str] | None = None

    @property
    def start(self) -> int:
        return self.word_starts[0]

    @property
    def end(self) -> int:
        return self.word_ends[-1]

    def words_over(self, start: int, end: int) -> range:
        """Returns the positions of the words that overlap a span of the text."""
        return range(bisect_right(self.word_ends, start), bisect_left(self.word_starts, end))


@dataclass(slots=True)
class Mention:
    id: str
    start: int
    end: int
    type: str = UNTYPED
    given: bool = True
    # The starts and ends of its parts, if it has several.
    fragments: list[list[int]] | None = None

    @property
    def spans(self) -> list[list[int]]:
        return self.fragments or [[self.start, self.end]]

    @classmethod
    def over(
        cls, id_: str, spans: Iterable[tuple[int, int]], type_: str, *, given: bool = True
    ) -> Self:
        parts = sorted(map(list, spans))
        end = max(end for _, end in parts)
        return cls(id_, parts[0][0], end, type_, given, parts if len(parts) > 1 else None)

    @classmethod
    def of_row(cls, row: dict[str, Any]) -> Self:
        """Takes a row of `mentions`, of any format."""
        spans = [(each["start"], each["end"]) for each in row.get("fragments") or [row]]
        return cls.over(row["mention_id"], spans, row["type"], given=row["given"])

    def row(self, text: str) -> dict[str, Any]:
        """Its columns of `mentions`, but for its sentence."""
        parts = [{"start": a, "end": b, "text": text[a:b]} for a, b in self.fragments or []]
        return {
            "mention_id": self.id,
            "start": self.start,
            "end": self.end,
            "text": text[self.start : self.end],
            "type": self.type,
            "given": self.given,
            "fragments": parts or None,
        }


@dataclass(slots=True)
class GoldRelation:
    subject_start: int
    subject_end: int
    object_start: int
    object_end: int
    label: str
    # These tell apart mentions that start and end in the same places.
    subject_id: str | None = field(default=None, compare=False)
    object_id: str | None = field(default=None, compare=False)

    @property
    def arguments(self) -> tuple[tuple[int, int], tuple[int, int]]:
        return (self.subject_start, self.subject_end), (self.object_start, self.object_end)

    def overlaps(self, other: "GoldRelation") -> bool:
        """In both arguments, whatever the labels."""
        spans = zip(self.arguments, other.arguments, strict=True)
        return all(one[0] < two[1] and two[0] < one[1] for one, two in spans)

    @classmethod
    def between(cls, subject: Mention, object_: Mention, label: str) -> Self:
        spans = subject.start, subject.end, object_.start, object_.end
        return cls(*spans, label, subject.id, object_.id)


@dataclass(slots=True)
class Block:
    """A node of a document's logical tree. A parent comes before its children."""

    kind: str
    start: int
    end: int
    parent: int
    row: int = -1
    column: int = -1
    # A cell's column headers, outermost first and joined by `PATH_JOINER`; an XML field's name.
    header: str | None = None
    row_header: str | None = None
    row_span: int = 1
    column_span: int = 1


@dataclass(slots=True)
class Document:
    """One input. `None` means that the input does not give that layer."""

    doc_id: str
    source: str
    text: str
    carried: dict[str, Any] = field(default_factory=dict)
    blocks: list[Block] | None = None
    sentences: list[Sentence] | None = None
    mentions: list[Mention] | None = None
    # SemEval and TACRED ask about one ordered pair, given here by its mention ids.
    asked_pair: list[str] | None = None
    gold_relations: list[GoldRelation] | None = None
    labelled_for: list[str] | None = None
    unused_lines: int = 0  # Of its annotations: brat's events, attributes and notes.
    lacks_id: bool = False  # An `--id_column` was named, and it has none.

    def asking(self, subject: Mention, object_: Mention, label: str | None) -> Self:
        """Makes this a document about one ordered pair."""
        self.mentions, self.asked_pair = [subject, object_], [subject.id, object_.id]
        self.gold_relations = [GoldRelation.between(subject, object_, label)] if label else None
        return self


@dataclass(slots=True)
class Reject:
    source: str
    doc_id: str | None
    stage: str
    reason: str
