"""`evaluate --output`: a confusion table, and each wrong or missed fact in its text."""

from collections import Counter
from collections.abc import Mapping, Sequence

import pyarrow as pa

from model.metrics import Outcome
from schemas.evaluation import CONFUSION, ERRORS, NO_RELATION
from transforms.shards import parquet_bytes
from transforms.storage import Folder

_CONTEXT_CHARACTERS = 150


def write_mistakes(outcomes: Sequence[Outcome], texts: Mapping[str, str], output: str) -> None:
    counts = Counter(map(labels_of, outcomes))
    confusion = [
        {"gold": gold, "predicted": predicted, "count": count}
        for (gold, predicted), count in sorted(counts.items())
    ]
    errors = [_error(each, texts) for each in outcomes if each.gold != each.predicted]
    for name, rows, schema in (("confusion", confusion, CONFUSION), ("errors", errors, ERRORS)):
        Folder(output).put(f"{name}.parquet", parquet_bytes(pa.Table.from_pylist(rows, schema)))


def labels_of(outcome: Outcome) -> tuple[str, str]:
    return outcome.gold or NO_RELATION, outcome.predicted or NO_RELATION


def _error(outcome: Outcome, texts: Mapping[str, str]) -> dict[str, object]:
    gold, predicted = labels_of(outcome)
    row = {"doc_id": outcome.doc_id, "gold": gold, "predicted": predicted, "score": outcome.score}
    if outcome.at:
        text, (subject, object_) = texts[outcome.doc_id], outcome.at.arguments
        for role, (start, end) in (("subject", subject), ("object", object_)):
            row |= {role: text[start:end], f"{role}_start": start, f"{role}_end": end}
        start = max(min(subject + object_) - _CONTEXT_CHARACTERS, 0)
        row["context"] = text[start : max(subject + object_) + _CONTEXT_CHARACTERS]
    return dict(row)
