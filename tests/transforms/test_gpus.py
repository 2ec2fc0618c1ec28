"""Sharing devices and running out of memory. The CPU stands in for each GPU."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import apache_beam as beam
import psutil
import pytest
import torch
from loky import wrap_non_picklable_objects

from model import store
from model.annotator.builtin import BuiltinAnnotator
from model.edt.scorer import EdtScorer
from model.neural import devices, loading
from model.neural.runtime import Runtime
from pipelines.extract import build
from schemas.document import Document
from schemas.errors import RelweaveError
from schemas.settings import Settings
from transforms import stages
from transforms.annotate import annotate
from transforms.job import Shipment, plan_job
from transforms.score import score
from transforms.workers import Workers

TEXT = " ".join(
    f"{name} Roth was born in Bern{' and founded Arcwell Systems' * (number % 3)}."
    for number, name in enumerate(["Ada", "Nils", "Lena", "Omar", "Rosa", "Theo", "Ida", "Jon"])
)
DOCUMENTS = [Document("a.txt", "a.txt", TEXT)]
ON_CPU = Settings(device="cpu", precision="fp32", ontology=("none",))
ON_GPU = ON_CPU.model_copy(update={"device": "cuda"})


@pytest.fixture(scope="module")
def expected():
    tables = annotate(DOCUMENTS, ON_CPU)[0]
    return tables | score(tables, ON_CPU)[0]


@pytest.fixture
def pool():
    made = []

    def start(processes, gpus):
        made.append(Workers(processes, devices=("cpu",) * gpus))
        made[-1].start()
        return made[-1]

    yield start
    for workers in made:
        workers.stop()


def assert_same_relations(found, expected):
    assert len(expected) >= 8
    assert found.drop_columns("score") == expected.drop_columns("score")
    assert found["score"].to_pylist() == pytest.approx(expected["score"].to_pylist(), abs=1e-4)


def test_two_processes_use_one_copy_of_each_model_and_listen_nowhere(pool, expected):
    def work():
        tables = annotate(DOCUMENTS, ON_GPU)[0]
        return score(tables, ON_GPU)[0]["relations"], "torch" in sys.modules

    def loads(_device):
        return loading._on_device.cache_info().misses

    workers = pool(processes=2, gpus=1)
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda _: workers.call(work), range(4)))
    for relations, has_torch in results:
        assert_same_relations(relations, expected["relations"])
        assert not has_torch
    assert devices.on_gpu(wrap_non_picklable_objects(loads, keep_wrapper=False)) == 2
    family = psutil.Process().children(recursive=True)
    sockets = [each for process in family for each in process.net_connections()]
    assert [each for each in sockets if each.status == "LISTEN"] == []


def test_every_device_is_used_and_a_dead_owner_is_an_error(pool):
    workers = pool(processes=1, gpus=2)

    def owner():
        return workers.call(devices.on_gpu, wrap_non_picklable_objects(lambda _: os.getpid()))

    assert len({owner() for _ in range(4)} - {os.getpid(), workers.call(os.getpid)}) == 2
    with pytest.raises(ValueError, match="cpu"):
        workers.call(devices.on_gpu, int)
    for _ in range(4):  # Twice to end each owner, and twice to find it gone.
        with pytest.raises(RelweaveError, match="models on a GPU died"):
            workers.call(devices.on_gpu, sys.exit)


def test_threads_never_hold_the_same_device():
    gpus, both = devices.Gpus(["first", "second"]), threading.Barrier(2, timeout=60)

    def meet(device):
        both.wait()
        return device

    with ThreadPoolExecutor(2) as threads:
        assert sorted(threads.map(gpus.call, [meet] * 2)) == ["first", "second"]


def test_a_clusters_worker_scores_through_beams_shared_copy(write, tmp_path, monkeypatch, expected):
    monkeypatch.setattr(stages, "find_gpus", lambda _: ("cpu",))
    monkeypatch.setattr(devices, "_shared", None)
    job, tasks = plan_job([write("a.txt", TEXT)], str(tmp_path / "out"), ON_GPU)
    job = replace(job, shipment=Shipment({}, {}))
    loading._on_device.cache_clear()
    with beam.Pipeline("FnApiRunner") as pipeline:
        build(pipeline, job, tasks)
    assert_same_relations(job.output.table("relations"), expected["relations"])
    assert not isinstance(devices._shared, devices.Gpus)
    assert loading._on_device.cache_info().misses == 1
    listening = [each for each in psutil.Process().net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}


def scarce_runtime(name, pieces):
    """Returns a real model's runtime that has room for so many pieces, and what it refused."""
    network, refused = loading.load_network(store.model_folder(name)), []

    def check(_network, _arguments, inputs):
        if (size := inputs["piece_ids"].numel()) > pieces:
            refused.append(size)
            raise torch.OutOfMemoryError

    network.register_forward_pre_hook(check, with_kwargs=True)
    return Runtime.of(network, batch_pieces=16_384), refused


def test_the_scorer_splits_what_does_not_fit_and_remembers(expected):
    runtime, refused = scarce_runtime("general", 50)
    scorer = EdtScorer(store.read_card(store.model_folder("general")), runtime)
    assert_same_relations(scorer.relations(expected), expected["relations"])
    assert refused
    refused.clear()
    assert_same_relations(scorer.relations(expected), expected["relations"])
    assert not refused


def test_the_annotator_splits_what_does_not_fit_down_to_one_sentence(expected):
    runtime, refused = scarce_runtime("builtin", 50)
    annotator = BuiltinAnnotator(store.read_card(store.model_folder("builtin")), runtime)
    analyses = annotator.analyse(expected["sentences"]["words"].to_pylist())
    assert refused
    assert [each.heads for each in analyses] == expected["sentences"]["heads"].to_pylist()
    assert sum(len(each.mentions) for each in analyses) == len(expected["mentions"])
    with pytest.raises(RelweaveError, match="single sentence of 62 word pieces"):
        annotator.analyse([["word"] * 60])
