"""Keeps the feed-forward neurons that a model needs most. Training the result mends it.

python -m recipes.narrow MODEL KEPT_SHARE OUTPUT TRAINING_FILES...
"""

import sys
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from model import store
from model.neural.neurons import as_text
from model.neural.training import Task
from model.neural.weights import serialize
from model.ragged import Array
from transforms.train_network import task_of
from transforms.training_job import plan_training

_BATCHES, _BATCH_PIECES = 120, 512
_WIDTH_STEP = 32  # The int8 kernels work on whole blocks of columns.


def importance(task: Task) -> Array:
    """Returns (layers, neurons): the first-order change of a sentence's loss without each."""
    blocks = [layer.intermediate for layer in task.network.encoder.transformer.encoder.layer]
    totals = torch.zeros(len(blocks), blocks[0].dense.out_features)

    def watcher(total: Tensor) -> Callable[[nn.Module, object, Tensor], None]:
        def watch(_block: nn.Module, _inputs: object, values: Tensor) -> None:
            def add(gradient: Tensor) -> None:
                total.add_((values.detach() * gradient).sum(1).abs().sum(0))

            values.register_hook(add)

        return watch

    for block, total in zip(blocks, totals, strict=True):
        block.register_forward_hook(watcher(total))
    batches = list(task.pieces.batches(_BATCH_PIECES))
    for batch in batches[:: max(len(batches) // _BATCHES, 1)]:
        task.loss(batch).backward()
    return totals.numpy()


def main(model: str, share: str, output: str, *files: str) -> None:
    method = store.read_card(store.model_folder(model)).method
    job = plan_training(files, output, method=method, start_from=model)
    assert job.network
    task = task_of(job, job.network)
    task.network.eval()
    scores = importance(task)
    counts = (scores > np.quantile(scores, 1 - float(share))).sum(axis=1)
    widths = np.maximum(np.round(counts / _WIDTH_STEP), 1) * _WIDTH_STEP
    kept = (-scores).argsort().argsort() < widths[:, None]
    print(f"Neurons in each layer: {kept.sum(axis=1)}")

    weights = task.network.trained_weights()
    for number, is_kept in enumerate(kept):
        layer = f"encoder.transformer.encoder.layer.{number}"
        rows = f"{layer}.intermediate.dense.lora_B.default.weight"
        columns = f"{layer}.output.dense.lora_A.default.weight"
        weights[rows], weights[columns] = weights[rows][is_kept], weights[columns][:, is_kept]
    encoder = task.card.encoder.model_copy(update={"neurons": tuple(map(as_text, kept))})
    card = task.card.model_copy(update={"encoder": encoder})
    store.save_model(job.output, card, serialize(weights, is_compact=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
