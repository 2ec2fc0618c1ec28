import re
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pandas as pd
import pytest

from model.store import cache_folder
from schemas.tables import SCHEMAS


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """The example, and enough white space between its copies for six shards."""
    folder = tmp_path_factory.mktemp("corpus")
    for copy in range(6):
        shutil.copytree(files("pipelines") / "example", folder / str(copy))
        (folder / str(copy) / "padded.txt").write_text("Ada Roth was born in Bern." + " " * 48_000)
    return folder


@pytest.fixture
def training(write, tmp_path):
    """The options that train a model of one relation within the job."""
    entities = [{"start": 0, "end": 3, "type": "WHO"}, {"start": 8, "end": 12, "type": "WHAT"}]
    relations = [{"subject": "e1", "object": "e2", "label": "saw"}]
    labelled = {"text": "Ada saw Bern.", "entities": entities, "relations": relations}
    return ("--train_input", write("labels.jsonl", [labelled]), "--model", tmp_path / "model")


@pytest.fixture(scope="session")
def assert_same_tables():
    def check(folder, reference):
        assert len(pd.read_parquet(reference / "relations"))
        for name in SCHEMAS:
            tables = (pd.read_parquet(each / name) for each in (folder, reference))
            pd.testing.assert_frame_equal(*tables, check_exact=True)

    return check


@pytest.fixture(scope="session")
def offline():
    """Runs a command in a network that has only loopback, where Beam can reach nothing real."""
    loopback = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && "$@"', "-"]
    if not shutil.which("unshare") or subprocess.run([*loopback, "true"]).returncode:
        pytest.skip("Beam may look for Google's services, and no network namespace can be made")

    def run(*command, **options):
        return subprocess.run([*loopback, *command], capture_output=True, text=True, **options)

    return run


@pytest.fixture(scope="session")
def prefetched(tmp_path_factory):
    """Runs the Dockerfile's own step, and returns a copy of the cache as it left it."""
    dockerfile = (Path(__file__).parents[2] / "Dockerfile").read_text()
    (module,) = re.findall(r"python -m (\S+)", dockerfile)
    subprocess.run([sys.executable, "-m", module], check=True)
    return shutil.copytree(cache_folder(), tmp_path_factory.mktemp("image") / "cache")


@pytest.fixture(scope="session")
def submit(offline, prefetched):
    """Submits `extract` to the stand-in for Dataflow, which leaves the job in the folder."""

    def submit_job(folder, outcome, *flags, python=sys.executable, **options):
        (folder / "staging").mkdir(parents=True)
        return offline(
            *(sys.executable, Path(__file__).with_name("mock_dataflow.py"), folder, outcome),
            *(python, "-m", "pipelines.extract", "--output", folder / "out", *flags),
            *("--runner", "DataflowRunner", "--project", "a-project", "--region", "a-region"),
            *("--temp_location", folder / "staging", "--staging_location", folder / "staging"),
            **options,
        )

    return submit_job
