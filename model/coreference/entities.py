"""Groups a document's names into entities, and leaves out those that could be either of two."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import multimode

from model.coreference import lexicon, names
from model.coreference.lexicon import FEMALE
from model.coreference.names import GENDERS, Name
from model.coreference.text import Span, Text
from schemas.document import LOCATION, PERSON, UNTYPED, standard_type

# Fixed scores: for the entity's own name, for a shorter one, and for a choice made by context.
SAME, SHORTER, SETTLED = 1.0, 0.95, 0.9
# Comparing a name with no more than this many others keeps the time linear.
_MOST_NAMESAKES = 32
# A namesake in this many sentences before a bare surname makes it unclear.
_RECENT_SENTENCES = 2
# How far a full name may follow the short one in a headline.
_HEADLINE_SENTENCES = 3


@dataclass(eq=False, slots=True)
class Entity:
    name: Name
    canonical: Span
    gender: str
    # The first word that names it.
    first: int
    # Those in the form of `name`.
    mentions: list[Span]


Links = dict[Span, tuple[Entity, float]]


def link_names(text: Text, spans: list[Span], first_names: Mapping[str, str]) -> Links:
    """Returns the entity of each mention that is no pronoun, if it is clear."""
    forms: dict[Name, list[Span]] = defaultdict(list)
    named = [span for span in spans if not (span.is_pronoun or _is_title(text, span))]
    for span, type_ in zip(named, _voted_types(text, named), strict=True):
        forms[names.name_of(text, span, type_, first_names)].append(span)
    links: Links = {}
    unclear: dict[Span, list[Entity]] = {}
    index: dict[object, list[Entity]] = defaultdict(list)
    for name in sorted(forms, key=_fullness, reverse=True):
        mentions = forms[name]
        new = Entity(
            name, _plainest(mentions), _gender(name, first_names), mentions[0].head, mentions
        )
        found = _matches(text, new, index)
        if found and len(name.words) == 1 and all(_comes_late(text, each, new) for each in found):
            # Up to the namesake it is someone else, and from there it could be either.
            cut = min(each.first for each in found)
            unclear |= {span: [new, *found] for span in mentions if span.head > cut}
            mentions, found = [span for span in mentions if span.head < cut], []
        if found is None or len(found) > 1:
            unclear |= dict.fromkeys(mentions, found or [])
            continue
        entity = found[0] if found else new
        if found:
            _absorb(entity, new)
        else:
            for key in _keys(name):
                index[key].append(entity)
        score = SAME if name.words == entity.name.words else SHORTER
        links |= dict.fromkeys(mentions, (entity, score))
    if unclear:
        _settle(text, spans, unclear, links)
    return links


def _is_title(text: Text, span: Span) -> bool:
    """The tagger may make two names of "Ms Roth"."""
    return text.deprels[span.head] == "nmod:desc" and span.text.lower().strip(".") in lexicon.TITLES


def _voted_types(text: Text, spans: list[Span]) -> Iterator[str]:
    """A found name takes the type that its text mostly has, unless it reads as a place there."""
    votes: dict[str, list[str]] = defaultdict(list)
    for span in spans:
        votes[span.text].append(span.type)
    winners = {form: multimode(types) for form, types in votes.items() if len(types) > 2}
    for span in spans:
        types = winners.get(span.text, ())
        is_place = span.type == LOCATION and text.deprels[span.head] in ("obl", "nmod")
        yield standard_type(span.type if span.given or is_place or len(types) != 1 else types[0])


def _is_kin(text: Text, word: int) -> bool:
    """True of the name in "his son, Ben Roth"."""
    return any(text.form(word - back, word) in lexicon.KIN for back in range(1, 6))


def _comes_late(text: Text, full: Entity, short: Entity) -> bool:
    """A person's full name comes before the short one, or soon after it, as below a headline."""
    if full.name.type != PERSON or full.name.words == short.name.words or full.first < short.first:
        return False
    apart = text.sentence[full.first] - text.sentence[short.first]
    return not 0 < apart <= _HEADLINE_SENTENCES or _is_kin(text, full.first)


def _fullness(name: Name) -> tuple[int, ...]:
    spelled = sum(len(word) > 1 for word in name.words)
    marks = bool(name.suffix), bool(name.gender), name.type != UNTYPED
    return spelled, len(name.words), sum(map(len, name.words)), *marks


def _gender(name: Name, first_names: Mapping[str, str]) -> str:
    is_full = name.type == PERSON and len(name.words) > 1
    gender = name.gender or (first_names.get(name.words[0], "") if is_full else "")
    return gender if gender in GENDERS else ""


def _plainest(mentions: list[Span]) -> Span:
    """The first, unless it is given with modifiers that a later one lacks."""
    return min(mentions, key=lambda span: len(span.words)) if mentions[0].given else mentions[0]


def _keys(name: Name) -> set[object]:
    """What a shorter form may be looked up by: the name, and a word, two words or an acronym."""
    keys: set[object] = {name.words}
    if name.is_proper:
        keys |= {name.words[0], name.words[:2], *names.acronyms(name)}
        if name.type == PERSON:
            keys |= {name.words[-1], *((word[0], name.words[-1]) for word in name.words[:-1])}
    return keys


def _matches(
    text: Text, short: Entity, index: Mapping[object, list[Entity]]
) -> list[Entity] | None:
    """Returns the entities that a name may stand for, or None if there are too many to tell."""
    name, words = short.name, short.name.words
    keys: list[object] = [words]
    if name.is_proper:
        keys += [words[0]] if len(words) == 1 else [words[:2], (words[0][0], words[-1])]
    lists = [index.get(key, []) for key in keys]
    if len(words) == 1 and len(lists[-1]) > _MOST_NAMESAKES and name.type in (PERSON, UNTYPED):
        return None
    near = dict.fromkeys(entity for each in lists for entity in each[:_MOST_NAMESAKES])
    found = [entity for entity in near if _may_be(text, short, entity)]
    if len(found) > 1:
        found = [each for each in found if each.name.type == name.type] or found
    if len(found) > 1 and name.type != PERSON:
        found = [each for each in found if each.name.words == words] or found
    return found


def _may_be(text: Text, short: Entity, full: Entity) -> bool:
    name, other = short.name, full.name
    given = short.canonical.given and full.canonical.given
    is_compatible = names.are_compatible(name.type, other.type, given=given)
    if other.type == PERSON and name.is_proper and other.is_proper:
        return is_compatible and _may_be_person(text, short, full)
    if name.words == other.words:
        return is_compatible and name.suffix in ("", other.suffix)
    if not (name.is_proper and other.is_proper):
        return False
    if name.is_acronym and name.words[0] in names.acronyms(other):
        return is_compatible and (name.type != LOCATION or other.type == LOCATION)
    if name.type == PERSON:
        # The tagger takes an unknown word for a surname, so only the context shows a real one.
        is_compatible = not given and not any(is_human(text, each) for each in short.mentions)
    # A short form follows its full name. In "Ford founded Ford Motor Company" there are two.
    apart = text.sentence[short.first] - text.sentence[full.first]
    is_defined = apart == 0 and text.form(short.first - 1, short.first) in ("(", '"', "“")
    is_heading = apart == -1 and text.deprels[short.first] == "root"
    return (
        is_compatible
        and (apart > 0 or is_defined or is_heading)
        and names.shortens_organization(name, other)
    )


def _may_be_person(text: Text, short: Entity, full: Entity) -> bool:
    name = short.name
    if short.gender and full.gender and short.gender != full.gender:
        return False
    if name.words != full.name.words:
        if name.is_wife and full.gender != FEMALE:
            return False
        # "John Adams and his son John Quincy Adams"
        if len(name.words) > 1 and _is_kin(text, max(short.first, full.first)):
            return False
    return names.shortens_person(name, full.name)


def is_human(text: Text, span: Span) -> bool:
    verb = text.form(text.heads[span.head], span.head)
    is_agent = text.deprels[span.head] in ("nsubj", "obl:agent")
    is_founder = is_agent and verb in ("founded", "started")
    before = text.form(span.words.start - 1, span.head).rstrip(".")
    return is_founder or verb in lexicon.PERSON_PREDICATES or before in lexicon.TITLES


def _absorb(entity: Entity, other: Entity) -> None:
    entity.gender = entity.gender or other.gender
    entity.first = min(entity.first, other.first)
    if (other.name.words, other.name.suffix) == (entity.name.words, entity.name.suffix):
        entity.canonical = _plainest(sorted([entity.canonical, other.canonical]))


def _settle(text: Text, spans: list[Span], unclear: dict[Span, list[Entity]], links: Links) -> None:
    """A shared name means its only bearer so far, or the only one that was ever a subject."""
    last_seen: dict[Entity, int] = {}
    subjects: set[Entity] = set()
    for span in spans:
        sentence = text.sentence[span.head]
        known = [entity for entity in unclear.get(span, ()) if entity in last_seen]
        leading = known if len(known) == 1 else [each for each in known if each in subjects]
        if len(leading) == 1 and all(
            sentence - last_seen[each] > _RECENT_SENTENCES for each in known if each not in leading
        ):
            links[span] = leading[0], SETTLED
        if span in links:
            last_seen[links[span][0]] = sentence
            if text.deprels[span.head].startswith("nsubj"):
                subjects.add(links[span][0])
