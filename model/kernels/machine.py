"""A trained kernel model, and its stored form."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import safetensors.numpy

from model.kernels.examples import Argument, Example
from model.ragged import Array


@dataclass(frozen=True)
class Machine:
    """One linear function for each label and, with two stages, a first one for detection.

    Each row of `coefficients` belongs to a support example or, with none, to a feature's column.
    """

    coefficients: Array
    intercepts: Array
    support: Sequence[Example] = ()
    columns: Array | None = None

    def serialize(self) -> bytes:
        support = zlib.compress(json.dumps(self.support).encode())
        arrays = {
            "coefficients": np.ascontiguousarray(self.coefficients, np.float32),
            "intercepts": self.intercepts,
            "support": np.frombuffer(support, np.uint8),
        }
        return safetensors.numpy.save(
            arrays if self.columns is None else arrays | {"columns": self.columns}
        )

    @classmethod
    def load(cls, data: bytes) -> Self:
        arrays = safetensors.numpy.load(data)
        support = [
            Example._make((*parsed, Argument(*subject), Argument(*object_)))
            for *parsed, subject, object_ in json.loads(zlib.decompress(arrays["support"].data))
        ]
        return cls(arrays["coefficients"], arrays["intercepts"], support, arrays.get("columns"))


def label_margins(decisions: Array, *, two_stage: bool) -> Array:
    """With two stages, a detected pair has its best label, and any other that is above zero."""
    if not two_stage:
        return decisions
    detection, labels = decisions[:, :1], decisions[:, 1:]
    best = labels.max(axis=1, keepdims=True)
    return np.where((labels == best) | (labels > 0), detection + labels - best, -np.inf)
