"""The tables that `evaluate --output` writes."""

import pyarrow as pa

from schemas.tables import column

NO_RELATION = "no_relation"

_LABELS = [
    column("gold", pa.string(), f"The gold label, or `{NO_RELATION}`"),
    column("predicted", pa.string(), f"The predicted label, or `{NO_RELATION}`"),
]
CONFUSION = pa.schema([*_LABELS, column("count", pa.int64(), "How often the two met")])
ERRORS = pa.schema(
    [
        column("doc_id", pa.string(), "The document"),
        *_LABELS,
        column("score", pa.float64(), "The prediction's score"),
        *(
            field
            for role in ("subject", "object")
            for field in (
                column(role, pa.string(), f"The {role}'s text"),
                column(f"{role}_start", pa.int32(), f"Where the {role} starts"),
                column(f"{role}_end", pa.int32(), f"Where the {role} ends"),
            )
        ),
        column("context", pa.string(), "The text around both"),
    ]
)
