"""Trains the EDT model on the tables that `--stop_after pairs` writes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from scipy.special import expit
from torch import Tensor

from model import metrics
from model.edt.batches import PairBatches
from model.edt.calibration import fit_calibration
from model.edt.network import EdtNetwork, adaptive_threshold_loss
from model.edt.scorer import EdtScorer
from model.edt.tags import frequent_tags
from model.neural.pieces import FIRST_TAG
from model.neural.runtime import Runtime
from model.ragged import Array
from schemas.card import ArgumentTypes, EdtCard, EncoderSpec, TrainingOptions
from schemas.document import UNTYPED, is_relation, standard_type
from schemas.errors import RelweaveError
from schemas.tables import Tables

# A type that fills less of a relation's argument than this is taken for an annotator's mistake.
_LEAST_TYPE_SHARE = 0.02
# With fewer typed examples than this, a relation's argument types are left open.
_LEAST_TYPED_EXAMPLES = 30
_TAG_DROPOUT = 0.15


class EdtTask:
    def __init__(
        self,
        train: Tables,
        dev: Tables | None,
        encoder: EncoderSpec,
        options: TrainingOptions,
    ) -> None:
        pairs = train["pairs"]
        labels = sorted(
            filter(is_relation, pc.unique(pc.list_flatten(pairs["labels"])).to_pylist())
        )
        if not labels:
            raise RelweaveError("No pair in the training data has a relation to learn")
        positive, judged = _targets(train, labels)
        self._targets = {"positive": positive, "negative": judged & ~positive}
        types = np.array([_types(pairs, "subject"), _types(pairs, "object")])
        known_types, has_tags = sorted(set(types.flat) - {UNTYPED}), "tags" not in options.without
        self.card = EdtCard(
            encoder=encoder,
            labels=labels,
            entity_markers=options.entity_markers,
            without=options.without,
            argument_types=_argument_types(types, positive, labels),
            known_types=known_types,
            word_tags=frequent_tags(train["sentences"]) if has_tags else [],
            mention_tags=known_types if has_tags else [],
            one_label_a_pair=bool(judged.all() and positive.sum(axis=1).max() == 1),
        )
        self.network = EdtNetwork(self.card)
        self._runtime = Runtime.of(self.network)
        self._batches = PairBatches(train["sentences"], pairs, self._runtime.split, self.card)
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
        targets = self.network.tensors({name: each[rows] for name, each in self._targets.items()})
        positive, negative = targets["positive"], targets["negative"]
        loss = adaptive_threshold_loss(margins, positive, negative)
        if self._unlabelled_weight:
            doubted = adaptive_threshold_loss(margins, positive & False, ~positive & ~negative)
            loss = loss + self._unlabelled_weight * doubted
        return loss.sum() / len(sentences)

    def dev_scores(self) -> dict[str, float]:
        if self._dev is None:
            return {}
        relations = EdtScorer(self.card, self._runtime).relations(self._dev)
        judged = metrics.judge(self._dev["documents"], relations)
        by_label = metrics.label_counts(metrics.outcomes(judged, exact=False))
        return {"f1": sum(by_label.values(), metrics.Counts()).f1}

    def calibrate(self) -> None:
        """Makes scores probabilities on the dev data. The same facts are stated as before."""
        if self._dev is None:
            return
        rows, margins = EdtScorer(self.card, self._runtime).candidates(self._dev)
        positive, judged = (each[rows] for each in _targets(self._dev, self.card.labels))
        counts = np.isfinite(margins) & (judged | positive)
        if calibration := fit_calibration(margins[counts], positive[counts]):
            fitted = {"calibration": calibration, "threshold": float(expit(calibration.intercept))}
            self.card = self.card.model_copy(update=fitted)


def _targets(tables: Tables, labels: list[str]) -> tuple[Array, Array]:
    """Returns (pairs, labels) twice: whether the pair has the label, and was judged for it."""
    pairs, documents = tables["pairs"], tables["documents"]
    scopes = [labels if scope is None else scope for scope in documents["labelled_for"].to_pylist()]
    judged = _marked(scopes, labels)[pc.index_in(pairs["doc_id"], documents["doc_id"]).to_numpy()]
    return _marked(pairs["labels"].to_pylist(), labels), judged


def _marked(rows: list[list[str]], labels: list[str]) -> Array:
    marked = np.zeros((len(rows), len(labels)), dtype=bool)
    columns = {label: column for column, label in enumerate(labels)}
    for row, names in enumerate(rows):
        if names:
            marked[row, [columns[name] for name in names if name in columns]] = True
    return marked


def _types(pairs: pa.Table, role: str) -> list[str]:
    return [standard_type(name) for name in pairs[f"{role}_type"].to_pylist()]


def _argument_types(types: Array, positive: Array, labels: list[str]) -> dict[str, ArgumentTypes]:
    def usual(seen: Array) -> list[str]:
        names, counts = np.unique(seen, return_counts=True)
        return names[counts >= _LEAST_TYPE_SHARE * len(seen)].tolist()

    is_typed = (types != UNTYPED).all(axis=0)
    found = {}
    for label, examples in zip(labels, positive.T, strict=True):
        subjects, objects = types[:, examples & is_typed]
        if len(subjects) >= max(_LEAST_TYPED_EXAMPLES, examples.sum() / 2):
            found[label] = ArgumentTypes(subject=usual(subjects), object=usual(objects))
    return found
