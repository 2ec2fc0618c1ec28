"""Finds phrases and relations in bulk, with one encoder pass a sentence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from scipy.special import expit

from model.joint.sentences import Marked, marked_sentences
from model.joint.tables import Phrase, decode_phrases, pair_margins, word_shares
from model.neural.runtime import Runtime
from model.ragged import Array
from model.relations.scorer import allowed, fitting_labels, relations_table
from schemas.card import JointCard
from schemas.document import Mention, free_ids
from schemas.settings import MentionSource
from schemas.tables import MENTIONS, PAIRS, Tables

# Subject, object, label and score. The first three are places in their lists.
_Fact = tuple[int, int, int, float]


class JointScorer:
    def __init__(self, card: JointCard, runtime: Runtime, source: MentionSource = "given") -> None:
        self.card, self._runtime, self._source = card, runtime, source

    def tables(self, tables: Tables) -> Tables:
        """Returns `relations`, and as `found` the rows to add to `mentions`."""
        sentences = marked_sentences(tables)
        texts = dict(
            zip(*tables["documents"].select(["doc_id", "text"]).to_pydict().values(), strict=True)
        )
        taken = defaultdict[str, set[str]](set)
        for each in sentences:
            taken[each.doc_id] |= {mention.id for mention in each.mentions}
        ids = {doc_id: free_ids(used) for doc_id, used in taken.items()}
        finds = [
            self._source == "both" or (self._source != "given-only" and not taken[each.doc_id])
            for each in sentences
        ]
        results = {
            place: self._decoded(sentences[place], finds[place], word_labels, cells)
            for place, word_labels, cells in self.logits(sentences)
        }

        found, pairs, labels, scores = [], [], [], []
        for place, each in enumerate(sentences):
            phrases, facts = results[place]
            where = {"doc_id": each.doc_id, "sentence_index": each.number}
            new = [
                each.mention_of(next(ids[each.doc_id]), words, self.card.mention_types[label])
                for words, label, _ in phrases
            ]
            found += [where | mention.row(texts[each.doc_id]) for mention in new]
            mentions = each.mentions + new
            for subject, object_, label, score in facts:
                pairs.append(where | _ends(subject=mentions[subject], object=mentions[object_]))
                labels.append(self.card.labels[label])
                scores.append(score)
        stated = pa.Table.from_pylist(pairs, PAIRS)
        return {
            "relations": relations_table(tables, stated, pa.array(labels), np.array(scores)),
            "found": pa.Table.from_pylist(found, MENTIONS),
        }

    def logits(self, sentences: Sequence[Marked]) -> Iterator[tuple[int, Array, Array]]:
        """Yields each sentence's place and its two tables, in any order."""
        if not sentences:
            return
        words = pa.array([each.sentence.words for each in sentences], pa.list_(pa.string()))
        pieces = self._runtime.split(words)
        for batch, _, outputs in self._runtime.run_batches(pieces, pieces.inputs):
            for place, word_labels, cells in zip(batch.tolist(), *outputs, strict=True):
                length = len(sentences[place].sentence.words)
                yield place, word_labels[:length], cells[:length, :length]

    def _decoded(
        self, marked: Marked, finds: bool, word_labels: Array, cells: Array
    ) -> tuple[list[Phrase], list[_Fact]]:
        """Returns the new phrases, and the facts between any two."""
        given = [Phrase(marked.words_of(mention), 0) for mention in marked.mentions]
        held = {word for phrase in given for word in phrase.words}
        new = decode_phrases(word_labels, cells) if finds else []
        new = [phrase for phrase in new if held.isdisjoint(phrase.words)]
        types = [mention.type for mention in marked.mentions]
        types += [self.card.mention_types[phrase.label] for phrase in new]
        return new, self._facts(given + new, types, cells[..., 2:])

    def _facts(self, phrases: list[Phrase], types: list[str], relations: Array) -> list[_Fact]:
        card = self.card
        if len(phrases) < 2 or not card.labels:
            return []
        subjects, objects = (fitting_labels(card, role, types) for role in ("subject", "object"))
        possible = subjects[:, None] & objects & ~np.eye(len(phrases), dtype=bool)[..., None]
        margins = pair_margins(relations, word_shares(phrases, len(relations)))
        scores = expit(allowed(card, margins, possible))
        # A fact is no surer than its phrases, and the network is too sure of those.
        sure = np.square([phrase.score for phrase in phrases])
        scores *= np.outer(sure, sure)[..., None]
        stated = np.nonzero(scores > card.threshold)
        return list(zip(*(each.tolist() for each in (*stated, scores[stated])), strict=True))


def _ends(**roles: Mention) -> dict[str, object]:
    names = "id", "type", "start", "end"
    return {f"{role}_{name}": getattr(roles[role], name) for role in roles for name in names}
