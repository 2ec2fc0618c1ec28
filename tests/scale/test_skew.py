"""Large files spread over the workers, many files make few tasks, and limits refuse quickly."""

import gzip
import io
import json
import pickle
from itertools import pairwise

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.document import Reject
from schemas.settings import Settings
from transforms.job import plan_job
from transforms.readers import json as json_reader
from transforms.readers import pieces, source
from transforms.readers.ranges import LineRange

RECORDS = [{"text": f"Zürich {n}. " * (n % 7), "n": n} for n in range(60)]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]


def parquet():
    pq.write_table(pa.Table.from_pylist(RECORDS), sink := io.BytesIO(), row_group_size=7)
    return sink.getvalue()


@given(st.text("a\n\r", max_size=40), st.sets(st.integers(1, 40)))
def test_byte_ranges_give_each_line_once_and_whole(text, cuts):
    content = text.encode()
    bounds = pairwise(sorted({0, len(content), *(cut for cut in cuts if cut < len(content))}))
    parts = [io.BufferedReader(LineRange(io.BytesIO(content), *each), 3).read() for each in bounds]
    assert b"".join(parts) == content
    assert all(part.endswith(b"\n") for part in list(filter(None, parts))[:-1])


@pytest.mark.parametrize(
    ("name", "content", "is_cut"),
    [
        ("a.jsonl", "\ufeff" + "\r\n".join([*LINES[:40], "", "{bad", *LINES[40:]]), True),
        ("a.json", "\n".join(LINES) + "\n" * 900, True),
        ("a.parquet", parquet(), True),
        ("a.jsonl", "\n".join(LINES).encode("utf-16"), False),
    ],
    ids=["jsonl", "json", "parquet", "utf-16"],
)
def test_a_large_file_in_pieces_gives_the_same_ids_and_rejects(
    write, job, tables, tmp_path, monkeypatch, name, content, is_cut
):
    path, options = write(name, content), {"stop_after": "pairs"}
    assert job(path, tmp_path / "whole", **options).shards == 1
    monkeypatch.setattr(pieces, "PIECE_BYTES", 400)
    assert (job(path, tmp_path / "cut", **options).shards > 3) == is_cut
    assert tables(tmp_path / "cut") == tables(tmp_path / "whole")


def test_lines_added_to_a_large_file_leave_its_earlier_shards_alone(
    write, job, tmp_path, monkeypatch
):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 400)
    before = job(write("a.jsonl", "\n".join(LINES[:50]) + "\n"), tmp_path / "out")
    after = job(write("a.jsonl", "\n".join(LINES) + "\n"), tmp_path / "out")
    assert after.shards > before.shards > after.reused["annotate"] - 1 >= before.shards - 2 > 3


def test_the_job_holds_no_list_of_files(write, tmp_path):
    for number in range(3_000):
        write(f"in/{number % 3}/a-long-and-telling-name-{number}.txt", "Fine.")
    job, tasks = plan_job([str(tmp_path / "in")], str(tmp_path / "out"), Settings())
    assert 8 <= len(tasks) <= 32
    assert b"telling" not in pickle.dumps((job, tasks))
    assert sum(len(task.sources(job.output.steps, job.settings)) for task in tasks) == 3_000


def test_a_line_past_the_limit_is_a_reject_and_the_next_keeps_its_number(read, monkeypatch):
    for module in (source, json_reader):
        monkeypatch.setattr(module, "MAX_LINE_CHARACTERS", 50)
    first, long, last = read("a.jsonl", [{"text": "a"}, {"text": "b" * 500}, {"text": "c"}])
    assert (first.doc_id, last.doc_id) == ("a.jsonl:1", "a.jsonl:3")
    assert "line 2" in long.reason and "more than 50 characters" in long.reason
    assert "line 2 has more than" in read("a.csv", "text\n" + "b" * 500)[-1].reason


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.csv.gz", "a.conllu.gz"])
def test_a_file_that_unpacks_without_end_is_a_reject(read, monkeypatch, name):
    monkeypatch.setattr(source, "_ALWAYS_UNPACKED", 1_000)
    start = b"text\n" if "csv" in name else b""
    last = read(name, gzip.compress(start + b"\n" * 1_000_000))[-1]
    assert isinstance(last, Reject) and "500 times its size" in last.reason
