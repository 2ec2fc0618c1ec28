"""What the annotator already knows about each word, as rows of the encoder's embedding table."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.ragged import Array

TAG_COLUMNS = ("upos", "deprels")
# A rarer tag is read as unknown.
_LEAST_COUNT = 20


def frequent_tags(sentences: pa.Table) -> list[str]:
    counted = [
        row for name in TAG_COLUMNS for row in pc.value_counts(_tags(sentences, name)).to_pylist()
    ]
    return sorted({row["values"] for row in counted if row["counts"] >= _LEAST_COUNT} - {"_"})


def tag_numbers(sentences: pa.Table, known: list[str]) -> Array:
    """Returns (words, columns): each tag's place in `known` from 1, or 0 if it has none."""
    places = (pc.index_in(_tags(sentences, name), pa.array(known)) for name in TAG_COLUMNS)
    return np.stack([each.fill_null(-1).to_numpy() + 1 for each in places], axis=1)


def _tags(sentences: pa.Table, column: str) -> pa.Array:
    return sentences[column].combine_chunks().flatten()
