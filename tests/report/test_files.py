import re
import shutil
from collections import Counter
from pathlib import Path

import lxml.html
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.report import multiply
from pipelines import report
from schemas.errors import RelweaveError
from transforms import report as job
from transforms.report.excerpts import excerpt

SAMPLE = Path(__file__).parents[1] / "formats" / "output-3"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "out")


def written(folder, *arguments):
    assert report.main([str(folder), "--model", "none", *map(str, arguments)]) == 0
    return lxml.html.parse(folder / "report.html")


def test_a_large_run_is_counted_whole_and_sampled_evenly_and_says_so(folder):
    labels = pd.read_parquet(folder / "relations").relation.value_counts()
    multiply(folder, 40)
    page = written(folder, "--facts", 20 * len(labels))
    shown = Counter(page.xpath("//*[@id='rows']/tr/td[2]/text()"))
    assert shown == dict.fromkeys(labels.index, 20)
    assert len(page.xpath("//*[@id='rows']//mark[@class='subject']")) == shown.total()
    assert (
        f"A sample: {shown.total()} of {40 * labels.sum()} facts" in page.getroot().text_content()
    )
    totals = page.xpath("//*[@id='relations']//tr/td[1]/text()")
    assert list(map(int, totals)) == list(40 * labels)


def test_a_page_that_would_be_too_large_shows_less(folder, monkeypatch):
    multiply(folder, 40)
    monkeypatch.setattr(job, "_MOST_BYTES", 60_000)
    page = written(folder)
    assert (folder / "report.html").stat().st_size <= 60_000
    assert page.xpath("//*[@id='rows']/tr") and page.xpath("//*[@id='facts']/*[@class='sample']")


@given(st.text("ab 😀", max_size=30), st.data())
def test_an_excerpt_marks_every_span_and_nothing_else(text, data):
    edges = st.integers(0, len(text))
    spans = [(*sorted(each), "m") for each in data.draw(st.lists(st.tuples(edges, edges)))]
    pieces = excerpt(text, spans, len(text)) if any(a < b for a, b, _ in spans) else None
    if pieces:
        marks = [bool(piece.mark) for piece in pieces for _ in piece.text]
        assert "".join(piece.text for piece in pieces) == text
        assert marks == [any(a <= at < b for a, b, _ in spans) for at in range(len(text))]


def test_a_report_is_no_input_and_goes_with_its_tables(run, write, tmp_path):
    write("a.txt", "Ada Roth was born in Bern.")
    run("--input", tmp_path)
    written(tmp_path / "out")
    assert list(run("--input", tmp_path)["documents"].doc_id) == ["a.txt"]
    assert (tmp_path / "out/report.html").exists()
    write("b.txt", "Alto is based in Basel.")
    run("--input", tmp_path)
    assert not (tmp_path / "out/report.html").exists()


def test_someone_elses_report_is_kept(folder, run):
    (folder / "report.html").write_text("mine")
    with pytest.raises(RelweaveError, match="not written by Relweave"):
        written(folder)
    run("--stop_after", "pairs")
    assert (folder / "report.html").read_text() == "mine"


def test_a_bad_folder_or_gold_file_is_named(folder, write):
    with pytest.raises(RelweaveError, match="No doc_id of the gold"):
        written(folder, "--gold", write("g.jsonl", [{"text": "a", "relations": []}]))
    file = next((folder / "relations").iterdir())
    file.write_bytes(b"broken")
    with pytest.raises(RelweaveError, match=re.escape(file.name)):
        written(folder)
    with pytest.raises(RelweaveError, match="not a finished run"):
        written(folder / "nothing")
