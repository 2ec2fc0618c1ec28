"""The whole job as one call, from texts to DataFrames."""

import logging
from collections.abc import Iterable
from os import PathLike
from typing import Any, TypeAlias

import pandas as pd

from schemas.errors import RelweaveError
from schemas.manifest import counted
from transforms.in_memory import document_of_item, extract_tables, settings_of
from transforms.job import job_ontology
from transforms.readers.records import same_name

_LOG = logging.getLogger(__name__)
Records: TypeAlias = Iterable[dict[str, Any]] | pd.DataFrame


def extract(
    texts: str | dict[str, Any] | Iterable[str] | Records,
    values: str | PathLike[str] | Records | None = None,
    **options: Any,
) -> dict[str, pd.DataFrame]:
    """Returns the eight tables. Models stay loaded between calls.

    Args:
        texts: Strings, records as in JSON Lines, or a DataFrame with a text column.
        values: Another tool's values, to be grouped: a file, its records, or a DataFrame.
        options: The command's options, such as `model` or `ontology`.
    """
    if isinstance(texts, PathLike):
        raise RelweaveError("This call takes texts. For files, run python -m pipelines.extract")
    if isinstance(values, str | PathLike):
        options["values"], values = values, None
    settings = settings_of(options)
    given = (
        [texts]
        if isinstance(texts, str | dict)
        else _records(_checked(texts, settings.text_column))
    )
    items = [document_of_item(each, row, settings) for row, each in enumerate(given, 1)]
    tables, counters = extract_tables(
        items, settings, job_ontology(settings), None if values is None else _records(values)
    )
    for line in counted(counters):
        _LOG.warning("%s.", line)
    if rejects := tables["rejects"]:
        _LOG.warning("`rejects` has %d rows. The first: %s", len(rejects), rejects["reason"][0])
    return {name: table.to_pandas(integer_object_nulls=True) for name, table in tables.items()}


def _checked(texts: Any, column: str) -> Any:
    """Keeps an index that is more than the rows' numbers, so that results can be joined to it."""
    if isinstance(texts, pd.Series) and not any(isinstance(each, dict) for each in texts):
        texts = texts.to_frame(column)
    if not isinstance(texts, pd.DataFrame) or texts.empty:
        return texts
    if not any(same_name(str(name), column) for name in texts):
        raise RelweaveError(
            f"There is no column {column!r} among {list(texts)}; give a text_column"
        )
    is_telling = texts.index.names == [None] and not texts.index.equals(pd.RangeIndex(len(texts)))
    return texts.rename_axis("index") if is_telling else texts


def _records(items: Iterable[Any] | pd.DataFrame) -> Iterable[Any]:
    """A DataFrame's named index is a column like any other."""
    if not isinstance(items, pd.DataFrame):
        return items
    frame = items.reset_index([name for name in items.index.names if name and name not in items])
    filled = frame.rename(columns=str).astype(object).where(frame.notna().values, None)
    return list(filled.to_dict("records"))
