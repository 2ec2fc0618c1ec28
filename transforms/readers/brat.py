"""brat standoff: a text file, with its annotations in an `.ann` file beside it."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product

from schemas.document import Block, Document, GoldRelation, Mention, Reject
from schemas.errors import BadInput
from transforms.readers.source import Source, check_decoded

_SPAN = re.compile(r"(T\S*)\s+(\S+)\s(\d+\s\d+(?:;\s?\d+\s\d+)*)(?:\s(.*))?")
_RELATION = re.compile(r"R\S*\s+(\S+)\s+(\S+?):(\S+)\s+(\S+?):(\S+)(?:\s.*)?")
_EQUIVALENCE = re.compile(r"\*\s+(\S+)((?:\s+\S+){2,})")
# Events, attributes, modifications, normalisations and notes.
_UNUSED = re.compile(r"[EAMN#]\S*\s.*")

# From an offset of the annotations to one of the text.
_Placing = Callable[[int], int]


def read_brat(source: Source) -> Iterator[Document | Reject]:
    """An annotation that cannot be used is a reject of its own, and the rest are kept."""
    if source.name.lower().endswith(".ann"):
        raise BadInput("there is no .txt file of this name beside it")
    text = source.text()
    lines = [Block("line", *each.span(), 0) for each in re.finditer(r"\S(?:[^\r\n]*\S)?", text)]
    blocks = [Block("document", 0, len(text), -1), *lines]
    document = Document(source.name, source.url, text, blocks=blocks)
    rejects = []
    if source.companion:
        folder, _, _ = source.name.rpartition("/")
        name = f"{folder}{'/' * bool(folder)}{source.companion.rpartition('/')[2]}"
        notes = replace(source, url=source.companion, name=name)
        written = {number: line.strip() for number, line in notes.lines() if line.strip()}
        rejects = [notes.reject(error, line=n) for n, error in _annotate(document, written)]
    yield document
    yield from rejects


def _annotate(document: Document, lines: dict[int, str]) -> list[tuple[int, BadInput]]:
    """Returns the faults by line. An empty file says nothing of the text's entities."""
    spans = {number: found for number, line in lines.items() if (found := _SPAN.fullmatch(line))}
    readings = (_mentions(spans, document.text, each) for each in _placings(document.text))
    mentions, faults = min(readings, key=lambda reading: len(reading[1]))
    others = {line.split()[0] for number, line in lines.items() if number not in spans}
    named, relations = {each[1] for each in spans.values()}, []
    for number, line in lines.items():
        try:
            if number in spans:
                continue
            label, ids = _link(line)
            if unknown := set(ids) - named - others:
                raise BadInput(f"it names {min(unknown)}, which is not in the file")
            if ids and mentions.keys() >= set(ids):
                first, *rest = (mentions[each] for each in ids)
                relations += [GoldRelation.between(first, each, label) for each in rest]
            else:
                document.unused_lines += 1
        except BadInput as error:
            faults.append((number, error))
    if mentions:
        document.mentions, document.gold_relations = list(mentions.values()), relations
    return sorted(faults, key=lambda fault: fault[0])


def _link(line: str) -> tuple[str, list[str]]:
    """Returns the label, and the ids of the subject and its objects. Other lines have no ids."""
    check_decoded(line)
    if found := _RELATION.fullmatch(line):
        label, first_role, first, _, second = found.groups()
        return label, [second, first] if first_role.lower() == "arg2" else [first, second]
    if found := _EQUIVALENCE.fullmatch(line):
        return found[1], found[2].split()
    if _UNUSED.fullmatch(line):
        return "", []
    raise BadInput("this is no brat annotation, such as: T1, a tab, Person 0 4, a tab, Mara")


def _placings(text: str) -> Iterator[_Placing]:
    """Tools differ on whether a byte-order mark counts, and on whether CRLF is one character."""
    breaks = [each.start() - number for number, each in enumerate(re.finditer("\r\n", text))]

    def placing(joined: list[int], mark: int) -> _Placing:
        return lambda at: at - mark + bisect_left(joined, at - mark)

    for joined, mark in product([[], breaks] if breaks else [[]], (0, 1)):
        yield placing(joined, mark)


def _mentions(
    lines: dict[int, re.Match[str]], text: str, place: _Placing
) -> tuple[dict[str, Mention], list[tuple[int, BadInput]]]:
    mentions: dict[str, Mention] = {}
    faults = []
    for number, line in lines.items():
        id_, type_, offsets, quoted = line.groups("")
        ends = [place(int(each)) for each in offsets.replace(";", " ").split()]
        spans = list(zip(ends[::2], ends[1::2], strict=True))
        written = " ".join(text[start:end] for start, end in spans)
        try:
            check_decoded(line[0])
            if id_ in mentions:
                raise BadInput(f"{id_} is defined twice")
            if not all(0 <= start < end <= len(text) for start, end in spans):
                raise BadInput(f"{offsets} is no span of {len(text):,} characters")
            if not written.strip() or (quoted and quoted.split() != written.split()):
                raise BadInput(
                    f"{id_} says {quoted[:80]!r}, but the text at {offsets} is {written[:80]!r}"
                )
            mentions[id_] = Mention.over(id_, spans, type_)
        except BadInput as error:
            faults.append((number, error))
    return mentions, faults
