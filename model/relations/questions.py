"""Finds the pairs that a yes-or-no question asks about, and so states nothing of."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.ragged import Array

_OPENERS = pa.array("is are was were has have had do does did will would".split())


def are_asked_about(sentences: pa.Table, pairs: pa.Table, rows: Array) -> Array:
    """`rows` are the pairs' sentences. What a question says aside, as in an apposition, holds."""
    words = sentences["words"].combine_chunks()
    bounds, flat = words.offsets.to_numpy(), words.values
    is_question = pc.and_(
        pc.is_in(pc.utf8_lower(flat.take(bounds[:-1])), _OPENERS),
        pc.ends_with(flat.take(bounds[1:] - 1), "?"),
    )
    is_asked = is_question.to_numpy(zero_copy_only=False)[rows]
    for pair in np.flatnonzero(is_asked):
        through = np.add(
            *(pairs[f"{role}_distances"][pair].as_py() for role in ("subject", "object"))
        )
        heads = sentences["heads"][rows[pair]].as_py()
        asked = heads[0] - 1 if heads[0] else 0  # The word that the opener goes with.
        is_asked[pair] = through[asked] == through.min()
    return is_asked
