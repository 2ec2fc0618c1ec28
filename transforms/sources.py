"""Turns `--input` into a list of files, each with its format."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import fsspec
from fsspec.implementations.local import LocalFileSystem
from fsspec.utils import compressions

from schemas.errors import RelweaveError, explain
from schemas.manifest import MANIFEST_FILE
from schemas.settings import Settings
from transforms.output import Output, is_relweave_file
from transforms.readers import FORMATS
from transforms.readers.source import Source

_FORMAT_OF = {extension: name for name, each in FORMATS.items() for extension in each.extensions}
# fsspec would read only the first member of a zip file.
_COMPRESSION_OF = {f".{suffix}": name for suffix, name in compressions.items() if name != "zip"}
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "_success", "__macosx")

FileInfo = dict[str, Any]


def find_sources(inputs: Sequence[str], settings: Settings) -> list[Source]:
    """Lists the files in a fixed order. One that is named twice is read once."""
    if settings.format is not None and settings.format not in FORMATS:
        raise RelweaveError(
            f"There is no format {settings.format!r}. Choose from {', '.join(list(FORMATS)[:-1])}"
        )
    found: dict[str, Source] = {}
    for pattern in inputs:
        try:
            sources = list(_expand(pattern, settings))
        except (OSError, ImportError, ValueError) as error:
            raise RelweaveError(f"Cannot list {pattern}: {explain(error)}") from error
        if not sources:
            raise RelweaveError(f"No file matches the input {pattern}")
        for source in sources:
            found.setdefault(source.url, source)
    return _with_distinct_names(list(found.values()))


def _expand(pattern: str, settings: Settings) -> Iterator[Source]:
    filesystem, path = fsspec.url_to_fs(pattern)
    path = path.rstrip("/") or "/"

    def source(info: FileInfo, base: str) -> Source:
        name = info["name"]
        stem, extension = posixpath.splitext(name.lower())
        compression = _COMPRESSION_OF.get(extension)
        if compression:
            extension = posixpath.splitext(stem)[1]
        return Source(
            url=name
            if isinstance(filesystem, LocalFileSystem)
            else filesystem.unstrip_protocol(name),
            name=posixpath.relpath(name, base),
            size=info["size"] or 0,
            format=settings.format or _FORMAT_OF.get(extension),
            compression=compression,
            settings=settings,
            version=str(info.get("mtime") or info.get("ETag") or info.get("etag") or ""),
        )

    # A name such as "report [final].txt" is a file before it is a glob.
    if filesystem.exists(path):
        matches = [path]
        base = posixpath.dirname(path) if filesystem.isfile(path) else path
    else:
        matches = sorted(filesystem.glob(path))
        base = posixpath.dirname(path[: min(f"{path}*?[".index(mark) for mark in "*?[")])
    for match in matches:
        if filesystem.isfile(match):
            if match == path or not _is_skipped(posixpath.relpath(match, base)):
                yield source({**filesystem.info(match), "name": match}, base)
        elif filesystem.exists(f"{match}/{MANIFEST_FILE}"):
            for file in Output(filesystem.unstrip_protocol(match)).files("documents", "rejects"):
                yield replace(source(filesystem.info(file), base), format="run")
        else:
            files = filesystem.find(match, detail=True, on_error="raise")
            kept = [
                name for name in sorted(files) if not _is_skipped(posixpath.relpath(name, match))
            ]
            if not kept and any(map(is_relweave_file, files)):
                raise RelweaveError(
                    f"{pattern} holds Relweave's tables but no {MANIFEST_FILE}: "
                    "give the top folder of a finished run"
                )
            yield from (source(files[name], base) for name in kept)


def _is_skipped(name: str) -> bool:
    """Hidden files, Word's lock files, the system's own and Relweave's output are not input."""
    parts = name.lower().split("/")
    is_hidden = any(part.startswith((".", "~$")) or part in _SYSTEM_FILES for part in parts)
    return is_hidden or is_relweave_file(name)


def _with_distinct_names(sources: list[Source]) -> list[Source]:
    """Files of one name below different inputs are named from the folder that they share."""
    counts = Counter(source.name for source in sources)
    clashing = [source.url.split("/") for source in sources if counts[source.name] > 1]
    shared = len(posixpath.commonprefix(clashing))
    return [
        replace(source, name="/".join(source.url.split("/")[shared:]))
        if counts[source.name] > 1
        else source
        for source in sources
    ]
