"""A pair of mentions in its parsed sentence: what every kernel compares."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from model.relations.scorer import sentence_rows
from schemas.document import UNTYPED, standard_type

SUBJECT, OBJECT = 1, 2  # As bits: nested mentions can have the same head word.
# No real tree is deeper. Words below this level hang from it.
MAX_DEPTH = 50


class Argument(NamedTuple):
    start: int  # In words, from 0.
    stop: int
    type: str = UNTYPED


class Example(NamedTuple):
    words: Sequence[str]
    upos: Sequence[str]
    heads: Sequence[int]  # As in CoNLL-U.
    deprels: Sequence[str]
    subject: Argument
    object: Argument


class Token(NamedTuple):
    word: str
    upos: str
    deprel: str
    role: int
    type: str | None


class Parse(NamedTuple):
    """An example with each mention cut down to its head word, under a single root."""

    tokens: list[Token]
    parents: list[int]  # -1 for the root.
    children: list[list[int]]
    subject: int
    object: int

    @property
    def is_forward(self) -> bool:
        return self.subject <= self.object

    @property
    def ends(self) -> tuple[int, int]:
        """The two mentions, in the order of the text."""
        return min(self.subject, self.object), max(self.subject, self.object)

    def branches(self) -> tuple[list[int], list[int]]:
        """The words from each mention up to their closest common ancestor, which ends both."""
        one, other = (_lineage(self.parents, each) for each in (self.subject, self.object))
        shared = len(set(one) & set(other)) - 1
        return one[: len(one) - shared], other[: len(other) - shared]


def examples_of(sentences: pa.Table, pairs: pa.Table) -> list[Example]:
    """Returns one example for each row of a run's `pairs` table."""
    rows, owners = np.unique(sentence_rows(sentences, pairs), return_inverse=True)
    columns = sentences.select(["words", "upos", "heads", "deprels"]).take(rows).to_pydict()
    parsed = list(zip(*columns.values(), strict=True))

    def arguments(role: str) -> list[Argument]:
        distances = pairs[f"{role}_distances"].combine_chunks()
        bounds = distances.offsets.to_numpy() - distances.offsets[0].as_py()
        inside = np.flatnonzero(distances.flatten().to_numpy() == 0)
        reached = np.searchsorted(inside, bounds)
        starts = inside[reached[:-1]] - bounds[:-1]
        stops = inside[reached[1:] - 1] - bounds[:-1] + 1
        types = map(standard_type, pairs[f"{role}_type"].to_pylist())
        return list(map(Argument, starts.tolist(), stops.tolist(), types))

    found = zip(owners, arguments("subject"), arguments("object"), strict=True)
    return [Example._make((*parsed[owner], subject, object_)) for owner, subject, object_ in found]


def parse_of(example: Example) -> Parse:
    root = example.heads.index(0)
    parents = [head - 1 if head else root for head in example.heads]
    parents[root] = -1
    arguments = example.subject, example.object
    spans = [range(each.start, each.stop) for each in arguments]
    subject, object_ = (min(span, key=lambda n: len(_lineage(parents, n))) for span in spans)
    dropped = {*spans[0], *spans[1]} - {subject, object_}
    places = {old: new for new, old in enumerate(sorted(set(range(len(parents))) - dropped))}
    types = {object_: example.object.type, subject: example.subject.type}

    parse = Parse([], [], [[] for _ in places], places[subject], places[object_])
    for old, new in places.items():
        role = SUBJECT * (old == subject) + OBJECT * (old == object_)
        word, upos, deprel = example.words[old].lower(), example.upos[old], example.deprels[old]
        parse.tokens.append(Token(word, upos, deprel, role, types.get(old)))
        parent = parents[old]
        if len(parents) > MAX_DEPTH and old != root:
            parent = _lineage(parents, parent)[-MAX_DEPTH:][0]
        while parent in dropped:
            parent = parents[parent]
        parse.parents.append(places.get(parent, -1))
        if old != root:
            parse.children[places[parent]].append(new)
    return parse


def _lineage(parents: list[int], word: int) -> list[int]:
    found = []
    while word >= 0:
        found.append(word)
        word = parents[word]
    return found
