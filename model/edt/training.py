"""Trains the EDT model on the tables that `--stop_after pairs` writes."""

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor

from model.edt.batches import PairBatches
from model.edt.network import EdtNetwork, adaptive_threshold_loss
from model.edt.scorer import EdtScorer
from model.edt.tags import frequent_tags
from model.neural.pieces import FIRST_TAG
from model.neural.runtime import Runtime
from model.ragged import Array
from model.relations.calibration import fit_calibration
from model.relations.lesson import lesson_of, targets
from schemas.card import Card, EdtCard, EncoderSpec, TrainingOptions
from schemas.tables import Tables

_TAG_DROPOUT = 0.15


class EdtTask:
    least_steps = 600

    def __init__(
        self,
        train: Tables,
        dev: Tables | None,
        encoder: EncoderSpec,
        options: TrainingOptions,
        parent: Card | None = None,
    ) -> None:
        learned, positive, judged = lesson_of(train)
        self._targets = {"positive": positive, "negative": judged & ~positive}
        has_tags = "tags" not in options.without
        self.card = EdtCard(
            **dict(learned),
            encoder=encoder,
            entity_markers=options.entity_markers,
            without=options.without,
            word_tags=frequent_tags(train["sentences"]) if has_tags else [],
            mention_tags=learned.known_types if has_tags else [],
        )
        if (
            has_tags
            and isinstance(parent, EdtCard)
            and parent.word_tags
            and parent.labels == learned.labels
        ):
            # One tag more or less in the new sentences must not cost the parent's heads.
            self.card.word_tags, self.card.mention_tags = parent.word_tags, parent.mention_tags
        self.network = EdtNetwork(self.card)
        self._runtime = Runtime.of(self.network)
        self._batches = PairBatches(
            train["sentences"], train["pairs"], self._runtime.split, self.card
        )
        self.pieces = self._batches.pieces
        self._dev = dev
        self._unlabelled_weight = options.unlabelled_weight

    def loss(self, sentences: Array) -> Tensor:
        inputs, rows = self._batches.inputs(sentences)
        tensors = self.network.tensors(inputs)
        # Given entities may lack types, and given trees tags.
        tensors["types"] *= torch.rand_like(tensors["types"][:, :1].float()) > _TAG_DROPOUT
        tags = tensors["piece_shapes"][..., 1:]
        is_hidden = torch.rand_like(tags[:, :1].float()) < _TAG_DROPOUT
        tags.masked_fill_(is_hidden & (tags > 0), FIRST_TAG)
        margins = self.network(**tensors)[0].float()
        return self.pair_losses(margins, rows).sum() / len(sentences)

    def pair_losses(self, margins: Tensor, rows: Array) -> Tensor:
        wanted = self.network.tensors({name: each[rows] for name, each in self._targets.items()})
        positive, negative = wanted["positive"], wanted["negative"]
        loss = adaptive_threshold_loss(margins, positive, negative)
        if self._unlabelled_weight:
            doubted = adaptive_threshold_loss(margins, positive & False, ~positive & ~negative)
            loss = loss + self._unlabelled_weight * doubted
        return loss

    def dev_scores(self) -> dict[str, float]:
        return EdtScorer(self.card, self._runtime).scores(self._dev) if self._dev else {}

    def calibrate(self) -> None:
        """Makes scores probabilities on the dev data. The same facts are stated as before."""
        if self._dev is None:
            return
        rows, margins = EdtScorer(self.card, self._runtime).candidates(self._dev)
        positive, judged = (each[rows] for each in targets(self._dev, self.card.labels))
        counts = np.isfinite(margins) & (judged | positive)
        if calibration := fit_calibration(margins[counts], positive[counts]):
            fitted = {"calibration": calibration, "threshold": float(expit(calibration.intercept))}
            self.card = self.card.model_copy(update=fitted)
