"""The one training loop: seeded, resumable, and keeping the last epoch that is good on dev."""

import json
import logging
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, Protocol

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from model.neural.network import Network
from model.neural.pieces import Pieces
from model.neural.runtime import sentence_too_large
from model.ragged import Array
from schemas.card import TrainingOptions

_LOG = logging.getLogger(__name__)
_WARM_UP = 0.06
_CHECKPOINT_SECONDS = 300
# On a dev set of usual size, a smaller lead is luck, and the later epoch is the better bet.
_DEV_NOISE = 0.01
# When every weight is trained, the new heads still need a rate that suits random weights.
_LEAST_HEAD_RATE = 1e-4


class Task(Protocol):
    """What a method gives the loop."""

    @property
    def network(self) -> Network: ...

    @property
    def pieces(self) -> Pieces:
        """The training sentences."""

    def loss(self, sentences: Array) -> Tensor: ...

    def dev_scores(self) -> dict[str, float]:
        """Epochs are compared by the mean of these. With none, the last epoch is kept."""


@dataclass
class _Progress:
    step: int = 0
    best_scores: dict[str, float] = field(default_factory=dict)
    top_score: float = 0.0


@dataclass
class _Backward:
    """Adds up a batch's gradient over as many parts as memory has been found to need."""

    task: Task
    precision: Callable[[], torch.autocast]
    parts: int = 1

    def __call__(self, batch: Array) -> float:
        """Returns the loss."""
        while True:
            try:
                parts = np.array_split(batch, min(self.parts, len(batch)))
                return sum(self._add(part, len(part) / len(batch)) for part in parts)
            except torch.OutOfMemoryError as error:
                if self.parts >= len(batch):
                    raise sentence_too_large(self.task.pieces.row_lengths[batch[0]]) from error
            self.task.network.zero_grad()
            self.parts *= 2
            _LOG.info("Out of memory: each batch now runs in %d parts", self.parts)

    def _add(self, sentences: Array, share: float) -> float:
        with self.precision():
            loss = self.task.loss(sentences) * share
        loss.backward()
        return loss.item()


def fit(
    task: Task,
    options: TrainingOptions,
    *,
    device: str,
    checkpoint: Path,
    on_checkpoint: Callable[[], None] = lambda: None,
) -> dict[str, float]:
    """Trains the task's network in place, from `checkpoint` if it exists. Returns dev scores."""
    network = task.network.to(device)
    weights = network.trained_weights()
    optimizer = _optimizer(weights, options.learning_rate)
    peak_rates = [group["lr"] for group in optimizer.param_groups]
    progress, best = _resume(checkpoint, network, optimizer)
    epoch_steps = sum(1 for _ in task.pieces.batches(options.batch_pieces))
    steps = epoch_steps * options.epochs
    precision = _half_precision(network, device)
    backward = _Backward(task, precision)
    saved_at = time.monotonic()

    for epoch in range(progress.step // epoch_steps, options.epochs):
        random = np.random.default_rng([options.seed, epoch])
        batches = list(task.pieces.batches(options.batch_pieces, random))
        losses = []
        network.train()
        for batch in random.permutation(epoch_steps)[progress.step % epoch_steps :]:
            if time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                _save(checkpoint, progress, weights, best, optimizer)
                on_checkpoint()
                saved_at = time.monotonic()
            # A seed for each step makes a resumed run equal to one that never stopped.
            torch.manual_seed(options.seed * steps + progress.step)
            share = min((progress.step + 1) / (_WARM_UP * steps), 1 - progress.step / steps)
            for group, rate in zip(optimizer.param_groups, peak_rates, strict=True):
                group["lr"] = rate * share
            losses.append(backward(batches[batch]))
            torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            progress.step += 1

        network.eval()
        with precision():
            scores = task.dev_scores()
        score = fmean(scores.values() or [0])
        progress.top_score = max(progress.top_score, score)
        if score >= progress.top_score - _DEV_NOISE:
            progress.best_scores = scores
            best = {name: weight.detach().cpu().clone() for name, weight in weights.items()}
        _save(checkpoint, progress, weights, best, optimizer)
        on_checkpoint()
        saved_at = time.monotonic()
        shown = "".join(f", dev {name} {score:.4f}" for name, score in scores.items())
        _LOG.info("Epoch %d of %d: loss %.4f%s", epoch + 1, options.epochs, np.mean(losses), shown)

    network.load_state_dict(best, strict=False)
    network.float().eval()
    return progress.best_scores


def _optimizer(weights: dict[str, Tensor], rate: float) -> torch.optim.AdamW:
    encoder = [weight for name, weight in weights.items() if ".transformer." in name]
    heads = [weight for name, weight in weights.items() if ".transformer." not in name]
    head_rate = max(rate, _LEAST_HEAD_RATE)
    groups: list[dict[str, Any]] = [{"params": encoder}, {"params": heads, "lr": head_rate}]
    return torch.optim.AdamW(groups, lr=rate, betas=(0.9, 0.98), weight_decay=0.01, fused=True)


def _half_precision(network: Network, device: str) -> Callable[[], torch.autocast]:
    """Uses bfloat16 only where the hardware has it: emulated, it is slower than fp32."""
    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    for module in network.modules():
        if native and isinstance(module, torch.nn.Linear) and not module.weight.requires_grad:
            module.bfloat16()  # Autocast would convert frozen weights again at every step.
    return lambda: torch.autocast(device, torch.bfloat16, enabled=native)


def _save(
    path: Path,
    progress: _Progress,
    weights: dict[str, Tensor],
    best: dict[str, Tensor],
    optimizer: torch.optim.Optimizer,
) -> None:
    parts = {"weights": weights, "best": best, **optimizer.state_dict()["state"]}
    tensors = {
        f"{part}/{name}": tensor.detach().cpu().contiguous()
        for part, named in parts.items()
        for name, tensor in named.items()
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    safetensors.torch.save_file(tensors, partial, {"progress": json.dumps(asdict(progress))})
    partial.replace(path)


def _resume(
    path: Path, network: Network, optimizer: torch.optim.Optimizer
) -> tuple[_Progress, dict[str, Tensor]]:
    if not path.exists():
        return _Progress(), {}
    parts: dict[str, dict[str, Tensor]] = {"best": {}}
    with safetensors.safe_open(path, "pt") as file:
        progress = _Progress(**json.loads(file.metadata()["progress"]))
        for key in file.offset_keys():
            part, name = key.split("/", 1)
            parts.setdefault(part, {})[name] = file.get_tensor(key).clone()
    network.load_state_dict(parts.pop("weights"), strict=False)
    best = parts.pop("best")
    state = {int(number): moments for number, moments in parts.items()}
    optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
    _LOG.info("Resuming at step %d", progress.step)
    return progress, best
