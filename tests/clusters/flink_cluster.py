"""A Flink cluster of separate processes, whose workers have neither the checkout nor a model."""

import json
import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import urlopen

import psutil

PARTS = Path(__file__).parents[2] / "build" / "clusters"
MASTER = "localhost:8081"
_PATIENCE_SECONDS = 300
_CONFIG = {
    "jobmanager.rpc.address": "localhost",
    "jobmanager.bind-host": "localhost",
    "rest.address": "localhost",
    "rest.bind-address": "localhost",
    "taskmanager.host": "localhost",
    "taskmanager.bind-host": "localhost",
    "taskmanager.numberOfTaskSlots": 1,
    # Flink's start scripts, which PyPI's distribution lacks, would work these out.
    "taskmanager.cpu.cores": 1,
    "taskmanager.memory.task.heap.size": "512m",
    "taskmanager.memory.task.off-heap.size": "256m",
    "taskmanager.memory.framework.heap.size": "128m",
    "taskmanager.memory.framework.off-heap.size": "128m",
    "taskmanager.memory.managed.size": "128m",
    "taskmanager.memory.network.min": "64m",
    "taskmanager.memory.network.max": "64m",
    "taskmanager.memory.jvm-metaspace.size": "256m",
    "taskmanager.memory.jvm-overhead.min": "192m",
    "taskmanager.memory.jvm-overhead.max": "192m",
}
_JAVA = [
    "java",
    "-Xmx1g",
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-Dorg.apache.logging.log4j.level=INFO",
    *(f"--add-opens=java.base/java.{each}=ALL-UNNAMED" for each in ("lang", "nio", "util")),
    *("-classpath", f"{PARTS}/flink/pyflink/lib/*"),
]


def until(condition):
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def kill(process):
    """As the loss of a machine does: with its children, and with no warning."""
    with suppress(psutil.NoSuchProcess):
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                each.kill()


class Cluster:
    def __init__(self, folder):
        self._folder = folder
        self._homes = {}
        config = _CONFIG | {"io.tmp.dirs": str(folder), "web.tmpdir": str(folder)}
        (folder / "config.yaml").write_text(json.dumps(config))
        self._start("entrypoint.StandaloneSessionClusterEntrypoint")
        self.task_managers = []

    def replace_task_managers(self):
        self.task_managers = [each for each in self.task_managers if each.poll() is None]
        while len(self.task_managers) < 2:
            self.task_managers.append(self._start("taskexecutor.TaskManagerRunner"))

    def stop(self):
        for process in self._homes:
            kill(process)

    def home(self, task_manager):
        return self._homes[task_manager]

    def get(self, path):
        with suppress(OSError), urlopen(f"http://{MASTER}/{path}") as response:
            return json.load(response)
        return {}

    def last_job(self, path=""):
        job = max(self.get("jobs/overview")["jobs"], key=lambda job: job["start-time"])
        return self.get(f"jobs/{job['jid']}{path}")

    def _start(self, main):
        home = self._folder / f"machine-{len(self._homes)}"
        home.mkdir()
        environment = {
            "PATH": f"{PARTS}/workers/bin{os.pathsep}{os.environ['PATH']}",
            "HOME": str(home),
            "RELWEAVE_CACHE": str(home / "cache"),
            "HF_HOME": str(home / "hub"),
            "HF_HUB_OFFLINE": "1",
        }
        command = [*_JAVA, f"org.apache.flink.runtime.{main}", "--configDir", self._folder]
        with (home / "log").open("w") as log:
            process = psutil.Popen(
                command, cwd=home, env=environment, stdout=log, stderr=subprocess.STDOUT
            )
        self._homes[process] = home
        return process
