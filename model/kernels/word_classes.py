"""Soft word classes: two words are as alike as their vectors in an encoder's input layer."""

from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

import numpy as np
import safetensors
from scipy.sparse import csr_array

from model import ragged, store
from model.neural.pieces import speller
from model.ragged import Array
from schemas.card import EncoderSpec
from schemas.errors import RelweaveError, explain


class WordVectors:
    """Reads one matrix of the encoder, so it needs no PyTorch."""

    def __init__(self, encoder: EncoderSpec) -> None:
        folder = store.fetch_encoder(encoder)
        try:
            self._spell = speller((folder / "tokenizer.json").read_text(encoding="utf-8"), 0)
            self._pieces = _piece_vectors(folder)
        except Exception as error:  # Neither library has a class for its errors.
            raise RelweaveError(
                f"Cannot take word classes from {encoder.name}: {explain(error)}"
            ) from error
        # What all words share would make every two of them alike.
        self._pieces -= self._pieces.mean(axis=0)

    def __call__(self, words: Collection[str]) -> Array:
        """Returns a row of zeros, and then each word's unit vector: the sum of its pieces'."""
        spelt = list(map(self._spell, words))
        bounds = ragged.offsets(np.array([0, *map(len, spelt)]))
        pieces = np.array([piece for ids in spelt for piece in ids], dtype=np.int64)
        shape = len(spelt) + 1, len(self._pieces)
        counts = csr_array((np.ones(len(pieces), np.float32), pieces, bounds), shape)
        vectors = counts @ self._pieces
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def _piece_vectors(folder: Path) -> Array:
    for path in folder.glob("*.safetensors"):
        with safetensors.safe_open(path, "numpy") as file:
            for name in file.offset_keys():
                if name.endswith("word_embeddings.weight"):
                    return file.get_tensor(name).astype(np.float32)
    raise ValueError("it has no safetensors file with `word_embeddings`, as BERT and RoBERTa do")


word_vectors = lru_cache(maxsize=2)(WordVectors)
