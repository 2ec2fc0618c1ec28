"""Compiles a network to an ONNX graph whose linear layers run in int8."""

import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import pyarrow as pa
import torch
from torch import Tensor, nn

from model.neural.network import Network
from model.neural.pieces import PieceSplitter

_OPSET = 20
_ZERO_POINT = 128


class Int8Linear(nn.Module):
    """A linear layer with one scale for each output and one for each row of the input.

    ONNX Runtime's own dynamic quantisation takes one scale for a whole batch, which makes a
    sentence's result depend on its neighbours. This module can only be exported, not run.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach().T
        scale = weight.abs().amax(0).clamp_min(1e-12) / 127
        self.weight = nn.Buffer((weight / scale).round().to(torch.int8).contiguous())
        self.weight_scale = nn.Buffer(scale)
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


def export_int8(network: Network, path: Path) -> None:
    """Writes the graph, with every axis dynamic. The network cannot be used afterwards."""
    for name, module in list(network.named_modules()):
        if isinstance(module, nn.Linear) and module.out_features > 1:
            network.set_submodule(name, Int8Linear(module))
    # The tracer ties axes of equal length together, so the long sentence takes a second row.
    vocabulary = network.encoder.vocabulary
    pieces = PieceSplitter(vocabulary)(pa.array([["a"] * (vocabulary.window + 1)] + [["a"]] * 2))
    example = network.tensors(network.example_inputs(pieces.inputs(np.arange(3))))
    dynamic = {
        name: dict.fromkeys(range(tensor.dim()), torch.export.Dim.AUTO)
        for name, tensor in example.items()
    }
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            f=path,
            kwargs=example,
            dynamic_shapes=dynamic,
            opset_version=_OPSET,
            verbose=False,
        )


def export_saturation_probe(path: Path) -> None:
    """Writes a graph that multiplies (4, 64) unsigned bytes by weights that are all 127."""
    model = onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["": {_OPSET}]>'
        "probe (uint8[4, 64] bytes) => (int32[4, 16] sums) { sums = MatMulInteger(bytes, weights) }"
    )
    weights = onnx.numpy_helper.from_array(np.full((64, 16), 127, dtype=np.int8), "weights")
    model.graph.initializer.append(weights)
    onnx.save(model, path)
