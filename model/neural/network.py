"""The base of every neural model: an encoder with heads, which can be saved, loaded and run."""

from collections.abc import Callable
from pathlib import Path

import safetensors
import torch
from torch import Tensor, nn

from model import store
from model.neural.encoder import WordEncoder
from model.neural.pieces import ENCODER_INPUTS, FIRST_TAG, Inputs
from model.neural.weights import read_weights, serialize
from model.ragged import Array
from schemas.card import WEIGHTS_FILE, EncoderSpec, NeuralCard, RelationCard
from schemas.errors import RelweaveError, explain

# Hides a cell from a softmax. Unlike infinity, it is safe when all cells are hidden and in fp16.
HIDDEN = -1e4
_NOT_STRUCTURE = RelationCard.model_fields.keys() - {"labels"}


class Network(nn.Module):
    """Subclasses define `heads`: from `words` and other named tensors to a tuple of tensors."""

    heads: Callable[..., tuple[Tensor, ...]]

    def __init__(self, spec: EncoderSpec, tags: int = 0) -> None:
        super().__init__()
        self.spec = spec
        self.encoder = WordEncoder(spec, tags)

    def forward(self, **inputs: Tensor) -> tuple[Tensor, ...]:
        words = self.encoder(**{name: inputs.pop(name) for name in ENCODER_INPUTS})
        return self.heads(words, **inputs)

    def example_inputs(self, words: Inputs) -> Inputs:
        """Completes a batch of words into inputs for `forward`, for tracing."""
        return words

    def trained_weights(self) -> dict[str, Tensor]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def serialize_weights(self) -> bytes:
        """Adapters are stored in compact form; a whole encoder is stored as it is."""
        return serialize(self.trained_weights(), is_compact=bool(self.spec.adapter_rank))

    def load_weights(self, folder: Path) -> None:
        path = folder / WEIGHTS_FILE
        try:
            weights = read_weights(path)
            if odd := weights.keys() ^ self.trained_weights().keys():
                raise ValueError(f"it does not match its card at {min(odd)}")
            self.load_state_dict(weights, strict=False)
        except (OSError, ValueError, RuntimeError, safetensors.SafetensorError) as error:
            raise RelweaveError(f"Cannot load {path}: {explain(error)}") from error

    def start_from(self, folder: Path, card: NeuralCard) -> None:
        """Takes another model's encoder, and its heads too if it has this one's `card`."""
        other = store.card_of(folder, NeuralCard)
        if other.encoder != self.spec:
            raise RelweaveError(
                f"Cannot start from {folder}, whose encoder differs: {other.encoder}"
            )
        if other.model_dump(exclude=_NOT_STRUCTURE) == card.model_dump(exclude=_NOT_STRUCTURE):
            self.load_weights(folder)
            return
        weights = read_weights(folder / WEIGHTS_FILE).items()
        shared = {name: weight for name, weight in weights if name.startswith("encoder.")}
        # Its tags, if it has any, are numbered differently.
        shapes = shared.pop("encoder.shapes.weight")[:FIRST_TAG]
        self.encoder.shapes.weight.data[:FIRST_TAG] = shapes
        self.load_state_dict(shared, strict=False)

    def tensors(self, arrays: Inputs) -> dict[str, Tensor]:
        device = self.encoder.shapes.weight.device
        return {name: torch.tensor(array, device=device) for name, array in arrays.items()}

    @torch.inference_mode()
    def run(self, inputs: Inputs) -> list[Array]:
        return [output.float().cpu().numpy() for output in self(**self.tensors(inputs))]
