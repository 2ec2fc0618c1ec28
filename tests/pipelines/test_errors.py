"""What a user can cause is said in a line or two, and a normal run prints only its own lines."""

import subprocess
import sys

import pytest

from pipelines import evaluate, extract, options, report, train
from schemas.errors import RelweaveError
from schemas.settings import Settings
from transforms.sources import find_sources

FACT = {"subject": "Ada Roth", "object": "Bern", "label": "born"}


@pytest.mark.parametrize(
    ("command", "arguments", "cause"),
    [
        (extract, ["--stop_after", "x"], "invalid choice"),
        (extract, ["--input", ""], "the path is empty"),
        (extract, ["--output", " "], "the path is empty"),
        (extract, ["a.jsonl"], "such as --input"),
        (extract, ["--encoding", "rot13"], "no text encoding"),
        (extract, ["--max_num_workers", "x"], "invalid int"),
        (train, ["--input", "a.jsonl", "--output", "foo://m"], "Protocol not known"),
        (train, ["--input", "a.jsonl", "--output", "a.jsonl"], "is a file"),
        (train, "--method records --input a.jsonl --output m --epochs 2".split(), "no part"),
        (evaluate, ["--input", "a.jsonl", "--model", "none", "--output", "a.jsonl"], "is a file"),
        (report, [], "OUTPUT_DIR"),
        (report, [".", "--facts", "0"], "--facts"),
        (report, ["."], "not a finished run"),
    ],
)
def test_an_error_is_one_line(write, monkeypatch, tmp_path, capsys, command, arguments, cause):
    write("a.jsonl", [{"text": "Ada Roth was born in Bern.", "relations": [FACT]}])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(options.logging, "basicConfig", lambda **_: None)
    with pytest.raises(SystemExit, match="2"):
        options.run_command(lambda: command.main(arguments))
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("Error: ") and cause in line


def test_a_run_and_its_report_print_no_noise(tmp_path):
    own = ("Compiling the model ", "read: ", "annotate: ", "score: ", "group: ")
    for arguments in (["pipelines.extract"], ["pipelines.report", "output"]):
        done = subprocess.run(
            [sys.executable, "-m", *arguments],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=True,
        )
        assert done.stdout.startswith("Wrote output")
        assert [line for line in done.stderr.splitlines() if not line.startswith(own)] == []


def test_gold_for_another_text_is_refused(run, write, tmp_path):
    run(
        "--input",
        write("a.jsonl", [{"id": 1, "Notes": "Tom Berg was born in Bath."}]),
        "--text_column",
        "notes",
    )
    gold = write(
        "gold.jsonl", [{"id": 1, "text": "Ada Roth was born in Bern.", "relations": [FACT]}]
    )
    with pytest.raises(RelweaveError, match="another text"):
        evaluate.main(["--input", gold, "--predictions", str(tmp_path / "out")])
    with pytest.raises(RelweaveError, match="another text"):
        report.main([str(tmp_path / "out"), "--gold", gold, "--text_column", "text"])


def test_labels_that_cannot_do_what_they_seem_to_are_pointed_out(write, tmp_path, caplog):
    labels = ["supplies"] * 10 + ["suplies"]
    text = "Ada Roth was born in Bern."
    path = write("a.jsonl", [{"text": text, "relations": [FACT | {"label": e}]} for e in labels])
    train.main(
        [
            "--method",
            "features",
            "--word_classes",
            "0",
            "--input",
            path,
            "--output",
            str(tmp_path / "m"),
        ]
    )
    evaluate.main(["--input", path])
    for warning in ("Is it 'supplies'?", "relate any two", "unknown to --model general: suplies"):
        assert warning in caplog.text


def test_a_glob_works_below_a_folder_with_brackets(write, tmp_path):
    for name in ("a1.txt", "a2.txt", "b.txt"):
        write(f"docs [2024]/sub/{name}", "x")
    found = find_sources([f"{tmp_path}/docs [2024]/s*/a[12].txt"], Settings())
    assert [each.name for each in found] == ["sub/a1.txt", "sub/a2.txt"]
