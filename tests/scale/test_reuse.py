"""A change redoes what it affects and no more, and always gives a clean run's tables."""

import json
import os
import shutil

import pytest

from model.store import SHIPPED
from transforms.readers.source import Source

pytestmark = pytest.mark.usefixtures("small_shards")


@pytest.fixture
def again(corpus, job, tables, tmp_path):
    """After a first run of four shards, runs once more. Returns the shards done in each stage."""
    folder = corpus(range(0, 80, 10))
    assert job(folder, tmp_path / "out").shards == 4

    def run_again(**options):
        manifest = job(folder, tmp_path / "out", **options)
        job(folder, tmp_path / "clean", **options)
        assert tables(tmp_path / "out") == tables(tmp_path / "clean")
        shutil.rmtree(tmp_path / "clean")
        return [manifest.shards - reused for reused in manifest.reused.values()]

    return run_again


def test_the_same_job_redoes_and_rewrites_nothing(again, tmp_path):
    def files():
        return {path: path.stat().st_ino for path in (tmp_path / "out").glob("[a-z]*/*")}

    before = files()
    assert again(max_reject_fraction=0.5, device="cpu") == [0, 0, 0, 0]
    assert files() == before


def test_settings_and_models_redo_their_own_stage_and_those_after(again, write, tmp_path):
    ontology = write("o.yaml", "concepts: {Year: {properties: {year: {pattern: '19..'}}}}")
    assert again(ontology=[ontology]) == [0, 0, 0, 4]
    write("o.yaml", "concepts: {Year: {properties: {year: {pattern: '19[0-4].'}}}}")
    assert again(ontology=[ontology]) == [0, 0, 0, 4]
    model = shutil.copytree(SHIPPED / "general", tmp_path / "model")
    card = json.loads((model / "card.json").read_text())
    (model / "card.json").write_text(json.dumps(card | {"threshold": 0.999}))
    assert again(model=str(model)) == [0, 0, 4, 4]
    assert again(mentions="given-only") == [0, 4, 4, 4]


def test_changed_files_redo_only_their_own_shards(again, corpus, write, tmp_path):
    write("in/0035.jsonl", [{"text": "Ben Roth runs Alto.", "new_column": 1}])
    assert again() == [1, 1, 1, 1]
    os.utime(tmp_path / "in/0020.jsonl")
    assert again() == [1, 0, 0, 0]
    file = tmp_path / "in/0070.jsonl"
    stamp = file.stat().st_mtime_ns
    file.write_text(file.read_text().replace("Rome", "Oslo"))
    os.utime(file, ns=(stamp, stamp))
    assert again() == [1, 1, 1, 1]
    file.unlink()
    assert again() == [1, 1, 1, 1]


def test_lost_or_cut_files_are_made_again(again, tmp_path):
    min((tmp_path / "out/relations").iterdir()).unlink()
    assert again() == [0, 0, 0, 0]
    min((tmp_path / "out/pairs").iterdir()).write_bytes(b"cut")
    next((tmp_path / "out/_relweave/steps").glob("score-*.json")).write_text("{")
    assert again() == [0, 1, 1, 0]
    shutil.rmtree(tmp_path / "out/_relweave")
    assert again() == [4, 4, 4, 4]


def test_the_work_folder_keeps_only_what_the_last_run_could_use(again, corpus, tmp_path):
    before = len(list((tmp_path / "out/_relweave").rglob("*")))
    again(mentions="given-only")
    again()
    assert len(list((tmp_path / "out/_relweave").rglob("*"))) == before


def test_a_file_that_could_not_be_read_is_tried_again(job, write, tmp_path, monkeypatch):
    source = write("a.txt", "Fine.")
    with monkeypatch.context() as patch:
        patch.setattr(Source, "open_bytes", lambda _: open("/no/such/disk"))  # noqa: SIM115, PTH123
        assert job(source, tmp_path / "out").row_counts["rejects"] == 1
    assert job(source, tmp_path / "out").row_counts["documents"] == 1


def test_changed_given_values_regroup_only_their_shard(again, write):
    def values(*years):
        lines = [{"doc": y[-2:], "concept": "Life", "property": "born", "text": y} for y in years]
        return write("values.jsonl", lines)

    assert again(values=values("1910", "1970")) == [0, 0, 0, 4]
    assert again(values=values("1910", "1960")) == [0, 0, 0, 1]


def test_an_output_inside_its_input_is_not_read(corpus, job):
    folder = corpus([1])
    assert job(folder, f"{folder}/out").row_counts == job(folder, f"{folder}/out").row_counts
