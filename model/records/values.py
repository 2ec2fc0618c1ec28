"""Finds the values of a concept's properties: in the relations, and in the page's layout."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

from model.records.kinds import PATTERNS
from model.records.tree import LogicalTree
from schemas.document import PRONOUN
from schemas.ontology import Concept, Property

LABELLED, MATCHED, GUESSED = 1.0, 0.9, 0.5

_MAX_TITLE_WORDS = 12
_EDGES = " \t\r,;:|·•–—"
_BLANKS = frozenset({"", "-", "n/a", "na", "none", "unknown", "?"})
_FIRST_CLAUSE = re.compile(
    r"(?:[-*•] |\d{1,3}[.)] )?(.{2,100}?)(?:[,(|]| [-–—] |(?<=\w{4})\. |(?P<colon>:)|$)"
)


@dataclass(frozen=True, slots=True)
class Value:
    property: str
    start: int
    end: int
    score: float
    # For a value from a relation, the name of whom or what it is about.
    owner: str | None = None


def relation_values(concept: Concept, relations: Iterable[Mapping[str, Any]]) -> list[Value]:
    """Each fact gives a value, and the name of its owner. A pronoun names nobody."""
    best: dict[tuple[str, int, int, str], float] = {}
    for row in relations:
        if PRONOUN in (row["subject_type"], row["object_type"]):
            continue
        for name, spec in concept.properties.items():
            for label, owner, value in (
                (spec.relation, "subject", "object"),
                (spec.inverse_relation, "object", "subject"),
            ):
                if label == row["relation"]:
                    for property_, role in ((concept.key, owner), (name, value)):
                        key = (
                            property_,
                            row[f"{role}_start"],
                            row[f"{role}_end"],
                            plain(row[owner]),
                        )
                        best[key] = max(best.get(key, 0), row["score"])
    return [
        Value(name, start, end, score, owner) for (name, start, end, owner), score in best.items()
    ]


def layout_values(concept: Concept, tree: LogicalTree) -> list[Value]:
    """A label or a header beats a pattern, and a pattern beats a guess from the layout."""
    specs = concept.properties
    labels = {plain(label): name for name, spec in specs.items() for label in spec.labels}
    found = list(_labelled(specs, labels, tree)) if labels else []
    matched = [
        Value(name, *match.span(match.re.groups and 1), MATCHED)
        for name, spec in specs.items()
        if (pattern := _pattern(spec))
        for line in tree.lines
        for match in pattern.finditer(tree.text, tree.blocks[line].start, tree.blocks[line].end)
    ]
    found += _clear_of(found, matched)
    for name, spec in specs.items():
        if spec.kind == "title":
            firm = sorted(value.start for value in found if not specs[value.property].weak)
            titles = [Value(name, *span, GUESSED) for span in _titles(tree, firm)]
            found += _clear_of(found, [t for t in titles if _text(tree, t) not in labels])
    ignored = {name: _BLANKS | set(map(plain, spec.ignore)) for name, spec in specs.items()}
    kept = (value for value in found if _text(tree, value) not in ignored[value.property])
    return sorted(kept, key=lambda value: (value.start, value.end))


def plain(text: str) -> str:
    """The form in which names and labels are compared."""
    return " ".join(text.casefold().split()).rstrip(".: ")


def _text(tree: LogicalTree, value: Value) -> str:
    return plain(tree.text[value.start : value.end])


def _pattern(spec: Property) -> re.Pattern[str] | None:
    return spec.pattern or PATTERNS.get(spec.kind or "")


def _labelled(
    specs: Mapping[str, Property], labels: Mapping[str, str], tree: LogicalTree
) -> Iterator[Value]:
    """Yields what stands under a column header, after "Label:", or beside a label's own cell."""
    names = "|".join(re.escape(label) for label in sorted(labels, key=len, reverse=True))
    inline = re.compile(rf"(?:^|(?<=[,;.|(] )|(?<=\()|(?<=[-–—·•] ))({names})\.? ?:", re.IGNORECASE)
    announced = None
    for line in tree.lines:
        block, text = tree.blocks[line], tree.text_of(line)
        cell = tree.nearest(line, "cell")
        holder = tree.nearest(line, "cell", "term", "heading")
        spans = []
        if plain(text) in labels:
            announces = holder is None or tree.blocks[holder].kind != "heading"
            announced = (labels[plain(text)], cell) if announces else None
            continue
        if announced and _same_row(tree, announced[1], cell):
            spans.append((announced[0], 0, len(text)))
        elif cell is not None and (name := _column_property(tree, cell, labels)):
            spans.append((name, 0, len(text)))
        else:
            marks = [mark for mark in inline.finditer(text) if plain(mark[1]) in labels]
            for mark, after in pairwise([*marks, None]):
                assert mark is not None
                spans.append(
                    (labels[plain(mark[1])], mark.end(), after.start() if after else len(text))
                )
        announced = None
        for name, start, end in spans:
            start, end = _narrowed(specs, name, text, start, end)
            if start < end:
                yield Value(name, block.start + start, block.start + end, LABELLED)


def _same_row(tree: LogicalTree, label_cell: int | None, cell: int | None) -> bool:
    if label_cell is None or cell is None:
        return label_cell == cell
    label, value = tree.blocks[label_cell], tree.blocks[cell]
    return label_cell == cell or (label.parent == value.parent and label.column == 0)


def _column_property(tree: LogicalTree, cell: int, labels: Mapping[str, str]) -> str | None:
    """A unit or a note in brackets is no part of a header: "Price (EUR)" is "Price"."""
    return labels.get(plain((tree.blocks[cell].header or "").partition("(")[0]))


def _narrowed(
    specs: Mapping[str, Property], name: str, text: str, start: int, end: int
) -> tuple[int, int]:
    """Takes the property's own pattern if it matches, and stops at another property's."""
    spec = specs[name]
    own = _pattern(spec)
    # An address or opening hours go on past what their patterns know.
    if own and spec.kind not in ("address", "hours") and (match := own.search(text, start, end)):
        return match.span(own.groups and 1)
    for other in specs.values():
        if other.kind in ("phone", "email") and other is not spec:
            match = PATTERNS[other.kind].search(text, start, end)
            end = match.start() if match else end
    value = text[start:end]
    start += len(value) - len(value.lstrip(_EDGES))
    if spec.kind == "phone" and not any(map(str.isdigit, value)):
        return start, start
    return start, start + len(value.strip(_EDGES).rstrip("."))


def _titles(tree: LogicalTree, firm_starts: list[int]) -> Iterator[tuple[int, int]]:
    """Yields headings and terms, and the bold or first words of a block that holds a firm value."""
    for line in tree.lines:
        block = tree.blocks[line]
        parent = tree.blocks[block.parent]
        holder = tree.blocks[tree.nearest(line, "item", "row") or block.parent]
        following = tree.blocks[line + 1] if line + 1 < len(tree.blocks) else block
        bold = (
            following if following.kind == "emphasis" and following.start == block.start else None
        )
        holds_value = bisect_left(firm_starts, holder.start) < bisect_left(firm_starts, holder.end)
        clause = _FIRST_CLAUSE.match(tree.text, block.start, block.end)
        if tree.nearest(line, "heading", "term") is not None or (bold and bold.end == block.end):
            start, end = block.start, block.end
        elif not (holds_value and holder.start == block.start):
            continue
        elif bold:
            start, end = bold.start, bold.end
        elif clause and not clause["colon"] and _is_name(clause[1], parent.kind == "item"):
            start, end = clause.span(1)
        else:
            continue
        title = tree.text[start:end].rstrip(_EDGES.replace(":", "") + ".")
        is_label = ":" in tree.text[end - 1 : end + 1]
        if not is_label and any(map(str.isalpha, title)) and len(title.split()) <= _MAX_TITLE_WORDS:
            yield start, start + len(title)


def _is_name(clause: str, in_list: bool) -> bool:
    """Outside a list, a block's first words are usually prose, so they must look like a name."""
    words = clause.split()
    return bool(words) and all(
        not word[0].islower() or len(word) <= 3 for word in words[: 1 if in_list else None]
    )


def _clear_of(taken: list[Value], values: Iterable[Value]) -> list[Value]:
    """Keeps the values that overlap none of those taken."""
    spans = sorted((value.start, value.end) for value in taken)
    starts = [start for start, _ in spans]
    reaches = list(accumulate((end for _, end in spans), max, initial=0))
    return [
        value
        for value in values
        if value.start < value.end and reaches[bisect_right(starts, value.end - 1)] <= value.start
    ]
