"""Takes a name apart, and says whether one name can be a shorter form of another."""

import re
from collections.abc import Mapping
from typing import NamedTuple
from unicodedata import normalize

from model.coreference import lexicon
from model.coreference.lexicon import FEMALE, MALE
from model.coreference.text import ROOT, Span, Text
from schemas.document import (
    DATE,
    LOCATION,
    MISC,
    NATIONALITY,
    NUMBER,
    ORGANIZATION,
    PERSON,
    UNTYPED,
)

GENDERS = (MALE, FEMALE)
_NAMELESS_TYPES = (DATE, NUMBER, NATIONALITY)
_CONTENT = ("NOUN", "VERB", "AUX", "PRON", "ADJ", "ADV")
_WORD = re.compile(r"""[^\s.,"“”()]+""")
_ACCENT = re.compile("[\u0300-\u036f]")
_LINKS = frozenset({"of", "for", "and", "the", "&", "on", "in", "de"})


class Name(NamedTuple):
    """`words` are in lower case, without the title and the suffix ("jr", "ltd")."""

    words: tuple[str, ...]
    type: str
    suffix: str = ""
    # From a title alone, as a first name proves less.
    gender: str = ""
    is_wife: bool = False
    is_acronym: bool = False
    # False for dates, numbers and common nouns, which only their own text matches.
    is_proper: bool = True


def name_of(text: Text, span: Span, type_: str, first_names: Mapping[str, str]) -> Name:
    core = range(0) if type_ in _NAMELESS_TYPES else _core(text, span)
    words = _spelled(text, core)
    if not words:
        return Name(tuple(span.text.casefold().split()), type_, is_proper=False)

    before = text.form(core.start - 1, span.head).rstrip(".")
    title = before if before in lexicon.TITLES and text.words[core.start - 1].istitle() else ""
    if type_ == UNTYPED:
        type_ = _type_by_words(words, title, first_names)
    if len(words) == 1 and (type_ == UNTYPED or not span.given):
        type_ = _type_by_context(text, span.head, type_)

    suffix = ""
    if type_ != PERSON:
        while len(words) > 1 and words[-1] in lexicon.LEGAL_FORMS:
            suffix = lexicon.LEGAL_FORMS[words.pop()]
        is_acronym = len(core) == 1 and text.words[core.start].isupper()
        return Name(
            ("".join(words),) if is_acronym else tuple(words), type_, suffix, is_acronym=is_acronym
        )

    # Honours, as in "Ada Roth OBE".
    while (
        len(words) > 2
        and words[-1].upper() in span.text.split()
        and not span.text.isupper()
        and words[-1] not in lexicon.GENERATIONS
        and len(words[-1]) > 1
    ):
        words.pop()
    after = core.stop + (text.form(core.stop, span.head) == ",")
    if len(words) > 1 and words[-1] in lexicon.GENERATIONS:
        suffix = words.pop()
    elif (following := text.form(after, span.head).rstrip(".")) in lexicon.GENERATIONS:
        suffix = following
    while len(words) > 1 and words[0] in lexicon.TITLES:
        title = words.pop(0)
    gender = lexicon.TITLES.get(title, "")
    return Name(tuple(words), PERSON, suffix, gender if gender in GENDERS else "", title == "mrs")


def _spelled(text: Text, core: range) -> list[str]:
    """A hyphen joins words and a full stop parts them, whatever the tokenizer did."""
    joined = " ".join(text.lower[core.start : core.stop]).replace(" - ", "-")
    return _WORD.findall(unaccented(joined))


def unaccented(text: str) -> str:
    return text if text.isascii() else _ACCENT.sub("", normalize("NFD", text))


def _core(text: Text, span: Span) -> range:
    """Finds the name at the head of a mention, which a corpus may mark with all its modifiers."""

    def is_capital(word: int) -> bool:
        is_marked = text.upos[word] == "PROPN" or not text.words[word].islower()
        return is_marked and text.words[word][0].isalnum() and text.lower[word] != "the"

    def belongs(word: int) -> bool:
        return word in span.words and (is_capital(word) or text.upos[word] not in _CONTENT)

    first = last = span.head
    if span.given:
        opens_sentence = not text.form(first - 1, first)
        if not is_capital(first) or (
            opens_sentence and text.upos[first] == "NOUN" and not span.text.istitle()
        ):
            return range(0)
        while belongs(first - 1):
            first -= 1
        while belongs(last + 1):
            last += 1
    else:
        first, last = span.words[0], span.words[-1]
    capitals = [word for word in range(first, last + 1) if is_capital(word)]
    return range(capitals[0], capitals[-1] + 1) if capitals else range(0)


def _type_by_words(words: list[str], title: str, first_names: Mapping[str, str]) -> str:
    if len(words) > 1 and (words[-1] in lexicon.LEGAL_FORMS or words[-1] in lexicon.TRADES):
        return ORGANIZATION
    opens_as_person = len(words) > 1 and (words[0] in first_names or words[0] in lexicon.TITLES)
    is_person = title or (opens_as_person and words[-1] not in lexicon.NOUNS)
    return PERSON if is_person and _LINKS.isdisjoint(words) else UNTYPED


def _type_by_context(text: Text, head: int, type_: str) -> str:
    """The tagger has little to go on in a single word: "Ford is based in Dearborn"."""
    if text.deprels[head].startswith("nsubj") and text.heads[head] != ROOT:
        predicate = text.lower[text.heads[head]]
        if predicate in lexicon.PERSON_PREDICATES:
            return PERSON
        if predicate in lexicon.ORGANIZATION_PREDICATES:
            return ORGANIZATION
    is_family = text.form(head + 1, head) in ("family", "brothers", "sisters")
    return MISC if is_family and type_ == PERSON else type_


def acronyms(name: Name) -> set[str]:
    """Spells "Department of Energy" as "de" and "doe", and takes a "Corporation" for a "c"."""
    if name.type == PERSON or len(name.words) < 2:
        return set()
    spellings = (name.words, [word for word in name.words if word not in _LINKS])
    initials = {"".join(word[0] for word in words) for words in spellings}
    return initials | {each + "c" for each in initials if name.suffix == "inc"}


def shortens_person(short: Name, full: Name) -> bool:
    *given, surname = short.words
    *full_given, full_surname = full.words
    if "and" in full.words or (short.suffix != full.suffix and (given or short.suffix)):
        return False
    if not given:
        return surname in (full_surname, full.words[0])
    if surname != full_surname:
        return short.words == full.words[: len(short.words)]
    # Someone may go by a middle name, but George W. Bush is not George H. W. Bush.
    return any(
        all(map(_is_same_given_name, given, full_given[skipped:]))
        for skipped in range(len(full_given))
        if not skipped or min(len(given[0]), len(full_given[skipped])) > 1
    )


def _is_same_given_name(one: str, other: str) -> bool:
    """True of "B" or "Ben" and "Benjamin", but not of "Paul" and "Paula"."""
    short, full = sorted((one, other), key=len)
    is_clipped = len(short) == 1 or (len(short) > 2 and len(full) > len(short) + 2)
    return short == full or (is_clipped and full.startswith(short))


def shortens_organization(short: Name, full: Name) -> bool:
    """True of "Halvard" and "Halvard Marine Ltd", but not of "Apple" and "Apple Records"."""
    size = len(short.words)
    return (
        full.type == ORGANIZATION
        and short.type in (ORGANIZATION, MISC, UNTYPED, PERSON)
        and not short.suffix
        and size < len(full.words)
        and short.words == full.words[:size]
        and full.words[size] not in ("of", "for")
        and bool(full.suffix or full.words[-1] in lexicon.TRADES)
    )


def are_compatible(one: str, other: str, *, given: bool) -> bool:
    """The tagger often wavers between the types of one thing, so only given ones must be equal."""
    types = {one, other}
    return (
        len(types) == 1
        or UNTYPED in types
        or (not given and types <= {ORGANIZATION, LOCATION, MISC})
    )
