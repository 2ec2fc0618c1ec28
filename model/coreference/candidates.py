"""Which phrases a pronoun can refer to, and the features that each has by itself."""

from dataclasses import replace
from typing import NamedTuple

from model.coreference import lexicon
from model.coreference.lexicon import HUMAN, PLURAL, THING
from model.coreference.names import GENDERS
from model.coreference.phrases import NAME, NOUN, PRONOUN, SUBJECTS, Phrase, is_predicate
from model.coreference.text import ROOT, Text
from schemas.document import LOCATION, ORGANIZATION, PERSON

_ROLES = {name: name for name in "obl obl:agent nmod conj appos root compound expl".split()}
_ROLES |= dict.fromkeys(SUBJECTS, "subject")
_ROLES |= {"obj": "object", "iobj": "object", "nmod:poss": "owner"}
_CASES = ("in", "at", "of", "to", "by", "for", "from")
_DETERMINERS = ("", "the", "a", "an", "this")
_CLAUSE_PARTS = ("csubj", "csubj:pass", "ccomp", "xcomp", "cop", "aux:pass")
_STEPS = "0123445556666667"


class Candidate(NamedTuple):
    phrase: Phrase
    role: str
    # What is true of it whichever pronoun asks.
    features: list[str]

    def unnamed(self) -> "Candidate":
        """The same candidate, but choosing it leads to no name."""
        return self._replace(phrase=replace(self.phrase, kind=NOUN, entity=None))


def step(number: int) -> str:
    """Distances and counts matter less the larger they are."""
    return _STEPS[min(number, len(_STEPS) - 1)]


def fits(text: Text, phrase: Phrase, agreement: str) -> bool:
    """Leaves out what disagrees in number or gender, and a noun that a name stands in for."""
    sort = phrase.sort
    if phrase.kind == PRONOUN:
        return sort == agreement
    if phrase.kind == NOUN and phrase.entity:
        return False
    if agreement == PLURAL:
        is_several = sort == PLURAL or text.child(phrase.head, "conj") is not None
        return is_several or sort in ("group", "proper") or (phrase.kind == NAME and sort != PERSON)
    is_subject = text.deprels[phrase.anchor] in SUBJECTS
    if agreement == THING:
        if sort == PERSON:
            return bool(phrase.entity and not phrase.entity.gender and not phrase.gender)
        return sort not in (PLURAL, HUMAN, *GENDERS)
    gender = phrase.entity.gender if phrase.entity else phrase.gender
    if gender in GENDERS and gender != agreement:
        return False
    return (
        sort in (PERSON, HUMAN, "agent", "proper", agreement)
        or (is_subject and sort != PLURAL)
        or (phrase.kind == NAME and sort not in (LOCATION, ORGANIZATION))
    )


def candidate_of(text: Text, phrase: Phrase, agreement: str) -> Candidate:
    word, kind, entity = phrase.anchor, phrase.kind, phrase.entity
    parent = text.heads[word]
    role = _ROLES.get(text.deprels[word], "other")
    has_conjunct = text.child(word, "conj") is not None
    if agreement == PLURAL and entity and has_conjunct:
        # "Ada and Ben" is no one name.
        return Candidate(phrase, role, [f"role {role}", "several names"]).unnamed()
    is_main = parent == ROOT or text.heads[parent] == ROOT
    sort = "gendered" if phrase.sort in GENDERS else phrase.sort
    features = [kind, f"{kind} {sort}", f"role {role}", f"{kind} role {role}"]
    features.append(f"main {is_main} {role}")
    if kind == PRONOUN:
        return Candidate(phrase, role, features + impersonal_signs(text, word, "earlier"))
    if role == "conj" or has_conjunct:
        features.append(f"{kind} coordinated")
    if role in ("obl", "nmod"):
        case = text.child_form(word, "case")
        features.append(f"case {case if case in _CASES else 'other'}")
    if is_predicate(text, word):
        features.append(f"{kind} predicate")
    if kind == NOUN:
        determiner = text.child_form(word, "det", "nmod:poss")
        features.append(f"determiner {determiner if determiner in _DETERMINERS else 'other'}")
    elif entity:
        features += [f"named {step(phrase.count)}", f"share {min(int(8 * phrase.share), 4)}"]
        if text.sentence[entity.first] == text.sentence[0]:
            features.append("opens the text")
        if agreement in GENDERS and (gender := entity.gender or phrase.gender) in GENDERS:
            features.append(f"gender agrees {gender == agreement}")
    return Candidate(phrase, role, features)


def impersonal_signs(text: Text, word: int, prefix: str) -> list[str]:
    """Signs that an "it" stands for nothing, or for a clause."""
    parent = text.heads[word]
    if text.lower[word] != "it" or parent == ROOT:
        return []
    deprels = (text.deprels[each] for each in text.children[parent])
    signs = [f"{prefix} with {deprel}" for deprel in deprels if deprel in _CLAUSE_PARTS]
    signs.append(f"{prefix} under {text.upos[parent]}")
    if text.lower[parent] in lexicon.IMPERSONAL or text.deprels[word] == "expl":
        signs.append(f"{prefix} impersonal")
    return signs
