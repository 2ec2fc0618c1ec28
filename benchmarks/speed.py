"""Times the whole job beside spaCy's en_core_web_sm, on the same text and the same cores.

    python -m benchmarks.speed CORPUS.jsonl.gz SPACY_PYTHON

Each tool is started on the corpus and on five copies of it. The difference is its steady state.
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import loky
import psutil

COPIES = 5
SPACY = """
import json, sys, spacy
path, part, parts = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
texts = [json.loads(line)["text"] for line in open(path, encoding="utf-8")][part::parts]
for _ in spacy.load("en_core_web_sm").pipe(texts, batch_size=int(sys.argv[4])):
    pass
"""
PYTHON_CALL = """
import json, sys
from pipelines.frames import extract
extract([json.loads(line) for line in open(sys.argv[1], encoding="utf-8")])
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(commands: list[list[str]], **environment: str) -> Cost:
    """Runs the commands side by side. Memory is the peak sum of all their processes' RSS."""
    started, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    running = [psutil.Popen(each, env=os.environ | environment, **quiet) for each in commands]
    while any(process.poll() is None for process in running):
        try:
            family = [each for one in running for each in (one, *one.children(recursive=True))]
            peak = max(peak, sum(process.memory_info().rss for process in family))
        except psutil.Error:
            pass
        time.sleep(0.1)
    if any(process.wait() for process in running):
        raise RuntimeError(f"{commands[0]} failed")
    return Cost(time.perf_counter() - started, peak / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("spacy_python", help="a Python that has spaCy and en_core_web_sm")
    arguments = parser.parse_args()
    lines = gzip.decompress(arguments.corpus.read_bytes())
    words = sum(len(json.loads(line)["text"].split()) for line in lines.splitlines())
    cores = loky.cpu_count()
    print(f"{words:,} words, {cores} cores")

    with tempfile.TemporaryDirectory() as folder:

        def written(name: str, content: bytes) -> str:
            Path(folder, name).write_bytes(content)
            return f"{folder}/{name}"

        def job(path: str, *options: str) -> Cost:
            # A folder that had been used would spare the job its work.
            with tempfile.TemporaryDirectory() as output:
                command = [sys.executable, "-m", "pipelines.extract", "--output", output]
                return measure([[*command, "--input", path, *options]])

        def spacy(batch_size: int) -> Callable[[str], Cost]:
            command = [arguments.spacy_python, "-c", SPACY]
            shares = [[str(part), str(cores), str(batch_size)] for part in range(cores)]
            return lambda path: measure(
                [[*command, path, *share] for share in shares], OMP_NUM_THREADS="1"
            )

        small, large = written("small.jsonl", lines), written("large.jsonl", lines * COPIES)
        sentence = written("sentence.txt", b"Ada Roth was born in Bern.")
        job(sentence)  # Fills the cache of compiled models.
        tools = {
            "spaCy, batches of 8": spacy(8),
            "spaCy, batches of 64": spacy(64),
            "extract": job,
            "extract --stop_after pairs": lambda path: job(path, "--stop_after", "pairs"),
            "Python call": lambda path: measure([[sys.executable, "-c", PYTHON_CALL, path]]),
        }
        best_spacy = 0.0
        print(f"{'':28}{'words/s':>9}{'x spaCy':>9}{'start, s':>10}{'peak MB':>9}")
        for name, tool in tools.items():
            once, many = tool(small), tool(large)
            rate = (COPIES - 1) * words / (many.seconds - once.seconds)
            best_spacy = max(best_spacy, rate) if name.startswith("spaCy") else best_spacy
            ratio = "" if name.startswith("spaCy") else f"{rate / best_spacy:.2f}"
            start = once.seconds - words / rate
            print(f"{name:28}{rate:9,.0f}{ratio:>9}{start:10.1f}{many.megabytes:9,.0f}", flush=True)

        print(f"One sentence: {job(sentence).seconds:.1f} s")
        for repeats in (20_000, 80_000):
            cost = job(written("depot.txt", b"north depot 12 " * repeats))
            print(f"{3 * repeats:,} run-on words: {cost.seconds:.1f} s, {cost.megabytes:,.0f} MB")


if __name__ == "__main__":
    main()
