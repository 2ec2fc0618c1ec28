"""A sample of a run's records, each beside the text that it came from."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import pyarrow.compute as pc

from schemas.tables import INSTANCES, texts_of
from transforms.report.excerpts import Piece, excerpt, shortened
from transforms.report.rows import RunRows

_RECORDS, _VALUES, _MARGIN = 300, 60, 60


@dataclass
class ShownRecord:
    concept: str
    place: str
    properties: dict[str, str]
    pieces: list[Piece]


def sampled_records(rows: RunRows) -> tuple[Counter[str], list[ShownRecord]]:
    """Returns each concept's count too."""
    concepts, instances = rows.sample("instances", "concept", _RECORDS)
    doc_ids = pc.unique(instances["doc_id"])
    spans: dict[str, dict[str, list[tuple[int, int, str]]]] = defaultdict(lambda: defaultdict(list))
    for part in rows.of_documents("values", doc_ids, ["instance_id", "start", "end", "property"]):
        part = part.filter(pc.is_in(part["instance_id"], instances["instance_id"].combine_chunks()))
        for doc_id, instance_id, start, end, name in zip(*part.to_pydict().values(), strict=True):
            spans[doc_id][instance_id].append((start, end, name))
    pieces = {
        instance_id: excerpt(text, own[:_VALUES], _MARGIN)
        for part in rows.of_documents("documents", doc_ids, ["text"])
        for doc_id, text in texts_of(part).items()
        for instance_id, own in spans[doc_id].items()
    }
    records = (
        ShownRecord(
            row["concept"],
            shortened(" > ".join(filter(None, [row["doc_id"], row["section"]]))),
            {
                name: shortened("; ".join(value) if isinstance(value, list) else value, 500)
                for name, value in row.items()
                if value and name not in INSTANCES.names
            },
            pieces.get(row["instance_id"], []),
        )
        for row in instances.to_pylist()
    )
    return concepts, list(records)
