"""Times the records stage on one document of 1,000 given values and of 10,000, in four layouts.

python -m benchmarks.records_speed
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from model.records.ontologies import load_ontology
from schemas.settings import Settings
from schemas.tables import SCHEMAS
from transforms.corpus import read_corpus
from transforms.given import GIVEN, read_values, with_given_concepts
from transforms.group import group_records
from transforms.read import documents_table
from transforms.readers.source import Source

PROPERTIES = ("name", "address", "phone", "email")
Rows = list[tuple[str, ...]]


def table(rows: Rows) -> str:
    return "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows)


LAYOUTS: dict[str, Callable[[Rows], str]] = {
    "list": lambda rows: "<ul>" + "".join(f"<li>{', '.join(row)}" for row in rows),
    "one paragraph": lambda rows: "<p>" + "; ".join(", ".join(row) for row in rows),
    "table rows": lambda rows: table([PROPERTIES, *rows]),
    "table columns": lambda rows: table(list(zip(PROPERTIES, *rows, strict=True))),
}


def seconds(layout: str, values: int) -> float:
    """The best of three runs, from Arrow tables to Arrow tables. Each must give every record."""
    rows = [
        (f"Hotel N{n:05}", f"{n + 1} Mill Lane", f"+44 1632 9{n:05}", f"desk{n:05}@inn.example")
        for n in range(values // len(PROPERTIES))
    ]
    settings, ontology = Settings(model="none"), load_ontology(["listings"])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "page.html").write_text(LAYOUTS[layout](rows))
        documents = documents_table(read_corpus([folder], settings), {})
    tables = {name: schema.empty_table() for name, schema in SCHEMAS.items()}
    tables["documents"] = documents
    source = Source("values", "values", 0, "jsonl")
    lines = (
        {
            "doc": "page.html",
            "concept": "Listing",
            "property": name,
            "text": text,
            "occurrence": 0,
        }
        for row in rows
        for name, text in zip(PROPERTIES, row, strict=True)
    )
    tables[GIVEN], _ = read_values(source, enumerate(lines))
    ontology = with_given_concepts(ontology, tables[GIVEN])
    times = []
    for _ in range(3):
        started = time.perf_counter()
        instances = group_records(tables, ontology, settings, source)["instances"]
        times.append(time.perf_counter() - started)
    found = list(zip(*instances.select(PROPERTIES).to_pydict().values(), strict=True))
    if found != rows:
        raise RuntimeError(
            f"{layout}: {len(set(found) & set(rows))} of {len(rows)} records are right"
        )
    return min(times)


def main() -> None:
    for layout in LAYOUTS:
        small, large = (seconds(layout, values) for values in (1_000, 10_000))
        print(f"{layout}: {small:.3f} s, {large:.2f} s, {large / small:.1f}×")


if __name__ == "__main__":
    main()
