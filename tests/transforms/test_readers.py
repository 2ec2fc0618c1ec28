import bz2
import csv
import gzip
import io
import json
import lzma

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from schemas.document import Document, GoldRelation, Mention, Reject
from transforms.readers import FORMATS

reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])

ROWS = [("1", "Zoë, the “boss”; she left."), ("2", 'He said "no".\nTwice.')]


def as_csv(rows, delimiter=",", header=("id", "text")):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([header, *rows])
    return file.getvalue()


def as_parquet(frame):
    return frame.to_parquet()


def summary(items):
    return [
        (each.doc_id, each.text if isinstance(each, Document) else each.reason) for each in items
    ]


def conllu(*rows, comments=""):
    """Each row is "id form head", and perhaps the last column."""
    cells = ([*row.split(), "_"] for row in rows)
    lines = (f"{c[0]}\t{c[1]}\t_\tX\t_\t_\t{c[2]}\tdep\t_\t{c[3]}\n" for c in cells)
    return comments + "".join(lines) + "\n"


LINES = "".join(json.dumps({"id": int(id_), "text": text}) + "\n" for id_, text in ROWS)
SAME_TABLE = {
    "a.csv": as_csv(ROWS),
    "semicolons.CSV": as_csv(ROWS, ";", (" ID", "Text ")),
    "titled.csv": "Export of 3 May,\n,\n\n" + as_csv([ROWS[0], ("", ""), ROWS[1]]) + "\n\n",
    "excel.csv": ("sep=;\r\n" + as_csv(ROWS, ";")).encode("utf-8-sig"),
    "spaced.csv": as_csv(ROWS).replace(',"', ', "').replace("id,text", "id, text"),
    "a.tsv": as_csv(ROWS, "\t"),
    "unicode.tsv": as_csv(ROWS, "\t").encode("utf-16"),
    "a.jsonl": LINES,
    "windows [1].jsonl": ("\n" + LINES.replace("\n", "\r\n\r\n")).encode("utf-8-sig"),
    "lines.json": LINES,
    "list.json": json.dumps([{"Id": float(id_), "TEXT": text} for id_, text in ROWS], indent=1),
    "a.jsonl.gz": gzip.compress(LINES.encode()),
    "a.jsonl.BZ2": bz2.compress(LINES.encode()),
    "a.csv.xz": lzma.compress(as_csv(ROWS).encode()),
    "a.parquet": as_parquet(pd.DataFrame(ROWS, columns=["id", "text"], index=[7, 3])),
    "a.parquet.gz": gzip.compress(as_parquet(pd.DataFrame(ROWS, columns=["id", "text"]))),
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_one_table_reads_the_same_however_it_was_saved(read, name):
    documents = read(name, SAME_TABLE[name])
    assert summary(documents) == ROWS
    assert documents[0].carried == {}


@reusing_files
@given(st.lists(st.text(st.characters(codec="utf-8")), min_size=1), st.sampled_from(",;\t|"))
def test_any_text_survives_a_csv_file(read, texts, delimiter):
    rows = [(str(number), text) for number, text in enumerate(texts)]
    assert summary(read("a.csv", as_csv(rows, delimiter))) == rows


@reusing_files
@given(
    st.binary() | st.text('{}[]":,\t\n#1-_<>e/ textid').map(str.encode),
    st.sampled_from(list(FORMATS)[:-1]),
)
def test_any_bytes_give_documents_or_rejects_that_name_the_file(read, content, format_):
    items = read("odd.dat", content, format=format_)
    assert items
    for item in items:
        assert (
            item.reason.startswith("odd.dat")
            if isinstance(item, Reject)
            else item.text.encode() is not None
        )


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b'{"text": "cut', "not valid JSON"),
        (b"[1]", "expected an object"),
        (b'{"body": "x"}', "--text_column"),
        (b'{"text": null}', "null"),
        (b'{"text": "caf\xe9"}', "--encoding"),
        (rb'{"text": "Hi \ud83d"}', "after 'Hi ' is not valid; it is half"),
        (b"[" * 100_000, "JSON"),
        (b'{"text": "ab", "entities": [{"start": 1, "end": 9}]}', "not inside"),
        (b'{"text": "ab", "entities": [{"start": 1}]}', "entities.0.end"),
        (b'{"text": "ab", "relations": [{"subject": "c", "object": "b", "label": "x"}]}', "'c'"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_broken_line_is_one_reject_between_two_documents(read, bad, cause):
    first, reject, last = read("a.jsonl", b'{"text": "a"}\n' + bad + b'\n{"text": "c"}')
    assert summary([first, last]) == [("a.jsonl:1", "a"), ("a.jsonl:3", "c")]
    assert reject.reason.startswith("a.jsonl, line 2: ")
    assert cause in reject.reason


@pytest.mark.parametrize("bad", ['2,"never closed', "2,one, two", '2,"a"b'])
def test_a_broken_row_is_one_reject_between_two_documents(read, bad):
    first, reject, last = read("a.csv", f"id,text\n1,a\n{bad}\n3,c\n")
    assert summary([first, last]) == [("1", "a"), ("3", "c")]
    assert reject.reason.startswith("a.csv, line 3: ")


def test_quotes_in_an_unquoted_tsv_file_stay_in_the_text(read):
    rows = [("1", '"Yes," she said.'), ("2", '"Open'), ("3", "c"), ("4", 'Six feet 2"')]
    assert summary(read("a.tsv", "id\ttext\n" + "".join(f"{a}\t{b}\n" for a, b in rows))) == rows


@pytest.mark.parametrize(("count", "missing"), [(9000, 2000), (20, 8)])
def test_a_truncated_archive_keeps_what_came_before(read, count, missing):
    lines = "".join(json.dumps({"text": f"Line {n * n}"}) + "\n" for n in range(count))
    *documents, reject = read("a.jsonl.gz", gzip.compress(lines.encode())[:-missing])
    assert [each.text for each in documents] == [f"Line {n * n}" for n in range(len(documents))]
    assert f"after {len(documents):,} records" in reject.reason


def test_another_encoding_is_refused_until_it_is_named(read):
    content = "One.\nZoë left.".encode("cp1252")
    assert "'Zo' on line 2" in read("a.txt", content)[0].reason
    assert read("a.txt", content, encoding="cp1252")[0].text == "One.\nZoë left."
    assert read("a.html", b"<meta charset=windows-1252><p>" + content)[0].text == "One. Zoë left."


def test_annotated_json_lines(read):
    record = {
        "text": "Kim runs Alto.",
        "entities": [
            {"id": 1, "start": 0, "end": 3, "type": "PERSON"},
            {"id": 2, "start": 9, "end": 13},
        ],
        "relations": [{"subject": 2, "object": 1, "label": "ceo"}],
        "labelled_for": ["ceo"],
        "source": "wire",
    }
    annotated, tweet = read("a.jsonl", [record, {"text": "Hi", "entities": {"urls": []}}])
    assert annotated.mentions == [Mention("1", 0, 3, "PERSON"), Mention("2", 9, 13, "ENTITY")]
    assert annotated.gold_relations == [GoldRelation(9, 13, 0, 3, "ceo")]
    assert (annotated.labelled_for, annotated.carried) == (["ceo"], {"input_source": "wire"})
    assert (tweet.mentions, tweet.carried) == (None, {"entities": {"urls": []}})


def test_conllu_words_entities_and_documents(read):
    rows = ["1 Ana 2 NER=S-PER", "2 sale 0", "3-4 del _", "3 de 5", "4 el 5", "4.1 x _"]
    rows += ["5 Prado 2 SpaceAfter=No|NER=B-LOC", "6 . 2"]
    second = conllu("1 Old 2 Entity=(1-place-new", "2 Town 0 Entity=(2-object)1)")
    content = conllu(*rows, comments="# newdoc id = d1\n") + second
    document, other = read("a.conllu", content + conllu("1 Hi _", comments="# newdoc\n"))
    assert (document.doc_id, document.text) == ("d1", "Ana sale del Prado. Old Town")
    assert document.sentences[0].word_starts == [0, 4, 9, 9, 13, 18]
    assert document.sentences[0].heads == [2, 0, 5, 5, 2, 2]
    assert [(document.text[m.start : m.end], m.type) for m in document.mentions] == [
        ("Ana", "PER"),
        ("Prado", "LOC"),
        ("Old Town", "place"),
        ("Town", "object"),
    ]
    assert (other.doc_id, other.sentences[0].heads, other.mentions) == ("a.conllu:14", None, None)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (conllu("1 a 2", "2 b 1"), "cycle"),
        (conllu("1 a 7"), "head 7"),
        (conllu("1 a 0", "3 b 1"), "numbered"),
        ("1 a b\n\n", "10 columns"),
    ],
)
def test_a_broken_conllu_sentence_is_one_reject(read, bad, cause):
    first, reject, last = read("a.conllu", conllu("1 a 0") + bad + conllu("1 c 0"))
    assert (first.text, last.text) == ("a", "c")
    assert reject.reason.startswith("a.conllu, line 3: ")
    assert cause in reject.reason


def test_semeval_with_and_without_labels(read):
    content = (
        '1\t"The <e1>spark</e1> lit a "big" <e2>fire</e2>."\r\nCause-Effect(e1,e2)\r\n'
        "Comment:\r\n\r\n"
        '2\t"No <e1>marks</e1>."\nOther\nComment: x\n\n3\t"A <e1>cup</e1> of <e2>tea</e2>."\n'
    )
    labelled, reject, bare = read("a.TXT", content, format="semeval")
    assert labelled.text == 'The spark lit a "big" fire.'
    assert labelled.gold_relations == [GoldRelation(4, 9, 22, 26, "Cause-Effect(e1,e2)")]
    assert reject.reason == "a.TXT, line 5: no words are marked with <e2> and </e2>"
    assert (bare.doc_id, bare.asked_pair, bare.gold_relations) == ("3", ["e1", "e2"], None)


@pytest.mark.parametrize("format_", [None, "tacred"])
def test_tacred(read, format_):
    example = {
        "id": "t1",
        "relation": "per:employee_of",
        "token": ["Kim", "-LRB-", "Alto", "Ltd", "-RRB-"],
        **{"subj_start": 0, "subj_end": 0, "obj_start": 2, "obj_end": 3, "subj_type": "PERSON"},
        "stanford_pos": ["NNP", "-LRB-", "NNP", "NNP", "-RRB-"],
        "stanford_head": [0, 4, 4, 1, 4],
    }
    document, reject = read(
        "a.json", json.dumps([example, example | {"obj_end": 5}]), format=format_
    )
    assert document.text == "Kim ( Alto Ltd )"
    assert document.sentences[0].heads == [0, 4, 4, 1, 4]
    assert document.sentences[0].upos[:2] == ["PROPN", "PUNCT"]
    assert document.gold_relations == [GoldRelation(0, 3, 6, 14, "per:employee_of")]
    assert reject.reason.startswith("a.json, row 2: obj_start")


def test_html_gives_its_visible_text_and_no_line_crosses_a_block(read):
    page = """<title>T</title><style>p {}</style><nav>Home</nav><h1>Fish &amp; <i>chips</i></h1>
    <p>One <b>t</b>wo&nbsp; three<br>four<script>x()</script><span hidden>no</span><!-- no -->
    <ul><li>five<li>six</ul></html>seven"""
    (document,) = read("a.html", page)
    assert document.text == "Home Fish & chips One two three four five six seven"
    lines = [document.text[b.start : b.end] for b in document.blocks if b.kind == "line"]
    assert lines == ["Fish & chips", "One two three", "four", "five", "six", "seven"]


def test_cells_know_their_column_through_spans(read):
    page = """<table><tr><th colspan=3>Title<tr><th>A<th>B<th>C
    <tr><td rowspan=2>a<td colspan=2>b<tr><td>b2<td>c2</table>"""
    (document,) = read("a.html", page)
    cells = [(document.text[b.start : b.end], b.header) for b in document.blocks if b.header]
    assert cells == [("a", "A"), ("b", "B"), ("b2", "B"), ("c2", "C")]


def test_markdown_gives_its_rendered_text(read):
    (document,) = read("a.md", "---\ntitle: x\n---\n# A\n\n[Kim](http://x.example) *runs*\nAlto.")
    assert document.text == "A Kim runs Alto."


@pytest.mark.parametrize(("name", "level"), [("a.html", "<div>"), ("a.md", "> ")])
def test_deep_nesting_is_read_whole_or_refused(read, name, level):
    assert read(name, level * 90 + "deep")[0].text == "deep"
    for depth in (5000, 1_000_000):
        assert "nested" in read(name, level * depth + "deep")[0].reason
