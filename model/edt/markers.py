"""Entity markers (Zhou and Chen 2022): each pair gets its own copy of its sentence."""

import numpy as np
import pyarrow as pa

from model import ragged
from model.ragged import Array

_MARKERS = ["@", "#"]


def with_markers(words: pa.ListArray, distances: list[pa.ListArray]) -> tuple[pa.ListArray, Array]:
    """Puts `@` around each pair's subject and `#` around its object.

    Returns the marked sentences, and the old word that each new one takes its distances and tags
    from. A marker takes those of the word that it touches, so it belongs to its mention.

    Args:
        words: Each pair's sentence.
        distances: Each pair's subject distances, and each pair's object distances.
    """
    lengths = words.value_lengths().to_numpy()
    bounds = ragged.offsets(lengths)
    every = np.arange(bounds[-1])
    # Word n sorts as 3n + 1, between the markers that open and close at it.
    places, spellings = [3 * every + 1], [every]
    for number, role in enumerate(distances):
        inside = np.flatnonzero(role.flatten().to_numpy() == 0)
        reached = np.searchsorted(inside, bounds)
        places += [3 * inside[reached[:-1]], 3 * inside[reached[1:] - 1] + 2]
        spellings.append(np.full(2 * len(words), len(every) + number))
    order = np.argsort(np.concatenate(places), kind="stable")
    touched = np.concatenate(places)[order] // 3
    spelt = pa.concat_arrays([words.flatten(), pa.array(_MARKERS)])
    offsets = ragged.offsets(lengths + 2 * len(_MARKERS))
    return pa.ListArray.from_arrays(offsets, spelt.take(np.concatenate(spellings)[order])), touched
