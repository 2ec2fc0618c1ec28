import fsspec
import pytest

from schemas.errors import RelweaveError
from schemas.settings import Settings
from transforms.readers import read_source
from transforms.sources import find_sources


def names(*inputs):
    return [source.name for source in find_sources(list(map(str, inputs)), Settings())]


def test_files_are_named_by_their_path_below_the_input(write, tmp_path):
    for name in (
        "a/report.txt",
        "b/report.txt",
        "b/.DS_Store",
        "b/.git/x.txt",
        "b/~$d.docx",
        "b/c.md",
    ):
        write(name, "x")
    assert names(tmp_path) == ["a/report.txt", "b/c.md", "b/report.txt"]
    assert names(tmp_path / "*/*.txt") == ["a/report.txt", "b/report.txt"]
    assert names(tmp_path / "a", tmp_path / "b") == ["a/report.txt", "c.md", "b/report.txt"]
    assert names(tmp_path / "a", tmp_path / "a/report.txt") == ["report.txt"]


def test_any_input_that_matches_nothing_is_an_error(write, tmp_path):
    with pytest.raises(RelweaveError, match=r"No file matches .*\*\.csv"):
        names(write("a.txt", "x"), tmp_path / "*.csv")


def test_a_url_is_read_through_fsspec():
    fsspec.filesystem("memory").pipe_file("/corpus/deep/a.txt", b"Hello")
    (source,) = find_sources(["memory://corpus"], Settings())
    assert [(each.doc_id, each.text) for each in read_source(source)] == [("deep/a.txt", "Hello")]
