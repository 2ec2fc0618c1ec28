"""Whatever dies or fails, the tables in the end are those of a clean run."""

import json
import pickle
import re
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count
from random import Random

import apache_beam as beam
import fsspec
import pandas as pd
import psutil
import pytest
from fsspec.implementations.memory import MemoryFileSystem

from schemas.errors import RelweaveError
from schemas.settings import Settings
from schemas.tables import SCHEMAS
from transforms import lease
from transforms.commit import commit
from transforms.job import plan_job
from transforms.shards import Shard
from transforms.stages import Annotate, Commit, GroupRecords, ReadShards, Score
from transforms.storage import Folder

EXTRACT = [sys.executable, "-m", "pipelines.extract", "--max_reject_fraction", "1"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}


def wait_for(process, folder, pattern):
    while not any(folder.glob(pattern)):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)


def kill(*processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(processes, timeout=1)


def test_a_run_that_is_killed_in_each_stage_goes_on_from_there(corpus, job, tables, tmp_path):
    folder, out = corpus(range(600)), tmp_path / "out"
    steps, command = out / "_relweave/steps", [*EXTRACT, "--input", folder, "--output", out]
    for stage in ("read", "annotate", "score", "group"):
        with psutil.Popen([*command, "--direct_num_workers", "1"], **QUIET) as process:
            wait_for(process, steps, "task-*")
            family = []
            while len(family) < 2:  # Its workers start before any stage does.
                family = [process, *process.children(recursive=True)]
            wait_for(process, steps, f"{stage}-*.json")
            kill(*family, *process.children(recursive=True))
        assert not {path.name for path in out.iterdir()} & {"_manifest.json", *SCHEMAS}
    manifest = job(folder, out)
    assert manifest.shards > 4
    assert manifest.reused["score"] == manifest.shards > 0 < manifest.reused["group"]
    job(folder, tmp_path / "clean")
    assert tables(out) == tables(tmp_path / "clean")


def test_a_folder_in_use_is_refused_and_a_dead_worker_ends_its_run(corpus, job, tmp_path):
    folder, out = corpus(range(600)), tmp_path / "out"
    with psutil.Popen([*EXTRACT, "--input", folder, "--output", out], **QUIET) as process:
        wait_for(process, out, "_relweave/steps/read-*.json")
        workers = process.children()
        for worker in workers:
            worker.suspend()
        with pytest.raises(RelweaveError, match=f"Another run is using .*process {process.pid}"):
            job(folder, out)
        kill(*workers)
        assert process.wait(60) == 2
        assert "A worker process died" in process.stderr.read()
    assert job(folder, out).row_counts["documents"] == 1200


@pytest.mark.parametrize("store", ["", "memory://"])
def test_a_commit_that_dies_at_any_point_never_mixes_two_runs(write, job, tmp_path, store):
    out = f"{store}{tmp_path}/out"
    filesystem, root = fsspec.url_to_fs(out)
    old, new = (write(f"{name}.txt", "Ada Roth was born in Bern.") for name in ("old", "new"))
    job(old, out)
    planned, tasks = plan_job([new], out, Settings())
    with beam.Pipeline("FnApiRunner") as pipeline:
        done = pipeline | ReadShards(planned, tasks) | Annotate(planned) | Score(planned)
        done | GroupRecords(planned) | beam.Map(lambda shard: write("shard", pickle.dumps(shard)))
    shards = [pickle.loads((tmp_path / "shard").read_bytes())]
    filesystem.copy(root, f"{root}-before", recursive=True)

    for last in count():
        filesystem.rm(root, recursive=True)
        filesystem.copy(f"{root}-before", root, recursive=True)
        with pytest.MonkeyPatch.context() as patch, suppress(KeyboardInterrupt):
            die_after(last, patch)
            commit(shards, planned)
            break
        files = [file for name in SCHEMAS for file in filesystem.find(f"{root}/{name}")]
        ids = {id_ for file in files for id_ in pd.read_parquet(store + file).doc_id}
        assert len(ids) <= 1
        assert len(files) == len(SCHEMAS) or not filesystem.exists(f"{root}/_manifest.json")
        assert commit(shards, planned).row_counts["relations"] == 1
        assert list(pd.read_parquet(f"{out}/relations").doc_id) == ["new.txt"]
    assert last > 2 * len(SCHEMAS)


def die_after(changes, patch):
    made = count()

    def dying(change):
        def call(*args, **options):
            if next(made) >= changes:
                raise KeyboardInterrupt
            return change(*args, **options)

        return call

    for name in ("put", "copy", "rename", "remove"):
        patch.setattr(Folder, name, dying(getattr(Folder, name)))


@pytest.mark.usefixtures("small_shards")
def test_repeated_bundles_and_doubled_shards_double_no_row(corpus, job, tables, tmp_path):
    folder = corpus(range(4))
    job(folder, tmp_path / "clean")
    job(folder, tmp_path / "repeated", repeats=1)
    planned, tasks = plan_job([folder], str(tmp_path / "doubled"), Settings())
    with beam.Pipeline("FnApiRunner") as pipeline:
        shards = pipeline | ReadShards(planned, tasks * 2) | beam.FlatMap(lambda one: [one, one])
        shards | Annotate(planned) | Score(planned) | GroupRecords(planned) | Commit(planned)
    assert (
        tables(tmp_path / "repeated") == tables(tmp_path / "doubled") == tables(tmp_path / "clean")
    )


class Flaky(MemoryFileSystem):
    """Fails some writes: before they happen, half-way through, or after they have."""

    protocol, random, failures = "flaky", Random(0), 0

    @classmethod
    def _strip_protocol(cls, path):
        return MemoryFileSystem._strip_protocol(str(path).removeprefix("flaky://"))

    def pipe_file(self, path, value, **options):
        draw = self.random.random()
        if draw > 0.05:
            super().pipe_file(path, value[:9] if 0.05 < draw < 0.1 else value, **options)
        if draw < 0.15:
            Flaky.failures += 1
            raise ConnectionResetError("the store hung up")


@pytest.mark.usefixtures("small_shards")
def test_a_store_that_fails_some_writes_loses_nothing(corpus, job, tables, tmp_path):
    fsspec.register_implementation("flaky", Flaky, clobber=True)
    folder = corpus(range(8))
    job(folder, "flaky:///flaky")
    job(folder, tmp_path / "clean")
    assert Flaky.failures > 3
    assert tables("memory:///flaky") == tables(tmp_path / "clean")


@pytest.mark.skipif(
    not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"]).returncode != 0,
    reason="it needs a mount namespace for a small disk",
)
def test_a_full_disk_is_a_clear_error_and_the_run_resumes(corpus, job, tables, tmp_path):
    folder, disk = corpus(range(600)), tmp_path / "disk"
    disk.mkdir()
    command = shlex.join([*EXTRACT, "--input", folder, "--output", f"{disk}/out"])
    script = (
        f"mount -t tmpfs -o size=400k none {disk} && ! {command} "
        f"&& mount -o remount,size=9m {disk} && {command} && cp -r {disk}/out {tmp_path}"
    )
    finished = subprocess.run(["unshare", "-rm", "sh", "-c", script], **QUIET)
    assert finished.returncode == 0, finished.stderr
    assert re.search(r"^Error: .*No space left.*Make room", finished.stderr, re.MULTILINE)
    assert "Traceback" not in finished.stderr
    assert json.loads((tmp_path / "out/_manifest.json").read_text())["reused"]["annotate"]
    job(folder, tmp_path / "clean")
    assert tables(tmp_path / "out") == tables(tmp_path / "clean")


def test_a_run_on_another_machine_holds_its_folder_while_it_is_heard_of(
    write, job, tmp_path, monkeypatch
):
    source, out = write("a.txt", "Fine."), tmp_path / "out"
    with monkeypatch.context() as patch:
        patch.setattr(lease.socket, "gethostname", lambda: "far")
        far, _ = plan_job([write("far.txt", "Far.")], str(out), Settings())
    with pytest.raises(RelweaveError, match=r"on far\..*try again in"):
        job(source, out)
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 0)
    job(source, out)
    with pytest.raises(RelweaveError, match="Another run took"):
        commit([Shard((0, 0), "")], far)
    assert list(pd.read_parquet(out / "documents").doc_id) == ["a.txt"]
