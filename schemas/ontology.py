"""Concepts, their properties, and how the values of each are found."""

import re
from collections.abc import Sequence
from typing import Literal

import pyarrow as pa
from pydantic import BaseModel, ConfigDict, Field, field_validator

from schemas.tables import INSTANCES, column


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Property(_Strict):
    multiple: bool = False
    required: bool = False
    # Found without a label, a weak value may join a record, but is not enough to make one.
    weak: bool = False

    labels: list[str] = []
    kind: Literal["title", "phone", "email", "price", "hours", "address"] | None = None
    pattern: re.Pattern[str] | None = None
    relation: str | None = None
    inverse_relation: str | None = None
    ignore: list[str] = []


class Concept(_Strict):
    properties: dict[str, Property] = Field(min_length=1)

    @field_validator("properties")
    @classmethod
    def _free_names(cls, properties: dict[str, Property]) -> dict[str, Property]:
        if taken := properties.keys() & set(INSTANCES.names):
            raise ValueError(f"{min(taken)!r} is already a column of the instances table")
        return properties

    @property
    def key(self) -> str:
        """The first property names the instance."""
        return next(iter(self.properties))


class Ontology(_Strict):
    concepts: dict[str, Concept] = {}

    def instances_schema(self) -> pa.Schema:
        """A property's column holds lists if any concept allows it several values."""
        multiple: dict[str, bool] = {}
        for concept in self.concepts.values():
            for name, spec in concept.properties.items():
                multiple[name] = multiple.get(name, False) or spec.multiple
        properties: Sequence[pa.Field] = [
            column(name, pa.list_(pa.string()) if several else pa.string(), "A property")
            for name, several in multiple.items()
        ]
        return pa.schema([*INSTANCES, *properties])
