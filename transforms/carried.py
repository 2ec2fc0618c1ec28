"""The input's other columns, which are carried into `documents` under one schema for the run."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any
from uuid import UUID

import pyarrow as pa

from schemas.document import Document

_ARROW_ERRORS = (pa.ArrowException, OverflowError, TypeError)
_MAX_DEPTH = 16


def carried_columns(documents: Sequence[Document]) -> dict[str, pa.Array]:
    names = dict.fromkeys(name for document in documents for name in document.carried)
    return {name: _array([each.carried.get(name) for each in documents]) for name in names}


def common_schema(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """A column whose types have nothing in common becomes text."""
    types: dict[str, list[pa.DataType]] = defaultdict(list)
    for schema in schemas:
        for field in schema:
            if field.type not in types[field.name]:
                types[field.name].append(field.type)
    return pa.schema({name: _common_type(each) for name, each in types.items()})


def conform(documents: Sequence[Document], schema: pa.Schema) -> dict[str, pa.Array]:
    return {
        field.name: _array([each.carried.get(field.name) for each in documents], field.type)
        for field in schema
    }


def _common_type(types: list[pa.DataType]) -> pa.DataType:
    try:
        schemas = [pa.schema({"value": type_}) for type_ in types]
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except _ARROW_ERRORS:
        return pa.string()


def _array(values: list[Any], type_: pa.DataType | None = None) -> pa.Array:
    if type_ is not None and type_ != pa.string():
        try:
            return pa.array(values, type_)
        except _ARROW_ERRORS:  # A huge integer among fractions, which any float column rounds.
            return pa.array(values).cast(type_, safe=False)
    try:
        array = pa.array(values, type_)
        if _fits_parquet(array.type) and not any(isinstance(each, UUID) for each in values):
            return array
    except _ARROW_ERRORS:
        pass
    return pa.array([_as_text(value) for value in values], pa.string())


def _fits_parquet(type_: pa.DataType, depth: int = 0) -> bool:
    """Parquet cannot hold an object with no keys, and its readers refuse deep nesting."""
    children = [type_.field(number).type for number in range(type_.num_fields)]
    if depth > _MAX_DEPTH or (pa.types.is_struct(type_) and not children):
        return False
    return all(_fits_parquet(child, depth + 1) for child in children)


def _as_text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if not isinstance(value, dict | list | tuple | bool | int | float):
        return str(value)
    return json.dumps(value, ensure_ascii=False, default=str)
