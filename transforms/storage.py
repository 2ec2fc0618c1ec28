"""A folder at any fsspec URL, whose files appear whole or not at all."""

import errno
import os
import shutil
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

import fsspec
import tenacity
from fsspec.implementations.local import LocalFileSystem

from schemas.errors import RelweaveError, explain

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_ATTEMPTS = 6
# The caller gets these as they are: they are answers, not faults.
_ANSWERS = (FileNotFoundError, FileExistsError)
_FULL = (errno.ENOSPC, errno.EDQUOT)


def _may_pass(error: BaseException) -> bool:
    lasting = (*_ANSWERS, PermissionError, NotADirectoryError, ImportError, ValueError)
    is_lasting = isinstance(error, lasting) or getattr(error, "errno", 0) in (*_FULL, errno.EROFS)
    return isinstance(error, Exception) and not is_lasting


def _persistent(operation: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Tries again after a fault that may pass, and explains one that stays."""
    retrying = tenacity.retry(
        retry=tenacity.retry_if_exception(_may_pass),
        stop=tenacity.stop_after_attempt(_ATTEMPTS),
        wait=tenacity.wait_exponential(multiplier=0.1),
        reraise=True,
    )(operation)

    @wraps(operation)
    def explained(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return retrying(*args, **kwargs)
        except _ANSWERS:
            raise
        except Exception as error:  # Each store has errors of its own.
            is_full = getattr(error, "errno", 0) in _FULL
            advice = ". Make room and run the same command: finished shards are kept" * is_full
            raise RelweaveError(f"Cannot use {args[0]}: {explain(error)}{advice}") from error

    return explained


@dataclass(frozen=True)
class Folder:
    """Names are paths below the folder."""

    url: str

    def __post_init__(self) -> None:
        # Workers have other working directories.
        is_path = "://" not in self.url
        url = fsspec.url_to_fs(self.url)[1] if is_path else self.url
        object.__setattr__(self, "url", url.rstrip("/"))

    def __str__(self) -> str:
        return f"the folder {self.url}"

    def __truediv__(self, name: str) -> "Folder":
        return Folder(f"{self.url}/{name}")

    @property
    def filesystem(self) -> fsspec.AbstractFileSystem:
        """Other processes write here too, so no listing is cached."""
        return fsspec.url_to_fs(self.url, use_listings_cache=False)[0]

    @property
    def is_local(self) -> bool:
        return isinstance(self.filesystem, LocalFileSystem)

    def path(self, name: str = "") -> str:
        return f"{self.filesystem._strip_protocol(self.url)}/{name}".rstrip("/")

    @_persistent
    def names(self) -> list[str]:
        """The files and folders directly in it. A folder that is not there is empty."""
        try:
            paths = self.filesystem.ls(self.path(), detail=False)
        except FileNotFoundError:
            return []
        if paths == [self.path()] and self.filesystem.isfile(self.path()):
            raise NotADirectoryError("it is a file")
        return sorted(each.rstrip("/").rpartition("/")[2] for each in set(paths) - {self.path()})

    @_persistent
    def size(self, name: str) -> int | None:
        try:
            return int(self.filesystem.size(self.path(name)))
        except FileNotFoundError:
            return None

    @_persistent
    def get(self, name: str) -> bytes:
        return bytes(self.filesystem.cat_file(self.path(name)))

    @_persistent
    def put(self, name: str, content: bytes, *, only_if_new: bool = False) -> None:
        """With `only_if_new`, a file that is there already raises `FileExistsError`."""
        path, mode = self.path(name), "create" if only_if_new else "overwrite"
        self._make_parent(path)
        if not self.is_local:
            try:
                self.filesystem.pipe_file(path, content, mode=mode)
            except FileNotFoundError as error:  # There is no such bucket.
                raise NotADirectoryError(error) from error
            return
        partial = Path(path).with_name(f".{uuid.uuid4().hex}.partial")
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if only_if_new:
                Path(path).open("xb").close()
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    @_persistent
    def upload(self, file: Path, name: str) -> None:
        """Streams a large file. A reader must check its size, as it may be cut short."""
        self._make_parent(self.path(name))
        with file.open("rb") as source, self.filesystem.open(self.path(name), "wb") as target:
            shutil.copyfileobj(source, target)

    @_persistent
    def download(self, name: str, file: Path) -> None:
        self.filesystem.get_file(self.path(name), str(file))

    @_persistent
    def copy(self, source: str, target: str) -> None:
        """On a local disk, a copy is a second link to the same bytes where that can be."""
        self._make_parent(self.path(target))
        if self.is_local:
            with suppress(OSError):
                return os.link(self.path(source), self.path(target))
        self.filesystem.cp_file(self.path(source), self.path(target))

    @_persistent
    def rename(self, source: str, target: str) -> None:
        """Only for a local disk, where it is one step even for a folder."""
        self._make_parent(self.path(target))
        Path(self.path(source)).rename(self.path(target))

    @_persistent
    def remove(self, name: str) -> None:
        """Removes a file, or a local folder, if it is there. A name is never a pattern."""
        with suppress(FileNotFoundError):
            if self.is_local and Path(self.path(name)).is_dir():
                shutil.rmtree(self.path(name))
            else:
                self.filesystem.rm_file(self.path(name))

    def _make_parent(self, path: str) -> None:
        """An object store has no folders, and would take this for a request to make a bucket."""
        if not self.filesystem.async_impl:
            try:
                self.filesystem.makedirs(path.rpartition("/")[0], exist_ok=True)
            except FileExistsError as error:
                raise NotADirectoryError(f"{error.filename} is a file") from error


def in_parallel(work: Callable[..., Result], *arguments: Iterable[object]) -> list[Result]:
    """Each request to an object store mostly waits."""
    with ThreadPoolExecutor(16) as threads:
        return list(threads.map(work, *arguments))
