"""Trains small EDT models for the paper's ablation, or for a learning curve.

Neither touches a test set. SemEval's models are scored on training sentences that they did not
see, and KnowledgeNet's train on fold 2 and are scored on fold 3. Finished models are kept in WORK.
"""

import argparse
import logging
import random
from pathlib import Path
from statistics import fmean, stdev
from typing import Any, NamedTuple

import loky

from model.relations.loading import load_scorer
from recipes.semeval_data import parsed, split, write_entries
from schemas.settings import Settings
from schemas.tables import Tables
from transforms.corpus import annotate_corpus, read_corpus
from transforms.train import train_once
from transforms.training_job import plan_training

CORPORA = {"SemEval": 1500, "KnowledgeNet": 1000}  # With the sentences that the ablation takes.
SEEDS = (0, 1, 2)
ABLATIONS = {
    "the paper's model": ("tags",),
    "without graph attention": ("graph_attention", "tags"),
    "without distance attention": ("distance_attention", "tags"),
    "without both": ("graph_attention", "distance_attention", "tags"),
    "the paper's model with tags": (),
}
ABLATION_OPTIONS = {"layers": 4, "epochs": 3, "learning_rate": 2e-3, "batch_pieces": 384}
CURVE = (100, 300, 1000)
_SCORED_SENTENCES = 1500


class Trial(NamedTuple):
    corpus: str
    sentences: int
    options: dict[str, Any]


def f1_of(trial: Trial, gold: Tables, data: Path, folder: Path) -> float:
    logging.disable(logging.WARNING)  # Each trial would list the same unusable labels.
    folder.mkdir(parents=True, exist_ok=True)
    if trial.corpus == "SemEval":
        train, settings = folder / "train.txt", Settings(format="semeval")
        write_entries(train, split(data)[0][: trial.sentences])
    else:
        lines = (data / "knowledgenet/fold2.jsonl").read_bytes().splitlines(keepends=True)
        random.Random(0).shuffle(lines)
        train, settings = folder / "train.jsonl", Settings()
        train.write_bytes(b"".join(lines[: trial.sentences]))
    job = plan_training([str(train)], str(folder / "model"), settings, **trial.options)
    # Compiling each model to int8 would take longer than it saves.
    scorer = load_scorer(Settings(model=train_once(job), precision="fp32"))
    return scorer.scores(gold)["f1"]


def _gold(corpus: str, data: Path) -> Tables:
    if corpus == "SemEval":
        return parsed(split(data)[0][-_SCORED_SENTENCES:])
    documents = read_corpus([str(data / "knowledgenet/fold3.jsonl")], Settings())
    return annotate_corpus(documents, Settings(mentions="found"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["ablation", "curve"])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    rows: dict[str, list[Trial]] = {}
    for corpus, size in CORPORA.items():
        if arguments.study == "curve":
            rows |= {f"{corpus}, {each} sentences": [Trial(corpus, each, {})] for each in CURVE}
            if corpus == "SemEval":  # `general` has trained on KnowledgeNet.
                start = {"start_from": "general"}
                rows |= {f"{corpus}, {n} from general": [Trial(corpus, n, start)] for n in CURVE}
            continue
        for name, parts in ABLATIONS.items():
            options = {**ABLATION_OPTIONS, "without": parts}
            rows[f"{corpus}, {name}"] = [Trial(corpus, size, options | {"seed": n}) for n in SEEDS]
    data, work = arguments.data, arguments.work
    gold = {corpus: _gold(corpus, data) for corpus in CORPORA}
    # Small networks train faster side by side than on shared cores.
    with loky.ProcessPoolExecutor(loky.cpu_count(), env={"OMP_NUM_THREADS": "1"}) as pool:
        running = {
            name: [
                pool.submit(f1_of, trial, gold[trial.corpus], data, work / name / str(number))
                for number, trial in enumerate(trials)
            ]
            for name, trials in rows.items()
        }
        for name, futures in running.items():
            scores = [100 * future.result() for future in futures]
            spread = f" ± {stdev(scores):.1f}" if len(scores) > 1 else ""
            print(f"{name:44}F1 {fmean(scores):.1f}{spread}", flush=True)


if __name__ == "__main__":
    main()
