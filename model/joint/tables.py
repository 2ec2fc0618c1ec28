"""Phrases as cells of word tables, and back.

The paper has a word × label table, and `samebox` links between the words of a phrase. Phrases that
share words would run together in those, so a second link joins each phrase's first and last word.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from model.ragged import Array

SAMEBOX, BOUNDS = range(2)
# Few phrases share words, so one that overlaps a likelier one needs more.
_LEAST_SCORE, _LEAST_OVERLAPPING_SCORE = 0.5, 0.8


class Phrase(NamedTuple):
    words: tuple[int, ...]
    label: int
    score: float = 1.0


def encode_phrases(phrases: Sequence[Phrase], words: int, labels: int) -> tuple[Array, Array]:
    """Returns the (words, labels) table and the (words, words, 2) table of links."""
    word_labels, links = np.zeros((words, labels), bool), np.zeros((words, words, 2), bool)
    for phrase in phrases:
        word_labels[phrase.words, phrase.label] = True
        links[phrase.words[0], phrase.words[-1], BOUNDS] = True
        for word, following in pairwise(phrase.words):
            links[word, following, SAMEBOX] = True
    return word_labels, links


def decode_phrases(word_labels: Array, links: Array) -> list[Phrase]:
    """Takes the logits of both tables, and returns the phrases in the order of the text."""
    scores = np.triu(expit(links[..., BOUNDS]))
    firsts, lasts = np.nonzero(scores > _LEAST_SCORE)
    likeliest = np.argsort(-scores[firsts, lasts], kind="stable")[: 2 * len(scores)]
    is_taken = np.zeros(len(scores), bool)
    found = []
    for first, last in zip(firsts[likeliest].tolist(), lasts[likeliest].tolist(), strict=True):
        words = _chain(links[..., SAMEBOX], first, last)
        if scores[first, last] > _LEAST_OVERLAPPING_SCORE or not is_taken[words].any():
            label = int(word_labels[words].sum(axis=0).argmax())
            score = scores[first, last] * expit(word_labels[words, label]).mean()
            found.append(Phrase(tuple(words), label, float(score)))
            is_taken[words] = True
    # A word that is surely in some phrase, whose bounds are unsure, stands alone.
    for word in np.flatnonzero(~is_taken & (expit(word_labels).sum(axis=1) > 0.5)).tolist():
        found.append(Phrase((word,), int(word_labels[word].argmax()), _LEAST_SCORE))
    return sorted(found)


def _chain(samebox: Array, first: int, last: int) -> list[int]:
    """The likeliest path of links."""
    steps = log_expit(samebox[first : last + 1, first : last + 1])
    best, paths = np.zeros(len(steps)), [[first]]
    for word in range(1, len(steps)):
        before = int((best[:word] + steps[:word, word]).argmax())
        best[word] = best[before] + steps[before, word]
        paths.append([*paths[before], first + word])
    return paths[-1]


def word_shares(phrases: Sequence[Phrase], words: int) -> Array:
    """Returns (phrases, words): what each word's cells count for in the phrase's relations.

    Those are the words that it shares with the fewest other phrases.
    """
    owners = Counter(word for phrase in phrases for word in phrase.words)
    shares = np.zeros((len(phrases), words), np.float32)
    for row, phrase in zip(shares, phrases, strict=True):
        fewest = min(owners[word] for word in phrase.words)
        own = [word for word in phrase.words if owners[word] == fewest]
        row[own] = 1 / len(own)
    return shares


def pair_margins(relations: Array, shares: Array) -> Array:
    """Turns the (words, words, labels) table into (phrases, phrases, labels)."""
    return shares @ np.tensordot(shares, relations, 1)
