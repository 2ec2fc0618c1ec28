"""Lets one run at a time use an output folder, on any store."""

import json
import logging
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil

from schemas.errors import RelweaveError
from transforms.storage import Folder

_LOG = logging.getLogger(__name__)
_FILE = "lease.json"
_BEAT_SECONDS = 15
# A run on another machine is taken for dead when it has not been heard of for this long.
EXPIRY_SECONDS = 120
# By run, since Beam copies a lease: what ends its heartbeat in this process.
_ENDED: dict[str, threading.Event] = {}


@dataclass(frozen=True)
class Lease:
    folder: Folder
    run: str

    def take(self) -> None:
        """Refuses a folder that a live run holds, and takes it over from a dead one."""
        process = psutil.Process()
        own = {"run": self.run, "host": socket.gethostname(), "pid": process.pid}
        content = json.dumps(own | {"started": process.create_time()}).encode()
        self._beat()
        try:
            self.folder.put(_FILE, content, only_if_new=True)
        except FileExistsError:
            # The store may have done a write that it reported as failed.
            if not self.is_held() and (refusal := self._refusal(self._holder())):
                self.folder.remove(self._beat_file(self.run))
                raise RelweaveError(refusal) from None
            self.folder.put(_FILE, content)
        ended = _ENDED[self.run] = threading.Event()
        threading.Thread(target=self._keep, args=(ended,), daemon=True).start()

    def is_held(self) -> bool:
        """If two runs take over at once, only the one that still holds the lease publishes."""
        return self._holder().get("run") == self.run

    def release(self) -> None:
        _ENDED.pop(self.run, threading.Event()).set()
        if self.is_held():
            self.folder.remove(_FILE)
            for name in self.folder.names():
                if name.startswith(self._beat_file("")):
                    self.folder.remove(name)

    def _holder(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.folder.get(_FILE)))
        except (FileNotFoundError, ValueError):
            return {}

    def _refusal(self, holder: dict[str, Any]) -> str | None:
        if not holder:
            return None
        refusal = (
            f"Another run is using {self.folder.url.rpartition('/')[0]}: process {holder['pid']} "
            f"on {holder['host']}. Wait for it, or choose another --output"
        )
        if holder["host"] == socket.gethostname():
            return refusal if _is_running(holder["pid"], holder["started"]) else None
        with suppress(FileNotFoundError, ValueError):
            silence = time.time() - float(self.folder.get(self._beat_file(holder["run"])))
            if silence < EXPIRY_SECONDS:
                return f"{refusal}. If it died, try again in {EXPIRY_SECONDS - silence:.0f} s"
        return None

    def _keep(self, ended: threading.Event) -> None:
        while not ended.wait(_BEAT_SECONDS):
            try:
                if not self.is_held():
                    return
                self._beat()
            except RelweaveError as error:  # The job's own writes will meet it, if it lasts.
                _LOG.debug("%s", error)

    def _beat(self) -> None:
        self.folder.put(self._beat_file(self.run), str(time.time()).encode())

    @staticmethod
    def _beat_file(run: str) -> str:
        return f"heartbeat-{run}"


def _is_running(pid: int, started: float) -> bool:
    """This process may try again after a pipeline of its own has failed."""
    try:
        process = psutil.Process(pid)
        is_same = abs(process.create_time() - started) < 2
        return is_same and process.status() != psutil.STATUS_ZOMBIE and process != psutil.Process()
    except psutil.NoSuchProcess:
        return False
