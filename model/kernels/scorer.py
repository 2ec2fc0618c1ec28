"""Scores pairs with a trained kernel model."""

import zlib
from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import safetensors

from model import store
from model.kernels.examples import Example, examples_of
from model.kernels.gram import Gram
from model.kernels.machine import Machine, label_margins
from model.kernels.word_classes import word_vectors
from model.ragged import Array
from model.relations.scorer import PairScorer
from schemas.card import WEIGHTS_FILE, KernelCard
from schemas.errors import RelweaveError, explain

# The examples and features of this many pairs are held at once.
_BATCH = 4_096


class KernelScorer(PairScorer):
    card: KernelCard

    def __init__(self, card: KernelCard, machine: Machine) -> None:
        self.card, self._machine = card, machine
        self._vectors = word_vectors(card.encoder) if card.encoder else None
        self._gram = Gram(card.kernel, machine.support, self._vectors)

    def margins(self, sentences: pa.Table, pairs: pa.Table) -> Array:
        parts = (pairs.slice(start, _BATCH) for start in range(0, len(pairs), _BATCH))
        decisions = np.vstack([self._decisions(examples_of(sentences, part)) for part in parts])
        return label_margins(decisions + self._machine.intercepts, two_stage=self.card.two_stage)

    def _decisions(self, examples: list[Example]) -> Array:
        machine = self._machine
        if machine.columns is None:
            return self._gram.product(examples, machine.coefficients)
        from model.kernels.linear import features  # scikit-learn takes a second to import.

        found = features(self.card.kernel, examples, self._vectors)
        return found[:, machine.columns] @ machine.coefficients


def load_kernel_scorer(folder: Path, card: KernelCard) -> KernelScorer:
    """The support examples are prepared once a process, until the files change."""
    return _load(folder, store.digest(folder), card.model_dump_json())


@lru_cache(maxsize=2)
def _load(folder: Path, _digest: str, card: str) -> KernelScorer:
    path = folder / WEIGHTS_FILE
    try:
        machine = Machine.load(path.read_bytes())
    except (KeyError, ValueError, zlib.error, safetensors.SafetensorError) as error:
        raise RelweaveError(f"Cannot load {path}: {explain(error)}") from error
    return KernelScorer(KernelCard.model_validate_json(card), machine)
