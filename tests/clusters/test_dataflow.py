"""What `extract` submits to Dataflow. Each command runs in a network that has only loopback."""

import json
import re
import sys
from importlib import metadata
from pathlib import Path

import networkx as nx
import pytest
from apache_beam.portability.api import beam_runner_api_pb2 as protos

from schemas.settings import Settings
from transforms.job import plan_job
from transforms.shipping import ship_models, unpacked

pytestmark = pytest.mark.deploy
ROOT = Path(__file__).parents[2]
GROUP_BY_KEY = "beam:transform:group_by_key:v1"
ACCELERATOR = "beam:resources:accelerator:v1"
ONTOLOGIES = ("--ontology", "general", "listings")
IMAGE = "registry.example/relweave:1"
TRACE = """Traceback (most recent call last):
  File "transforms/storage.py", line 1, in explained
schemas.errors.RelweaveError: Cannot use the folder: it is full [while running 'Annotate']
"""


def staged(folder):
    job = json.loads((folder / "job.json").read_text())
    return job, protos.Pipeline.FromString((folder / "staging/pipeline.pb").read_bytes())


def packages(job):
    return [each["name"] for each in job["environment"]["workerPools"][0].get("packages", [])]


def primitives(pipeline):
    return [each for each in pipeline.components.transforms.values() if not each.subtransforms]


def fused_with(pipeline, name):
    """The steps that a step's elements reach with no shuffle between."""
    steps = [each for each in primitives(pipeline) if each.spec.urn != GROUP_BY_KEY]
    flow = nx.DiGraph()
    for step in steps:
        flow.add_edges_from((each, step.unique_name) for each in step.inputs.values())
        flow.add_edges_from((step.unique_name, each) for each in step.outputs.values())
    return nx.descendants(flow, name) & {step.unique_name for step in steps}


@pytest.fixture(scope="module")
def finished(submit, corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataflow")
    result = submit(folder, "run", "--input", corpus, *ONTOLOGIES)
    assert result.returncode == 0, result.stderr
    return folder


def test_what_is_staged_makes_the_tables_with_no_hub(
    finished, corpus, run, assert_same_tables, tmp_path
):
    run("--input", corpus, *ONTOLOGIES)
    assert_same_tables(finished / "out", tmp_path / "out")


def test_the_package_travels_with_the_launchers_versions(finished):
    job, _ = staged(finished)
    wheel = f"relweave-{metadata.version('relweave')}-py3-none-any.whl"
    assert sorted(packages(job)) == ["extra_packages.txt", wheel]
    (sent,) = metadata.distributions(path=[str(finished / "worker")])
    for name in ("apache-beam", "pydantic", "gcsfs"):
        assert f"{name}=={metadata.version(name)}" in sent.requires
    assert not any(each.startswith("pytest") for each in sent.requires)
    assert job["environment"]["sdkPipelineOptions"]["options"]["save_main_session"] is False


def test_a_shuffle_parts_scoring_from_annotating(finished):
    _, pipeline = staged(finished)
    fused = fused_with(pipeline, "Annotate/Annotate")
    assert any(name.startswith("Score/Spread/") for name in fused)
    assert not any(name.startswith("Score/Infer/") for name in fused)


def test_only_scoring_and_training_carry_the_gpu_hint(submit, training, tmp_path):
    result = submit(tmp_path, "fail", "--device", "cuda", *training)
    assert "Dataflow pipeline failed" in result.stderr

    _, pipeline = staged(tmp_path)
    environments = pipeline.components.environments
    hints = {
        "/".join(step.unique_name.split("/")[:2]): hint.decode()
        for step in primitives(pipeline)
        if step.environment_id
        and (hint := environments[step.environment_id].resource_hints.get(ACCELERATOR))
    }
    assert hints == dict.fromkeys(["Train/Fit", "Score/Infer"], Settings().accelerator)


def test_an_image_takes_the_place_of_the_package_and_files_stay_out_of_the_job(
    submit, finished, write, tmp_path
):
    for number in range(5_000):
        write(f"corpus/{number}.txt", "Ada Roth was born in Bern.")
    flags = ("--input", tmp_path / "corpus", *ONTOLOGIES)
    result = submit(tmp_path, TRACE, *flags, "--sdk_container_image", IMAGE, "--disk_size_gb", "99")
    assert result.returncode == 2
    assert result.stderr.splitlines()[-1] == "Error: Cannot use the folder: it is full"

    job, pipeline = staged(tmp_path)
    assert packages(job) == []
    for environment in pipeline.components.environments.values():
        assert protos.DockerPayload.FromString(environment.payload).container_image == IMAGE
    assert job["environment"]["workerPools"][0]["diskSizeGb"] == 99
    # The other job has 18 files. Not even a byte is added for each further one.
    assert pipeline.ByteSize() < staged(finished)[1].ByteSize() + 5_000
    sizes = [(each / "job.json").stat().st_size for each in (tmp_path, finished)]
    assert sizes[0] < sizes[1] + 5_000


def test_what_cannot_work_is_refused_in_one_line_before_anything_is_written(offline, tmp_path):
    cloud = "--project p --region r --temp_location gs://bucket/tmp"
    remote = "--input gs://bucket/in --output gs://bucket/out"
    cases = {
        remote: "Dataflow needs --project, --region, --temp_location",
        f"{remote} --project p --temp_location gs://bucket/tmp": "Dataflow needs --region",
        f"{remote} {cloud} --temp_location tmp": "--temp_location must be a gs:// URL, not tmp",
        f"{cloud} --input gs://bucket/in": "Dataflow's workers cannot reach output on",
        f"{cloud} {remote} --input file:///in": "Dataflow's workers cannot reach file:///in on",
        f"{cloud} {remote} --values v.csv": "Dataflow's workers cannot reach v.csv on",
        f"{cloud} {remote} --no_wait_until_finish": "--no_wait_until_finish is not supported",
        f"{cloud} {remote}": "Dataflow needs the gcp extra",
    }
    # One process tries them all, since each would import Beam again. The last lacks the extra.
    script = """
import contextlib, sys
from pipelines import extract, options
for flags in sys.argv[1:]:
    if flags == sys.argv[-1]:
        sys.modules["gcsfs"] = None
    with contextlib.suppress(SystemExit):
        options.run_command(lambda: extract.main(["--runner", "DataflowRunner", *flags.split()]))
"""
    lines = offline(sys.executable, "-c", script, *cases, cwd=tmp_path).stderr.splitlines()
    for line, expected in zip(lines, cases.values(), strict=True):
        assert line.startswith(f"Error: {expected}")
    assert not list(tmp_path.iterdir())


def test_a_worker_with_the_images_cache_fetches_nothing(prefetched, monkeypatch, tmp_path):
    settings = Settings(ontology=("general", "listings"))
    job = ship_models(plan_job([str(ROOT / "pipelines/example")], str(tmp_path), settings)[0])
    for file in tmp_path.glob("_relweave/steps/model-*"):
        file.unlink()
    monkeypatch.setenv("RELWEAVE_CACHE", str(prefetched))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # Else `unpacked` sets it for all later tests.
    assert unpacked(job).shipment is None


def test_the_image_and_the_job_server_have_the_sdks_version():
    version = metadata.version("apache-beam")
    dockerfile = (ROOT / "Dockerfile").read_text()
    assert re.findall(r"(?:_sdk:|apache-beam==)([\d.]+)", dockerfile) == [version, version]
    assert f"<version>{version}</version>" in (ROOT / "tests/clusters/pom.xml").read_text()
