"""Runs a network on NumPy arrays, the same way in PyTorch and in ONNX Runtime."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from model.neural.pieces import Inputs, PieceSplitter
from model.ragged import Array

if TYPE_CHECKING:
    from model.neural.network import Network

# Small batches keep a CPU's activations in its cache.
_CPU_BATCH_PIECES = 256


@dataclass(frozen=True)
class Runtime:
    split: PieceSplitter
    run: Callable[[Inputs], list[Array]]
    batch_pieces: int = _CPU_BATCH_PIECES

    @classmethod
    def of(cls, network: "Network", batch_pieces: int = _CPU_BATCH_PIECES) -> Self:
        return cls(PieceSplitter(network.encoder.vocabulary), network.run, batch_pieces)
