"""What a cluster is asked for, read from the pipeline as it would be submitted."""

from dataclasses import replace

import apache_beam as beam
import pytest
import torch
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability import common_urns
from apache_beam.runners.portability.fn_api_runner import translations

from pipelines.extract import build
from schemas.card import EncoderSpec, Provenance, TrainingOptions
from schemas.errors import RelweaveError
from schemas.settings import Settings
from transforms.job import Shipment, plan_job
from transforms.stages import Train
from transforms.training_job import NetworkPlan, TrainingJob

L4 = "type:nvidia-l4;count:1;install-nvidia-driver"


@pytest.fixture
def plan(write, tmp_path):
    def plan_with(new_model=None, **options):
        inputs = [write("a.txt", "Ada Roth was born in Bern.")]
        return plan_job(inputs, str(tmp_path / "out"), Settings(**options), new_model=new_model)

    return plan_with


def training_of(settings, method="edt"):
    options = TrainingOptions(epochs=1, learning_rate=1, batch_pieces=1)
    network = NetworkPlan(EncoderSpec(), options, None, [], "") if method == "edt" else None
    return TrainingJob(method, [], [], "model", settings, Provenance(), network)


def hinted(pipeline):
    """Returns each step that asks for a GPU, or is fused with one that does, with the GPU."""
    proto = pipeline.to_runner_api()
    parts = proto.components
    urn = common_urns.resource_hints.ACCELERATOR.urn
    steps = [each for each in parts.transforms.values() if not each.subtransforms]
    found = {
        step.unique_name: hint.decode()
        for step in steps
        if step.environment_id
        and (hint := parts.environments[step.environment_id].resource_hints.get(urn))
    }
    fusable = [step for step in steps if step.spec.urn in translations.PAR_DO_URNS]
    for _ in fusable:
        for first in fusable:
            for second in fusable:
                names = first.unique_name, second.unique_name
                is_next = set(first.outputs.values()) & set(second.inputs.values())
                if is_next and (hint := found.get(names[0]) or found.get(names[1])):
                    found |= dict.fromkeys(names, hint)
    shuffles = ("Spread", "Leave the GPU")
    paths = {tuple(name.split("/")[:2]): hint for name, hint in found.items()}
    return {"/".join(path): hint for path, hint in paths.items() if path[1] not in shuffles}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"device": "cuda"}, {"Score/Infer": L4}),
        ({"device": "cuda", "accelerator": "type:other"}, {"Score/Infer": "type:other"}),
        ({"device": "cuda", "new_model": "model"}, {"Train/Fit": L4, "Score/Infer": L4}),
        ({"device": "cuda", "model": "none"}, {}),
        ({"device": "auto", "new_model": "model"}, {}),
    ],
)
def test_only_scoring_and_training_ask_for_a_gpu(plan, options, expected):
    job, tasks = plan(**options)
    pipeline = beam.Pipeline("FnApiRunner")
    build(pipeline, job, tasks, training_of(job.settings) if job.is_model_new else None)
    assert hinted(pipeline) == expected


def test_a_records_model_trains_without_a_gpu():
    pipeline = beam.Pipeline("FnApiRunner")
    pipeline | Train(training_of(Settings(device="cuda"), "records"))
    assert hinted(pipeline) == {}


def test_a_gpu_for_every_step_is_refused_beside_the_hint(plan):
    options = PipelineOptions([f"--dataflow_service_options=worker_accelerator={L4}"])
    with pytest.raises(RelweaveError, match="Give its value to --accelerator"):
        build(beam.Pipeline("FnApiRunner", options), *plan(device="cuda"))


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_on_a_cluster_with_no_gpu_only_scoring_fails(plan):
    job, tasks = plan(device="cuda", precision="fp32", ontology=("none",))
    job = replace(job, shipment=Shipment({}, {}))
    with (
        pytest.raises(Exception, match="PyTorch finds no GPU here"),
        beam.Pipeline("FnApiRunner") as pipeline,
    ):
        build(pipeline, job, tasks)
    done = [name for name in job.output.steps.folder.names() if name.endswith(".json")]
    assert {name.partition("-")[0] for name in done} == {"task", "read", "annotate"}
