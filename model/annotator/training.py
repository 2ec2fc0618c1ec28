"""Trains the built-in annotator on treebanks and entity corpora together."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa
import safetensors.torch
import torch
from torch import Tensor

from model import store
from model.annotator.accuracy import given_word_counts
from model.annotator.builtin import BuiltinAnnotator
from model.annotator.examples import Example
from model.annotator.network import AnnotatorNetwork
from model.metrics import Counts
from model.neural.network import HIDDEN
from model.neural.pieces import CASELESS, LOWER, SHAPES, UPPER
from model.neural.runtime import Runtime
from model.ragged import Array
from schemas.card import WEIGHTS_FILE, AnnotatorCard, EncoderSpec

_UNKNOWN = -100
_LOWERED_SHARE, _RAISED_SHARE = 0.16, 0.08


class AnnotatorTask:
    least_steps = 200

    def __init__(
        self,
        train: list[Example],
        dev: list[Example],
        encoder: EncoderSpec,
        parent: Path | None = None,
    ) -> None:
        """`parent` is an annotator to go on from, with new mention types."""
        sentences = [example.sentence for example in train]
        before = parent and store.card_of(parent, AnnotatorCard)
        deprels = _distinct([["root", "dep"], *(each.deprels or [] for each in sentences)])
        self.card = AnnotatorCard(
            encoder=encoder,
            upos=before.upos if before else _distinct(each.upos or [] for each in sentences),
            deprels=before.deprels if before else deprels,
            mention_types=_distinct(example.labelled_types for example in train),
        )
        self.network = AnnotatorNetwork(self.card)
        self.has_parent = parent is not None
        if parent:
            weights = safetensors.torch.load_file(parent / WEIGHTS_FILE).items()
            kept = {name: each for name, each in weights if not name.startswith("mention_tags")}
            self.network.load_state_dict(kept, strict=False)
        self._runtime = Runtime.of(self.network)
        self.pieces = self._runtime.split(pa.array([sentence.words for sentence in sentences]))
        self._dev = dev
        targets = [self._targets(example) for example in train]
        self._gold = {name: np.concatenate([each[name] for each in targets]) for name in targets[0]}

    def loss(self, sentences: Array) -> Tensor:
        words = self.pieces.words_in(sentences)
        gold = self.network.tensors({name: rows[words] for name, rows in self._gold.items()})
        tensors = self.network.tensors(self.pieces.inputs(sentences))
        tensors["piece_shapes"] = _some_in_one_case(tensors["piece_shapes"])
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


def _some_in_one_case(shapes: Tensor) -> Tensor:
    """Shows some rows as all lower-case or all capitals, so that names are found in such text."""
    chance, case = torch.rand(len(shapes), 1, 1, device=shapes.device), shapes % SHAPES
    changes = (chance < _LOWERED_SHARE + _RAISED_SHARE) & (case >= LOWER) & (case < CASELESS)
    return shapes + changes * (torch.where(chance < _LOWERED_SHARE, LOWER, UPPER) - case)


def _distinct(groups: Iterable[Iterable[str]]) -> list[str]:
    return sorted({name for group in groups for name in group})
