"""Times the report of a run that has a million relations.

python -m benchmarks.report INPUT
"""

import math
import sys
import tempfile
from pathlib import Path

import pyarrow.compute as pc

from benchmarks.speed.processes import measure
from pipelines import extract
from transforms.output import Output
from transforms.shards import parquet_bytes, parquet_table

_IDS = {"doc_id", "instance_id", "object_instance_id"}


def multiply(folder: Path, copies: int) -> None:
    """Makes a run that of as many copies of its input. The report reads no `pairs`."""
    run = Output(str(folder))
    manifest = run.manifest()
    for table in manifest.files.keys() - {"pairs"}:
        parts = {name: parquet_table(run.folder.get(name)) for name in manifest.files[table]}
        manifest.row_counts[table] *= copies
        for copy in range(1, copies):
            for file, part in parts.items():
                for name in _IDS.intersection(part.column_names):
                    ids = pc.binary_join_element_wise(str(copy), part[name], "/")
                    part = part.set_column(part.column_names.index(name), part.field(name), ids)
                manifest.files[table].append(file.replace(".parquet", f"-{copy}.parquet"))
                (folder / manifest.files[table][-1]).write_bytes(parquet_bytes(part))
    (folder / "_manifest.json").write_text(manifest.model_dump_json())


def main(*inputs: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        extract.main(["--input", *inputs, "--output", folder])
        for wanted in (1, 1_000_000):
            rows = Output(folder).manifest().row_counts["relations"]
            multiply(Path(folder), math.ceil(wanted / rows))
            manifest = Output(folder).manifest()
            seconds, memory = measure([[sys.executable, "-m", "pipelines.report", folder]])
            print(
                f"{manifest.row_counts['relations']:,} relations in "
                f"{len(manifest.files['relations']):,} files: {seconds:.1f} s, {memory:,.0f} MB of "
                f"memory, a page of {Path(folder, 'report.html').stat().st_size / 1e6:.1f} MB"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
