"""Runs a network on NumPy arrays, the same way in PyTorch and in ONNX Runtime."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Self

import numpy as np

from model.neural.pieces import Inputs, Pieces, PieceSplitter
from model.ragged import Array
from schemas.errors import RelweaveError, explain

if TYPE_CHECKING:
    from model.neural.network import Network

# Small batches keep a CPU's activations in its cache.
_CPU_BATCH_PIECES = 384

_Result = tuple[Array, Inputs, list[Array]]


@dataclass
class Runtime:
    split: PieceSplitter
    run: Callable[[Inputs], list[Array]]  # Raises MemoryError if the batch is too large.
    batch_pieces: int = _CPU_BATCH_PIECES
    threads: int = 1  # How many batches may run side by side.

    @classmethod
    def of(cls, network: "Network", batch_pieces: int = _CPU_BATCH_PIECES) -> Self:
        import torch

        def run(inputs: Inputs) -> list[Array]:
            try:
                return network.run(inputs)
            except torch.OutOfMemoryError as error:
                raise MemoryError(explain(error)) from None
            except torch.AcceleratorError as error:  # No document is to be rejected for this.
                raise RelweaveError(f"The GPU failed: {explain(error)}") from error

        return cls(PieceSplitter(network.encoder.vocabulary), run, batch_pieces)

    def run_batches(
        self, pieces: Pieces, inputs_of: Callable[[Array], Inputs]
    ) -> Iterator[_Result]:
        """Yields each batch's sentence numbers, inputs and outputs."""
        lengths = pieces.row_lengths

        def results(batch: Array) -> list[_Result]:
            """A batch that does not fit in memory is halved, and all later ones are no larger."""
            longest = int(lengths[batch[0]])
            size = max(1, self.batch_pieces // longest)
            if size < len(batch):
                parts = np.split(batch, range(size, len(batch), size))
                return [result for part in parts for result in results(part)]
            inputs = inputs_of(batch)
            try:
                return [(batch, inputs, self.run(inputs))]
            except MemoryError as error:
                if len(batch) == 1:
                    raise sentence_too_large(longest) from error
            self.batch_pieces = min(self.batch_pieces, len(batch) * longest // 2)
            return results(batch)

        batches = pieces.batches(self.batch_pieces)
        if self.threads == 1:
            yield from chain.from_iterable(map(results, batches))
            return
        with ThreadPoolExecutor(self.threads) as pool:
            yield from chain.from_iterable(pool.map(results, batches))


def sentence_too_large(pieces: int) -> RelweaveError:
    """This is the machine's fault. As a reject, it would outlast the shortage in a receipt."""
    return RelweaveError(
        f"Out of memory on a single sentence of {pieces:,} word pieces. Free some, or choose "
        "another --device, and run the same command: finished work is kept"
    )
