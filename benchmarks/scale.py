"""Measures how time and memory grow with the input, and what planning a huge input takes.

python -m benchmarks.scale CORPUS.jsonl.gz
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.processes import measure

COPIES = (2, 20)
FILES, FILE_BYTES = 1_000_000, 10_000_000_000
PLAN = """
import pickle, sys
from schemas.settings import Settings
from transforms.job import plan_job
job, tasks = plan_job([sys.argv[1]], sys.argv[2], Settings())
with open(sys.argv[3], "w") as report:
    print(f"{len(tasks):,} tasks in {len(pickle.dumps((job, tasks))) / 1e3:,.0f} kB", file=report)
"""


def show_growth(corpus: Path, folder: Path) -> None:
    texts = [json.loads(line)["text"] for line in gzip.decompress(corpus.read_bytes()).splitlines()]
    lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    for copies in COPIES:
        words = copies * sum(len(text.split()) for text in texts)
        source, output = folder / f"{copies}.jsonl", folder / f"out-{copies}"
        source.write_text(lines * copies)
        command = [sys.executable, "-m", "pipelines.extract", "--input", str(source)]
        first, second = (measure([[*command, "--output", str(output)]]) for _ in range(2))
        tables, work = (
            sum(file.stat().st_size for file in output.glob(pattern)) / words
            for pattern in ("[a-z]*/*", "_relweave/steps/*")
        )
        print(
            f"{words:,} words: {first.seconds:.0f} s, {first.megabytes:,.0f} MB; again "
            f"{second.seconds:.0f} s; {tables:.0f} bytes a word in tables, {work:.0f} in work files"
        )


def show_planning(name: str, source: Path, folder: Path) -> None:
    report = folder / "report"
    cost = measure([[sys.executable, "-c", PLAN, str(source), f"{source}-out", str(report)]])
    print(
        f"Planning {name}: {cost.seconds:.0f} s, {cost.megabytes:.0f} MB,",
        report.read_text(),
        end="",
    )


def main(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        show_growth(corpus, folder)
        # Planning reads only the sizes, so the files need no content.
        with (folder / "large.jsonl").open("wb") as file:
            file.truncate(FILE_BYTES)
        show_planning(f"one file of {FILE_BYTES / 1e9:.0f} GB", folder / "large.jsonl", folder)
        (folder / "many").mkdir()
        for number in range(FILES):
            (folder / "many" / f"{number}.txt").touch()
        show_planning(f"{FILES:,} files", folder / "many", folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
