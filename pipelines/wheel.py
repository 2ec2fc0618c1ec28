"""Packs the running Relweave as a wheel, whether it is a checkout or an installed package."""

import base64
import hashlib
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from packaging.requirements import Requirement
from packaging.version import Version

_NAME = "relweave"
_PACKAGES = ("pipelines", "transforms", "model", "schemas")
_STORE_EXTRAS = ("gcp", "s3")


def write_wheel(folder: Path) -> Path:
    root, version = Path(__file__).parents[1], metadata.version(_NAME)
    files = {
        file.relative_to(root).as_posix(): file.read_bytes()
        for package in _PACKAGES
        for file in sorted((root / package).rglob("*"))
        if file.is_file() and file.parent.name != "__pycache__"
    }
    info = f"{_NAME}-{version}.dist-info"
    needs = [f"Requires-Dist: {each}" for each in _pinned_requirements()]
    files[f"{info}/METADATA"] = _lines(
        "Metadata-Version: 2.1", f"Name: {_NAME}", f"Version: {version}", *needs
    )
    files[f"{info}/WHEEL"] = _lines(
        "Wheel-Version: 1.0", f"Generator: {_NAME}", "Root-Is-Purelib: true", "Tag: py3-none-any"
    )
    record = [f"{name},sha256={_hash(each)},{len(each)}" for name, each in files.items()]
    files[f"{info}/RECORD"] = _lines(*record, f"{info}/RECORD,,")
    path = folder / f"{_NAME}-{version}-py3-none-any.whl"
    with ZipFile(path, "w", ZIP_DEFLATED) as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
    return path


def _pinned_requirements() -> Iterator[str]:
    """Workers unpickle what was pickled here, and Beam installs no extras: both are spelled out."""
    for each in map(Requirement, metadata.requires(_NAME) or ()):
        if not each.marker or any(each.marker.evaluate({"extra": e}) for e in _STORE_EXTRAS):
            with suppress(metadata.PackageNotFoundError):
                yield f"{each.name}=={Version(metadata.version(each.name)).public}"


def _hash(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")


def _lines(*lines: str) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
