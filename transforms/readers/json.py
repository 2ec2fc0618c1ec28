"""JSON Lines, and JSON files that hold one record or a list of them."""

import json
from collections.abc import Iterator
from typing import Any

from schemas.document import Document, Reject
from schemas.errors import BadInput
from transforms.readers.records import record_document
from transforms.readers.source import MAX_JSON_CHARACTERS, MAX_LINE_CHARACTERS, Source
from transforms.readers.tacred import tacred_document


def json_objects(source: Source) -> Iterator[tuple[int, Any]]:
    """Yields each line's number and content, or a `BadInput` in place of the content."""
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
    first = next((line.strip() for _, line in source.lines(may_cut=True) if line.strip()), "")
    return first.startswith("{") and first.endswith("}")


def read_json(source: Source) -> Iterator[Document | Reject]:
    if is_json_lines(source):
        yield from read_json_lines(source)
        return
    content = json.loads(source.text(MAX_JSON_CHARACTERS), strict=False)
    for number, record in enumerate(content if isinstance(content, list) else [content], 1):
        is_tacred = isinstance(record, dict) and "subj_start" in record
        yield (tacred_document if is_tacred else record_document)(source, record, number)
