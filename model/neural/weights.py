"""A network's trained weights as a file."""

from collections.abc import Mapping
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

_SCALES = "#scales"


def serialize(weights: Mapping[str, Tensor], *, is_compact: bool) -> bytes:
    """In compact form, a matrix has a byte a weight and a scale a row, and a vector is in fp16."""
    stored: dict[str, Tensor] = {}
    for name, weight in weights.items():
        weight = weight.detach().to("cpu", torch.float32).contiguous()
        if is_compact and weight.dim() == 2:
            scales = weight.abs().amax(1, keepdim=True).clamp_min(1e-20) / 127
            stored |= {name: (weight / scales).round().to(torch.int8), name + _SCALES: scales}
        else:
            stored[name] = weight.half() if is_compact else weight
    return safetensors.torch.save(stored)


def read_weights(path: Path) -> dict[str, Tensor]:
    stored = safetensors.torch.load_file(path)
    return {
        name: weight * stored.get(name + _SCALES, 1)
        for name, weight in stored.items()
        if not name.endswith(_SCALES)
    }
