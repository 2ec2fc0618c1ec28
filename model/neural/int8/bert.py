"""Runs an encoder of BERT's architecture on packed rows: no padding, and int8 products."""

from pathlib import Path

import numpy as np

from model import ragged
from model.neural.int8 import kernels
from model.neural.int8.kernels import Product, Quantised
from model.neural.int8.layout import ARRAYS_FILE, EMBEDDINGS_FILE, LINEAR_PARTS, product_file
from model.neural.int8.sessions import open_session
from model.ragged import Array


class _Linear:
    def __init__(self, folder: Path, name: str, arrays: dict[str, Array]) -> None:
        self._session = open_session(folder / product_file(name))
        self.smoothing = arrays[f"{name}.smoothing"]
        self._constants = [arrays[f"{name}.{part}"] for part in Product._fields[3:]]

    def __call__(self, rows: Array) -> Product:
        quantised = Quantised.empty(*rows.shape)
        kernels.quantise(rows, self.smoothing, quantised)
        return self.times(quantised)

    def times(self, rows: Quantised) -> Product:
        (sums,) = self._session.run(["sums"], {"bytes": rows.bytes})
        return Product(sums, rows.scales, rows.zeros, *self._constants)


class PackedBert:
    """Stands in for `WordEncoder`. Any number of threads may call it at once."""

    def __init__(self, folder: Path) -> None:
        self._arrays = dict(np.load(folder / ARRAYS_FILE))
        # All processes share these pages, and only those of the pieces in use are read.
        self._embeddings = np.load(folder / EMBEDDINGS_FILE, mmap_mode="r")
        self._layers = [
            [_Linear(folder, f"{layer}.{part}", self._arrays) for part in LINEAR_PARTS]
            for layer in range(self._arrays["layers"])
        ]

    def __call__(
        self, piece_ids: Array, piece_shapes: Array, piece_mask: Array, word_pieces: Array
    ) -> Array:
        arrays, lengths = self._arrays, piece_mask.sum(axis=1)
        bounds, heads = ragged.offsets(lengths), int(arrays["heads"])
        norms = iter(zip(arrays["gains"], arrays["shifts"], strict=True))
        epsilon = float(arrays["epsilon"])

        hidden = np.asarray(self._embeddings)[piece_ids[piece_mask]]
        for column in piece_shapes[piece_mask].T:
            hidden += arrays["shapes"][column]
        hidden += arrays["positions"][ragged.positions(lengths)]
        kernels.normalise(hidden, *next(norms), epsilon)
        context = np.empty_like(hidden)
        read, places = np.unique((np.cumsum(piece_mask) - 1)[word_pieces], return_inverse=True)
        for layer in self._layers:
            attention, mixing, widening, narrowing = layer
            kernels.attend(attention(hidden), bounds, heads, context)
            if layer is self._layers[-1]:  # No word's vector needs the other pieces any more.
                hidden, context = hidden[read], context[read]
            kernels.add(mixing(context), hidden)
            kernels.normalise(hidden, *next(norms), epsilon)
            wide = Quantised.empty(len(hidden), len(narrowing.smoothing))
            kernels.gelu(widening(hidden), narrowing.smoothing, wide)
            kernels.add(narrowing.times(wide), hidden)
            kernels.normalise(hidden, *next(norms), epsilon)

        first, last = np.moveaxis(places, -1, 0)
        words: Array = hidden[first]
        words += hidden[last]
        words *= 0.5
        return words
