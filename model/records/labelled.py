"""Makes values of the text that labels stand for."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from itertools import islice

from model.records.kinds import PATTERNS
from model.records.labels import IGNORED, Labels
from model.records.tree import LogicalTree
from model.records.values import Value, clear_of
from schemas.ontology import FREE_KINDS, Property

_EDGES = " \t\r\n\xa0,;:|·•–—/"
_FIELD_END = re.compile(r"\s[|·•]\s")
_TRAILING_LABEL = re.compile(
    r"(?i)(?:\b(?:tel|telephone|phone|ph|call|e-?mail|web)\b)?[^\w)]{0,8}$"
)
# These go on past what their patterns know, so a label takes all that follows it.
_OPEN_KINDS = ("title", *FREE_KINDS)
_CONTACT_KINDS = ("phone", "email", "url")
# What a labelled value must be, where its kind's pattern does not match it.
_LOOSE = {
    "phone": re.compile(r"^(?:(?i:ext|x)\.? ?\d{1,6}|[+(]*\d(?:[ ()./-]{0,2}\d){2,20})"),
    "email": re.compile(r"\S+ ?@ ?\S+"),
    "url": re.compile(r"[\w-]+\.\w\w\S*"),
}
# After a label, a text this short is the whole value, whatever part of it a model found.
_SHORT_NAME, _SHORT_FIELD = 40, 120


def labelled_values(
    tree: LogicalTree, labels: Labels, specs: Mapping[str, Property], matched: list[Value]
) -> tuple[list[Value], list[Value]]:
    """Returns the labelled values, and those of the sorted `matched` that have an ignored label."""
    inline = list(labels.in_lines(tree))
    found, ignored = [], []
    for stretch in inline + clear_of(inline, _stretches(tree, labels, specs)):
        inside = matched[bisect_left(matched, stretch[:1]) : bisect_left(matched, stretch[1:2])]
        if stretch.property == IGNORED:
            ignored += inside[:1]
        else:
            found += _narrowed(tree.text, stretch, specs, inside)
    return found, ignored


def _stretches(tree: LogicalTree, labels: Labels, specs: Mapping[str, Property]) -> Iterator[Value]:
    """A labelled block is a value, unless it holds a block with another property's label."""
    labelled = labels.blocks(tree)
    mixed = {
        up
        for node, name in labelled.items()
        for up in tree.ancestors(node)
        if labelled.get(up, name) != name
    }
    for node, name in labelled.items():
        block, spec = tree.blocks[node], specs.get(name, Property())
        above = (up for up in tree.ancestors(block.parent) if up not in mixed)
        if node in mixed or any(labelled.get(up) == name for up in above):
            continue
        has_lines = len(list(islice(tree.lines_in(node), 2))) > 1
        parts = list(tree.lines_in(node)) if has_lines and spec.multiple else [node]
        if spec.is_title and block.kind == "cell" and has_lines:
            parts = [next(tree.lines_in(node))]
        elif spec.is_title and block.kind != "cell" and (has_lines or _is_entry(tree, node)):
            continue
        for part in parts:
            if not (block.kind == "field" and labels.is_label(tree.text_of(part))):
                yield Value(tree.blocks[part].start, tree.blocks[part].end, name)


def _is_entry(tree: LogicalTree, node: int) -> bool:
    """`<li class="hotel">` holds more than the hotel's name."""
    return any(PATTERNS[kind].search(tree.text_of(node)) for kind in ("address", "phone", "email"))


def _narrowed(
    text: str, stretch: Value, specs: Mapping[str, Property], inside: list[Value]
) -> list[Value]:
    """Takes the property's own matches where it has any, else all up to the next field."""
    spec = specs[stretch.property]
    start, end = stretch[:2]
    own = [
        each._replace(score=stretch.score) for each in inside if each.property == stretch.property
    ]
    is_open = spec.kind in _OPEN_KINDS and not spec.pattern
    whole_up_to = _SHORT_FIELD if is_open else _SHORT_NAME * (bool(spec.entity) and len(own) == 1)
    if own and end - start > whole_up_to:
        return own if spec.multiple else own[:1]
    if not (own or spec.labels) and (spec.pattern or spec.terms):
        return []  # A property's own name does not widen its pattern or terms.
    if own and is_open:
        end = max(end, own[-1].end)  # It may go on in the next line.
    if mark := _FIELD_END.search(text, start + 1, end):
        end = mark.start()
    for kind in _CONTACT_KINDS if spec.kind and spec.kind != "url" else ():
        if match := PATTERNS[kind].search(text, start, end):
            end = start + len(_TRAILING_LABEL.sub("", text[start : match.start()]))
    start = end - len(text[start:end].lstrip(_EDGES + "." * (spec.kind in _LOOSE)))
    value = text[start:end].rstrip(_EDGES + "(" + "*★☆⭐" * spec.is_title).removesuffix(".")
    if spec.kind in _LOOSE and not spec.pattern:
        match = _LOOSE[spec.kind].search(value[:_SHORT_FIELD])
        start, value = (start + match.start(), match[0]) if match else (start, "")
    return [stretch._replace(start=start, end=start + len(value))] if value else []
