"""Turns `--input` into a list of files, each with its format."""

import glob
import json
import posixpath
import tempfile
import uuid
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import fsspec
from fsspec.implementations.local import LocalFileSystem
from fsspec.utils import compressions

from schemas.errors import RelweaveError, explain
from schemas.manifest import MANIFEST_FILE, REPORT_FILE
from schemas.settings import Settings
from transforms.output import Output, is_relweave_file
from transforms.readers import FORMATS
from transforms.readers.source import Source

_FORMAT_OF = {extension: name for name, each in FORMATS.items() for extension in each.extensions}
# fsspec would read only the first member of a zip file.
_COMPRESSION_OF = {f".{suffix}": name for suffix, name in compressions.items() if name != "zip"}
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "_success", "__macosx")
_BRAT_FILES = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")
_BRAT_PARTNERS = {".txt": (".ann", ".ANN"), ".ann": (".txt", ".TXT")}
# What the stores say of a file that changes when the file does.
_VERSION_KEYS = ("mtime", "created", "ETag", "etag", "generation", "blob_id", "last_modified")

FileInfo = dict[str, Any]


class Listing:
    """Files that can be gone through many times. Millions of them wait on disk, not in memory."""

    def __init__(self, sources: Iterable[Source], settings: Settings) -> None:
        self._settings = settings
        self._file = tempfile.SpooledTemporaryFile(1 << 20, "w+")  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        for source in sources:
            self._file.write(json.dumps(source.row()) + "\n")

    def __iter__(self) -> Iterator[Source]:
        self._file.seek(0)
        return (Source.of(json.loads(line), self._settings) for line in self._file)


def find_sources(inputs: Sequence[str], settings: Settings) -> list[Source]:
    return list(list_sources(inputs, settings))


def list_sources(inputs: Sequence[str], settings: Settings) -> Iterator[Source]:
    """Yields the files in a fixed order. One that is named twice is read once."""
    if settings.format is not None and settings.format not in FORMATS:
        raise RelweaveError(
            f"There is no format {settings.format!r}. Choose from {', '.join(list(FORMATS)[:-1])}"
        )
    sources = (source for pattern in inputs for source in _matches(pattern, settings))
    return _distinct(sources, settings) if len(inputs) > 1 else sources


def _matches(pattern: str, settings: Settings) -> Iterator[Source]:
    found = 0
    try:
        for source in _expand(pattern, settings):
            found += 1
            yield source
    except RelweaveError:
        raise
    except Exception as error:  # Each store has errors of its own.
        raise RelweaveError(f"Cannot list {pattern}: {explain(error)}") from error
    if not found:
        raise RelweaveError(f"No file matches the input {pattern}")


def _expand(pattern: str, settings: Settings) -> Iterator[Source]:
    filesystem, path = fsspec.url_to_fs(pattern)
    filesystem.invalidate_cache()
    path = path.rstrip("/") or "/"

    def source(info: FileInfo, base: str) -> Source:
        name = info["name"]
        stem, extension = posixpath.splitext(name.lower())
        compression = _COMPRESSION_OF.get(extension)
        if compression:
            extension = posixpath.splitext(stem)[1]
        is_local = isinstance(filesystem, LocalFileSystem)
        version = " ".join(str(info[key]) for key in _VERSION_KEYS if info.get(key))
        return Source(
            url=name if is_local else filesystem.unstrip_protocol(name),
            name=_below(name, base),
            size=info["size"] or 0,
            format=settings.format or _FORMAT_OF.get(extension),
            compression=compression,
            settings=settings,
            # A file that its store says nothing about is always read again.
            version=version or uuid.uuid4().hex,
        )

    def paired(info: FileInfo, base: str, partner: str | None) -> Source:
        """Either file of a brat pair gives the text, which is out of date if either changes."""
        own = source(info, base)
        if partner is None or settings.format not in (None, "brat"):
            return own
        other = source({**filesystem.info(partner), "name": partner}, base)
        text, notes = (other, own) if _is_annotations(own.name) else (own, other)
        version = f"{text.version} {notes.version} {notes.size}"
        return replace(text, format="brat", companion=notes.url, version=version)

    def is_doubled(name: str, partner: str | None) -> bool:
        return bool(partner) and _is_annotations(name) and settings.format in (None, "brat")

    # A name such as "report [final].txt" is a file before it is a glob.
    if filesystem.exists(path):
        matches = [path]
        base = posixpath.dirname(path) if filesystem.isfile(path) else path
    else:
        # So is a folder, such as "docs [2024]" in "docs [2024]/*.txt".
        folders = (path[:end] for end in reversed(range(1, len(path))) if path[end] == "/")
        there = next(filter(filesystem.isdir, folders), "") if "[" in path else ""
        rest = path[len(there) :]
        matches = sorted(filesystem.glob(glob.escape(there) + rest))
        base = posixpath.dirname(there + rest[: min(f"{rest}*?[".index(mark) for mark in "*?[")])
    matched = set(matches)
    for match in matches:
        if filesystem.isfile(match):
            partner = _partner(match, filesystem.isfile)
            is_kept = match == path or not _is_skipped(_below(match, base))
            if is_kept and not (partner in matched and is_doubled(match, partner)):
                yield paired({**filesystem.info(match), "name": match}, base, partner)
        elif filesystem.exists(f"{match}/{MANIFEST_FILE}"):
            for file in Output(filesystem.unstrip_protocol(match)).files("documents", "rejects"):
                yield replace(source(filesystem.info(f"{match}/{file}"), base), format="run")
        else:
            seen = Counter[str]()
            for info, partner in _walk(filesystem, match):
                name = _below(info["name"], match)
                seen.update(own=is_relweave_file(name), kept=not _is_skipped(name))
                if not (_is_skipped(name) or is_doubled(name, partner)):
                    yield paired(info, base, partner)
            if seen["own"] and not seen["kept"]:
                raise RelweaveError(
                    f"{pattern} holds Relweave's files but no {MANIFEST_FILE}: "
                    "give the top folder of a finished run"
                )


def _is_annotations(name: str) -> bool:
    return name.lower().endswith(".ann")


def _partner(name: str, exists: Callable[[str], bool]) -> str | None:
    """The other file of a brat pair."""
    stem, extension = posixpath.splitext(name)
    return next(filter(exists, (stem + e for e in _BRAT_PARTNERS.get(extension.lower(), ()))), None)


def _walk(
    filesystem: fsspec.AbstractFileSystem, folder: str
) -> Iterator[tuple[FileInfo, str | None]]:
    """Yields files with their partners. Holds one folder at a time; of a local one, only names."""
    is_local = isinstance(filesystem, LocalFileSystem)
    entries = filesystem.ls(folder, detail=not is_local)
    names = {entry if is_local else entry["name"] for entry in entries}
    report = f"{folder}/{REPORT_FILE}" if f"{folder}/{MANIFEST_FILE}" in names else None
    for entry in sorted(entries, key=None if is_local else lambda info: info["name"]):
        info = _local_info(filesystem, entry) if is_local else entry
        path = info["name"].rstrip("/")
        if path in (folder, report) or posixpath.basename(path).startswith("."):
            continue
        if info["type"] != "directory":
            yield info, _partner(info["name"], names.__contains__)
        elif not info.get("islink"):
            yield from _walk(filesystem, path)


def _local_info(filesystem: LocalFileSystem, path: str) -> FileInfo:
    try:
        return dict(filesystem.info(path))
    except OSError:  # A broken link becomes a reject when it is read.
        return {"name": path, "type": "file", "size": 0}


def _below(path: str, folder: str) -> str:
    return path.removeprefix(folder.rstrip("/") + "/")


def _is_skipped(name: str) -> bool:
    """Hidden files, the system's own, Word's lock files and Relweave's output are not input."""
    parts = name.lower().split("/")
    is_hidden = any(part.startswith((".", "~$")) or part in _SYSTEM_FILES for part in parts)
    return is_hidden or parts[-1] in _BRAT_FILES or is_relweave_file(name)


def _distinct(sources: Iterable[Source], settings: Settings) -> Iterator[Source]:
    """Files of one name below different inputs are named from the folder that they share."""
    urls: set[int] = set()
    names = Counter[int]()

    def unseen() -> Iterator[Source]:
        for source in sources:
            if hash(source.url) not in urls:
                urls.add(hash(source.url))
                names[hash(source.name)] += 1
                yield source

    listing = Listing(unseen(), settings)
    shared = None
    for source in (source for source in listing if names[hash(source.name)] > 1):
        parts = source.url.split("/")
        shared = parts if shared is None else list(posixpath.commonprefix([shared, parts]))
    for source in listing:
        name = "/".join(source.url.split("/")[len(shared or []) :])
        yield replace(source, name=name) if names[hash(source.name)] > 1 else source
