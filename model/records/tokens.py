"""Describes a document's tokens for the value finder: their spelling, neighbours and place.

Saved models know these features by name, so a feature may be added but never redefined.
"""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from model import ragged
from model.ragged import Array
from model.records.chain import Column, Sequences, column_of
from model.records.kinds import PATTERNS
from model.records.tags import tokens_of, tokens_over
from model.records.tree import LogicalTree
from model.records.values import plain

_CLAUSE_ENDS = frozenset(",;:.|·•()")
_LONGEST_NAME = 40
_SHORT_PARAGRAPH = 60


class Tokens(NamedTuple):
    """Several lines may make one sequence, since a value may go on over a line's end."""

    starts: Array
    ends: Array
    sequences: Sequences


def describe_tokens(tree: LogicalTree) -> Tokens:
    lines = tree.lines
    found = [tokens_of(tree, line) for line in lines]
    spans = np.array([match.span() for each in found for match in each], np.int64).reshape(-1, 2)
    starts, ends = spans.T.copy()
    counts = np.array([len(each) for each in found], dtype=np.int64)
    runs = np.cumsum([0, *(not _goes_on(tree, *two) for two in pairwise(lines))])[: len(lines)]
    lengths = np.bincount(runs, counts).astype(np.int64)
    words = column_of([match[0] for each in found for match in each])
    lower = Column([word.lower()[:_LONGEST_NAME] for word in words.names], words.numbers)
    shape = Column([_shape(word) for word in words.names], words.numbers)

    def near(column: Column, shift: int) -> Column:
        position = ragged.positions(lengths) + shift
        inside = (position >= 0) & (position < np.repeat(lengths, lengths))
        numbers = np.where(inside, np.roll(column.numbers, -shift), len(column.names))
        return Column([*column.names, "<edge>"], numbers)

    place = ragged.positions(counts)
    is_last = place == np.repeat(counts, counts) - 1
    is_joined = starts == np.roll(ends, 1)
    edges = Column("01234567", (place == 0) + 2 * is_last + 4 * is_joined)
    kind = _kinds(tree, starts, ends)
    ends_clause = np.array([word in _CLAUSE_ENDS for word in words.names], bool)[words.numbers]
    opens = (place == 0) | np.roll(ends_clause, 1)
    clause = np.cumsum(opens) - 1
    firsts = np.flatnonzero(opens)
    stops = np.append(firsts[1:], len(opens))
    lasts = np.maximum(stops - 1 - ends_clause[stops - 1], firsts) if len(firsts) else firsts
    line_firsts = np.arange(len(place)) - place
    steps = np.array([(word == "(") - (word == ")") for word in words.names], int)[words.numbers]
    depths = np.cumsum(steps)
    brackets = Column("012", (depths - (depths - steps)[line_firsts] + (steps < 0)).clip(0, 2))
    markup = _markup(tree, starts, ends)
    columns = {
        "word": lower,
        "shape": shape,
        "prefix": Column([word[:3] * (len(word) > 3) for word in lower.names], words.numbers),
        "suffix": Column([word[-3:] * (len(word) > 3) for word in lower.names], words.numbers),
        **{f"word{shift:+}": near(lower, shift) for shift in (-2, -1, 1, 2)},
        **{f"shape{shift:+}": near(shape, shift) for shift in (-2, -1, 1, 2)},
        "shapes": _both(near(shape, -1), shape),
        "edges": _both(edges, shape),
        "kind": _both(kind, near(kind, -1)),
        "kind_ahead": _both(near(kind, 1), near(kind, 2)),
        "markup": _both(markup, near(markup, -1)),
        "clause_number": Column("0123456", np.minimum(clause - clause[line_firsts], 6)),
        "clause_length": Column("012345678", np.minimum((stops - firsts)[clause], 8)),
        "clause_first": _at(lower, firsts[clause]),
        "clause_last": _at(lower, lasts[clause]),
        "clause_shapes": _both(_at(shape, firsts[clause]), _at(shape, lasts[clause])),
        "clause_before": _at(_both(near(markup, -2), near(kind, -2)), firsts[clause]),
        "brackets": _both(brackets, near(brackets, -1)),
        "line_first": _at(lower, line_firsts),
    }
    line_of = np.repeat(np.arange(len(lines)), counts)
    columns |= {name: _at(each, line_of) for name, each in describe_lines(tree, lines).items()}
    return Tokens(starts, ends, Sequences(columns, lengths))


def _goes_on(tree: LogicalTree, line: int, following: int) -> bool:
    """The lines of one block do, and so do short paragraphs of one line each."""
    first, second = (tree.blocks[each].parent for each in (line, following))
    return first == second or all(
        (block.kind, block.parent) == ("block", tree.blocks[first].parent)
        and block.end - block.start <= _SHORT_PARAGRAPH
        and len(tree.children[node]) == 1
        for node in (first, second)
        for block in [tree.blocks[node]]
    )


def describe_lines(tree: LogicalTree, lines: Sequence[int]) -> dict[str, Column]:
    described = [_line_features(tree, line) for line in lines]
    return {name: column_of([each[name] for each in described]) for name in _LINE_FEATURES}


_LINE_FEATURES = ("path", "header", "row", "heading", "heading_word", "outer_heading", "label")


def _line_features(tree: LogicalTree, line: int) -> dict[str, str]:
    def opening(node: int) -> str:
        block = tree.blocks[node]
        return plain(tree.text[block.start : min(block.end, block.start + _LONGEST_NAME)])

    above = [tree.blocks[node] for node in tree.ancestors(line)]
    headings = [plain(each)[:_LONGEST_NAME] for each in tree.headings_above(line)] or [""]
    row, number = tree.nearest(line, "row"), tree.line_number(above[0].start)
    before = tree.lines[max(number - 1, 0)]
    features = (
        f"{' '.join(block.kind for block in above[1:4])} after {above[1].start == above[0].start} "
        + tree.blocks[tree.blocks[before].parent].kind,
        next((plain(block.header) for block in above if block.header), ""),
        "" if row is None else " ".join(opening(row).split()[:2]),
        headings[-1],
        headings[-1].partition(" ")[0],
        headings[min(1, len(headings) - 1)],
        opening(before) if len(opening(before)) < _LONGEST_NAME // 2 else "",
    )
    return dict(zip(_LINE_FEATURES, features, strict=True))


def _shape(word: str) -> str:
    if word.isdigit():
        return "0" * min(len(word), 6)
    letters = (
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word
    )
    return "".join(letter for letter, _ in groupby(letters))[:5] + "." * (len(word) <= 2)


def _kinds(tree: LogicalTree, starts: Array, ends: Array) -> Column:
    """The built-in pattern that matches each token."""
    numbers = np.zeros(len(starts), dtype=np.int64)
    for number, pattern in enumerate(PATTERNS.values(), 1):
        for span in tree.matches(pattern):
            numbers[tokens_over(starts, ends, *span)] = number
    return Column(["none", *PATTERNS], numbers)


def _markup(tree: LogicalTree, starts: Array, ends: Array) -> Column:
    """Whether each token is bold, or in an inline element of some name."""
    names, numbers = ["none"], np.zeros(len(starts), dtype=np.int64)
    for line in tree.lines:
        for block in (tree.blocks[child] for child in tree.children[line]):
            numbers[tokens_over(starts, ends, block.start, block.end)] = len(names)
            names.append(block.header or block.kind)
    return _at(column_of(names), numbers)


def _at(column: Column, items: Array) -> Column:
    return Column(column.names, column.numbers[items])


def _both(left: Column, right: Column) -> Column:
    left, right = (_at(column_of(each.names), each.numbers) for each in (left, right))
    codes, numbers = np.unique(left.numbers * len(right.names) + right.numbers, return_inverse=True)
    pairs = (divmod(code, len(right.names)) for code in codes.tolist())
    return Column([f"{left.names[one]} {right.names[two]}" for one, two in pairs], numbers)
