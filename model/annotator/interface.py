"""What every annotator does."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from schemas.document import Sentence


class WordSpan(NamedTuple):
    """A typed run of words. `stop` is exclusive."""

    start: int
    stop: int
    type: str


@dataclass(slots=True)
class Analysis:
    """One sentence's tags, well-formed tree (heads as in CoNLL-U) and mentions."""

    upos: list[str]
    heads: list[int]
    deprels: list[str]
    mentions: list[WordSpan]


class Annotator(Protocol):
    def split(self, passages: Sequence[str]) -> list[list[Sentence]]:
        """Splits each passage into sentences of words, with offsets into that passage."""

    def analyse(self, sentences: Sequence[list[str]]) -> list[Analysis]:
        """Analyses sentences whose words are settled."""
