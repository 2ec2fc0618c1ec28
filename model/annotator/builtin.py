"""The built-in English annotator."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from model.annotator.english import acronyms_like_pronouns, split_english, with_pronouns
from model.annotator.interface import Analysis, WordSpan
from model.annotator.trees import decode_trees
from model.neural.runtime import Runtime
from model.ragged import Array
from schemas.card import AnnotatorCard
from schemas.document import LOCATION, NATIONALITY, Sentence

# What the first and the last word of a mention must have.
_EDGE_WORD = re.compile(r"""[^\W_]|[$£¥€₹%()!+"“”'’]""")


class BuiltinAnnotator:
    def __init__(self, card: AnnotatorCard, runtime: Runtime) -> None:
        self._card = card
        self._runtime = runtime

    def split(self, passages: Sequence[str]) -> list[list[Sentence]]:
        return [split_english(passage) for passage in passages]

    def analyse(self, sentences: Sequence[list[str]]) -> list[Analysis]:
        if not sentences:
            return []
        card = self._card
        spelt = pa.array(sentences, pa.list_(pa.string()))
        pieces = self._runtime.split(spelt)
        bounds = pieces.sentence_bounds
        upos, heads, deprels = np.zeros((3, bounds[-1]), dtype=np.int64)
        tags = np.zeros((bounds[-1], 1 + 2 * len(card.mention_types)), dtype=np.float32)
        root = card.deprels.index("root")
        for batch, inputs, outputs in self._runtime.run_batches(pieces, pieces.inputs):
            upos_scores, arc_scores, deprel_scores, tag_scores = outputs
            mask, words = inputs["word_mask"], pieces.words_in(batch)
            upos[words] = upos_scores[mask].argmax(-1)
            heads[words] = decode_trees(arc_scores, mask)[mask]
            deprel_scores = deprel_scores[mask]
            deprel_scores[:, root] = np.where(heads[words] == 0, np.inf, -np.inf)
            deprels[words] = deprel_scores.argmax(-1)
            tags[words] = np.exp(tag_scores[mask])
        tags[acronyms_like_pronouns(spelt.flatten()), 0] = 0

        upos_names = np.array(card.upos, dtype=object)[upos].tolist()
        deprel_names = np.array(card.deprels, dtype=object)[deprels].tolist()
        head_list = heads.tolist()
        analyses = []
        for words_, start, spans in zip(
            sentences, bounds.tolist(), _decode_mentions(tags, bounds, card), strict=False
        ):
            part = slice(start, start + len(words_))
            tagged = upos_names[part]
            mentions = with_pronouns(list(_refined(spans, words_, tagged)), words_, tagged)
            analyses.append(Analysis(tagged, head_list[part], deprel_names[part], mentions))
        return analyses


def _decode_mentions(tags: Array, bounds: Array, card: AnnotatorCard) -> list[list[WordSpan]]:
    """Settles the boundaries first, then lets all words of a span vote on its type."""
    spans: list[list[WordSpan]] = [[] for _ in bounds[1:]]
    if not card.mention_types:
        return spans
    begin, inside = np.split(tags[:, 1:], 2, axis=1)
    within = tags[:, 0] < 0.5
    continues = within & np.roll(within, 1) & (inside.sum(axis=1) > begin.sum(axis=1))
    continues[bounds[:-1]] = False
    starts = np.flatnonzero(within & ~continues)
    stops = np.flatnonzero(within & ~np.append(continues[1:], False)) + 1
    types = np.add.reduceat((begin + inside) * within[:, None], starts).argmax(axis=1)
    owners = np.searchsorted(bounds, starts, side="right") - 1
    found = np.stack([owners, starts - bounds[owners], stops - bounds[owners], types], axis=1)
    for owner, start, stop, type_ in found.tolist():
        spans[owner].append(WordSpan(start, stop, card.mention_types[type_]))
    return spans


def _refined(spans: list[WordSpan], words: list[str], upos: list[str]) -> Iterator[WordSpan]:
    for start, stop, type_ in spans:
        # The training data has hardly an emoji or a stray symbol, so the tagger lets them in.
        while start < stop and not _EDGE_WORD.search(words[start]):
            start += 1
        while start < stop and not _EDGE_WORD.search(words[stop - 1]):
            stop -= 1
        if start < stop:
            # It also calls both Spain and Spanish a location; the tag tells them apart.
            is_adjective = type_ == LOCATION and upos[stop - 1] == "ADJ"
            yield WordSpan(start, stop, NATIONALITY if is_adjective else type_)
