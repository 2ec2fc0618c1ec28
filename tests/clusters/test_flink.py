"""`extract` on a real Flink cluster. `make test-flink` gets the parts and makes the network."""

import os
import subprocess
import sys

import pandas as pd
import psutil
import pytest

from tests.clusters.flink_cluster import MASTER, PARTS, Cluster, kill, until

pytestmark = pytest.mark.flink
ON_FLINK = (
    *("--runner", "FlinkRunner", "--flink_master", MASTER),
    *("--flink_job_server_jar", PARTS / "job-server.jar"),
)
NO_RESTARTS = ("--number_of_execution_retries", "0")


@pytest.fixture(scope="module")
def running_cluster(tmp_path_factory):
    interfaces = [name for name, state in psutil.net_if_stats().items() if state.isup]
    assert interfaces == ["lo"], "Beam listens on all interfaces: use `make test-flink`"
    cluster = Cluster(tmp_path_factory.mktemp("flink"))
    yield cluster
    cluster.stop()


@pytest.fixture
def cluster(running_cluster):
    running_cluster.replace_task_managers()
    until(lambda: running_cluster.get("overview").get("slots-available") == 2)
    return running_cluster


@pytest.fixture(scope="module")
def start(corpus):
    """Starts the command, and does not wait for it."""
    started = []

    def start_job(output, *flags, ontologies=("--ontology", "general", "listings")):
        command = [sys.executable, "-m", "pipelines.extract", *ontologies]
        started.append(
            psutil.Popen(
                [*command, "--input", corpus, "--output", output, *flags],
                env=os.environ | {"RELWEAVE_CACHE": str(PARTS / "cache")},
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
            )
        )
        return started[-1]

    yield start_job
    for job in started:
        kill(job)


@pytest.fixture(scope="module")
def direct(start, tmp_path_factory):
    output = tmp_path_factory.mktemp("direct")
    assert end(start(output))[0] == 0
    return output


def end(job):
    errors = job.communicate(timeout=600)[1]
    return job.returncode, errors


def wait_for_step(job, output, stage):
    def has_begun():
        assert job.poll() is None, end(job)
        return any(output.glob(f"_relweave/steps/{stage}-*"))

    until(has_begun)


def python_worker(cluster, job):
    def started_for_job():
        workers = (worker for each in cluster.task_managers for worker in each.children())
        return [worker for worker in workers if worker.create_time() > job.create_time()]

    return until(started_for_job)[0]


def test_both_task_managers_make_the_tables_of_direct_runner(
    cluster, start, direct, assert_same_tables, tmp_path
):
    job = start(tmp_path, *ON_FLINK)
    wait_for_step(job, tmp_path, "annotate")
    worker = python_worker(cluster, job)
    assert str(PARTS / "workers/bin/relweave-worker") in worker.cmdline()
    assert worker.cwd() in [str(cluster.home(each)) for each in cluster.task_managers]
    assert end(job) == (0, "")

    assert_same_tables(tmp_path, direct)
    (scoring,) = (each for each in cluster.last_job()["vertices"] if "Infer" in each["name"])
    subtasks = cluster.last_job(f"/vertices/{scoring['id']}")["subtasks"]
    busy = {each["taskmanager-id"] for each in subtasks if each["metrics"]["read-records"]}
    assert len(busy) == 2
    for home in map(cluster.home, cluster.task_managers):
        assert len(list(home.glob("cache/compiled/*/heads.onnx"))) == 3
        assert not (home / "hub").exists()


def test_scoring_waits_for_a_model_that_the_cluster_trains(cluster, start, training, tmp_path):
    flags = (*training, "--epochs", "1", "--precision", "fp32", "--ontology", "none")
    status, errors = end(start(tmp_path / "out", *ON_FLINK, *NO_RESTARTS, *flags, ontologies=()))
    assert status == 0, errors
    assert (tmp_path / "model/card.json").exists()
    assert set(pd.read_parquet(tmp_path / "out/relations")["relation"]) <= {"saw"}


def test_a_users_error_on_a_worker_is_one_line(cluster, start, tmp_path):
    job = start(tmp_path, *ON_FLINK, *NO_RESTARTS)
    wait_for_step(job, tmp_path, "annotate")
    for staged in tmp_path.glob("_relweave/steps/read-staged-*"):
        staged.unlink()
    status, errors = end(job)
    assert status == 2
    (line,) = errors.splitlines()
    assert line.startswith("Error: read-staged-")
    assert line.endswith("nothing else may change during a run")


def test_flink_outlives_a_python_worker_and_then_a_task_manager(
    cluster, start, direct, assert_same_tables, tmp_path
):
    job = start(tmp_path, *ON_FLINK)
    wait_for_step(job, tmp_path, "annotate")
    kill(python_worker(cluster, job))
    wait_for_step(job, tmp_path, "score")
    failures = len(cluster.last_job("/exceptions")["exceptionHistory"]["entries"])
    kill(lost := cluster.task_managers[0])
    lost.wait()
    cluster.replace_task_managers()  # As Kubernetes or YARN would.
    assert end(job) == (0, "")

    assert_same_tables(tmp_path, direct)
    assert len(cluster.last_job("/exceptions")["exceptionHistory"]["entries"]) > failures > 0


@pytest.mark.parametrize("stage", ["task", "annotate"], ids=["as it starts", "at work"])
def test_a_dead_python_worker_does_not_hang_the_command(cluster, start, tmp_path, stage):
    job = start(tmp_path, *ON_FLINK, *NO_RESTARTS)
    wait_for_step(job, tmp_path, stage)
    kill(python_worker(cluster, job))
    status, errors = end(job)
    assert status == 2
    assert errors.startswith("Error: ") and "A Python worker died" in errors, errors
    assert len(errors.splitlines()) == 2, errors
