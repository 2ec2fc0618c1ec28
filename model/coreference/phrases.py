"""Lists what a pronoun may refer to: names, unnamed nouns and earlier pronouns."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from model.coreference import lexicon
from model.coreference.entities import Entity, Links, is_human
from model.coreference.lexicon import FEMALE, HUMAN, MALE, PLURAL
from model.coreference.names import GENDERS
from model.coreference.text import ROOT, Span, Text
from schemas.document import LOCATION, MISC, ORGANIZATION, PERSON, UNTYPED

PRONOUN, NOUN, NAME = "pronoun", "noun", "name"
SUBJECTS = ("nsubj", "nsubj:pass")
_MODIFIERS = frozenset({"compound", "flat", "flat:name", "fixed", "amod", "nmod:desc", "goeswith"})
REFLEXIVE = ("self", "selves")
_EMPHATIC = ("nmod:unmarked", "nmod:npmod", "appos")
_NOMINAL = frozenset({"NOUN", "PROPN"})
_INDEFINITE = frozenset({"someone", "somebody", "anyone", "everyone"})
_CLAUSES = frozenset({"acl", "acl:relcl", "advcl", "advcl:relcl", "ccomp", "csubj", "parataxis"})


@dataclass(eq=False, slots=True)
class Phrase:
    head: int
    # The word that has the phrase's role in the clause: "sister" in "his sister, Ada, left".
    anchor: int
    kind: str
    # A name's type, a noun's class or a pronoun's agreement.
    sort: str
    # Male, female or human, as far as its own words show.
    gender: str = ""
    entity: Entity | None = None
    # How often its entity has been named up to here.
    count: int = 0
    # The part of all names of its type so far that are its entity's.
    share: float = 0.0


def phrases_of(
    text: Text, spans: list[Span], links: Links, first_names: Mapping[str, str]
) -> dict[int, Phrase]:
    """Returns the phrases by their head words, in text order."""
    found: dict[int, Phrase] = {}
    covered: set[int] = set()
    counts: Counter[Entity | str | None] = Counter()
    for span in spans:
        entity = links[span][0] if span in links else None
        if span.is_pronoun or (entity and not entity.name.is_proper):
            if not span.given and not span.is_pronoun:
                covered.update(span.words)
            continue
        if text.deprels[span.head] == "nmod:desc":
            continue
        counts[entity] += 1
        type_ = entity.name.type if entity else PERSON
        sort = type_ if type_ in (PERSON, ORGANIZATION, LOCATION, MISC) else UNTYPED
        name = Phrase(span.head, span.head, NAME, sort, "", entity, counts[entity])
        counts[name.sort] += 1
        name.share = name.count / counts[name.sort]
        if entity and sort == PERSON:
            # The tagger may take a firm's one word for a surname.
            is_sure = span.given or len(entity.name.words) > 1 or is_human(text, entity.canonical)
            name.gender = HUMAN if is_sure else ""
            if len(entity.name.words) == 1:
                name.gender = first_names.get(entity.name.words[0], name.gender)
        # Of nested mentions with one head, the shortest is the name.
        found.setdefault(span.head, name)
        covered.update(span.words)
    for word, (form, upos) in enumerate(zip(text.lower, text.upos, strict=True)):
        if upos in _NOMINAL or form in _INDEFINITE:
            if word not in covered and text.deprels[word] not in _MODIFIERS:
                sort = _noun_class(form, upos)
                found[word] = Phrase(word, word, NOUN, sort, sort if sort in GENDERS else "")
        elif form in lexicon.AGREEMENT and upos in ("PRON", "DET", "_") and word not in found:
            # In "Ada herself" it only lends weight.
            if form.endswith(REFLEXIVE) and text.deprels[word] in _EMPHATIC:
                continue
            found[word] = Phrase(word, word, PRONOUN, lexicon.AGREEMENT[form])
    for phrase in found.values():
        if phrase.kind == NAME:
            _describe(text, phrase, found)
    found = dict(sorted(found.items()))
    _infer_genders(text, found.values())
    return found


def _infer_genders(text: Text, phrases: Iterable[Phrase]) -> None:
    """Lets the pronouns that directly follow a subject vote on the gender of its entity."""
    leads: Counter[Entity] = Counter()
    last = None
    for phrase in phrases:
        if phrase.kind == PRONOUN and phrase.sort in GENDERS:
            if last and last.entity and text.sentence[phrase.head] - text.sentence[last.head] < 2:
                leads[last.entity] += 1 if phrase.sort == MALE else -1
            last = None
        elif phrase.sort in (PERSON, HUMAN, *GENDERS) and not (
            phrase.kind == NOUN and phrase.entity
        ):
            last = phrase if text.deprels[phrase.anchor] in SUBJECTS else None
    for entity, lead in leads.items():
        # One vote would only be the pronoun confirming itself.
        if abs(lead) > 1 and not entity.gender:
            entity.gender = MALE if lead > 0 else FEMALE


def _noun_class(form: str, upos: str) -> str:
    if form in lexicon.NOUNS:
        return lexicon.NOUNS[form]
    if upos == "PROPN":
        return "proper"
    if form.endswith("s") and not form.endswith(("ss", "us", "is")):
        return PLURAL
    return "agent" if form.endswith(lexicon.AGENT_ENDINGS) else "other"


def _describe(text: Text, name: Phrase, found: Mapping[int, Phrase]) -> None:
    """Gives a name's entity to the nouns that an apposition or a copula equates with it."""
    word, parent = name.head, text.heads[name.head]
    equated = [text.child(word, "appos")]
    if text.deprels[word] in ("appos", "flat") and parent in found:
        equated.append(parent)
        if found[parent].kind == NOUN and found[parent].sort != PLURAL:
            name.anchor = parent
    if text.deprels[name.anchor] == "nsubj" and is_predicate(text, text.heads[name.anchor]):
        equated.append(text.heads[name.anchor])
    if is_predicate(text, word):
        equated.append(text.child(word, "nsubj"))
    for noun in (found[each] for each in equated if each is not None and each in found):
        if noun.kind == NOUN and noun.sort != PLURAL and name.entity:
            noun.entity = name.entity
            if name.sort == PERSON:
                name.entity.gender = name.entity.gender or noun.gender


def is_predicate(text: Text, word: int) -> bool:
    """True of "town" in "is a town", but not in "is in a town" or "is not a town"."""
    return (
        word != ROOT
        and text.child(word, "cop") is not None
        and text.child(word, "case") is None
        and not any(
            text.lower[each] in ("not", "n't", "no", "never") for each in text.children[word]
        )
    )


def modified_word(text: Text, relative: int) -> int | None:
    """Returns the word that a relative pronoun's clause hangs from."""
    clause = relative
    while clause != ROOT and text.deprels[clause] not in _CLAUSES:
        clause = text.heads[clause]
    if (
        clause == ROOT
        or not text.deprels[clause].endswith(":relcl")
        or text.heads[clause] > relative
    ):
        return None
    return text.heads[clause]


def relative_antecedent(text: Text, word: int, phrases: Mapping[int, Phrase]) -> Phrase | None:
    """Returns the phrase that a relative pronoun stands for, if the two agree."""
    modified = modified_word(text, word)
    phrase = None if modified is None else phrases.get(modified)
    if phrase is None or phrase.kind == PRONOUN:
        return None
    form, type_ = text.lower[word], phrase.entity.name.type if phrase.entity else ""
    is_person = type_ == PERSON or phrase.sort in (HUMAN, *GENDERS)
    clashes = (
        type_ == LOCATION if form in ("who", "whom") else is_person and form in ("which", "where")
    )
    return None if clashes else phrase
