"""Trains the EDT model on the tables that `--stop_after pairs` writes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from torch import Tensor

from model import metrics
from model.edt.batches import PairBatches
from model.edt.network import EdtNetwork, adaptive_threshold_loss
from model.edt.scorer import EdtScorer
from model.neural.runtime import Runtime
from model.ragged import Array
from schemas.card import ArgumentTypes, EdtCard, EncoderSpec
from schemas.document import UNTYPED, is_relation, standard_type
from schemas.errors import RelweaveError
from schemas.tables import Tables

# A type that fills less of a relation's argument than this is taken for an annotator's mistake.
_LEAST_TYPE_SHARE = 0.02
# With fewer typed examples than this, a relation's argument types are left open.
_LEAST_TYPED_EXAMPLES = 30


class EdtTask:
    def __init__(
        self,
        train: Tables,
        dev: Tables | None,
        encoder: EncoderSpec,
        *,
        unlabelled_weight: float = 0.0,
    ) -> None:
        pairs = train["pairs"]
        gold = [each or [] for each in pairs["labels"].to_pylist()]
        labels = sorted({label for each in gold for label in each if is_relation(label)})
        if not labels:
            raise RelweaveError("No pair in the training data has a relation to learn")
        positive = _marked(gold, labels)
        scopes = train["documents"]["labelled_for"].to_pylist()
        judged = _marked([labels if scope is None else scope for scope in scopes], labels)
        judged = judged[pc.index_in(pairs["doc_id"], train["documents"]["doc_id"]).to_numpy()]
        self._targets = {"positive": positive, "negative": judged & ~positive}
        types = np.array([_types(pairs, "subject"), _types(pairs, "object")])
        self.card = EdtCard(
            encoder=encoder,
            labels=labels,
            argument_types=_argument_types(types, positive, labels),
            known_types=sorted(set(types.flat) - {UNTYPED}),
            one_label_a_pair=bool(judged.all() and positive.sum(axis=1).max() == 1),
        )
        self.network = EdtNetwork(self.card)
        self._runtime = Runtime.of(self.network)
        self._batches = PairBatches(train["sentences"], pairs, self._runtime.split)
        self.pieces = self._batches.pieces
        self._dev = dev
        self._unlabelled_weight = unlabelled_weight

    def loss(self, sentences: Array) -> Tensor:
        inputs, rows = self._batches.inputs(sentences)
        margins = self.network(**self.network.tensors(inputs))[0].float()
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
        by_label = metrics.overlap_counts(metrics.judge(self._dev["documents"], relations))
        return {"f1": sum(by_label.values(), metrics.Counts()).f1}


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
