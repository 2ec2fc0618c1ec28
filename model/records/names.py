"""Chooses the titles that name entries, and drops those of categories and of an entry's parts.

Titles nest by the text that each stands over. One that stands over several entries is a category.
Of several that stand over one entry, the likeliest is its name.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from model.records.businesses import with_tagged
from model.records.titles import (
    ENTRY,
    FIRST,
    HEADING,
    INNER,
    LABEL,
    MARKED,
    PLAIN,
    TAGGED,
    Title,
    titles,
)
from model.records.tree import LogicalTree
from model.records.values import AMONG_ENTRIES, GUESSED, LABELLED, Value, plain
from schemas.ontology import Property

# A title that is no heading stands over the nearest block that holds a value, up to one of these.
_BOUNDS = ("item", "row", "section", "document")


@dataclass(eq=False)
class _Scope:
    """A title, and the text from there to `end`."""

    title: Title
    text: str
    end: int
    inner: list["_Scope"] = field(default_factory=list)
    # The properties of the firm values that lie in no inner scope, and of all.
    own: set[str] = field(default_factory=set)
    held: set[str] = field(default_factory=set)
    has_entries: bool = False
    is_repeated: bool = False

    @property
    def filled(self) -> list["_Scope"]:
        return [scope for scope in self.inner if scope.held]


def settle_names(
    tree: LogicalTree,
    values: Sequence[Value],
    specs: Mapping[str, Property],
    name: str,
    is_allowed: Callable[[str], bool],
    tagged: Sequence[Value] | None,
) -> list[Value]:
    """Returns the values with the chosen titles, as values of the property `name`.

    Where a model has `tagged` names, the layout only adds titles that look like those.
    """
    others = sorted(value for value in values if value.property != name)
    given = {value.start: value for value in values if value.property == name}
    firm = [each for each in others if each.score == LABELLED or not specs[each.property].weak]
    found = [
        Title(*value[:2], line, LABEL, ("label", tree.levels[line]))
        for value in given.values()
        for line in [tree.line_at(value.start)]
    ]

    if _is_one_entry(tree, list(given.values()), others, specs) and not tagged:
        return [*others, *given.values()]

    def is_apart(value: Value) -> bool:
        """A term or a place may well be a part of a title."""
        spec = specs[value.property]
        return value.score == LABELLED or not (spec.terms or spec.entity)

    guessed = list(titles(tree, *(list(filter(is_apart, each)) for each in (others, firm))))
    if tagged is not None:
        guessed = with_tagged(tree, guessed, tagged, firm)
    taken = {_unit(tree, title.line) for title in found}
    spans = {value[:2] for value in others}
    found += [
        title
        for title in guessed
        if _unit(tree, title.line) not in taken
        and title[:2] not in spans
        and is_allowed(tree.text[title.start : title.end])
    ]
    # The values of a table with its own names say nothing about the headings above it.
    firm = [each for each in firm if tree.nearest(tree.line_at(each.start), "table") not in taken]
    scopes = _scopes(tree, sorted(found), firm)
    _find_entries(scopes)
    return others + [
        given.get(scope.title.start) or Value(scope.title.start, scope.title.end, name, score)
        for scope, score in _chosen(scopes, tree)
    ]


def _is_one_entry(
    tree: LogicalTree, names: list[Value], others: list[Value], specs: Mapping[str, Property]
) -> bool:
    """Below a text's only labelled name, headings are its parts, unless a single value recurs."""
    if (
        len(names) != 1
        or names[0].score != LABELLED
        or (others and others[0].start < names[0].start)
    ):
        return False
    single = {
        (each.property, plain(tree.text[each.start : each.end]))
        for each in others
        if not specs[each.property].multiple
    }
    return len(single) == len({name for name, _ in single})


def _unit(tree: LogicalTree, line: int) -> int:
    """A table, an XML record or a line that has a labelled name has no other."""
    parent = tree.blocks[tree.blocks[line].parent]
    return tree.nearest(line, "table") or (parent.parent if parent.kind == "field" else line)


def _scopes(tree: LogicalTree, found: list[Title], firm: list[Value]) -> list[_Scope]:
    """Returns a scope for the whole text, and then the titles' scopes in text order."""
    whole = len(tree.text) + 1
    starts = [*(value.start for value in firm), whole]
    headings = [*(block.start for block in tree.blocks if block.kind == "heading"), whole]
    following: dict[object, int] = {}
    scopes = []
    for title in reversed(found):
        if tree.nearest(title.line, "heading") is not None:
            end = tree.blocks[tree.nearest(title.line, "section") or 0].end
        else:
            first = starts[bisect_left(starts, title.start)]
            above = (tree.blocks[node] for node in tree.ancestors(title.line))
            end = min(
                next(block.end for block in above if block.end > first or block.kind in _BOUNDS),
                headings[bisect_right(headings, title.start)],
                following.get(title.style, whole),
            )
        following[title.style] = title.start
        scopes.append(_Scope(title, plain(tree.text[title.start : title.end]), end))
    scopes = [_Scope(Title(0, 0, 0, -1, ()), "", whole), *reversed(scopes)]

    stack = scopes[:1]
    # The first title of a line also stands over a code or a date before it.
    items: list[tuple[int, _Scope | str]] = [
        (
            each.title.start
            if each.title.line == last.title.line or each.title.style == INNER
            else tree.blocks[each.title.line].start,
            each,
        )
        for last, each in pairwise(scopes)
    ]
    items += [(value.start, value.property) for value in firm]
    for start, item in sorted(items, key=lambda each: each[0]):
        while stack[-1].end <= start:
            stack.pop()
        if isinstance(item, str):
            stack[-1].own.add(item)
        else:
            item.end = min(item.end, stack[-1].end)
            stack[-1].inner.append(item)
            stack.append(item)
    return scopes


def _find_entries(scopes: list[_Scope]) -> None:
    """Two parts of a scope are two entries if both hold one property, or are items of a list."""
    everywhere = Counter((scope.text, scope.title.style) for scope in scopes)
    for scope in reversed(scopes):
        here = Counter((each.text, each.title.style) for each in scope.inner)
        for each in scope.inner:
            each.is_repeated = everywhere[each.text, each.title.style] > 1
        # "Reception" stands once under each hotel. A chain's name stands many times in one list.
        parts = [
            each
            for each in scope.filled
            if not each.is_repeated or here[each.text, each.title.style] > 1
        ]
        held = [scope.own, *(each.held for each in parts)]
        listed = Counter(each.title.style for each in parts if "item" in each.title.style)
        scope.held = scope.own.union(*(each.held for each in scope.inner))
        scope.has_entries = (
            any(each.has_entries for each in scope.inner)
            or sum(map(len, held)) > len(set().union(*held))
            or sum(each.title.strength >= TAGGED for each in scope.inner) > 1
            or max(listed.values(), default=0) > 1
        )


def _chosen(scopes: list[_Scope], tree: LogicalTree) -> Iterator[tuple[_Scope, float]]:
    counts = Counter(
        (scope, each.title.style)
        for scope in scopes
        if scope.has_entries
        for each in scope.filled
        if not each.has_entries
    )
    entry_styles = {style for (_, style), count in counts.items() if count > 1}
    entries: list[_Scope] = []
    bare: list[tuple[_Scope, _Scope]] = []
    lists = scopes[:1]
    while lists:
        outer = lists.pop()
        for scope in outer.inner:
            if scope.has_entries or not scope.held:
                lists.append(scope)
            if not scope.held:
                bare.append((outer, scope))
            elif not scope.has_entries:
                entries.append(_likeliest(scope, entry_styles))
            elif len(scope.own) > (scope.title.strength == HEADING):
                entries.append(scope)
    entries = [scope for scope in entries if not _is_stray(scope, entry_styles)]
    yield from ((e, AMONG_ENTRIES if e.title.strength == TAGGED else GUESSED) for e in entries)
    styles = {scope.title.style for scope in entries}
    is_named = entries or any(scope.title.strength == LABEL for scope in scopes)
    for outer, scope in bare:
        title = scope.title
        peers = counts[outer, title.style]
        is_among_entries = peers > 1 and title.strength >= MARKED and 2 * peers >= len(outer.inner)
        if is_among_entries or title.strength == TAGGED:
            yield scope, AMONG_ENTRIES
        elif (
            title.strength >= (LABEL if is_named else HEADING)
            or (title.strength >= MARKED and title.style in styles)
            # In a table, an entry's values may be in the cells below its heading.
            or (title.strength == HEADING and tree.nearest(title.line, "cell") is not None)
        ):
            yield scope, GUESSED


def _is_stray(scope: _Scope, entry_styles: set[tuple[object, ...]]) -> bool:
    """Beside a list of entries, a few plain words of another style name nothing."""
    title = scope.title
    is_odd = bool(entry_styles) and title.style not in entry_styles and title.strength < MARKED
    return is_odd and (title.strength == PLAIN or title.style == INNER or len(scope.held) == 1)


def _likeliest(entry: _Scope, entry_styles: set[tuple[object, ...]]) -> _Scope:
    """Of two headings the inner wins, and of two lesser titles the first."""
    chain = [entry]
    while not chain[-1].own and len(chain[-1].filled) == 1:
        chain += chain[-1].filled
    labelled = [each for scope in chain for each in scope.inner if each.title.strength >= TAGGED]

    def merit(scope: _Scope) -> tuple[int, ...]:
        strength, start = scope.title.strength, scope.title.start
        return (
            max(strength, ENTRY),
            not scope.is_repeated,
            strength == ENTRY or (strength >= FIRST and scope.title.style in entry_styles),
            strength,
            start if strength >= HEADING else -start,
        )

    return max(chain + labelled[:1], key=merit)
