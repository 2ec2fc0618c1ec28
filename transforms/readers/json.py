"""JSON Lines, and JSON files that hold one record or a list of them."""

import json
from collections.abc import Iterator
from typing import Any

from schemas.document import Document, Reject
from schemas.errors import BadInput
from transforms.readers.records import record_document
from transforms.readers.source import MAX_JSON_CHARACTERS, Source
from transforms.readers.tacred import tacred_document


def json_objects(source: Source) -> Iterator[tuple[int, Any]]:
    """Yields each line's number and content, or a `BadInput` in place of the content."""
    for number, line in source.lines():
        if not line.strip():
            continue
        try:
            yield number, json.loads(line.rstrip(), strict=False)
        except json.JSONDecodeError as error:
            yield number, BadInput(f"not valid JSON at column {error.colno}: {error.msg}")
        except (RecursionError, ValueError) as error:
            yield number, BadInput(f"not readable as JSON: {error}")


def read_json_lines(source: Source) -> Iterator[Document | Reject]:
    for number, content in json_objects(source):
        try:
            if isinstance(content, BadInput):
                yield source.reject(content, line=number)
            else:
                yield record_document(source, content, number)
        except (RecursionError, ValueError) as error:
            yield source.reject(BadInput(f"not readable as JSON: {error}"), line=number)


def read_json(source: Source) -> Iterator[Document | Reject]:
    """pandas and Spark give JSON Lines this extension too."""
    first_line = next((line.strip() for _, line in source.lines() if line.strip()), "")
    if first_line.startswith("{") and first_line.endswith("}"):
        yield from read_json_lines(source)
        return
    content = json.loads(source.text(MAX_JSON_CHARACTERS), strict=False)
    for number, record in enumerate(content if isinstance(content, list) else [content], 1):
        is_tacred = isinstance(record, dict) and "subj_start" in record
        yield (tacred_document if is_tacred else record_document)(source, record, number)
