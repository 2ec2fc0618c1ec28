"""JSON Lines, and JSON files that hold one record or a list of them."""

import json
from collections.abc import Iterator
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from schemas.document import Document, Reject
from schemas.errors import BadInput, explain
from transforms.readers.records import record_document
from transforms.readers.source import (
    MAX_LINE_CHARACTERS,
    Source,
    check_strings,
)
from transforms.readers.tacred import tacred_document

Model = TypeVar("Model", bound=BaseModel)


def json_objects(source: Source) -> Iterator[tuple[int, Any]]:
    """Yields each line's number and content, or a `BadInput` in place of the content.

    A file that is one JSON list gives its items instead.
    """
    if not source.span and _first_line(source).startswith("["):
        try:
            items = source.json()
        except ValueError:
            pass  # Only its first line is odd, and that is to be named.
        else:
            yield from enumerate(items, 1)
            return
    for number, line in source.lines(may_cut=True):
        if not line.strip():
            continue
        try:
            if len(line) > MAX_LINE_CHARACTERS:
                raise BadInput(f"the line has more than {MAX_LINE_CHARACTERS:,} characters")
            yield number, json.loads(line.rstrip(), strict=False)
        except json.JSONDecodeError as error:
            yield number, BadInput(f"not valid JSON at column {error.colno}: {error.msg}")
        except (RecursionError, ValueError) as error:
            yield number, BadInput(f"not readable as JSON: {error}")


def validated(kind: type[Model], content: object) -> Model:
    """Takes what `json_objects` yields. Any fault in it is raised as `BadInput`."""
    if isinstance(content, BadInput):
        raise content
    try:
        check_strings(content)
        return kind.model_validate(content)
    except (ValidationError, RecursionError) as error:
        raise BadInput(explain(error)) from error


def read_json_lines(source: Source) -> Iterator[Document | Reject]:
    for number, content in json_objects(source):
        try:
            if isinstance(content, BadInput):
                yield source.reject(content, line=number)
            else:
                yield record_document(source, content, number)
        except (RecursionError, ValueError) as error:
            yield source.reject(BadInput(f"not readable as JSON: {error}"), line=number)


def is_json_lines(source: Source) -> bool:
    """pandas and Spark give JSON Lines the extension `.json` too."""
    first = _first_line(source)
    return first.startswith("{") and first.endswith("}")


def _first_line(source: Source) -> str:
    return next((line.strip() for _, line in source.lines(may_cut=True) if line.strip()), "")


def read_json(source: Source) -> Iterator[Document | Reject]:
    if is_json_lines(source):
        yield from read_json_lines(source)
        return
    content = source.json()
    for number, record in enumerate(content if isinstance(content, list) else [content], 1):
        is_tacred = isinstance(record, dict) and "subj_start" in record
        yield (tacred_document if is_tacred else record_document)(source, record, number)
