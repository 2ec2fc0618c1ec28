"""A pipeline that takes Relweave along to a cluster, and says briefly why its job failed."""

import logging
import re
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions, SetupOptions

from pipelines.wheel import write_wheel
from schemas.errors import RelweaveError, explain

_LOG = logging.getLogger(__name__)
_USERS_ERROR = re.compile(rf"^[\w.]*\b{RelweaveError.__name__}: (.+)", re.MULTILINE)
_JAVA_FRAME = re.compile(r"^\s+(at \S+\(.*\)|\.\.\. \d+ more)\n?", re.MULTILINE)

# All that Flink says when it loses a worker, or cannot start one.
_CAUSES = {
    "Exception: CANCELLED|Process died": "A Python worker died, perhaps for lack of memory",
    "error=2, ": "A TaskManager lacks its workers' command: put relweave-worker on its PATH",
}


class Submission(beam.Pipeline):
    def __init__(self, options: PipelineOptions, *, sends_package: bool) -> None:
        super().__init__(options=options)
        self._sends_package = sends_package

    def __exit__(self, *raised: Any) -> None:
        """Runs the job, unless the block raised."""
        if self._sends_package and not raised[0]:
            setup = self.options.view_as(SetupOptions)
            wheel = write_wheel(Path(self.local_tempdir))
            setup.extra_packages = [str(wheel), *(setup.extra_packages or ())]
        # Beam logs each trace that it also raises, on the root logger.
        logging.getLogger().addFilter(_is_not_a_trace)
        try:
            super().__exit__(*raised)
        except KeyboardInterrupt:
            self._cancel()
            raise
        except Exception as error:  # Each runner has errors of its own.
            raise RelweaveError(failure(str(error) or explain(error))) from error
        finally:
            logging.getLogger().removeFilter(_is_not_a_trace)

    def _cancel(self) -> None:
        """A job whose launcher is gone could not publish, and would still be paid for."""
        try:
            self.result.cancel()
        except Exception:  # It is not yet submitted, or Ctrl-C has ended Flink's job server too.
            _LOG.warning("The job may still be running: cancel it on the cluster")


def failure(report: str) -> str:
    """A user's error stands alone. Any other keeps its Python traceback, and loses Java's."""
    if own := _USERS_ERROR.findall(report):
        return str(own[-1])
    report = _JAVA_FRAME.sub("", report).strip()
    causes = [f"{cause}. " for sign, cause in _CAUSES.items() if re.search(sign, report)]
    return f"{report}\n{''.join(causes)}Run the same command again: finished shards are kept"


def _is_not_a_trace(record: logging.LogRecord) -> bool:
    return record.funcName != "read_messages"
