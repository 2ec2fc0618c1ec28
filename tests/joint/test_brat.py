import codecs
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from model.joint.standoff import Standoff
from pipelines import extract
from schemas.document import Document, Reject
from schemas.errors import RelweaveError
from schemas.settings import Settings
from transforms.corpus import read_corpus
from transforms.readers import read_source
from transforms.sources import find_sources

TEXT = "Título\nEl cáncer de pulmón y de mama afecta al tumor.\nÉl vino\n"
NOTES = (
    "T1\tConcept 10 26\tcáncer de pulmón\n"
    "T2\tConcept 10 16;29 36\tcáncer de mama\n"
    "T3\tConcept 10 16\tcáncer\n"
    "T4\tAction 37 43\tafecta\n"
    "T5\tConcept 47 52\ttumor\n"
    "T6\tReference 54 56\tÉl\n"
    "R1\tsubject Arg1:T4 Arg2:T2\t\n"
    "*\tsame-as T3 T5 T6\n"
    "E1\tAffect:T4 Theme:T5\n"
    "A1\tNegated T4\n"
    "#1\tAnnotatorNotes T1\ta note\n"
    "N1\tReference T1 Wiki:1\tlung\n"
    "R2\tcause Arg1:E1 Arg2:T1\n"
)
PHRASES = ["cáncer de pulmón", "cáncer de mama", "cáncer", "afecta", "tumor", "Él"]
LINKS = [("T4", "T2", "subject"), ("T3", "T5", "same-as"), ("T3", "T6", "same-as")]


def items(*inputs, **options):
    sources = find_sources(list(map(str, inputs)), Settings(**options))
    return [item for source in sources for item in read_source(source)]


def phrases(document):
    return [" ".join(document.text[a:b] for a, b in each.spans) for each in document.mentions]


@pytest.fixture
def folder(write):
    write("in/annotation.conf", "[entities]\n")
    write("in/a.ann", NOTES)
    return Path(write("in/a.txt", TEXT)).parent


@pytest.mark.parametrize(
    "inputs", [["."], ["a.txt"], ["a.ann"], ["*"], ["*.ann"], ["a.txt", "a.ann"]]
)
def test_a_pair_is_one_document_however_it_is_named(folder, inputs):
    (document,) = items(*(folder / each for each in inputs))
    assert (document.doc_id, document.text, document.unused_lines) == ("a.txt", TEXT, 5)
    assert phrases(document) == PHRASES
    assert Standoff.of(document).links == LINKS


def crlf_counted(notes):
    """The offsets of a tool that counts both characters of each line's end."""
    for old, new in [
        ("54 56", "56 58"),
        ("47 52", "48 53"),
        ("37 43", "38 44"),
        ("29 36", "30 37"),
    ]:
        notes = notes.replace(old, new)
    return notes.replace("10 26", "11 27").replace("10 16", "11 17")


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        (TEXT.replace("\n", "\r\n").encode(), NOTES.replace("\n", "\r\n").encode()),
        (TEXT.replace("\n", "\r\n").encode(), crlf_counted(NOTES).encode()),
        (codecs.BOM_UTF8 + TEXT.encode(), codecs.BOM_UTF8 + NOTES.encode()),
        (TEXT.encode("utf-16"), NOTES.replace("\n", "\n\n").encode("utf-16")),
        (TEXT.encode(), NOTES.replace("\t", " ").encode()),
        (TEXT.encode(), NOTES.replace(" ", "\xa0").encode()),
    ],
    ids=["crlf as one", "crlf as two", "marks", "utf-16", "spaces", "no-break spaces"],
)
def test_files_as_people_save_them(write, text, notes):
    write("in/A.ANN", notes)
    (document,) = items(Path(write("in/A.TXT", text)).parent)
    assert phrases(document) == PHRASES
    assert Standoff.of(document).links == LINKS


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("T9\tConcept 0 6\tTítulos", "T9 says 'Títulos', but the text at 0 6 is 'Título'"),
        ("T9\tConcept 60 900\tx", "60 900 is no span"),
        ("T1\tConcept 0 6\tTítulo", "T1 is defined twice"),
        ("R9\tsubject Arg1:T1 Arg2:T77", "it names T77"),
        ("T9\tConcept zero six", "this is no brat annotation"),
    ],
)
def test_a_faulty_line_is_named_and_the_rest_is_kept(write, folder, line, cause):
    write("in/a.ann", f"{NOTES}{line}\n")
    document, reject = items(folder)
    assert phrases(document) == PHRASES
    assert reject.reason.startswith("a.ann, line 14: ") and cause in reject.reason


def test_a_file_without_its_partner(write):
    (orphan,) = items(write("a.ann", NOTES))
    assert isinstance(orphan, Reject) and "no .txt file" in orphan.reason
    (alone,) = items(write("b.txt", TEXT), format="brat")
    assert alone.mentions is None and len(alone.blocks) == 4
    write("b.ann", "")
    assert items(write("b.txt", TEXT))[0].mentions is None


@given(st.text("TRE*#1 2;:\tArg\n\r", max_size=60))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_no_annotations_lose_the_text(write, folder, notes):
    write("in/a.ann", notes)
    assert isinstance(items(folder)[0], Document)


UNSCORED = "--annotator", "none", "--model", "none"


def test_writing_and_reading_again_keeps_all_spans_and_relations(run, folder, tmp_path, capsys):
    tables = run("--input", folder, *UNSCORED, "--brat_output", tmp_path / "brat")
    assert "5 brat lines were not used" in capsys.readouterr().out
    assert list(tables["sentences"].start) == [0, 7, 54]
    parts = tables["mentions"].set_index("mention_id").fragments
    assert [each["text"] for each in parts["T2"]] == ["cáncer", "de mama"] and parts["T1"] is None

    def content(name):
        (document,) = map(Standoff.of, read_corpus([str(name)], Settings()))
        spans = {each.id: (each.type, str(each.spans)) for each in document.mentions}
        links = {
            (spans[subject], spans[object_], label) for subject, object_, label in document.links
        }
        return document.text, set(spans.values()), links

    assert content(tmp_path / "brat") == content(tmp_path / "out") == content(folder)
    assert "subject\tArg1:Action, Arg2:Concept" in (tmp_path / "brat/annotation.conf").read_text()


def test_changed_annotations_are_read_again(run, write, folder):
    run("--input", folder, *UNSCORED)
    write("in/a.ann", NOTES + "T7\tAction 57 61\tvino\n")
    assert "vino" in set(run("--input", folder, *UNSCORED)["mentions"].text)


def test_any_id_and_any_mention_can_be_written(run, write, tmp_path):
    record = {"text": "Ada\r\nRoth", "entities": [{"start": 0, "end": 9, "type": "a person"}]}
    ids = ["../up", "A", "a", "a/b", "a b", ".hidden", "é" * 300]
    path = write("in.jsonl", [{"id": each, **record} for each in ids])
    run("--input", path, *UNSCORED, "--brat_output", tmp_path / "brat")
    documents = items(tmp_path / "brat")
    assert [phrases(each) for each in documents] == [["Ada Roth"]] * len(ids)
    assert len({each.doc_id.lower() for each in documents}) == len(ids)


def test_corrections_are_never_overwritten(folder, tmp_path):
    with pytest.raises(RelweaveError, match="choose a new or empty --brat_output"):
        extract.main(["--output", str(tmp_path / "out"), "--brat_output", str(folder)])
