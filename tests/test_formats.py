"""Folders that a release wrote must open in every later one. The samples are never rewritten."""

from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

from pipelines.frames import extract
from schemas.card import MODEL_FORMAT
from schemas.manifest import OUTPUT_FORMAT
from tests.pipelines.toy_corpus import examples

SAMPLES = Path(__file__).with_name("formats")


@pytest.mark.parametrize("version", range(1, OUTPUT_FORMAT + 1))
def test_an_output_folder_is_whole_as_input(run, tmp_path, version):
    sample = SAMPLES / f"output-{version}"
    tables = run("--input", sample, "--stop_after", "pairs", "--max_reject_fraction", "1")
    for name in ("documents", "sentences", "mentions", "pairs", "rejects"):
        assert len(tables[name])
        # Later formats add columns, and fields of `blocks`.
        schema = pq.read_schema(next((sample / name).iterdir()))
        found = pq.read_table(tmp_path / "out" / name, columns=schema.names).cast(schema)
        assert found.to_pylist() == pq.read_table(sample / name).to_pylist()


@pytest.mark.parametrize("version", range(1, OUTPUT_FORMAT + 1))
def test_an_output_folder_still_gives_its_records(run, version):
    sample = SAMPLES / f"output-{version}"
    tables = run(
        "--input", sample, "--ontology", "general", "listings", "--max_reject_fraction", "1"
    )
    assert set(pd.read_parquet(sample / "instances").name) == set(tables["instances"].name)


def test_a_records_folder_still_finds_and_groups():
    folder = str(SAMPLES / "model-1" / "records")
    text = "Bolts: 12 mm, red, blue, Type A17, 30 mm, grey, red, Type C52,"
    found = extract(text, ontology=folder, model="none")["instances"]
    assert found[["name", "size"]].values.tolist() == [["Type A17", "12 mm"], ["Type C52", "30 mm"]]


@pytest.mark.parametrize("version", range(1, MODEL_FORMAT + 1))
@pytest.mark.parametrize("precision", ["fp32", "auto"])
def test_model_folders_still_give_their_results(monkeypatch, version, precision):
    monkeypatch.chdir(SAMPLES / f"model-{version}")  # The cards name their encoder from here.
    annotator = "../model-1/annotator"  # Only relation models have changed since.
    tables = extract("Rosa sold Brill.", annotator=annotator, model="edt", precision=precision)
    assert list(tables["sentences"].heads[0]) == [2, 0, 2, 2]
    facts = tables["relations"][["subject", "subject_type", "relation", "object"]]
    assert facts.values.tolist() == [["Rosa", "WHO", "seller_of", "Brill"]]


@pytest.mark.parametrize(
    ("model", "score"), [("joint", 0.4077), ("features", 0.9633), ("kernel-sum", 0.9723)]
)
def test_joint_and_kernel_folders_still_give_their_scores(monkeypatch, model, score):
    monkeypatch.chdir(SAMPLES / "model-3")
    facts = extract(examples(["Rosa"])[1], model=model, precision="fp32")["relations"]
    assert facts[["subject", "relation", "object"]].values.tolist() == [
        ["Rosa", "maker_of", "Brill"]
    ]
    assert facts.score[0] == pytest.approx(score, abs=1e-3)
