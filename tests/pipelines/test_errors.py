"""What a user can cause is said in a line or two, and a normal run prints only its own lines."""

import subprocess
import sys

import pytest

from pipelines import evaluate, extract, options, report, train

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
