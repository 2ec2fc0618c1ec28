"""The choice that each pronoun has, with the features that relate it to each candidate."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from model.coreference import lexicon
from model.coreference.candidates import Candidate, candidate_of, fits, impersonal_signs, step
from model.coreference.lexicon import HUMAN, PLURAL, THING
from model.coreference.names import GENDERS
from model.coreference.phrases import NAME, PRONOUN, REFLEXIVE, Phrase
from model.coreference.text import ROOT, Text
from schemas.document import MISC, ORGANIZATION, PERSON, UNTYPED

# How many sentences and how many candidates a pronoun looks back over.
_REACH = {HUMAN: (20, 16), THING: (3, 14), PLURAL: (3, 10)}
_AHEAD = 2
# The sorts of phrase that count as rivals of the candidates behind them.
_LIKELY = {
    HUMAN: {PERSON, HUMAN, *GENDERS},
    THING: {THING, ORGANIZATION, MISC, UNTYPED, "group", "place"},
    PLURAL: {PLURAL, ORGANIZATION, "group"},
}
_FIRM_PREDICATES = lexicon.ORGANIZATION_PREDICATES | {"founded", "owns", "owned"}
_MOST_ANCESTORS = 5


class Choice(NamedTuple):
    pronoun: Phrase
    # The features of referring to none of the candidates.
    none: list[str]
    candidates: list[tuple[Candidate, list[str]]]


def family(agreement: str) -> str:
    """The two genders share their weights."""
    return HUMAN if agreement in GENDERS else agreement


def choices(
    text: Text, phrases: Sequence[Phrase], agreement: str, wanted: set[int]
) -> Iterator[Choice]:
    """Yields, in text order, the wanted pronouns of one agreement and those they may follow."""
    fitting = [phrase for phrase in phrases if fits(text, phrase, agreement)]
    sentences = [text.sentence[phrase.head] for phrase in fitting]
    most_sentences, most = _REACH[family(agreement)]
    firsts: dict[int, int] = {}
    reach = len(fitting)
    for place in reversed(range(len(fitting))):
        if fitting[place].kind == PRONOUN and (place >= reach or fitting[place].head in wanted):
            reach = max(place - most, bisect_left(sentences, sentences[place] - most_sentences))
            firsts[place] = reach
    described: dict[int, Candidate] = {}
    for place, first in reversed(firsts.items()):
        ahead = [
            each
            for each in range(place + 1, min(place + 1 + _AHEAD, len(fitting)))
            if sentences[each] == sentences[place] and fitting[each].kind == NAME
        ]
        places = [*range(place, first - 1, -1), *ahead]
        for each in places:
            if each not in described:
                described[each] = candidate_of(text, fitting[each], agreement)
        yield _choice(text, described[place], [described[each] for each in places[1:]])


def _choice(text: Text, pronoun: Candidate, candidates: list[Candidate]) -> Choice:
    """`candidates` run backwards from the pronoun, and end with those after it."""
    word, agreement = pronoun.phrase.head, pronoun.phrase.sort
    role = "reflexive" if text.lower[word].endswith(REFLEXIVE) else pronoun.role
    ancestors = [text.heads[word]]
    while ancestors[-1] != ROOT and len(ancestors) < _MOST_ANCESTORS:
        ancestors.append(text.heads[ancestors[-1]])
    is_of_firm = text.form(ancestors[0], word) in _FIRM_PREDICATES
    is_human, likely = agreement in GENDERS, _LIKELY[family(agreement)]

    quotation = text.quotations.get(word)
    paired = []
    rivals: set[object] = set()
    subjects = 0
    for candidate in candidates:
        phrase, is_subject = candidate.phrase, candidate.role == "subject"
        if phrase.head > word:
            is_fronted = is_subject and text.heads[phrase.anchor] in ancestors[1:]
            paired.append((candidate, [f"ahead {is_fronted}"]))
            continue
        distance = text.sentence[word] - text.sentence[phrase.head]
        is_likely = phrase.sort in likely
        if is_human and not is_likely and distance > 1:
            continue
        features = [
            f"sentences {step(distance)}",
            f"{phrase.kind} sentences {step(distance)}",
            f"rivals {step(len(rivals))}",
            f"roles {role} {candidate.role} {distance == 0}",
        ]
        identity = phrase.entity or (PRONOUN if phrase.kind == PRONOUN else phrase)
        if identity in rivals:
            features.append(f"{phrase.kind} again")
        elif not rivals:
            features.append(f"nearest {phrase.kind} {is_likely}")
        if is_likely:
            rivals.add(identity)
        if is_subject:
            features.append(f"subject {min(subjects, 2)} {min(distance, 2)}")
            subjects += is_likely or not is_human
        elif subjects:
            features.append("behind a subject")
        if distance == 0:
            features += _binding(text, word, role, ancestors, candidate)
        if is_of_firm:
            features.append(f"firm {phrase.sort}")
        if quotation is not None and phrase.head < quotation:
            # A quoted "he" is seldom the speaker, whom the text before the quotation is about.
            candidate = candidate.unnamed()
        paired.append((candidate, features))
    # Where all likely candidates are one, distance and role say little.
    if len(rivals - {PRONOUN}) == 1:
        for candidate, features in paired:
            if candidate.phrase.entity in rivals:
                features.append("alone")
    none = ["none", f"none {role}", *impersonal_signs(text, word, "none")]
    return Choice(pronoun.phrase, none, paired)


def _binding(
    text: Text, word: int, role: str, ancestors: list[int], candidate: Candidate
) -> Iterator[str]:
    """Where a candidate of the pronoun's own sentence stands in the tree."""
    governor, is_subject = text.heads[candidate.phrase.anchor], candidate.role == "subject"
    if governor in ancestors:
        yield f"commands {role} {min(ancestors.index(governor), 2)} {is_subject}"
        if is_subject and text.form(governor, word) in lexicon.SAYING:
            yield "speaker"
    elif candidate.phrase.anchor in ancestors:
        yield "contains"
