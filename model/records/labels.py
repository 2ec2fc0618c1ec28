"""Finds values by their labels: a column or row header, a term, or "Label:" in a line."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from model.records.kinds import PATTERNS, pattern_of
from model.records.tree import LogicalTree
from schemas.ontology import Property

Span = tuple[str, int, int]  # A property, and offsets.

_EDGES = " \t\r,;:|·•–—("
_SEPARATORS = ("", *",;.|(·•*-–—")
_ANY_LABEL = re.compile(r"\s[A-Z][\w-]{1,15}:\s")


def plain(text: str) -> str:
    """The form in which names and labels are compared."""
    return " ".join(text.casefold().split()).rstrip(".: ")


def labelled_spans(
    specs: Mapping[str, Property], labels: Mapping[str, str], tree: LogicalTree
) -> Iterator[Span]:
    """`labels` gives the property of each label, in its plain form."""
    if not labels:
        return
    names = "|".join(re.escape(label) for label in sorted(labels, key=len, reverse=True))
    inline = re.compile(rf"(?<![\w-])({names})\.? ?:", re.IGNORECASE)
    title = next((name for name, spec in specs.items() if spec.kind == "title"), None)
    by_cell = _cell_properties(tree, labels, title)
    announced = None
    for line in tree.lines:
        block, text = tree.blocks[line], tree.text_of(line)
        cell = tree.nearest(line, "cell")
        if plain(text) in labels:
            # A term or a line of its own labels the next line. A heading or a cell does not.
            announced = (
                labels[plain(text)] if tree.nearest(line, "cell", "heading") is None else None
            )
            continue
        name, announced = announced if cell is None else by_cell.get(cell), None
        for each, start, end in [(name, 0, len(text))] if name else _inline(inline, labels, text):
            start, end = _narrowed(specs[each], text, start, end)
            if start < end:
                yield each, block.start + start, block.start + end


def _cell_properties(
    tree: LogicalTree, labels: Mapping[str, str], title: str | None
) -> dict[int, str | None]:
    """A table is labelled along its top or down its side, whichever has more known labels."""

    def property_of(header: str | None) -> str | None:
        return labels.get(plain((header or "").partition("(")[0]))  # "Price (EUR)" is "Price".

    tables = defaultdict(list)
    for node, block in enumerate(tree.blocks):
        if block.kind == "cell":
            tables[tree.nearest(node, "table")].append(node)
    properties: dict[int, str | None] = {}
    for cells in tables.values():
        on_top = {cell: property_of(tree.blocks[cell].header) for cell in cells}
        own = {cell: property_of(tree.text_of(cell)) for cell in cells}
        labelled = [tree.blocks[cell] for cell in cells if own[cell]]
        down = sum(block.column == 0 for block in labelled)
        along = max(Counter(block.row for block in labelled).values(), default=0)
        if down <= along and any(on_top.values()):
            properties |= on_top
            continue
        name = None
        for cell in cells:
            name = own[cell] or (name if tree.blocks[cell].column else None)
            if down and cell == cells[0] and not tree.text_of(cell):
                name = title  # Beside an empty corner stand the columns' titles.
            properties[cell] = None if own[cell] else name
    return properties


def _inline(pattern: re.Pattern[str], labels: Mapping[str, str], text: str) -> Iterator[Span]:
    """The first label must open a clause, or "Last name:" would be taken for "Name:"."""
    marks: list[re.Match[str]] = []
    for mark in pattern.finditer(text):
        before = text[max(mark.start() - 2, 0) : mark.start()].strip()[-1:]
        if plain(mark[1]) in labels and (marks or before in _SEPARATORS):
            marks.append(mark)
    for mark, end in zip(marks, [*(each.start() for each in marks[1:]), len(text)], strict=False):
        other = _ANY_LABEL.search(text, mark.end(), end)
        yield labels[plain(mark[1])], mark.end(), other.start() if other else end


def _narrowed(spec: Property, text: str, start: int, end: int) -> tuple[int, int]:
    """Takes the property's own pattern where it matches, else all up to a phone or an e-mail."""
    own = pattern_of(spec)
    # An address or opening hours go on past what their patterns know.
    if own and spec.kind not in ("address", "hours") and (match := own.search(text, start, end)):
        return match.span(own.groups and 1)
    for kind in ("phone", "email") if spec.kind else ():
        if match := PATTERNS[kind].search(text, start, end):
            end = match.start()
    value = text[start:end]
    if spec.kind == "email" or (spec.kind == "phone" and not any(map(str.isdigit, value))):
        return start, start
    start += len(value) - len(value.lstrip(_EDGES))
    return start, start + len(value.strip(_EDGES).rstrip("."))
