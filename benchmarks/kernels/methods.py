"""Trains each method with its defaults through the command, and scores it on SemEval's test set.

python -m benchmarks.kernels.methods DATA [METHOD...]
"""

import sys
import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks.speed.processes import measure, timed
from model import metrics
from model.relations.loading import load_scorer
from recipes.semeval_data import parsed, split, write_entries
from schemas.kernels import KERNEL_METHODS
from schemas.settings import Settings
from transforms.corpus import annotate_corpus, read_corpus

_SIZES = (300, 8000)
# The default of ten epochs would take as long as all the kernels together.
_OPTIONS = {("edt", 8000): ["--epochs", 3]}


def main(data: str, *methods: str) -> None:
    train, dev = split(Path(data))
    reading = Settings(format="semeval")
    gold = read_corpus([f"{data}/semeval2010/TEST_FILE_FULL.TXT"], reading)
    test, few = annotate_corpus(gold, reading), parsed(dev[:2])
    print(f"{'':20}examples  macro-F1  training s  memory GB  pairs/s")
    for method in methods or (*KERNEL_METHODS, "edt"):
        for size in _SIZES:
            with tempfile.TemporaryDirectory() as folder:
                examples, model = Path(folder, "train.txt"), f"{folder}/model"
                write_entries(examples, (train + dev)[:size])
                command = [sys.executable, "-m", "pipelines.train", "--method", method]
                command += ["--input", examples, "--format", "semeval", "--output", model]
                cost = measure([command + _OPTIONS.get((method, size), [])])
                scorer = load_scorer(Settings(model=model))
                scorer.relations(few)
                relations, seconds = timed(scorer.relations, test)
            outcomes = metrics.outcomes(metrics.judge(test["documents"], relations), exact=True)
            f1 = 100 * fmean(each.f1 for each in metrics.semeval_counts(outcomes).values())
            print(
                f"{method:20}{size:8}{f1:10.1f}{cost.seconds:12.0f}{cost.megabytes / 1e3:11.1f}"
                f"{len(test['pairs']) / seconds:9.0f}",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
