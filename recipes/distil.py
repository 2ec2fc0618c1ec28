"""Goes on training a small relation model, towards its labels and a larger model's scores.

python -m recipes.distil TEACHER PUPIL OUTPUT EPOCHS DEV TRAINING_FILES...
"""

import logging
import shlex
import sys

import numpy as np
import pyarrow.compute as pc
import torch
from torch import Tensor

from model import store
from model.edt.training import EdtTask
from model.ragged import Array
from model.relations.loading import load_scorer
from model.relations.scorer import PairScorer
from schemas.card import EdtCard
from schemas.settings import Settings
from schemas.tables import Tables
from transforms.labelled_pairs import labelled_pairs
from transforms.train_network import train_task
from transforms.training_job import NetworkPlan, plan_training

# Most unlabelled sentences have no score this high. They teach little, so few of them are kept.
_SUSPECTED, _DULL_SHARE = 0.05, 0.3
_TEACHER_WEIGHT = 3.0


class Pupil(EdtTask):
    def __init__(self, train: Tables, dev: Tables | None, plan: NetworkPlan, scores: Array) -> None:
        folder = store.model_folder(plan.start_from)
        super().__init__(train, dev, plan.encoder, plan.options, store.card_of(folder, EdtCard))
        self.network.start_from(folder, self.card)
        self._scores = scores

    def pair_losses(self, margins: Tensor, rows: Array) -> Tensor:
        wanted = torch.tensor(self._scores[rows], device=margins.device)
        apart = torch.nn.functional.binary_cross_entropy_with_logits(
            margins, wanted, reduction="none"
        )
        return super().pair_losses(margins, rows) + _TEACHER_WEIGHT * apart.sum(-1)


def taught(train: Tables, teacher: PairScorer) -> tuple[Tables, Array]:
    """Returns the tables without most of the dull sentences, and (pairs, labels): the scores."""
    documents, pairs = train["documents"], train["pairs"]
    scores = np.zeros((len(pairs), len(teacher.card.labels)), dtype=np.float32)
    rows, margins = teacher.candidates(train)
    scores[rows] = teacher.probabilities(margins)
    owners = pc.index_in(pairs["doc_id"], documents["doc_id"]).to_numpy()
    is_kept = np.array([scope != [] for scope in documents["labelled_for"].to_pylist()])
    is_kept |= np.random.default_rng(0).random(len(documents)) < _DULL_SHARE
    is_kept[owners[scores.max(axis=1) > _SUSPECTED]] = True
    return train | {"pairs": pairs.filter(is_kept[owners])}, scores[is_kept[owners]]


def main(teacher: str, pupil: str, output: str, epochs: str, dev: str, *files: str) -> None:
    job = plan_training(
        files,
        output,
        Settings(threshold=0.5),
        dev=[dev],
        start_from=pupil,
        epochs=int(epochs),
        learning_rate=1e-3,
        batch_pieces=1024,
        licence="CC BY-SA 4.0",
        command=f"python -m recipes.distil {shlex.join(sys.argv[1:])}",
    )
    train, held_out = labelled_pairs(job)
    scorer = load_scorer(Settings(model=teacher))
    train, scores = taught(train, scorer)
    task = Pupil(train, held_out, job.network, scores)
    assert task.card.labels == scorer.card.labels
    train_task(job, job.network, task)


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.INFO)
    main(*sys.argv[1:])
