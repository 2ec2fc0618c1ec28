"""The EDT relation model. Equation numbers are those of the paper; docs/models.md has the list."""

import numpy as np
import torch
from torch import Tensor, nn

from model.edt.tags import TAG_COLUMNS
from model.neural.network import HIDDEN, Network
from model.neural.pieces import Inputs
from schemas.card import EdtCard

_HEAD_WIDTH = 384
_DISTANCE_WIDTH = 32
_MAX_DISTANCE = 12


class EdtNetwork(Network):
    def __init__(self, card: EdtCard) -> None:
        super().__init__(card.encoder, len(card.word_tags))
        width = self.encoder.width
        head_width = min(width, _HEAD_WIDTH)
        self.without = card.without
        self._shape_columns = 1 + len(TAG_COLUMNS) * bool(card.word_tags)
        self.dropout = nn.Dropout(0.1)
        self.query = nn.Linear(width, width, bias=False)
        self.entity = nn.Sequential(nn.Linear(2 * width, head_width), nn.GELU(), self.dropout)
        self.distances = nn.Embedding(_MAX_DISTANCE + 1, _DISTANCE_WIDTH)
        # No ReLU follows: a distance whose score started below zero would get no gradient.
        self.distance_score = nn.Linear(_DISTANCE_WIDTH, 1)
        self.as_subject = nn.Linear(head_width, head_width)
        self.as_object = nn.Linear(head_width, head_width, bias=False)
        self.between = nn.Linear(width, head_width, bias=False)
        # Logit 0 is the threshold class of Eq. 11 to 13.
        self.relations = nn.Sequential(
            nn.GELU(), self.dropout, nn.Linear(head_width, 1 + len(card.labels))
        )
        self.types = nn.Embedding(1 + len(card.mention_tags), width) if card.mention_tags else None
        with torch.no_grad():
            if self.types:
                self.types.weight.mul_(0.1)
            # Start by attending to the path between the two mentions.
            self.distances.weight.mul_(0.1)[:, 0] = -torch.arange(_MAX_DISTANCE + 1) / 2
            self.distance_score.weight[0, 0] = 1

    def heads(
        self,
        words: Tensor,
        word_mask: Tensor,
        distances: Tensor,
        types: Tensor,
        subjects: Tensor,
        objects: Tensor,
        pair_cells: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Returns the margins, and the attention weights α and β behind them.

        The margins are (pairs, labels): how far each label's logit is above the threshold's.
        α is (sentences, mentions, words), and β (sentences, pairs a sentence, words).

        Args:
            distances: (sentences, mentions, words), 0 inside the mention.
            types: (sentences, mentions), places in the card's `mention_tags` from 1.
            subjects: (sentences, pairs a sentence), positions in the flattened mentions.
            objects: Likewise.
            pair_cells: (pairs), the cells of the flattened `subjects` that are not padding.
        """
        words = self.dropout(words)
        padding = ~word_mask[:, None]
        inside = distances == 0

        # Once a mention.
        share = inside.to(words.dtype)
        mean = share @ words / share.sum(-1, keepdim=True).clamp_min(1)  # Eq. 1
        if self.types:
            mean = mean + self.types(types)
        scores = self.query(mean) @ words.transpose(1, 2) * words.shape[-1] ** -0.5  # Eq. 4
        alpha = scores.masked_fill(inside | padding, HIDDEN).softmax(-1)  # Eq. 3
        graph = alpha.masked_fill(padding, 0) @ words  # Eq. 2
        if "graph_attention" in self.without:
            graph = torch.zeros_like(graph)
        entities = self.entity(torch.cat([mean, graph], -1)).flatten(0, 1)  # Eq. 9
        by_distance = self.distance_score(self.distances.weight)  # Eq. 8
        nearness = _rows(by_distance, distances.clamp_max(_MAX_DISTANCE))[..., 0]
        nearness = nearness.masked_fill(padding, HIDDEN).flatten(0, 1)

        # Once a pair.
        beta = (_rows(nearness, subjects) + _rows(nearness, objects)).softmax(-1)  # Eq. 6 and 7
        shared = _rows((beta @ words).flatten(0, 1), pair_cells)  # Eq. 5
        if "distance_attention" in self.without:
            shared = torch.zeros_like(shared)
        logits = self.relations(  # Eq. 10, with a hidden layer
            _rows(self.as_subject(entities), subjects.flatten()[pair_cells])
            + _rows(self.as_object(entities), objects.flatten()[pair_cells])
            + self.between(shared)
        )
        return logits[:, 1:] - logits[:, :1], alpha, beta

    def example_inputs(self, words: Inputs) -> Inputs:
        sentences, length = words["word_mask"].shape
        return {
            **words,
            "piece_shapes": words["piece_shapes"].repeat(self._shape_columns, axis=-1),
            "types": np.zeros((sentences, 5), dtype=np.int64),
            "distances": np.zeros((sentences, 5, length), dtype=np.int64),
            "subjects": np.zeros((sentences, 7), dtype=np.int64),
            "objects": np.ones((sentences, 7), dtype=np.int64),
            "pair_cells": np.arange(11),
        }


def _rows(matrix: Tensor, index: Tensor) -> Tensor:
    """Equals `matrix[index]`, and is exported as one plain Gather."""
    return nn.functional.embedding(index, matrix)


def adaptive_threshold_loss(margins: Tensor, positive: Tensor, negative: Tensor) -> Tensor:
    """Eq. 11 to 13, as in Zhou et al. 2021. All arguments are (pairs, labels); returns (pairs).

    A label that is neither positive nor negative for a pair adds nothing.
    """

    def with_threshold(chosen: Tensor) -> Tensor:
        return nn.functional.pad(margins.masked_fill(~chosen, HIDDEN), (1, 0)).logsumexp(-1)

    above = ((with_threshold(positive)[:, None] - margins) * positive).sum(-1)
    return above + with_threshold(negative)
