"""Finds the text that a label stands for: a header, an element's name, a term, or "Label:"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise

from model.records.tree import LogicalTree
from model.records.values import Value
from schemas.document import PATH_JOINER

# Stands for the property of a label that an ontology ignores, such as "Fax".
IGNORED = ""

_UNIT = re.compile(r"[(\[][^()\[\]]*[)\]]")
_ASIDE = re.compile(rf"{_UNIT.pattern}|[^\w#%]|_")
_SPACING = re.compile(r"[\s_:.()\[\]-]")
_AROUND_SYMBOL = " :\ufe0f"
_LONGEST_LABEL = 80
# A label opens a clause, or "Last name:" would be taken for "Name:".
_CLAUSE_START = re.compile(r"(?:^|[^\w\s'’]\s*|\s\s|\t|\d\s)$")
_OTHER_LABEL = re.compile(r"\s[A-Z][\w-]{0,15}:\s")
_MID_PHRASE = re.compile(r"(?:[,&]|\b(?:a|and|for|in|of|or|the|to|with))$")
_GOES_ON = re.compile(r"[a-z]+[ ,]")
_MOST_WRAPPED = 30


@lru_cache(maxsize=4096)
def label_form(text: str) -> str:
    """`Price (EUR):` is `price`, and `phone_number` and `phoneNumber` are `Phone number`."""
    return _ASIDE.sub("", text.casefold()) or text.strip(_AROUND_SYMBOL)


def _with_unit(text: str) -> str:
    return _SPACING.sub("", text.casefold())


class Labels:
    def __init__(self, properties: Mapping[str, str], title: str | None) -> None:
        """`properties` gives each label's property. `title` is the one that needs no label."""
        self._properties = {label_form(label): name for label, name in properties.items()}
        # "Price (EUR)" and "Price (USD)" may be two properties' labels.
        self._with_units = {_with_unit(label): name for label, name in properties.items()}
        self._title = title
        words = (
            re.findall(r"[^\W_]+|[#%]", _UNIT.sub("", each))
            for each in sorted(properties, key=len)[::-1]
        )
        names = "|".join(r"[\W_]{0,3}?".join(map(re.escape, each)) for each in words if each)
        symbols = "|".join(
            re.escape(form) for form in self._properties if not re.search(r"\w|#|%", form)
        )
        self._inline = re.compile(
            rf"(?<![\w-])(?P<word>(?:{names or '(?!)'})\.?(?: ?\([^()]{{1,20}}\))?)"
            r"(?: ?[:=：](?!//)|(?P<loose> ?\.{3,}|\t| [-–—] |(?<=\w\w\.) |  ))"
            rf"|(?P<symbol>{symbols or '(?!)'})\ufe0f?",
            re.IGNORECASE,
        )

    def property_of(self, text: str | None) -> str | None:
        """A label of one letter needs its colon, or it would be every index's "A"."""
        if not text or len(text) > _LONGEST_LABEL:
            return None
        form = label_form(text)
        is_bare_letter = len(form) == 1 and form.isalpha() and ":" not in text
        if is_bare_letter or not form:
            return None
        return self._with_units.get(_with_unit(text), self._properties.get(form))

    def is_label(self, text: str) -> bool:
        return self.property_of(text) is not None

    def blocks(self, tree: LogicalTree) -> dict[int, str]:
        """Returns the property of each block that a header, a name or a term labels."""
        if not self._properties:
            return {}
        found = dict(self._cells(tree)) | dict(self._announced(tree))
        for node, block in enumerate(tree.blocks):
            if block.header and block.kind != "cell" and node not in found:
                names = map(self.property_of, block.header.split())
                if (name := next((each for each in names if each is not None), None)) is not None:
                    found[node] = name
        return found

    def in_lines(self, tree: LogicalTree) -> Iterator[Value]:
        """Yields what follows each label in a line, up to the next label."""
        for line in tree.lines if self._properties else []:
            shift, text = tree.blocks[line].start, tree.text_of(line)
            marks: list[re.Match[str]] = []
            for mark in self._inline.finditer(text):
                opens = _CLAUSE_START.search(text[max(mark.start() - 3, 0) : mark.start()])
                if (not mark.start()) if mark["loose"] else (marks or opens or mark["symbol"]):
                    marks.append(mark)
            ends = [*(mark.start() for mark in marks[1:]), len(text)]
            if marks:
                ends[-1] = _wrapped_end(tree, line) - shift
            for mark, end in zip(marks, ends, strict=False):
                other = _OTHER_LABEL.search(text, mark.end() + 1, end)
                label = mark["symbol"] or mark["word"] + ":" * (not mark["loose"])
                if (name := self.property_of(label)) is not None:
                    yield Value(shift + mark.end(), shift + (other.start() if other else end), name)
            if not marks:
                yield from self._after_bold(tree, line)

    def _after_bold(self, tree: LogicalTree, line: int) -> Iterator[Value]:
        """A bold label needs no colon, unless it could be the start of a name."""
        block, bold = tree.blocks[line], tree.bold_in(line)
        if bold and bold[0].start == block.start:
            name = self.property_of(tree.text[block.start : bold[0].end])
            if name is not None and name != self._title:
                yield Value(bold[0].end, bold[1].start if len(bold) > 1 else block.end, name)

    def _announced(self, tree: LogicalTree) -> Iterator[tuple[int, str]]:
        """A line that is only a label is for the block or the line that follows it."""
        for line, following in pairwise(tree.lines):
            name = self.property_of(tree.text_of(line))
            if name is None or self.is_label(tree.text_of(following)):
                continue
            common = tree.common_ancestor(line, following)
            is_bare = not tree.text_of(line).endswith(":") and tree.nearest(line, "term") is None
            if (
                tree.blocks[common].kind in ("row", "table")
                or tree.nearest(line, "heading") is not None
                # "Hotel" on a line of its own is an entry's category.
                or (name == self._title and is_bare and label_form(tree.text_of(line)) != "name")
            ):
                continue
            branch = next(
                up for up in tree.ancestors(following) if tree.blocks[up].parent == common
            )
            yield branch, name

    def _cells(self, tree: LogicalTree) -> Iterator[tuple[int, str]]:
        """A table is labelled along its top or down its side, whichever has more known labels."""
        tables = defaultdict(list)
        for node, block in enumerate(tree.blocks):
            if block.kind == "cell":
                tables[tree.nearest(node, "table")].append(node)
        for cells in tables.values():
            on_top = {cell: self._property_of_path(tree.blocks[cell].header) for cell in cells}
            own = {cell: self._own_label(tree, cell) for cell in cells}
            labelled = [cell for cell in cells if own[cell] is not None]
            forms = {(tree.blocks[c].column, label_form(tree.text_of(c))) for c in labelled}
            column, down = _commonest(column for column, _ in forms)
            _, along = _commonest(tree.blocks[cell].row for cell in labelled)
            # A form has its labels down the side, and again in every other column.
            is_form = all(tree.blocks[cell].column % 2 == 0 for cell in labelled) and (
                (down > 1 and 2 * down > tree.blocks[cells[-1]].row)
                or any(tree.text_of(cell).endswith(":") for cell in labelled)
            )
            if down <= along and any(on_top.values()) and not is_form:
                yield from (
                    (cell, name)
                    for cell, name in on_top.items()
                    if name is not None and own[cell] != name
                )
                continue
            name, row = None, None
            for cell, following in zip(cells, [*cells[1:], cells[-1]], strict=True):
                block, text = tree.blocks[cell], tree.text_of(cell)
                if block.row != row:
                    name, row = self._property_of_path(block.row_header), block.row
                if own[cell] is not None and (name is None or block.column != column + 1):
                    name = own[cell]
                elif down and cell == cells[0] and block.start == block.end:
                    name = self._title  # Beside an empty corner stand the columns' titles.
                elif text.endswith(":") or text == tree.blocks[following].row_header:
                    name = None
                elif name is not None:
                    yield cell, name

    def _own_label(self, tree: LogicalTree, cell: int) -> str | None:
        block = tree.blocks[cell]
        is_short = block.end - block.start <= _LONGEST_LABEL
        return self.property_of(tree.text_of(cell)) if is_short else None

    def _property_of_path(self, headers: str | None) -> str | None:
        """`Price > Double` is known as a whole, or else by its innermost known part."""
        parts = (headers or "").split(PATH_JOINER)
        names = map(self.property_of, [" ".join(parts), " ".join(parts[::-1]), *parts[::-1]])
        return next((name for name in names if name is not None), None)


def _wrapped_end(tree: LogicalTree, line: int) -> int:
    """A line that stops mid-phrase goes on in the next line of its paragraph."""
    number = tree.line_number(tree.blocks[line].start)
    for following in tree.lines[number + 1 : number + _MOST_WRAPPED]:
        above, below = tree.blocks[line], tree.blocks[following]
        gap, text = tree.text[above.end : below.start], tree.text_of(following)
        is_next = gap.isspace() and gap.count("\n") == 1 and ": " not in text
        if not (is_next and (_MID_PHRASE.search(tree.text_of(line)[-6:]) or _GOES_ON.match(text))):
            break
        line = following
    return tree.blocks[line].end


def _commonest(numbers: Iterator[int]) -> tuple[int, int]:
    return next(iter(Counter(numbers).most_common(1)), (0, 0))
