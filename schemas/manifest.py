"""The file that marks a run as finished."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

MANIFEST_FILE = "_manifest.json"
REPORT_FILE = "report.html"
OUTPUT_FORMAT = 3

_COUNTERS = {
    "sentence_cuts": "cuts were made in sentences that ran on too long",
    "pairs_left_out": "distant pairs were left out of very long or crowded sentences",
    "foreign_sentences": "sentences in other languages than English were not scored",
    "unused_lines": "brat lines were not used: events, attributes, notes and links to those",
    "missing_ids": "documents lack the --id_column, and are named by their place",
    "repeated_ids": "documents repeat an id, and got #2, #3, ... after it",
}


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


def counted(counters: Mapping[str, int]) -> list[str]:
    """Says what was cut, skipped or renamed."""
    return [f"{n:,} {_COUNTERS.get(name, name)}" for name, n in counters.items()]
