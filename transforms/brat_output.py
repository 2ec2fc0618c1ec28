"""Writes a finished run as a brat collection, to be corrected and trained on."""

import re
from collections import defaultdict
from collections.abc import Iterator

from model.joint.standoff import Standoff, standoffs
from schemas.errors import RelweaveError
from schemas.settings import NONE
from schemas.tables import SCHEMAS
from transforms.output import Output
from transforms.shards import parquet_table
from transforms.storage import Folder

_LONGEST_NAME = 50  # A character can take four of the 255 bytes that a file's name may have.


def check_brat_folder(url: str, output: str) -> None:
    """Files that are there may hold someone's corrections."""
    folder = Folder(url)
    if folder.url == Folder(output).url:
        raise RelweaveError("--brat_output needs a folder of its own")
    if names := [name for name in folder.names() if not name.startswith(".")]:
        raise RelweaveError(f"{url} holds {min(names)}: choose a new or empty --brat_output")


def write_brat(run: Output, url: str) -> None:
    """A run that scored nothing passes on its input's own relations."""
    folder, taken = Folder(url), set[str]()
    types, arguments = set(), defaultdict[str, tuple[set[str], set[str]]](lambda: (set(), set()))
    for document in run_standoffs(run):
        name = stem = _name(document.doc_id.removesuffix(".txt"))[-_LONGEST_NAME:]
        while name.casefold() in taken:
            name = f"{stem}-{len(taken) + len(name)}"
        taken.add(name.casefold())
        folder.put(f"{name}.txt", document.text.encode())
        folder.put(f"{name}.ann", "".join(_annotations(document)).encode())
        type_of = {mention.id: _label(mention.type) for mention in document.mentions}
        types |= set(type_of.values())
        for *ends, label in document.links:
            for seen, end in zip(arguments[_label(label)], ends, strict=True):
                seen.add(type_of[end])
    relations = [
        f"{label}\tArg1:{'|'.join(sorted(subjects))}, Arg2:{'|'.join(sorted(objects))}"
        for label, (subjects, objects) in sorted(arguments.items())
    ]
    relations.append("<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>")
    sections = ["[entities]", *sorted(types), "[relations]", *relations, "[events]", "[attributes]"]
    folder.put("annotation.conf", "".join(f"{line}\n" for line in sections).encode())


def run_standoffs(run: Output) -> Iterator[Standoff]:
    """Holds one shard at a time."""
    settings, files = run.manifest().settings, set(run.files("mentions", "relations"))
    is_scored = settings["model"] != NONE and not settings["stop_after"]
    for file in run.files("documents"):
        names = {table: file.replace("documents", table, 1) for table in ("mentions", "relations")}
        mentions, relations = (
            parquet_table(run.folder.get(name)) if name in files else SCHEMAS[table].empty_table()
            for table, name in names.items()
        )
        documents = parquet_table(run.folder.get(file))
        yield from standoffs(documents, mentions, relations if is_scored else None)


def _annotations(document: Standoff) -> Iterator[str]:
    text, on_a_line = document.text, re.compile(r"[^\r\n]+")
    ids = {mention.id: f"T{number}" for number, mention in enumerate(document.mentions, 1)}
    for mention in document.mentions:
        parts = [part for span in mention.spans for part in on_a_line.finditer(text, *span)]
        offsets = ";".join(f"{part.start()} {part.end()}" for part in parts)
        quoted = " ".join(part[0] for part in parts).replace("\t", " ")
        yield f"{ids[mention.id]}\t{_label(mention.type)} {offsets}\t{quoted}\n"
    for number, (subject, object_, label) in enumerate(document.links, 1):
        yield f"R{number}\t{_label(label)} Arg1:{ids[subject]} Arg2:{ids[object_]}\n"


def _label(name: str) -> str:
    return "_".join(name.split())


def _name(doc_id: str) -> str:
    """An id is only text: it can name no other folder, and no hidden file."""
    return re.sub(r"[^\w.-]+|^[._]+", "_", doc_id) or "_"
