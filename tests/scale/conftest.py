import json

import apache_beam as beam
import pyarrow.parquet as pq
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from fsspec import url_to_fs

from pipelines.extract import build
from schemas.settings import Settings
from schemas.tables import SCHEMAS
from transforms import plan
from transforms.job import plan_job

NAMES = ["Ada Roth", "Nils Berg", "Mara Silva", "Omar Haddad", "Lena Fischer"]


@pytest.fixture
def corpus(write, tmp_path):
    """Writes files of three records each, with one id that repeats. Returns their folder."""

    def write_files(numbers):
        for number in numbers:
            text = f"{NAMES[number % 5]} was born in Bern in {1900 + number}. She lives in Rome."
            records = [{"id": f"{number}", "text": text}, {"id": "same", "text": "Fine."}]
            write(
                f"in/{number:04}.jsonl", "".join(json.dumps(r) + "\n" for r in records) + "{bad\n"
            )
        return str(tmp_path / "in")

    return write_files


@pytest.fixture
def small_shards(monkeypatch):
    """Two of the corpus's files make a shard."""
    monkeypatch.setattr(plan, "_SMALLEST_SHARD", 1_000)


@pytest.fixture
def job():
    """Runs the whole pipeline in this process, and returns the manifest."""

    def run_job(inputs, output, *, repeats=0, **options):
        planned, tasks = plan_job([str(inputs)], str(output), Settings(**options))
        with beam.Pipeline(FnApiRunner(bundle_repeat=repeats), PipelineOptions([])) as pipeline:
            build(pipeline, planned, tasks)
        return planned.output.manifest()

    return run_job


@pytest.fixture
def tables():
    """Opens a run's folders as pandas does. Scores may differ a little between batches."""

    def read_tables(output, *, without=()):
        filesystem, root = url_to_fs(str(output), use_listings_cache=False)
        found = {name: pq.read_table(f"{root}/{name}", filesystem=filesystem) for name in SCHEMAS}
        return {
            name: table.drop_columns({"score", *without} & {*table.column_names}).to_pylist()
            for name, table in found.items()
        }

    return read_tables
