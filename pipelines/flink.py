"""The options that suit a Flink cluster, some of which are read from the cluster itself."""

import argparse
import json
from urllib.request import urlopen

from schemas.errors import RelweaveError, explain

# Beam's Python knows these only once the job server runs, and would have us refuse them.
JOB_SERVER_OPTIONS = {
    "number_of_execution_retries": "store",
    "execution_retry_delay": "store",
    "execution_mode_for_batch": "store",
    "flink_conf_dir": "store",
    "max_bundle_size": "store",
    "use_data_stream_for_batch": "store_true",
}
# Without checkpoints, Flink restarts nothing by default. These outlast the 50 s that it may take
# to give a TaskManager up, during which each attempt fails again.
_RESTARTS = ("--number_of_execution_retries=6", "--execution_retry_delay=10000")
# A restart takes as many slots as before, and waits for a lost TaskManager's replacement.
# Beam's other translation, to Flink 1's DataSet API, drops the job's own restart options.
_DATA_STREAM = "--use_data_stream_for_batch"
_OPENS = tuple(
    f"--job_server_jvm_properties=--add-opens=java.base/java.{package}=ALL-UNNAMED"
    for package in ("lang", "nio", "util")
)
# Flink watches a process that it starts itself. It waits for ever for a pool's that died young.
_WORKERS = ("--environment_type=PROCESS", "--environment_options=process_command=relweave-worker")
_EMBEDDED = ("[auto]", "[local]")
_TIMEOUT_SECONDS = 30


def default_flags(given: argparse.Namespace) -> list[str]:
    flags = [*_OPENS, *_RESTARTS]
    if not given.execution_mode_for_batch:  # That option is the DataSet API's alone.
        flags.append(_DATA_STREAM)
    if given.flink_master in _EMBEDDED:
        return flags
    if not given.environment_type and not _has_own_workers(given):
        flags += _WORKERS
    # Such a folder may set the parallelism, and hold the keys without which the master is mute.
    return flags if given.flink_conf_dir else flags + _cluster_flags(given)


def needs_package(given: argparse.Namespace) -> bool:
    """Only Beam's own image lacks Relweave. Any other worker has it installed."""
    return (given.environment_type or "").upper() == "DOCKER" and not _has_own_workers(given)


def _has_own_workers(given: argparse.Namespace) -> bool:
    return bool(given.environment_config or given.environment_options or given.sdk_container_image)


def _cluster_flags(given: argparse.Namespace) -> list[str]:
    """Beam assumes its newest Flink, one slot, and one Python process for all of a machine's."""
    from apache_beam.options.pipeline_options import FlinkRunnerOptions
    from apache_beam.runners.portability.flink_runner import FlinkRunner

    url = FlinkRunner.add_http_scheme(given.flink_master).rstrip("/")
    try:
        with urlopen(f"{url}/overview", timeout=_TIMEOUT_SECONDS) as response:
            cluster = json.load(response)
        version, slots = cluster["flink-version"], cluster["slots-total"]
    except (OSError, ValueError, KeyError) as error:
        raise RelweaveError(f"No Flink answers at {url}: {explain(error)}") from error
    flags, known = [], FlinkRunnerOptions.PUBLISHED_FLINK_VERSIONS
    if (release := ".".join(version.split(".")[:2])) in known:
        flags.append(f"--flink_version={release}")
    elif not (given.flink_job_server_jar or given.job_endpoint):
        raise RelweaveError(f"{url} runs Flink {version}, and Beam needs {', '.join(known)}")
    if slots:  # A cluster that starts TaskManagers on demand may have none yet.
        each = -(-slots // cluster["taskmanagers"])
        flags += [f"--parallelism={slots}", f"--sdk_worker_parallelism={each}"]
    return flags
