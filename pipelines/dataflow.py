"""What a job on Dataflow needs, checked before Beam would ask gcloud or look for credentials."""

import argparse
import importlib
from collections.abc import Iterable
from urllib.parse import urlparse

from fsspec.utils import get_protocol

from schemas.errors import RelweaveError

_REQUIRED = ("project", "region", "temp_location")
_EXTRA_MODULES = ("google.cloud.dataflow_v1beta3", "gcsfs")


def default_flags(given: argparse.Namespace) -> list[str]:
    """Refuses what is missing."""
    try:
        for module in _EXTRA_MODULES:
            importlib.import_module(module)
    except ImportError as error:
        raise RelweaveError(
            "Dataflow needs the gcp extra: in a clone, pip install '.[gcp]'"
        ) from error
    if missing := [f"--{name}" for name in _REQUIRED if not getattr(given, name)]:
        raise RelweaveError(f"Dataflow needs {', '.join(missing)}")
    # Beam would make a bucket of its own instead.
    if _is_service(given) and get_protocol(given.temp_location) != "gs":
        raise RelweaveError(f"--temp_location must be a gs:// URL, not {given.temp_location}")
    # PyTorch and its CUDA libraries crowd the usual 25 GB.
    return ["--disk_size_gb=60"]


def needs_package(given: argparse.Namespace) -> bool:
    return not (given.sdk_container_image or given.worker_harness_container_image)


def check_paths(given: argparse.Namespace, paths: Iterable[str]) -> None:
    for path in paths:
        if _is_service(given) and get_protocol(path) in ("file", "local"):
            raise RelweaveError(
                f"Dataflow's workers cannot reach {path} on this machine. "
                "Give --input and --output as URLs, such as gs://bucket/folder"
            )


def _is_service(given: argparse.Namespace) -> bool:
    """Beam takes an endpoint on `localhost` for a stand-in."""
    return urlparse(given.dataflow_endpoint).hostname != "localhost"
