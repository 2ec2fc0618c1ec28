"""Whole jobs, each started on a tenth of a corpus and on all of it. The difference is steady."""

import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import loky

from benchmarks.speed import corpora
from benchmarks.speed.processes import Cost, measure

_SPACY = """
import json, sys, spacy
path, part, parts, batch_size = sys.argv[1], *map(int, sys.argv[2:])
texts = [json.loads(line)["text"] for line in open(path, encoding="utf-8")][part::parts]
for _ in spacy.load("en_core_web_sm").pipe(texts, batch_size=batch_size):
    pass
"""
_PYTHON_CALL = """
import json, sys
from pipelines.frames import extract
extract([json.loads(line) for line in open(sys.argv[1], encoding="utf-8")])
"""
_TRANSFORMS = """
import sys, apache_beam as beam
from pipelines.extract import build
from schemas.settings import Settings
from transforms.job import plan_job
with beam.Pipeline("FnApiRunner") as pipeline:
    build(pipeline, *plan_job([sys.argv[1]], sys.argv[2], Settings()))
"""
_EXTRACT = [sys.executable, "-m", "pipelines.extract"]


class Input(NamedTuple):
    files: Path
    texts: Path  # For a tool that cannot read the files.
    words: int


Tool = Callable[[Input], Cost]


def run(data: Path, folder: Path, spacy_python: str) -> None:
    def spacy(batch_size: int, given: Input) -> Cost:
        cores = loky.cpu_count()
        command = [spacy_python, "-c", _SPACY, given.texts]
        return measure(
            [[*command, part, cores, batch_size] for part in range(cores)], OMP_NUM_THREADS="1"
        )

    def written(name: str, texts: list[str]) -> Input:
        path = corpora.write_texts(folder / f"{name}.jsonl", texts)
        return Input(path, path, corpora.count_words(texts))

    def sized(texts: list[str]) -> tuple[Input, Input]:
        return written("small", texts[::10]), written("large", texts)

    def pages(name: str, files: list[Path]) -> Input:
        (folder / name).mkdir()
        for file in files:
            shutil.copy(file, folder / name)
        return written(name, corpora.texts_of(folder / name))._replace(files=folder / name)

    sentence = written("sentence", ["Ada Roth was born in Bern."])
    _extract(sentence)  # Fills the cache of compiled models.
    print(f"One sentence: {_extract(sentence).seconds:.1f} s")
    print(f"--help: {measure([[*_EXTRACT, '--help']]).seconds:.1f} s")

    peers = {f"spaCy, batches of {size}": partial(spacy, size) for size in (16, 64)}
    usual = {**peers, "extract": _extract}
    others: dict[str, Tool] = {
        "extract, one core": lambda given: _extract(given, before=("taskset", "-c", "0")),
        "extract --stop_after pairs": lambda given: _extract(given, "--stop_after", "pairs"),
        "Python call": lambda given: measure([[sys.executable, "-c", _PYTHON_CALL, given.files]]),
        "PTransforms, one process": _transforms,
    }
    _compare("KnowledgeNet's documents", *sized(corpora.knowledgenet(data)), usual | others)
    _compare("Mixed text", *sized(corpora.mixed(data)), usual)
    _compare("Short sentences", *sized(corpora.short_sentences(data)), usual)
    _compare("Long sentences", *sized(corpora.long_sentences(data)), usual)
    html = sorted((data / "records/wikivoyage/dev").iterdir())
    # spaCy's time and memory grow with a batch's words, and these pages are long.
    for_pages = {"spaCy, on the visible text": partial(spacy, 1), "extract": _extract}
    _compare("HTML pages", pages("few", html[::10]), pages("all", html), for_pages)
    cost = _extract(written("depot", ["north depot 12 " * 80_000]))
    print(f"One document of 240,000 run-on words: {cost.seconds:.1f} s, {cost.megabytes:,.0f} MB")


def _extract(given: Input, *options: str, before: tuple[str, ...] = ()) -> Cost:
    # A folder that had been used would spare the job its work.
    with tempfile.TemporaryDirectory() as output:
        return measure([[*before, *_EXTRACT, "--input", given.files, "--output", output, *options]])


def _transforms(given: Input) -> Cost:
    with tempfile.TemporaryDirectory() as output:
        return measure([[sys.executable, "-c", _TRANSFORMS, given.files, output]])


def _compare(title: str, small: Input, large: Input, tools: dict[str, Tool]) -> None:
    """The peers come first."""
    print(f"{f'{title}, {large.words:,} words':42}  words/s  x spaCy  start, s  peak MB")
    best_peer = 0.0
    for name, tool in tools.items():
        few, many = tool(small), tool(large)
        rate = (large.words - small.words) / (many.seconds - few.seconds)
        is_peer = name.startswith("spaCy")
        best_peer = max(best_peer, rate * is_peer)
        ratio = "" if is_peer else f"{rate / best_peer:.2f}"
        start = few.seconds - small.words / rate
        print(f"  {name:40}{rate:9,.0f}{ratio:>9}{start:10.1f}{many.megabytes:9,.0f}", flush=True)
