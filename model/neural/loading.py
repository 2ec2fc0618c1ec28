"""Opens a model folder on the fastest path that this machine has.

A compiled model is cached, so that a warm start on a CPU does not import PyTorch.
"""

import logging
import shutil
import threading
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import filelock
import loky

from model import store
from model.neural.devices import on_gpu, uses_gpu
from model.neural.int8.layout import FAILURE_FILE
from model.neural.pieces import Inputs, PieceSplitter, Vocabulary
from model.neural.runtime import Runtime
from model.ragged import Array
from schemas.card import AnnotatorCard, EdtCard, JointCard, NeuralCard, TaggerCard
from schemas.errors import RelweaveError, explain
from schemas.settings import Device, Precision

if TYPE_CHECKING:
    from model.neural.network import Network

_LOG = logging.getLogger(__name__)
# A thread that holds the first may wait for a GPU's host in this process, which takes the second.
_LOADING, _BUILDING = threading.Lock(), threading.Lock()
_CUDA_BATCH_PIECES = 16_384
# Raise this with any change to a network's `heads` or to the export.
_COMPILED_VERSION = 3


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
        if not (compiled / FAILURE_FILE).exists():
            from model.neural.int8.running import int8_runtime

            return int8_runtime(compiled)
        reason = (compiled / FAILURE_FILE).read_text(encoding="utf-8")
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
    from model.joint.network import JointNetwork
    from model.tagger.network import TaggerNetwork

    card = store.card_of(folder, NeuralCard)
    kinds = {
        AnnotatorCard: AnnotatorNetwork,
        EdtCard: EdtNetwork,
        JointCard: JointNetwork,
        TaggerCard: TaggerNetwork,
    }
    network: Network = kinds[type(card)](card)
    network.load_weights(folder)
    network.encoder.merge_adapters()
    return network.eval()


def compile_model(folder: Path) -> Path:
    """Returns the cached int8 form of a model. The first process that needs it makes it."""
    compiled = store.cache_folder() / "compiled" / f"{store.digest(folder)}-{_COMPILED_VERSION}"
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
    from model.neural.int8.export import export_int8

    network = load_network(folder)
    partial = compiled.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    export_int8(network, partial)
    partial.rename(compiled)
