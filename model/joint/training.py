"""Trains the joint model on sentences with their given mentions and gold relations."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor, nn

from model import ragged
from model.edt.network import adaptive_threshold_loss
from model.joint.accuracy import match_lines, scenario_scores
from model.joint.network import JointNetwork
from model.joint.scorer import JointScorer
from model.joint.sentences import Marked, marked_sentences
from model.joint.standoff import Link, standoffs
from model.joint.tables import Phrase, encode_phrases, word_shares
from model.neural.runtime import Runtime
from model.ragged import Array
from model.relations.lesson import argument_types
from schemas.card import EncoderSpec, JointCard
from schemas.document import UNTYPED, standard_type
from schemas.errors import RelweaveError
from schemas.tables import Tables

# Missing a fact costs as much as a false one, and the best F1 lies below even odds.
_THRESHOLD = 0.3


class Lesson(NamedTuple):
    """One sentence's phrases, and its relations as places among those."""

    length: int
    phrases: list[Phrase]
    links: list[tuple[int, int, str]]
    labelled_for: list[str] | None


def lessons_of(tables: Tables, types: list[str]) -> tuple[list[Marked], list[Lesson], int]:
    """Also counts the relations that cannot be used, since they leave their sentence."""
    links: dict[tuple[str, str], list[Link]] = defaultdict(list)
    for document in standoffs(tables["documents"], tables["mentions"], None):
        for link in document.links:
            links[document.doc_id, link.subject].append(link)
    scopes: dict[str, list[str] | None] = {
        row["doc_id"]: [] if row["gold_relations"] is None else row["labelled_for"]
        for row in tables["documents"].to_pylist()
    }
    sentences, lessons = marked_sentences(tables), []
    for each in sentences:
        places = {mention.id: place for place, mention in enumerate(each.mentions)}
        phrases = [Phrase(each.words_of(m), types.index(m.type)) for m in each.mentions]
        inside = [
            (place, places[link.object], link.label)
            for id_, place in places.items()
            for link in links[each.doc_id, id_]
            if link.object in places
        ]
        lessons.append(Lesson(len(each.sentence.words), phrases, inside, scopes[each.doc_id]))
    return sentences, lessons, sum(map(len, links.values())) - sum(len(e.links) for e in lessons)


class JointTask:
    least_steps = 600

    def __init__(self, train: Tables, dev: Tables | None, encoder: EncoderSpec) -> None:
        self.label_counts = Counter(train["mentions"]["type"].to_pylist())
        types = sorted(self.label_counts)
        if not types:
            raise RelweaveError("No document of --input has entities to learn")
        sentences, self._lessons, self.unusable = lessons_of(train, types)
        self.label_counts.update(label for each in self._lessons for *_, label in each.links)
        self.card = _card(self._lessons, types, encoder)
        self.network = JointNetwork(self.card)
        self._runtime = Runtime.of(self.network)
        self.pieces = self._runtime.split(pa.array([each.sentence.words for each in sentences]))
        self._dev = dev

    def loss(self, sentences: Array) -> Tensor:
        inputs = self.network.tensors(self.pieces.inputs(sentences))
        word_labels, cells = (each.float() for each in self.network(**inputs))
        wanted = self.network.tensors(self._targets([self._lessons[each] for each in sentences]))
        mask = inputs["word_mask"]
        upper = (mask[:, :, None] & mask[:, None]).triu()

        def entropy(logits: Tensor, targets: Tensor) -> Tensor:
            loss = nn.functional.binary_cross_entropy_with_logits
            return loss(logits, targets.float(), reduction="sum")

        # Relations are learned between phrases, so most cells of the word table count for nothing.
        shares = wanted["shares"]
        margins = torch.einsum("spw,swvl,sqv->spql", shares, cells[..., 2:], shares).float()
        positive, judged = wanted["positive"].flatten(0, 2), wanted["judged"].flatten(0, 2)
        loss = adaptive_threshold_loss(margins.flatten(0, 2), positive, judged & ~positive).sum()
        loss = loss + entropy(word_labels[mask], wanted["word_labels"][mask])
        loss = loss + entropy(cells[..., :2][upper], wanted["links"][upper])
        return loss / mask.sum()

    def _targets(self, lessons: list[Lesson]) -> dict[str, Array]:
        card, words = self.card, max(each.length for each in lessons)
        counts = np.array([len(each.phrases) for each in lessons])
        is_phrase = ragged.length_mask(counts)
        tables = [encode_phrases(each.phrases, words, len(card.mention_types)) for each in lessons]
        shares = np.vstack([word_shares(each.phrases, words) for each in lessons])
        is_pair = (
            is_phrase[:, :, None] & is_phrase[:, None] & ~np.eye(is_phrase.shape[1], dtype=bool)
        )
        judged = is_pair[..., None].repeat(len(card.labels), axis=-1)
        positive = np.zeros_like(judged)
        for row, lesson in enumerate(lessons):
            if lesson.labelled_for is not None:
                judged[row] &= np.isin(card.labels, lesson.labelled_for)
            for subject, object_, label in lesson.links:
                positive[row, subject, object_, card.labels.index(label)] = True
        return {
            "word_labels": np.stack([each[0] for each in tables]),
            "links": np.stack([each[1] for each in tables]),
            "shares": ragged.pad(shares, is_phrase),
            "positive": positive,
            "judged": judged,
        }

    def dev_scores(self) -> dict[str, float]:
        """The challenge's scores: of all, of phrases, and of relations between given phrases."""
        if self._dev is None:
            return {}
        dev, scorer = self._dev, JointScorer(self.card, self._runtime)
        gold = standoffs(dev["documents"], dev["mentions"], None)
        raw = scorer.tables(dev | {"mentions": dev["mentions"][:0]})
        found = match_lines(gold, standoffs(dev["documents"], raw["found"], raw["relations"]))
        relations = scorer.tables(dev)["relations"]
        given = match_lines(gold, standoffs(dev["documents"], dev["mentions"], relations))
        return {
            "f1": scenario_scores(found, 1)["f1"],
            "phrase_f1": scenario_scores(found, 2)["f1"],
            "relation_f1": scenario_scores(given, 3)["f1"],
        }


def _card(lessons: list[Lesson], types: list[str], encoder: EncoderSpec) -> JointCard:
    standard = [standard_type(each) for each in types]
    facts = [
        (standard[each.phrases[subject].label], standard[each.phrases[object_].label], label)
        for each in lessons
        for subject, object_, label in each.links
    ]
    subjects, objects, names = np.array(facts, dtype=str).reshape(-1, 3).T
    labels = sorted(set(names.tolist()))
    positive = names[:, None] == np.array(labels, dtype=str)
    return JointCard(
        encoder=encoder,
        labels=labels,
        mention_types=types,
        argument_types=argument_types(np.array([subjects, objects]), positive, labels),
        known_types=sorted(set(standard) - {UNTYPED}),
        one_label_a_pair=all(
            len({e[:2] for e in each.links}) == len(each.links) for each in lessons
        ),
        threshold=_THRESHOLD,
    )
