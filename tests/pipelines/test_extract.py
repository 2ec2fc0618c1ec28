import gzip
import json
import subprocess
import sys
import time
from pathlib import Path

import apache_beam as beam
import pandas as pd
import psutil
import pytest
import torch
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from pipelines.extract import build
from pipelines.frames import extract
from schemas.errors import RelweaveError
from schemas.settings import Settings
from schemas.tables import SCHEMAS
from transforms.job import plan_job

NEWS = "Nils Berg founded Arcwell Systems in 1999. Arcwell Systems is headquartered in Oslo."


def assert_same(left, right, names):
    for name in names:
        pd.testing.assert_frame_equal(left[name], right[name])


def test_the_bare_command_fills_every_table_quietly_and_listens_nowhere(tmp_path):
    command = [sys.executable, "-m", "pipelines.extract", "--runner", "DirectRunner"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    listening = []
    with psutil.Popen(command, cwd=tmp_path, **pipes) as process:
        while process.poll() is None:
            time.sleep(0.05)
            try:
                for each in (process, *process.children(recursive=True)):
                    listening += [c for c in each.net_connections() if c.status == "LISTEN"]
            except psutil.Error:
                continue
        out, err = process.communicate()
    assert (process.returncode, listening) == (0, []), err
    assert all(
        line.startswith(("Compiling", "read", "annotate", "score", "group"))
        for line in err.splitlines()
    )
    assert "pandas.read_parquet('output/relations')" in out

    tables = {name: pd.read_parquet(tmp_path / "output" / name) for name in SCHEMAS}
    assert [name for name, table in tables.items() if table.empty] == ["rejects"]
    manifest = json.loads((tmp_path / "output/_manifest.json").read_text())
    assert manifest["row_counts"] == {name: len(table) for name, table in tables.items()}
    facts = tables["relations"][["subject", "relation", "object"]].values.tolist()
    assert ["Halvard Marine", "founded_by", "Ingrid Solheim"] in facts
    assert tables["instances"].concept.value_counts()["Listing"] == 5
    assert set(tables["instances"].concept) == {"Person", "Organization", "Listing"}
    texts = tables["documents"].set_index("doc_id").text
    for row in tables["relations"].itertuples():
        assert texts[row.doc_id][row.object_start : row.object_end] == row.object


def test_one_compressed_file_is_spread_over_shards_with_the_same_result(write, run, tmp_path):
    records = [{"id": n % 700, "text": NEWS.replace("1999", str(1300 + n))} for n in range(1000)]
    lines = "".join(json.dumps(record) + "\n" for record in records)
    tables = run("--input", write("a.jsonl.gz", gzip.compress(lines.encode())))
    assert len(list((tmp_path / "out/documents").iterdir())) > 1
    assert tables["documents"].doc_id.is_unique
    in_memory = extract(records)
    assert_same(tables, in_memory, ["sentences", "mentions", "pairs", "instances"])
    pd.testing.assert_frame_equal(tables["relations"], in_memory["relations"], atol=0.01)


def test_a_run_that_stops_after_pairs_is_input_for_scoring(write, run, tmp_path):
    write("in/a.jsonl", [{"text": NEWS, "year": 2001}, {"text": ""}, {"txt": "broken"}])
    write("in/b.md", "## Hotel Aurora\n\nPhone: +47 22 11 00 01")
    options = ["--max_reject_fraction", "0.5", "--ontology", "general", "listings"]
    stopped = run("--input", tmp_path / "in", "--stop_after", "pairs", *options, output="pairs")
    assert len(stopped["pairs"])
    assert stopped["relations"].empty
    resumed = run("--input", tmp_path / "pairs", *options, output="resumed")
    assert_same(resumed, run("--input", tmp_path / "in", *options), SCHEMAS)
    assert "Hotel Aurora" in set(resumed["instances"].name)


def test_a_second_run_leaves_nothing_of_the_first_and_all_of_the_users(write, run, tmp_path):
    write("in/a/report.txt", NEWS)
    write("in/b/report.txt", "Ada Roth was born in Bern.")
    assert list(run("--input", tmp_path / "in")["documents"].doc_id) == [
        "a/report.txt",
        "b/report.txt",
    ]
    notes = write("out/notes.txt", "mine")
    hidden = write("out/relations/.DS_Store", "mine")
    tables = run("--input", tmp_path / "in/b", "--direct_num_workers", "1")
    assert {doc_id for table in tables.values() for doc_id in table.doc_id} == {"report.txt"}
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        *SCHEMAS,
        "_manifest.json",
        "_relweave",
        "notes.txt",
    }
    assert Path(notes).read_text() == Path(hidden).read_text() == "mine"


def test_rejects_are_shown_and_too_many_fail_the_command(write, run, capsys):
    source = write("a.jsonl", '{"text": "One."}\n{"text": \n{"text": "Three."}\n')
    tables = run("--input", source, status=1)
    assert (len(tables["documents"]), len(tables["rejects"])) == (2, 1)
    assert "a.jsonl, line 2: not valid JSON" in capsys.readouterr().out


def test_given_trees_are_kept_and_missing_ones_are_parsed(write, run):
    def sentence(heads):
        words = zip(["Ada", "lives", "in", "Bern"], heads, strict=True)
        rows = (f"{n}\t{w}\t_\t_\t_\t_\t{h}\t_\t_\t_\n" for n, (w, h) in enumerate(words, 1))
        return "".join(rows) + "\n"

    source = write("a.conllu", sentence([0, 1, 2, 3]) + sentence("____"))
    tables = run("--input", source)
    assert tables["sentences"].heads.map(list).tolist() == [[0, 1, 2, 3], [2, 0, 4, 2]]
    assert list(tables["pairs"].subject_distances[0]) == [0, 1, 2, 3]
    assert list(tables["mentions"].text) == ["Ada", "Bern"] * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--ontolgy", "x"], "Did you mean --ontology"),
        (["--job_nam=x"], "Did you mean --job_name"),
        (["--model", "genral"], "no model 'genral'"),
        (["--model", "builtin"], "holds an annotator"),
        (["--ontology", "hotels"], "no ontology 'hotels'"),
        (["--format", "xls"], "no format 'xls'"),
        (["--input", "missing/*.txt"], "No file matches"),
        (["--language", "de", "--model", "general"], "trained on 'en'"),
        (["--runner", "NoRunner"], "NoRunner"),
        pytest.param(
            ["--device", "cuda"],
            "no GPU",
            marks=pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU"),
        ),
    ],
)
def test_a_bad_option_stops_the_job_before_it_starts(write, run, tmp_path, options, message):
    with pytest.raises(RelweaveError, match=message):
        run("--input", write("a.txt", NEWS), *options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["relations/mine.parquet", "_manifest.json", "notes.txt"])
def test_a_folder_with_someone_elses_tables_is_refused(write, run, tmp_path, name):
    write(f"out/{name}", "{}")
    with pytest.raises(RelweaveError, match="Relweave"):
        run("--input", write("a.txt", NEWS))
    assert (tmp_path / "out" / name).read_text() == "{}"


def test_an_output_that_cannot_be_written_is_a_clear_error(write, run):
    with pytest.raises(RelweaveError, match=r"Cannot use the folder .*a\.txt/out"):
        run("--input", write("a.txt", NEWS), output="a.txt/out")


def test_the_stages_run_in_a_users_pipeline_on_any_filesystem_with_bundles_repeated(write):
    job, tasks = plan_job([write("a.txt", NEWS)], "memory://results", Settings())
    with beam.Pipeline(FnApiRunner(bundle_repeat=1), PipelineOptions([])) as pipeline:
        build(pipeline, job, tasks)
    relations = pd.read_parquet("memory://results/relations")
    assert list(relations.object) == list(extract(NEWS)["relations"].object)


def test_another_runner_does_the_work_itself_and_takes_beams_options(write, run):
    options = ["--runner", "FnApiRunner", "--job_name", "facts"]
    tables = run("--input", write("a.txt", NEWS), *options, output="out [1]")
    assert "Oslo" in set(tables["relations"].object)
