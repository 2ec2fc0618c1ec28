"""A document's words, trees and mentions, with its words numbered straight through."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model import ragged
from model.annotator.english import is_pronoun

_WORD_COLUMNS = ["words", "upos", "deprels", "word_starts", "word_ends"]
SENTENCE_COLUMNS = ["doc_id", "sentence_index", "heads", *_WORD_COLUMNS]
MENTION_COLUMNS = ["doc_id", "start", "end", "text", "type", "given"]

ROOT = -1
_QUOTES = frozenset('"“”')


class Span(NamedTuple):
    """A mention, with the words that it covers and the highest of them in the tree."""

    start: int
    end: int
    text: str
    type: str
    given: bool
    words: range
    head: int
    is_pronoun: bool


@dataclass
class Text:
    words: list[str]
    upos: list[str]
    deprels: list[str]
    starts: list[int]
    ends: list[int]
    heads: list[int]
    sentence: list[int]

    @cached_property
    def lower(self) -> list[str]:
        return list(map(str.lower, self.words))

    @cached_property
    def children(self) -> dict[int, list[int]]:
        children = defaultdict(list)
        for word, head in enumerate(self.heads):
            children[head].append(word)
        return children

    @cached_property
    def quotations(self) -> dict[int, int]:
        """The opening mark of each word that is inside double quotes."""
        openings: dict[int, int] = {}
        opening = None
        for mark in [word for word, form in enumerate(self.words) if form in _QUOTES]:
            is_spaced = not mark or self.ends[mark - 1] < self.starts[mark]
            if self.words[mark] == "“" or (self.words[mark] == '"' and is_spaced):
                opening = mark
            elif opening is not None:
                openings |= dict.fromkeys(range(opening, mark), opening)
                opening = None
        return openings

    def child(self, word: int, *deprels: str) -> int | None:
        for child in self.children[word]:
            if self.deprels[child] in deprels:
                return child
        return None

    def child_form(self, word: int, *deprels: str) -> str:
        child = self.child(word, *deprels)
        return "" if child is None else self.lower[child]

    def form(self, word: int, near: int) -> str:
        """Returns a word in lower case, or "" if it is outside the sentence of the word `near`."""
        is_inside = 0 <= word < len(self.words) and self.sentence[word] == self.sentence[near]
        return self.lower[word] if is_inside else ""

    def span(self, start: int, end: int, text: str, type_: str, given: bool) -> Span:
        words = range(bisect_right(self.ends, start), bisect_left(self.starts, end))
        head = words.start
        for word in words:
            if self.heads[word] not in words and self.upos[word] not in ("PUNCT", "DET", "ADP"):
                head = word
                break
        # The tag also finds "you", "this" and the pronouns of other languages.
        is_tagged = len(words) == 1 and self.upos[head] == "PRON" and not text[1:].isupper()
        return Span(
            start, end, text, type_, given, words, head, is_tagged or is_pronoun(text, type_)
        )


def texts(
    sentences: pa.Table, mentions: pa.Table, doc_ids: Collection[str]
) -> Iterator[tuple[str, Text, list[Span]]]:
    """Yields the documents that are asked for, each with its mentions in text order."""
    is_asked = pc.field("doc_id").isin(pa.array(doc_ids, pa.string()))
    mentions = mentions.select(MENTION_COLUMNS).filter(is_asked)
    rows = defaultdict(list)
    for doc_id, *row in zip(*(each.to_numpy().tolist() for each in mentions.columns), strict=True):
        rows[doc_id].append(row)

    sentences = sentences.select(SENTENCE_COLUMNS).filter(is_asked)
    sentences = sentences.sort_by([("doc_id", "ascending"), ("sentence_index", "ascending")])
    if sentences["heads"].null_count:
        sentences = _with_flat_trees(sentences)
    # By way of NumPy, lists of strings convert several times faster than with `to_pylist`.
    *columns, heads = (pc.list_flatten(sentences[n]).to_numpy() for n in [*_WORD_COLUMNS, "heads"])
    lengths = pc.list_value_length(sentences["words"]).to_numpy()
    bounds = ragged.offsets(lengths)
    owners = np.repeat(np.arange(len(lengths)), lengths)
    stops = dict(zip(sentences["doc_id"].to_pylist(), bounds[1:].tolist(), strict=True))
    first = 0
    for doc_id, stop in stops.items():
        part = slice(first, stop)
        words, upos, deprels, starts, ends = (column[part].tolist() for column in columns)
        parents = np.where(heads[part], heads[part] - 1 + bounds[owners[part]] - first, ROOT)
        text = Text(words, upos, deprels, starts, ends, parents.tolist(), owners[part].tolist())
        yield doc_id, text, [text.span(*row) for row in sorted(rows[doc_id])]
        first = stop


def _with_flat_trees(sentences: pa.Table) -> pa.Table:
    """Without a parser, names are still joined by their spelling."""
    rows = sentences.to_pylist()
    for row in rows:
        for name, blank in (("heads", 0), ("upos", "_"), ("deprels", "_")):
            row[name] = row[name] or [blank] * len(row["words"])
    return pa.Table.from_pylist(rows, sentences.schema)
