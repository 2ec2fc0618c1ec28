"""Opens a model folder on the fastest path that this machine has.

A compiled model is cached, so that a warm start on a CPU does not import PyTorch.
"""

import json
import logging
import os
import shutil
import threading
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import filelock
import loky
import numpy as np

from model import store
from model.neural.devices import on_gpu, uses_gpu
from model.neural.pieces import Inputs, PieceSplitter, Vocabulary
from model.neural.runtime import Runtime
from model.ragged import Array
from schemas.card import AnnotatorCard, EdtCard, NeuralCard, TaggerCard
from schemas.errors import RelweaveError, explain
from schemas.settings import Device, Precision

if TYPE_CHECKING:
    from model.neural.network import Network

_LOG = logging.getLogger(__name__)
# A thread that holds the first may wait for a GPU's host in this process, which takes the second.
_LOADING, _BUILDING = threading.Lock(), threading.Lock()
_CUDA_BATCH_PIECES = 16_384
# Raise this with any change to a network's `forward` or to the export.
_GRAPH_VERSION = 1
_GRAPH_FILE, _VOCABULARY_FILE = "network.onnx", "vocabulary.json"
_PROBE_FILE, _FAILURE_FILE = "probe.onnx", "failure.txt"
_CPU = ["CPUExecutionProvider"]


def load_runtime(folder: Path, *, device: Device, precision: Precision) -> Runtime:
    """One copy of a model serves all threads of a process, until its files change."""
    with _LOADING:
        return _load_runtime(folder, store.digest(folder), uses_gpu(device), precision)


@lru_cache(maxsize=4)
def _load_runtime(folder: Path, digest: str, is_on_gpu: bool, precision: Precision) -> Runtime:
    if is_on_gpu:
        model = _GpuModel(folder, digest, precision)
        split = PieceSplitter(on_gpu(model.vocabulary))
        return Runtime(split, lambda inputs: on_gpu(model.run, inputs), _CUDA_BATCH_PIECES)
    if precision == "auto":
        compiled = compile_model(folder)
        if not (compiled / _FAILURE_FILE).exists():
            return _onnx_runtime(compiled)
        reason = (compiled / _FAILURE_FILE).read_text(encoding="utf-8")
        _LOG.warning("%s runs in fp32, since its encoder cannot be compiled: %s", folder, reason)
    return Runtime.of(load_network(folder))


class _GpuModel(NamedTuple):
    """Names a model to the process that holds a GPU. Its methods run there."""

    folder: Path
    digest: str
    precision: Precision

    def vocabulary(self, device: str) -> Vocabulary:
        return _on_device(self, device).split.vocabulary

    def run(self, device: str, inputs: Inputs) -> list[Array]:
        return _on_device(self, device).run(inputs)


@lru_cache(maxsize=32)
def _on_device(model: _GpuModel, device: str) -> Runtime:
    with _BUILDING:
        network = load_network(model.folder)
    try:
        return Runtime.of((network.half() if model.precision == "auto" else network).to(device))
    except RuntimeError as error:
        raise RelweaveError(f"Cannot put {model.folder} on {device}: {explain(error)}") from error


def load_network(folder: Path) -> "Network":
    from model.annotator.network import AnnotatorNetwork
    from model.edt.network import EdtNetwork
    from model.tagger.network import TaggerNetwork

    card = store.card_of(folder, NeuralCard)
    kinds = {AnnotatorCard: AnnotatorNetwork, EdtCard: EdtNetwork, TaggerCard: TaggerNetwork}
    network: Network = kinds[type(card)](card)
    network.load_weights(folder)
    network.encoder.merge_adapters()
    return network.eval()


def compile_model(folder: Path) -> Path:
    """Returns the cached int8 form of a model. The first process that needs it makes it."""
    compiled = store.cache_folder() / "compiled" / f"{store.digest(folder)}-{_GRAPH_VERSION}"
    if compiled.exists():
        return compiled
    compiled.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(compiled.with_suffix(".lock")):
        if not compiled.exists():
            _LOG.info("Compiling the model %s to int8. This is done once.", folder.name)
            # The exporter's gigabyte of memory goes away with its process.
            with loky.ProcessPoolExecutor(max_workers=1) as process:
                process.submit(_compile, folder, compiled).result()
    return compiled


def _compile(folder: Path, compiled: Path) -> None:
    import torch

    from model.neural.export import export_int8, export_saturation_probe

    network = load_network(folder)
    partial = compiled.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    (partial / _VOCABULARY_FILE).write_text(json.dumps(asdict(network.encoder.vocabulary)))
    export_saturation_probe(partial / _PROBE_FILE)
    try:
        export_int8(network, partial / _GRAPH_FILE)
    except torch.onnx.OnnxExporterError as error:
        reason = explain(error.__cause__ or error)[:300]
        (partial / _FAILURE_FILE).write_text(reason, encoding="utf-8")
    partial.rename(compiled)


def _onnx_runtime(compiled: Path) -> Runtime:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or loky.cpu_count())
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # Shapes hardly ever repeat.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    probe = onnxruntime.InferenceSession(compiled / _PROBE_FILE, options, providers=_CPU)
    if probe.run(None, {"bytes": np.full((4, 64), 255, dtype=np.uint8)})[0].min() < 64 * 255 * 127:
        # Without VNNI, products of signed and unsigned bytes saturate. This is exact, but slower.
        options.add_session_config_entry("session.x64quantprecision", "1")
    session = onnxruntime.InferenceSession(
        compiled / _GRAPH_FILE,
        options,
        providers=_CPU,
        # On a CPU, these fused kernels are slower than the ones that they replace.
        disabled_optimizers=["SkipLayerNormFusion", "BiasGeluFusion"],
    )
    vocabulary = Vocabulary(**json.loads((compiled / _VOCABULARY_FILE).read_text()))

    def run(inputs: Inputs) -> list[Array]:
        return session.run(None, inputs)

    return Runtime(PieceSplitter(vocabulary), run)
