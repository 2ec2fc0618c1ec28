"""Input, output and models on an S3 server that the test starts."""

import fsspec
import pandas as pd
import pytest
from moto.server import ThreadedMotoServer

from model.store import SHIPPED
from pipelines import extract, train
from schemas.errors import RelweaveError
from schemas.settings import Settings
from transforms import lease
from transforms.job import plan_job


@pytest.fixture
def bucket(monkeypatch):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    for name, value in {
        "AWS_ENDPOINT_URL": "http://{}:{}".format(*server.get_host_and_port()),
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_EC2_METADATA_DISABLED": "true",
    }.items():
        monkeypatch.setenv(name, value)
    fsspec.get_filesystem_class("s3").clear_instance_cache()
    store = fsspec.filesystem("s3")
    store.mkdirs("data", exist_ok=True)
    yield store
    store.invalidate_cache()
    store.rm("data", recursive=True)
    server.stop()


def test_a_job_reads_writes_and_resumes_on_s3(bucket, corpus, job, tables, write, tmp_path):
    folder = corpus(range(3))
    bucket.put(f"{folder}/", "data/in/", recursive=True)
    bucket.put(f"{SHIPPED}/general/", "data/model/", recursive=True)
    command = ["--input", "s3://data/in", "--output", "s3://data/out", "--model", "s3://data/model"]
    assert extract.main([*command, "--max_reject_fraction", "1"]) == 0
    job(folder, tmp_path / "local")
    assert tables("s3://data/out", without=["source"]) == tables(
        tmp_path / "local", without=["source"]
    )

    bucket.pipe("data/in/more [1].txt", b"Ben Roth lives in Graz.")
    manifest = job("s3://data/in", "s3://data/out")
    assert (manifest.shards, manifest.reused["score"]) == (2, 1)
    assert "Graz" in set(pd.read_parquet("s3://data/out/relations").object)
    assert job("s3://data/out", "s3://data/again").row_counts == manifest.row_counts


def test_a_model_is_trained_from_and_to_s3(bucket, job, write):
    bucket.pipe("data/pages/a.txt", b"Bolt M4, 12 mm. Bolt M6, 30 mm.")
    sizes = [("M4", "12 mm"), ("M6", "30 mm")]
    records = [
        {"values": [{"property": "name", "text": name}, {"property": "size", "text": size}]}
        for name, size in sizes
    ]
    bucket.put(write("labels", [{"doc": "a.txt", "instances": records}]), "data/pages.jsonl")
    arguments = ["--method", "records", "--input", "s3://data/pages", "--output", "s3://data/bolts"]
    assert train.main(arguments) == 0
    job("s3://data/pages", "s3://data/out", ontology=["s3://data/bolts"], model="none")
    found = pd.read_parquet("s3://data/out/instances")
    assert list(zip(found["name"], found["size"], strict=True)) == sizes


def test_a_prefix_in_use_or_not_ours_or_in_no_bucket_is_refused(
    bucket, job, write, monkeypatch, request
):
    source = write("a.txt", "Fine.")
    with monkeypatch.context() as patch:
        patch.setattr(lease.socket, "gethostname", lambda: "far")
        far, _ = plan_job([source], "s3://data/busy", Settings())
    request.addfinalizer(far.output.lease.release)
    bucket.pipe("data/theirs/report.csv", b"mine")
    for output, message in [
        ("data/busy", "Another run is using"),
        ("data/theirs", "report.csv is no output of"),
        ("nobucket/out", "Cannot use the folder s3://nobucket/out"),
    ]:
        with pytest.raises(RelweaveError, match=message):
            job(source, f"s3://{output}")
