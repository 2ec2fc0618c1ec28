"""Sets the names that the shipped tagger found beside what the layout shows."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence

from model.records.titles import MARKED, PLAIN, TAGGED, Title, after_lead, style_of
from model.records.tree import LogicalTree
from model.records.values import Value, plain
from model.records.wording import is_name_like, without_trail

_NAME_AND_COMMA = re.compile(r"([^\d,]{2,60})(?:, (?=\S)|,?$)")


def with_names_parted(tree: LogicalTree, tagged: Sequence[Value]) -> Iterator[Value]:
    """Where most lines of a style open with a name, an address that opens one has taken it in."""
    openers = {
        value: style_of(tree, line)
        for value in tagged
        for line in [tree.line_at(value.start)]
        if value.start == after_lead(tree, line)
    }
    surplus = Counter(style for value, style in openers.items() if value.property == "business")
    surplus.subtract(style for value, style in openers.items() if value.property != "business")
    addresses = Counter(tree.line_at(each.start) for each in tagged if each.property == "address")
    for value in tagged:
        is_suspect = value.property == "address" and surplus[openers.get(value, ())] > 1
        name = _NAME_AND_COMMA.match(tree.text, value.start, value.end) if is_suspect else None
        # The whole of it can be the name only if the line has another address.
        if name and (name.end() < value.end or addresses[tree.line_at(value.start)] > 1):
            yield value._replace(end=name.end(1), property="business")
            value = value._replace(start=name.end())
        if value.start < value.end:
            yield value


def with_tagged(
    tree: LogicalTree, guessed: list[Title], tagged: Sequence[Value], firm: list[Value]
) -> list[Title]:
    """Returns the tagged names, and the guessed titles of a style in which most are tagged."""
    by_start = {title.start: title for title in guessed}
    known: list[Title] = []
    for start, end, *_ in tagged:
        # The layout knows better where a heading or a bold name ends.
        guess = by_start.get(start)
        if guess and guess.strength >= MARKED and is_name_like(tree.text[start : guess.end]):
            end = guess.end
        end = start + len(without_trail(tree.text[start:end]))
        if known:
            last = known[-1]
            is_again = plain(tree.text[start:end]) in plain(tree.text[last.start : last.end])
            is_same_entry = bisect_left(firm, (last.start,)) == bisect_left(firm, (start,))
            if start < last.end or (is_again and is_same_entry):
                continue
        if start < end:
            line = tree.line_at(start)
            known.append(Title(start, end, line, TAGGED, style_of(tree, line)))
    if len(known) > 1 == len({plain(tree.text[each.start : each.end]) for each in known}):
        return guessed  # One chain's branches, or one badge on every entry: the layout must tell.
    lines = {title.line for title in known}
    others = [title for title in guessed if title.line not in lines]
    surplus = Counter(title.style for title in known)
    surplus.subtract(title.style for title in others)
    styles = {title.style for title in known if surplus[title.style] >= 0}
    return known + [title for title in others if title.style in styles and title.strength > PLAIN]
