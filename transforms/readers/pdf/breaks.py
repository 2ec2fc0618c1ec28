"""What the words on either side of a line break say about it."""

import re

from transforms.readers.pdf.layout import Piece

_LOWER_WORD = re.compile(r"[^\W\d_]+(?:[-'’][^\W\d_]+)*[,.;)!?-]?(?: |$)")
_OPEN_END = re.compile(r"(?:[^\W\d_][-\xad]|\b(?:the|an?|of|and|or|at|by|to|with|from|in|for|is))$")
_LABEL = re.compile(r"[^\W\d_][\w .-]{0,20}:(?: |$)")
_CONTACT = re.compile(r"[+(]?\d[\d ().-]{6,20}\d|(?:[^\s@]+@|www\.|https?://)\S+")
_PHONE_AT_END = re.compile(r"(?:\d[ ()-]{0,2}){8}\d$")
_SEPARATOR = re.compile(r"[,;:|·•]| [-–—] ")


def runs_on(above: Piece, line: Piece) -> bool:
    """Whether the words themselves show that a sentence goes on."""
    text = line.text
    starts_lower = text[0].islower() and _LOWER_WORD.match(text) and not line.marker
    return bool(starts_lower or _OPEN_END.search(above.text[-8:]))


def starts_afresh(above: Piece, line: Piece) -> bool:
    """A label, a contact or a bold name starts a line, and a bold name or a phone ends one."""
    text, last = line.text, above.text.rpartition(" ")[2]
    if runs_on(above, line) or last.endswith((",", ":")):
        return False
    ends_entry = _PHONE_AT_END.search(above.text[-25:]) and text[0].isupper()
    if ends_entry or (above.is_bold and not line.runs[0][1]):
        return True
    if last.isalpha() and last.islower():
        return False
    # After a figure, more figures are the rest of a number that wrapped.
    is_contact = _CONTACT.fullmatch(text) and not (last[-1] in "0123456789)-" and text[0].isdigit())
    is_label = _LABEL.match(text) and text[0].isupper()
    return bool(is_contact or is_label) or (line.runs[0][1] and not above.runs[-1][1])


def is_unfinished_prose(line: Piece) -> bool:
    words = line.text.split()
    return words[-1][-1] not in ".!?:" and sum(map(str.islower, words)) >= max(3, len(words) / 3)


def are_parallel(above: Piece, line: Piece) -> bool:
    """Entries of one line each may fill the measure, but they are punctuated alike."""
    marks = [_SEPARATOR.findall(each.text) for each in (above, line)]
    ends_entry = not above.text.endswith(",") and above.text[0].isupper() and line.text[0].isupper()
    has_figures = above.shape.has_figures and line.shape.has_figures
    ends_entry = ends_entry and (above.text[-1].isalpha() == line.text[-1].isalpha())
    return ends_entry and has_figures and min(map(len, marks)) >= 2 and marks[0][0] == marks[1][0]


def wraps_without_space(above: str, below: str) -> bool:
    is_ideographic = all("\u2e80" <= each < "\ua000" for each in (above[-1], below[0]))
    return is_ideographic or (above[-1] in "-–/" and above[-2:-1].isalnum())
