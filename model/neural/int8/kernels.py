"""Everything that a BERT layer does between its matrix products, in one pass over each row.

An ONNX graph makes a dozen passes for the same work, and they take longer than the products.
Each row has its own scale and zero point, so a result never depends on the rest of its batch.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32

from model.compiled import compiled, inlined
from model.neural.int8.tiles import TILE_COLUMNS, TILE_ROWS, multiply
from model.ragged import Array

# The normal distribution function is 1/2 + x P(x²) up to |x| = 4. GELU is then within 0.0003.
_GELU_REACH = float32(4)
_P = 2.314082e-8, -1.61616e-6, 4.827566e-5, -8.166734e-4, 8.781923e-3, -0.06458249, 0.3978762
_GELU_TERMS = tuple(map(float32, _P))
_EXP_TERMS = tuple(map(float32, [1 / 120, 1 / 24, 1 / 6, 1 / 2, 1, 1]))
_TICKS = float32(4096)


class Quantised(NamedTuple):
    """Rows of `(bytes - zero) * scale`."""

    bytes: Array
    scales: Array
    zeros: Array

    @classmethod
    def empty(cls, rows: int, width: int) -> "Quantised":
        return cls(np.empty((rows, width), np.uint8), *np.empty((2, rows), float32))


class Product(NamedTuple):
    """A linear layer's result, still in integers."""

    sums: Array
    scales: Array  # These two are the input's, and the rest have one item an output.
    zeros: Array
    weight_scales: Array
    weight_sums: Array
    bias: Array


@inlined
def _dequantise(product: Product, row: int, out: Array) -> None:
    sums, scale, zero = product.sums[row], product.scales[row], product.zeros[row]
    weight_scales, weight_sums, bias = product[3:]
    for n in range(len(out)):
        out[n] = (float32(sums[n]) - zero * weight_sums[n]) * scale * weight_scales[n] + bias[n]


@inlined
def _quantise(values: Array, smoothing: Array, out: Quantised, row: int) -> None:
    # The extremes of integers are found with vector instructions, and those of floats are not.
    least = most = np.int32(0)
    for n in range(len(values)):
        ticks = np.int32(values[n] * smoothing[n] * _TICKS)
        least, most = min(least, ticks), max(most, ticks)
    low, high = float32(least - 1) / _TICKS, float32(most + 1) / _TICKS
    steps = float32(254) / (high - low)
    zero = np.ceil(-low * steps)
    out.scales[row], out.zeros[row] = float32(1) / steps, zero
    bytes_ = out.bytes[row]
    for n in range(len(values)):
        bytes_[n] = np.int32(values[n] * smoothing[n] * steps + zero + float32(0.5))


@inlined
def _polynomial(terms: tuple[float32, ...], x: float32) -> float32:
    total = float32(0)
    for term in terms:
        total = total * x + term
    return total


@compiled
def quantise(rows: Array, smoothing: Array, out: Quantised) -> None:
    for row in range(len(rows)):
        _quantise(rows[row], smoothing, out, row)


@compiled
def add(product: Product, hidden: Array) -> None:
    added = np.empty(hidden.shape[1], float32)
    for row in range(len(hidden)):
        _dequantise(product, row, added)
        values = hidden[row]
        for n in range(len(values)):
            values[n] += added[n]


@compiled
def normalise(hidden: Array, gain: Array, shift: Array, epsilon: float) -> None:
    for row in range(len(hidden)):
        values = hidden[row]
        mean = variance = float32(0)
        for n in range(len(values)):
            mean += values[n]
        mean /= float32(len(values))
        for n in range(len(values)):
            variance += (values[n] - mean) * (values[n] - mean)
        factor = float32(1 / np.sqrt(variance / len(values) + epsilon))
        for n in range(len(values)):
            values[n] = (values[n] - mean) * factor * gain[n] + shift[n]


@compiled
def gelu(product: Product, smoothing: Array, out: Quantised) -> None:
    values = np.empty(len(smoothing), float32)
    for row in range(len(out.bytes)):
        _dequantise(product, row, values)
        for n in range(len(values)):
            x = min(max(values[n], -_GELU_REACH), _GELU_REACH)
            values[n] *= float32(0.5) + x * _polynomial(_GELU_TERMS, x * x)
        _quantise(values, smoothing, out, row)


@inlined
def _softmax(scores: Array, length: int) -> None:
    """Over the first `length` cells of each row."""
    for row in range(length):
        values = scores[row]
        top = np.int32(values[0])
        for n in range(length):
            top = max(top, np.int32(values[n]))
        for n in range(len(values)):
            values[n] -= float32(top)
    # Unlike a call to `exp`, (e^(x/32))^32 is vectorised.
    cells = scores.reshape(-1)
    for n in range(len(cells)):
        cells[n] = _polynomial(_EXP_TERMS, max(cells[n], float32(-24)) * float32(1 / 32)) ** 32
    for row in range(length):
        values = scores[row]
        total = float32(0)
        for n in range(length):
            total += values[n]
        for n in range(len(values)):
            values[n] *= float32(1) / total


@compiled
def attend(product: Product, bounds: Array, heads: int, out: Array) -> None:
    """Self-attention within each range of rows. `product` has scaled queries, keys and values."""
    width = out.shape[1]
    size = width // heads
    for sequence in range(len(bounds) - 1):
        first, length = bounds[sequence], bounds[sequence + 1] - bounds[sequence]
        rows, columns = length + -length % TILE_ROWS, length + -length % TILE_COLUMNS
        joined, mixed = np.empty((rows, 3 * width), float32), np.empty((rows, width), float32)
        keys, scores = np.zeros((size, columns), float32), np.empty((rows, columns), float32)
        joined[length:] = 0
        for row in range(length):
            _dequantise(product, first + row, joined[row])
        for start in range(0, width, size):
            for row in range(length):
                key = joined[row, width + start :]
                for n in range(size):
                    keys[n, row] = key[n]
            multiply(joined[:, start : start + size], keys, scores)
            _softmax(scores, length)
            values = joined[:length, 2 * width + start : 2 * width + start + size]
            multiply(scores, values, mixed[:, start : start + size])
        for row in range(length):
            for n in range(width):
                out[first + row, n] = mixed[row, n]
