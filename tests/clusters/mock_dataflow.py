"""Runs a command beside a stand-in for Dataflow: `mock_dataflow.py FOLDER OUTCOME COMMAND...`.

The job is saved as FOLDER/job.json. With the outcome `run`, it is then run as a worker would: from
what was staged, with no model and no checkout. With `fail`, it fails at once and says nothing.
Any other outcome is the error that it fails with.
"""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import chain, repeat
from pathlib import Path
from zipfile import ZipFile

_WORKER = """
import sys
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability.api import beam_runner_api_pb2
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.transforms.environments import EmbeddedPythonEnvironment
import transforms

assert transforms.__file__.startswith(sys.argv[2])
pipeline = beam_runner_api_pb2.Pipeline.FromString(open(sys.argv[1], "rb").read())
for environment in pipeline.components.environments.values():
    environment.CopyFrom(EmbeddedPythonEnvironment().to_runner_api(None))
FnApiRunner().run_via_runner_api(pipeline, PipelineOptions([]))
"""


def run_staged(folder):
    worker = folder / "worker"
    (wheel,) = folder.glob("staging/*.whl")
    ZipFile(wheel).extractall(worker)
    empty = {"RELWEAVE_CACHE": str(worker / "cache"), "HF_HOME": str(worker / "hub")}
    command = [sys.executable, "-c", _WORKER, folder / "staging/pipeline.pb", worker]
    subprocess.run(command, cwd=worker, env=os.environ | empty, check=True)


def main(folder, outcome, command):
    # Beam asks for a job's messages only if it has seen the job running.
    last = "DONE" if outcome == "run" else "FAILED"
    states = chain(["RUNNING"] * 3 * (outcome not in ("run", "fail")), repeat(last))

    class Dataflow(BaseHTTPRequestHandler):
        def do_POST(self):
            (folder / "job.json").write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
            if outcome == "run":
                run_staged(folder)
            self._answer({"id": "1", "currentState": "JOB_STATE_PENDING"})

        def do_GET(self):
            if "/messages" not in self.path:
                return self._answer({"id": "1", "currentState": f"JOB_STATE_{next(states)}"})
            error = {"messageText": outcome, "messageImportance": "JOB_MESSAGE_ERROR"}
            return self._answer({"jobMessages": [error | {"time": "2030-01-01T00:00:00Z"}]})

        def _answer(self, content):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

        def log_message(self, *_):
            pass

    server = HTTPServer(("localhost", 0), Dataflow)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    endpoint = f"http://localhost:{server.server_port}"
    return subprocess.run([*command, "--dataflow_endpoint", endpoint, "--no_auth"]).returncode


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
