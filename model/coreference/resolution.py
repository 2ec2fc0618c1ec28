"""Maps mentions to the one mention that stands for their entity."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import pyarrow as pa

from model.coreference import lexicon
from model.coreference.entities import SHORTER, Links, link_names
from model.coreference.phrases import phrases_of, relative_antecedent
from model.coreference.pronouns import link_pronouns
from model.coreference.text import Span, Text, texts
from model.coreference.weights import Weights, shipped_weights

Key = tuple[str, int, int]


class Referent(NamedTuple):
    """The first mention of an entity's fullest name, and how sure the link to it is."""

    start: int
    end: int
    text: str
    type: str
    score: float


def referents(
    sentences: pa.Table, mentions: pa.Table, wanted: Collection[Key], weights: Weights | None = None
) -> dict[Key, Referent]:
    """Returns the referent of each wanted mention. One that is unclear is left out.

    Args:
        sentences: The `SENTENCE_COLUMNS` of any number of documents.
        mentions: The `MENTION_COLUMNS` of all their mentions.
        wanted: The doc_id, start and end of the mentions to resolve.
        weights: Others than the shipped ones.
    """
    offsets = defaultdict(set)
    for doc_id, start, end in wanted:
        offsets[doc_id].add((start, end))
    found = {}
    for doc_id, text, spans in texts(sentences, mentions, list(offsets)):
        asked = [span for span in spans if span[:2] in offsets[doc_id]]
        links = _links(text, spans, asked, weights or shipped_weights())
        for span in asked:
            if span in links:
                entity, score = links[span]
                found[doc_id, span.start, span.end] = Referent(*entity.canonical[:4], score)
    return found


def _links(text: Text, spans: list[Span], asked: list[Span], weights: Weights) -> Links:
    links = link_names(text, spans, weights.first_names)
    pronouns = [span for span in asked if span.is_pronoun]
    if not pronouns:
        return links
    phrases = phrases_of(text, spans, links, weights.first_names)
    by_word = link_pronouns(text, list(phrases.values()), {span.head for span in pronouns}, weights)
    for span in pronouns:
        if span.head in by_word:
            links[span] = by_word[span.head]
        elif text.lower[span.head] in lexicon.RELATIVES:
            phrase = relative_antecedent(text, span.head, phrases)
            if phrase and phrase.entity:
                links[span] = phrase.entity, SHORTER
    return links
