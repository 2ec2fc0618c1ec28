"""Writes ONNX graphs whose linear layers run in int8."""

import logging
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from model.ragged import Array

_OPSET = 20
_ZERO_POINT = 128


def int8_columns(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Returns a linear layer's weight as (inputs, outputs), and the scale of each output.

    A CPU without VNNI adds the products of each two neighbouring inputs in 16 bits, and clips
    the sum. Scaling so that two such weights add up to 128 at most keeps it exact, and fast.
    """
    neighbours = nn.functional.pad(weight, (0, weight.shape[1] % 2)).unflatten(1, (-1, 2)).sum(2)
    scales = torch.cat([weight, neighbours], 1).abs().amax(1).clamp_min(1e-12) / 127
    return (weight.T / scales).round().to(torch.int8).contiguous(), scales


class Int8Linear(nn.Module):
    """A linear layer with one scale for each output and one for each row of the input.

    ONNX Runtime's own dynamic quantisation takes one scale for a whole batch, which makes a
    sentence's result depend on its neighbours. This module can only be exported, not run.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.weight_scale = map(nn.Buffer, int8_columns(linear.weight.detach()))
        self.bias = linear.bias

    def forward(self, rows: Tensor) -> Tensor:
        one, zero = torch.tensor(1.0), torch.tensor(_ZERO_POINT, dtype=torch.uint8)
        scale = rows.abs().amax(-1, keepdim=True) / 127 + 1e-12
        quantised = torch.onnx.ops.symbolic(
            "QuantizeLinear",
            (rows / scale, one, zero),
            dtype=torch.uint8,
            shape=rows.shape,
            version=_OPSET,
        )
        product = torch.onnx.ops.symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (quantised, self.weight, one, self.weight_scale, zero),
            dtype=torch.float32,
            shape=(*rows.shape[:-1], self.weight.shape[1]),
            version=1,
        )
        return product * scale if self.bias is None else product * scale + self.bias


def write_module(path: Path, module: nn.Module, example: dict[str, Tensor]) -> None:
    """Every axis is dynamic. The module cannot be used afterwards."""
    for name, part in list(module.named_modules()):
        if isinstance(part, nn.Linear) and part.out_features > 1:
            module.set_submodule(name, Int8Linear(part))
    dynamic = {
        name: dict.fromkeys(range(tensor.dim()), torch.export.Dim.AUTO)
        for name, tensor in example.items()
    }
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            f=path,
            kwargs=example,
            dynamic_shapes=dynamic,
            opset_version=_OPSET,
            verbose=False,
        )


def write_product(path: Path, weights: Array) -> None:
    """Writes a graph that multiplies rows of unsigned bytes by signed weights."""
    inputs, outputs = weights.shape
    model = onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["": {_OPSET}]>'
        f"product (uint8[rows, {inputs}] bytes) => (int32[rows, {outputs}] sums)"
        "{ sums = MatMulInteger(bytes, weights) }"
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "weights"))
    onnx.save(model, path)
