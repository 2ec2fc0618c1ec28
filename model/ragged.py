"""Index arithmetic for many lists of different lengths that are stored end to end."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def offsets(lengths: Array) -> Array:
    """Returns where each list starts, and then the total length."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def ranges(starts: Array, lengths: Array) -> Array:
    """Concatenates `range(start, start + length)` for each start and length."""
    bounds = offsets(lengths)
    return np.repeat(starts - bounds[:-1], lengths) + np.arange(bounds[-1])


def positions(lengths: Array) -> Array:
    """Returns each item's position in its own list."""
    return ranges(np.zeros(len(lengths), dtype=np.int64), lengths)


def range_minima(items: Array, starts: Array, stops: Array) -> Array:
    """Returns the least item of each range. No range may be empty."""
    minima = np.empty(len(starts), dtype=items.dtype)
    width = 1
    # `items[n]` is the least of `width` items from n, and two such windows cover a range.
    while width <= (stops - starts).max(initial=0):
        fits = (width <= stops - starts) & (stops - starts < 2 * width)
        minima[fits] = np.minimum(items[starts[fits]], items[stops[fits] - width])
        items, width = np.minimum(items[:-width], items[width:]), 2 * width
    return minima


def length_mask(lengths: Array) -> Array:
    """Returns a (lists, longest) matrix that is true where a list has an item."""
    return np.arange(lengths.max(initial=1)) < lengths[:, None]


def pad(items: Array, mask: Array, fill: int | bool = 0) -> Array:
    """Lays items out in the true cells of a mask. Trailing axes of the items are kept."""
    padded = np.full(mask.shape + items.shape[1:], fill, dtype=items.dtype)
    padded[mask] = items
    return padded
