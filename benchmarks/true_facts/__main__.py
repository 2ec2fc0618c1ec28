"""Prints how many of a model's facts on ordinary text are true, and how well its scores say so."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from model import metrics
from recipes.sentence_labels import labelled_sentences, write_lines
from schemas.settings import Settings
from transforms.corpus import annotate_corpus, read_corpus, score_corpus

_BANDS = (0.1, 0.3, 0.5, 0.7, 0.9, 1.0)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.true_facts", description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=["tuning", "reporting"], default="reporting")
    parser.add_argument("--model", default="general")
    arguments = parser.parse_args()
    labelled = labelled_sentences(Path(__file__).with_name(f"{arguments.half}.tsv"), arguments.data)
    with tempfile.TemporaryDirectory() as folder:
        write_lines(Path(folder, "gold.jsonl"), (record for _, record in labelled))
        tables = annotate_corpus(read_corpus([folder], Settings()), Settings(mentions="found"))

    def outcomes(**options: object) -> list[metrics.Outcome]:
        relations = score_corpus(tables, Settings(model=arguments.model, **options))["relations"]
        return list(metrics.outcomes(metrics.judge(tables["documents"], relations), exact=False))

    def show(name: str, **options: object) -> None:
        counts = sum(metrics.label_counts(outcomes(**options)).values(), metrics.Counts())
        print(
            f"{name}: precision {counts.precision:.3f}, recall {counts.recall:.3f}, "
            f"F1 {counts.f1:.3f}, of {counts.gold} facts"
        )

    show(f"True facts, {arguments.half} half, int8")
    show("  fp32", precision="fp32")
    for threshold in _BANDS[1:-1]:
        show(f"  --threshold {threshold}", threshold=threshold)
    stated = [each for each in outcomes(threshold=_BANDS[0]) if each.score]
    bands = np.digitize([each.score for each in stated], _BANDS, right=True)
    is_true = np.array([each.gold == each.predicted for each in stated])
    for band in np.unique(bands):
        chosen = is_true[bands == band]
        print(
            f"  scores {_BANDS[band - 1]} to {_BANDS[band]}: {chosen.sum()} of {len(chosen)} true"
        )


if __name__ == "__main__":
    main()
