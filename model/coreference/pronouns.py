"""Ranks each pronoun's candidates with a softmax, and sums their probabilities by entity."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from heapq import merge
from math import exp

from model.coreference.choices import Choice, choices, family
from model.coreference.entities import Entity
from model.coreference.names import GENDERS
from model.coreference.phrases import PRONOUN, Phrase
from model.coreference.text import Text
from model.coreference.weights import Weights

Shares = dict[Entity, float]
# Smaller shares are dropped, so that a long chain of pronouns carries few entities along.
_LEAST_SHARE = 0.01
_SHARPNESS = 2
_FAIRLY_SURE = 0.7


def link_pronouns(
    text: Text, phrases: Sequence[Phrase], wanted: set[int], weights: Weights
) -> dict[int, tuple[Entity, float]]:
    """Returns, by its word, the entity of each pronoun that is sure of one."""
    agreements = {each.sort for each in phrases if each.kind == PRONOUN and each.head in wanted}
    if not agreements.isdisjoint(GENDERS):
        agreements.update(GENDERS)
    ordered = merge(
        *(choices(text, phrases, agreement, wanted) for agreement in sorted(agreements)),
        key=lambda choice: choice.pronoun.head,
    )
    beliefs: dict[Phrase, Shares] = {}
    genders: dict[Entity, str] = {}
    links = {}
    for choice in ordered:
        pronoun = choice.pronoun
        shares = _shares(choice, weights.features[family(pronoun.sort)], beliefs, genders)
        beliefs[pronoun] = (
            _sharpened(shares) if max(shares.values(), default=0) >= _FAIRLY_SURE else shares
        )
        best = max(shares, key=shares.__getitem__, default=None)
        if best and shares[best] >= weights.threshold:
            links[pronoun.head] = best, shares[best]
            if pronoun.sort in GENDERS:
                genders[best] = pronoun.sort
    return links


def _sharpened(shares: Shares) -> Shares:
    """Keeps small doubts from piling up along a chain in which each step is fairly sure."""
    total = sum(share**_SHARPNESS for share in (*shares.values(), 1 - sum(shares.values())))
    return {entity: share**_SHARPNESS / total for entity, share in shares.items()}


def _shares(
    choice: Choice,
    weights: Mapping[str, float],
    beliefs: Mapping[Phrase, Shares],
    genders: Mapping[Entity, str],
) -> Shares:
    def odds(features: list[str]) -> float:
        return exp(sum(filter(None, map(weights.get, features))))

    total, agreement = odds(choice.none), choice.pronoun.sort
    shares: Shares = defaultdict(float)
    for (phrase, _, own), paired in choice.candidates:
        # Whoever has been a "she" is no "he" or "it".
        if phrase.entity and genders.get(phrase.entity, agreement) != agreement:
            continue
        mass = odds(own + paired)
        total += mass
        if phrase.entity:
            shares[phrase.entity] += mass
        elif phrase.kind == PRONOUN:
            for entity, share in beliefs[phrase].items():
                shares[entity] += mass * share
    return {
        entity: mass / total
        for entity, mass in shares.items()
        if mass > _LEAST_SHARE * total and genders.get(entity, agreement) == agreement
    }
