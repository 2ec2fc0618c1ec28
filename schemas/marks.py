"""Values that are given from outside: another tool's (`--values`), or labels (`--labels`)."""

import pyarrow as pa
from pydantic import BaseModel, ConfigDict, Field, field_validator

from schemas.ontology import Name
from schemas.tables import INSTANCES


class _Lenient(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, frozen=True)


class Mark(_Lenient):
    """`occurrence` counts the text's matches in the document from 0. `start` can stand for it."""

    property: Name
    text: Name
    occurrence: int | None = Field(None, ge=0, lt=2**31)
    start: int | None = Field(None, ge=0, lt=2**31)

    @field_validator("property")
    @classmethod
    def _is_free(cls, name: str) -> str:
        if name in INSTANCES.names:
            raise ValueError(f"{name!r} is already a column of the instances table")
        return name


class GivenValue(Mark):
    doc: str
    concept: Name
    score: float | None = Field(None, ge=0, le=1)


class LabelledInstance(_Lenient):
    concept: Name = "Record"
    values: list[Mark] = Field(min_length=1)


class DocumentLabels(_Lenient):
    doc: str
    instances: list[LabelledInstance]


# How given values are staged beside their shard.
GIVEN_VALUES = pa.schema(
    dict.fromkeys(["doc", "concept", "property", "text"], pa.string())
    | dict.fromkeys(["occurrence", "start", "line"], pa.int32())
    | {"score": pa.float64()}
)
