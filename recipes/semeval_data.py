"""Cuts a dev split from SemEval-2010 Task 8's training file, which comes with none.

python -m recipes.semeval_data DATA OUTPUT
"""

import random
import re
import sys
import tempfile
from pathlib import Path

from schemas.settings import Settings
from schemas.tables import Tables
from transforms.corpus import annotate_corpus, read_corpus

DEV_SENTENCES = 500


def split(data: Path) -> tuple[list[str], list[str]]:
    """Returns the train and the dev entries, shuffled. A repeated sentence stays in train."""
    text = (data / "semeval2010/TRAIN_FILE.TXT").read_text(encoding="utf-8")
    entries = text.strip().split("\n\n")
    random.Random(0).shuffle(entries)
    sentences = [re.sub(r"</?e[12]>", "", entry.split("\n")[0].split("\t")[1]) for entry in entries]
    single = (
        entry for entry, each in zip(entries, sentences, strict=True) if sentences.count(each) == 1
    )
    dev = [next(single) for _ in range(DEV_SENTENCES)]
    return [entry for entry in entries if entry not in dev], dev


def write_entries(path: Path, entries: list[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n\n".join(entries) + "\n", encoding="utf-8")


def parsed(entries: list[str]) -> Tables:
    settings = Settings(format="semeval")
    with tempfile.TemporaryDirectory() as folder:
        write_entries(Path(folder, "entries.txt"), entries)
        return annotate_corpus(read_corpus([folder], settings), settings)


def main(data: Path, output: Path) -> None:
    for name, entries in zip(("train.txt", "dev.txt"), split(data), strict=True):
        write_entries(output / name, entries)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
