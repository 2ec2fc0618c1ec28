"""Counts all of a run's relations, by label and score."""

from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa

from transforms.report.rows import RunRows

BANDS = 10
_LABELS = 500


def relation_counts(rows: RunRows) -> dict[str, list[int]]:
    """Returns the commonest labels, each with its rows in each tenth of the scores."""
    counts: dict[str, list[int]] = defaultdict(lambda: [0] * BANDS)
    for part in rows.map_groups("relations", ["relation", "score"], _banded).values():
        for label, band, count in zip(*part.to_pydict().values(), strict=True):
            counts[label][band] += count
    totals = Counter({label: sum(bands) for label, bands in counts.items()})
    return {label: counts[label] for label, _ in totals.most_common(_LABELS)}


def _banded(relations: pa.Table) -> pa.Table:
    bands = np.minimum(relations["score"].to_numpy() * BANDS, BANDS - 1).astype(int)
    keyed = pa.table({"relation": relations["relation"], "band": bands})
    counted = keyed.group_by(keyed.column_names, use_threads=False).aggregate([([], "count_all")])
    return counted.select(["relation", "band", "count_all"])
