"""The file that marks a run as finished."""

from typing import Any

from pydantic import BaseModel

MANIFEST_FILE = "_manifest.json"
OUTPUT_FORMAT = 3


class Manifest(BaseModel):
    format_version: int
    files: dict[str, list[str]] = {}  # For each table, paths below the output folder.
    row_counts: dict[str, int] = {}
    counters: dict[str, int] = {}
    shards: int = 0
    reused: dict[str, int] = {}  # For each stage, the shards that an earlier run had done.
    inputs: list[str]
    settings: dict[str, Any]
    fingerprint: str
