"""Tells a name from a tagline, a subheading or prose, by its English wording."""

import re

_SMALL_WORDS = frozenset("with from upon della delle chez".split())
# A title that has only these words is about a part of an entry, or about the page.
_GENERAL_WORDS = frozenset(
    """a about access accommodation address also amenities an and any at before book booking
    bookings by call come conclusion contact contacts customer description detail details
    directions do email enquiries enquiry essential essentials facilities facts faq fast final find
    for front desk further general get getting glance go good here hello help home hours how if in
    info information inquiries introduction is it key know learn links location lowdown main make
    map menu more need note notes now of office online open opening our out overview phone plan
    please practical practicalities price prices pricing questions quick rate rates reach read
    reception related reservation reservations reserve review reviews room rooms say see service
    services site summary talk tel telephone the there thoughts times tip tips to touch us useful
    view visit visiting visitor we web website what when where write you your""".split()
)
_WORD = re.compile(r"(?<![\w:])[^\W\d_][\w'’-]*")
_PARTS = re.compile(r":\s|\s[-–—|·•]\s|—|,\s|\s?\(")
_TRAIL = re.compile(r"(?:\s\(?\d[ -]?(?:\*|★|stars?)\)?|\[\w*\]?|[^\w)\"”'’!?+]){1,40}$")
_CAPITALISED = r"[A-ZÀ-ÖØ-Þ][\w'’-]{0,30}"
_NAME_AT_END = re.compile(
    rf"(?<![\w'’-])({_CAPITALISED}(?:(?: (?:of|the|de|du|des|la|&)){{0,2}} {_CAPITALISED}){{1,5}})"
    r"(?: \(|, | at | is at | [-–—] )$"
)
_LONGEST_NAME = 100


def is_name_like(text: str) -> bool:
    """Prose has long words in lower case."""
    words = _WORD.findall(text)
    return any(not word.islower() for word in words) and all(
        not word.islower() or len(word) <= 3 or word in _SMALL_WORDS for word in words
    )


def is_general(text: str) -> bool:
    """True of a text with no letter too."""
    return _GENERAL_WORDS.issuperset(re.findall(r"[^\W\d_]+", text.lower())) and not re.search(
        r"[^\W\d_][\s-]?\d", text
    )


def without_tagline(text: str, start: int, end: int) -> tuple[int, int]:
    """Of `Best for families: Rose Inn` and `Rose Inn – a quiet retreat`, keeps the name."""
    mark = _PARTS.search(text, start, end)
    if mark is None:
        return start, end
    before, after = is_name_like(text[start : mark.start()]), is_name_like(text[mark.end() : end])
    if mark[0].startswith(":") and after and not before:
        return mark.end(), end
    return start, mark.start() if before and not after else end


def without_trail(text: str) -> str:
    """Takes stars, a footnote's mark and punctuation off a title's end."""
    return text[:-_LONGEST_NAME] + _TRAIL.sub("", text[-_LONGEST_NAME:])


def name_before(text: str, start: int, end: int) -> tuple[int, int] | None:
    """Returns the capitalised words that lead up to `end`, as in `Rose Inn, ` or `Rose Inn at `."""
    match = _NAME_AT_END.search(text, max(start, end - _LONGEST_NAME), end)
    return match.span(1) if match else None
