"""Joins model-made labels, which hold only ids and offsets, to the public sentences they are for.

Each row of a label file names a sentence by its corpus, document and span, and lists all its
facts of the 15 relations: the subject's span, the object's span and the label.
"""

import csv
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from functools import cache
from pathlib import Path
from typing import Any

from recipes.annotator_data import redocred
from schemas.settings import Settings
from transforms.corpus import read_corpus

Record = dict[str, Any]
Fact = tuple[int, int, int, int, str]

_FILES = {
    "ewt": "ud-english-ewt/en_ewt-ud-{}.conllu.gz",
    "gum": "gum/{}.conllu.gz",
    "knowledgenet": "knowledgenet/fold{}.jsonl",
    "wikivoyage": "records/wikivoyage/{}",
}


def labelled_sentences(labels: Path, data: Path) -> Iterator[tuple[str, Record]]:
    """Yields each sentence's corpus and its annotated record. A corpus's own labels win."""
    for row in _rows(labels):
        corpus, doc_id = row["corpus"], row["doc_id"]
        whole, own_facts, own_labels = _documents(data, corpus)[doc_id]
        text = whole[int(row["start"]) : int(row["end"])]
        if zlib.crc32(text.encode()) != int(row["crc32"]):
            raise ValueError(f"{labels}: {doc_id} of {corpus} is not the text that was labelled")
        facts = own_facts + [fact for fact in _facts(row) if fact[-1] not in own_labels]
        yield corpus, {"id": f"{corpus}/{doc_id}/{row['start']}", **_record(text, facts)}


def written_sentences(path: Path) -> Iterator[Record]:
    """Reads a file whose rows have their own `text`."""
    return (_record(row["text"], _facts(row)) for row in _rows(path))


def corpus_file(data: Path, corpus: str) -> Path:
    name, part = corpus.split("-")
    return data / _FILES[name].format(part)


def plain_text(words: list[str]) -> str:
    return re.sub(r" (?=[,.;:)]|'s\b)|(?<=\() ", "", " ".join(words))


def write_lines(path: Path, records: Iterable[Record]) -> None:
    lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines), encoding="utf-8")


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def _facts(row: dict[str, str]) -> list[Fact]:
    written = (fact.split() for fact in row["facts"].split(",") if fact)
    return [(int(a), int(b), int(c), int(d), label) for a, b, c, d, label in written]


@cache
def _documents(data: Path, corpus: str) -> dict[str, tuple[str, list[Fact], list[str]]]:
    """Each one's text, its own facts, and the relations that those are complete for."""
    if corpus == "re-docred":
        return {
            f"{number}:{place}": (plain_text(words), [], [])
            for number, document in enumerate(redocred(data))
            for place, words in enumerate(document["sents"])
        }
    return {
        each.doc_id: (
            each.text,
            [astuple(fact)[:5] for fact in each.gold_relations or []],
            list(each.labelled_for or []),
        )
        for each in read_corpus([str(corpus_file(data, corpus))], Settings())
    }


def _record(text: str, facts: list[Fact]) -> Record:
    spans = sorted({span for fact in facts for span in (fact[:2], fact[2:4])})
    return {
        "text": text,
        "entities": [{"id": n, "start": start, "end": end} for n, (start, end) in enumerate(spans)],
        "relations": [
            {"subject": spans.index(fact[:2]), "object": spans.index(fact[2:4]), "label": fact[4]}
            for fact in facts
        ],
    }
