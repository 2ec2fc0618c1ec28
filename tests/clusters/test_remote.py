"""The options that a cluster's job gets, and what its end looks like. Nothing is submitted."""

import argparse
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest.mock import Mock

import pytest

from pipelines import extract
from pipelines.remote import remote_pipeline
from pipelines.submission import failure
from schemas.errors import RelweaveError


@pytest.fixture
def overview():
    return {"flink-version": "1.20.3", "slots-total": 12, "taskmanagers": 3}


@pytest.fixture
def on_flink(overview):
    class Master(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(overview).encode())

    with HTTPServer(("localhost", 0), Master) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        master = f"--flink_master=localhost:{server.server_port}"
        yield lambda *flags: remote_pipeline("flink", [master, *flags], argparse.ArgumentParser())
        server.shutdown()


def options_of(pipeline, *names):
    options = pipeline.options.get_all_options(retain_unknown_options=True)
    return [options[name] for name in names]


def test_flinks_defaults_come_from_the_cluster(on_flink):
    names = ("flink_version", "parallelism", "sdk_worker_parallelism", "environment_type")
    assert options_of(on_flink(), *names) == ["1.20", 12, "4", "PROCESS"]


def test_the_users_options_win(on_flink):
    workers = ("--environment_type=EXTERNAL", "--environment_config=localhost:50000")
    pipeline = on_flink("--parallelism=2", "--flink_version=1.19", *workers)
    names = ("parallelism", "flink_version", "environment_type", "environment_options")
    assert options_of(pipeline, *names) == [2, "1.19", "EXTERNAL", None]


def test_a_flink_that_beam_does_not_know_is_refused(on_flink, overview):
    overview["flink-version"] = "1.15.4"
    with pytest.raises(RelweaveError, match=r"runs Flink 1\.15\.4, and Beam needs 1\.19"):
        on_flink()


def test_a_master_that_is_not_there_is_refused_before_anything_is_written(tmp_path):
    with socket.socket() as unused:
        unused.bind(("localhost", 0))
        master = f"http://localhost:{unused.getsockname()[1]}"
        flags = ["--runner=FlinkRunner", f"--flink_master={master}", f"--output={tmp_path}/out"]
        with pytest.raises(RelweaveError, match=f"No Flink answers at {master}: "):
            extract.main(flags)
    assert not list(tmp_path.iterdir())


def test_an_interrupt_cancels_the_job(on_flink):
    pipeline, job = on_flink(), Mock(**{"wait_until_finish.side_effect": KeyboardInterrupt})
    pipeline.run = lambda: job
    with pytest.raises(KeyboardInterrupt), pipeline:
        pass
    job.cancel.assert_called_once()


def test_a_fault_of_ours_keeps_its_python_traceback_and_loses_javas():
    python = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\nKeyError: 3\n'
    java = "\tat org.apache.beam.A.b(A.java:1)\n\t... 7 more\n"
    assert failure(python + java).splitlines()[:-1] == python.splitlines()
