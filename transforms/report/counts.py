"""Counts all of a run's relations by label and score, in the pass that also samples them."""

from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa

from transforms.report.rows import RunRows

BANDS = 10
_LABELS = 500


def counted_relations(rows: RunRows, size: int) -> tuple[dict[str, list[int]], pa.Table]:
    """Returns the commonest labels with their rows in each tenth of the scores, and a sample."""
    banded: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(BANDS, dtype=np.int64))
    by_group = {}
    for group, (labels, counts) in rows.map_groups(
        "relations", ["relation", "score"], _banded
    ).items():
        by_group[group] = Counter(dict(zip(labels, counts.sum(axis=1).tolist(), strict=True)))
        for label, own in zip(labels, counts, strict=True):
            banded[label] += own
    commonest = sorted(banded, key=lambda label: -banded[label].sum())[:_LABELS]
    sample = rows.sample_counted("relations", "relation", size, by_group)
    return {label: banded[label].tolist() for label in commonest}, sample


def _banded(relations: pa.Table) -> tuple[list[str], np.ndarray]:
    labels = relations["relation"].combine_chunks().dictionary_encode()
    bands = np.minimum(relations["score"].to_numpy() * BANDS, BANDS - 1).astype(int)
    cells = labels.indices.to_numpy() * BANDS + bands
    counts = np.bincount(cells, minlength=len(labels.dictionary) * BANDS).reshape(-1, BANDS)
    return labels.dictionary.to_pylist(), counts
