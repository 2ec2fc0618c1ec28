"""The lines of plain text, and what one line's wording says about its neighbours."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_LINE = re.compile(rf"([^\S{LINE_BREAKS}]*)([^{LINE_BREAKS}]*)(\r\n|[{LINE_BREAKS}]|\Z)")
_RULE = re.compile(r"[-=~_*+|:#─━═┼│ \t]{3,}")
_MARKER = re.compile(
    r"""(?: (?P<bullet>[-*+•◦▪‣·●○■–])
          | (?P<dotted>\d{1,3}(?:\.\d{1,3}){1,5})\.?(?=\s+[^\W\da-z])
          | (?:\((?=\w+\)))?(?:(?P<number>\d{1,3})|(?P<letter>[A-Za-z]|[ivx]{2,5}|[IVX]{2,5}))[.)]
        )\s+(?=\S)""",
    re.VERBOSE,
)
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split()
_LABEL = re.compile(r"([^\W\d][\w./&'’()-]{0,24}(?: [\w/&'’()-]{1,24}){0,3}) {0,20}:\s+\S")
_SENTENCE_END = re.compile(r"(?:(?<!\b[A-Z])\.|[!?…。])[\"'’”)\]]{0,3}$")
_GOES_ON = re.compile(r"[^\W\d_]+(?:[-'’]\w+)*[,.;:!?]?(?:\s|$)")
_COMPANY_SUFFIX = re.compile(r"(?:Inc|Ltd|Corp|Co)\b")
# A line that ends in one of these words is unfinished, and a label does not start with one.
_FUNCTION_WORDS = frozenset(
    "a an the and or but of in on at to for from by with as that which who is was are were has "
    "had have be his her its their he she it they we i this".split()
)
_MAX_TITLE = 80


class Marker(NamedTuple):
    style: str  # "-", "1.", "a)" or "1.1": the first marker of such a list.
    place: int  # From 1. Bullets have 0.
    length: int


@dataclass(slots=True)
class Line:
    """A line that is not blank, without the white space around it."""

    start: int
    text: str
    indent: int
    margin: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def width(self) -> int:
        return self.indent + len(self.text)

    @property
    def is_rule(self) -> bool:
        return _RULE.fullmatch(self.text) is not None


def paragraphs(text: str) -> Iterator[list[Line]]:
    """Blank lines and page breaks part paragraphs."""
    lines: list[Line] = []
    for match in _LINE.finditer(text):
        margin, content, ending = match.groups()
        if content:
            lines.append(Line(match.start(2), content.rstrip(), len(margin.expandtabs()), margin))
        if lines and (not content or ending in "\f\u2029"):
            yield lines
            lines = []


def markers(lines: list[Line]) -> list[Marker | None]:
    """Returns what looks like a bullet or a number at the start of each line."""
    found: list[Marker | None] = []
    last_places: dict[str, int] = {}
    for line in lines:
        match = _MARKER.match(line.text)
        marker = match and _marker(match, last_places)
        if marker:
            last_places[marker.style] = marker.place
        found.append(marker or None)
    return found


def _marker(match: re.Match[str], last_places: dict[str, int]) -> Marker:
    closer = match[0].rstrip()[-1]
    if match["bullet"]:
        return Marker(closer, 0, match.end())
    if dotted := match["dotted"]:
        return Marker("1" + ".1" * dotted.count("."), int(dotted.rpartition(".")[2]), match.end())
    if match["number"]:
        return Marker("1" + closer, int(match["number"]), match.end())
    letter = match["letter"].lower()
    alphabetic, roman = (each + closer for each in ("ai" if match["letter"].islower() else "AI"))
    place = ord(letter[0]) - ord("a") + 1
    if letter in _ROMAN and last_places.get(alphabetic) != place - 1:
        return Marker(roman, _ROMAN.index(letter) + 1, match.end())
    return Marker(alphabetic, place, match.end())


def has_label(text: str) -> bool:
    """Whether the text opens as "Label: value" does."""
    match = _LABEL.match(text) if ":" in text else None
    return match is not None and match[1].split()[0].lower() not in _FUNCTION_WORDS


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text, max(len(text) - 4, 0)) is not None


def is_unfinished(text: str) -> bool:
    last = text[-12:].split()[-1]
    is_initial = len(last) == 2 and last[0].isupper() and last[1] == "."
    is_bracketed = text.rfind("(") > text.rfind(")")
    return last in _FUNCTION_WORDS or last[-1] in ",-–—&" or is_initial or is_bracketed


def starts_midway(text: str) -> bool:
    """Whether the first word is one that opens no sentence. An e-mail address is not a word."""
    if text[0].islower():
        return _GOES_ON.match(text) is not None
    return _COMPANY_SUFFIX.match(text) is not None


def could_be_title(text: str) -> bool:
    return (
        len(text) <= _MAX_TITLE
        and not (ends_sentence(text) or is_unfinished(text) or ": " in text)
        and any(map(str.isalpha, text))
    )


def reaches(line: Line, following: Line, margin: int) -> bool:
    """Whether the next line's first word would have passed the margin."""
    return line.width + 1 + len(following.text.partition(" ")[0]) > margin


def has_running_words(text: str) -> bool:
    """Names and addresses have none, however long they are."""
    return any(word.isalpha() and word.islower() and len(word) > 2 for word in text.split())
