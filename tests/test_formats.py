"""Folders that a release wrote must open in every later one. The samples are never rewritten."""

from pathlib import Path

import pandas as pd
import pytest

from pipelines.frames import extract
from schemas.card import MODEL_FORMAT
from schemas.manifest import OUTPUT_FORMAT

SAMPLES = Path(__file__).with_name("formats")


@pytest.mark.parametrize("version", range(1, OUTPUT_FORMAT + 1))
def test_an_output_folder_is_whole_as_input(run, version):
    sample = SAMPLES / f"output-{version}"
    tables = run("--input", sample, "--stop_after", "pairs", "--max_reject_fraction", "1")
    for name in ("documents", "sentences", "mentions", "pairs", "rejects"):
        written = pd.read_parquet(sample / name)
        assert len(written)
        pd.testing.assert_frame_equal(tables[name][written.columns], written)


@pytest.mark.parametrize("version", range(1, MODEL_FORMAT + 1))
def test_model_folders_still_give_their_results(monkeypatch, version):
    monkeypatch.chdir(SAMPLES / f"model-{version}")  # The cards name their encoder from here.
    tables = extract("Rosa sold Brill.", annotator="annotator", model="edt", precision="fp32")
    assert list(tables["sentences"].heads[0]) == [2, 0, 2, 2]
    facts = tables["relations"][["subject", "subject_type", "relation", "object"]]
    assert facts.values.tolist() == [["Rosa", "WHO", "seller_of", "Brill"]]
