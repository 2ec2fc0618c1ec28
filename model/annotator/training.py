"""Trains the built-in annotator on treebanks and entity corpora together."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor

from model import ragged
from model.annotator.accuracy import given_word_counts
from model.annotator.builtin import BuiltinAnnotator
from model.annotator.examples import Example
from model.annotator.network import AnnotatorNetwork
from model.metrics import Counts
from model.neural.network import HIDDEN
from model.neural.runtime import Runtime
from model.ragged import Array
from schemas.card import AnnotatorCard, EncoderSpec
from schemas.errors import RelweaveError

_UNKNOWN = -100


class AnnotatorTask:
    def __init__(self, train: list[Example], dev: list[Example], encoder: EncoderSpec) -> None:
        if not any(example.sentence.heads and example.sentence.upos for example in train):
            raise RelweaveError(
                "The annotator needs tags and trees: add a CoNLL-U treebank to --input"
            )
        sentences = [example.sentence for example in train]
        self.card = AnnotatorCard(
            encoder=encoder,
            upos=_distinct(sentence.upos or [] for sentence in sentences),
            deprels=_distinct([["root", "dep"], *(each.deprels or [] for each in sentences)]),
            mention_types=_distinct(example.labelled_types for example in train),
        )
        self.network = AnnotatorNetwork(self.card)
        self._runtime = Runtime.of(self.network)
        self.pieces = self._runtime.split(pa.array([sentence.words for sentence in sentences]))
        self._dev = dev
        targets = [self._targets(example) for example in train]
        self._gold = {name: np.concatenate([each[name] for each in targets]) for name in targets[0]}

    def loss(self, sentences: Array) -> Tensor:
        inputs = self.pieces.inputs(sentences)
        words = ragged.ranges(self.pieces.sentence_bounds[sentences], inputs["word_mask"].sum(1))
        gold = self.network.tensors({name: rows[words] for name, rows in self._gold.items()})
        tensors = self.network.tensors(inputs)
        *choices, tags = (
            scores[tensors["word_mask"]].float() for scores in self.network(**tensors)
        )
        loss = -tags.masked_fill(~gold["tags"], HIDDEN).logsumexp(-1).sum()
        for name, scores in zip(("upos", "arcs", "deprels"), choices, strict=True):
            loss += torch.nn.functional.cross_entropy(
                scores, gold[name], ignore_index=_UNKNOWN, reduction="sum"
            )
        return loss / len(words)

    def dev_scores(self) -> dict[str, float]:
        found = given_word_counts(self._dev, BuiltinAnnotator(self.card, self._runtime))
        scores = {"uas": found.uas, "mention_f1": sum(found.mentions.values(), Counts())}
        return {name: counts.f1 for name, counts in scores.items() if counts.gold}

    def _targets(self, example: Example) -> dict[str, Array]:
        sentence, card = example.sentence, self.card
        size = len(sentence.words)
        arcs = [head - 1 if head else word for word, head in enumerate(sentence.heads or [])]
        numbers = {
            "upos": [card.upos.index(tag) for tag in sentence.upos or []],
            "arcs": arcs,
            "deprels": [card.deprels.index(deprel) for deprel in sentence.deprels or []],
        }
        targets = {name: np.array(each or [_UNKNOWN] * size) for name, each in numbers.items()}
        return {**targets, "tags": self._possible_tags(example)}

    def _possible_tags(self, example: Example) -> Array:
        """Returns (words, tags): the tags that the labels leave possible for each word."""
        types = self.card.mention_types
        unlabelled = [type_ not in example.labelled_types for type_ in types]
        possible = np.tile([True, *unlabelled, *unlabelled], (len(example.sentence.words), 1))
        # Longer mentions come last, so that of nested ones the outermost is learned.
        for start, stop, type_ in sorted(example.mentions, key=lambda span: span.stop - span.start):
            possible[start:stop] = type_ not in types
            if type_ in types:
                possible[start, 1 + types.index(type_)] = True
                possible[start + 1 : stop, 1 + len(types) + types.index(type_)] = True
        return possible


def _distinct(groups: Iterable[Iterable[str]]) -> list[str]:
    return sorted({name for group in groups for name in group})
