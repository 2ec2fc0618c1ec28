"""Runs a network on NumPy arrays, the same way in PyTorch and in ONNX Runtime."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from model.neural.pieces import Inputs, Pieces, PieceSplitter
from model.ragged import Array
from schemas.errors import RelweaveError, explain

if TYPE_CHECKING:
    from model.neural.network import Network

# Small batches keep a CPU's activations in its cache.
_CPU_BATCH_PIECES = 256


@dataclass
class Runtime:
    split: PieceSplitter
    run: Callable[[Inputs], list[Array]]  # Raises MemoryError if the batch is too large.
    batch_pieces: int = _CPU_BATCH_PIECES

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
    ) -> Iterator[tuple[Array, Inputs, list[Array]]]:
        """Yields each batch's sentence numbers, inputs and outputs.

        A batch that does not fit in memory is halved, and all later ones are no larger.
        """
        lengths = pieces.row_lengths
        pending = list(pieces.batches(self.batch_pieces))[::-1]
        while pending:
            batch = pending.pop()
            longest = int(lengths[batch[0]])
            size = max(1, self.batch_pieces // longest)
            if size < len(batch):
                pending += [batch[size:], batch[:size]]
                continue
            inputs = inputs_of(batch)
            try:
                outputs = self.run(inputs)
            except MemoryError as error:
                if len(batch) == 1:
                    raise sentence_too_large(longest) from error
                self.batch_pieces = min(self.batch_pieces, len(batch) * longest // 2)
                pending.append(batch)
            else:
                yield batch, inputs, outputs


def sentence_too_large(pieces: int) -> RelweaveError:
    """This is the machine's fault. As a reject, it would outlast the shortage in a receipt."""
    return RelweaveError(
        f"Out of memory on a single sentence of {pieces:,} word pieces. Free some, or choose "
        "another --device, and run the same command: finished work is kept"
    )
