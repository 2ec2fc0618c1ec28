"""Files as people save them give the clean file's result, and damaged ones a clear reject."""

import json
import random
import re
from dataclasses import replace

import pytest

from model.records.ontologies import load_ontology
from pipelines.frames import extract
from schemas.document import Document, Reject
from schemas.errors import BadInput, RelweaveError
from schemas.settings import Settings
from tests.transforms.samples import FACT, RECORDS, TEXTS, damaged, pdf_file, word_file
from transforms.annotate import annotate
from transforms.corpus import read_corpus, with_gold_relations
from transforms.given import read_values
from transforms.labels import read_labelled
from transforms.readers import FORMATS
from transforms.readers.semeval import read_answers
from transforms.sources import find_sources

SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16, big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "empty lines around": lambda text: f"\n\n{text}\n\n".encode(),
}
VALUE = {"doc": "a.txt", "concept": "Person", "property": "name", "text": "Zoë Müller"}
LABELS = {"doc": "a.txt", "instances": [{"concept": "Person", "values": [VALUE]}]}
ONTOLOGY = "concepts:\n  Café:\n    properties:\n      name: {pattern: 'é{2}', terms: [a, b]}\n"


@pytest.fixture
def source(write):
    def written(name, content, **options):
        write("in [1]/a.txt", FACT)
        settings = Settings(format="semeval" if "semeval" in name.lower() else None, **options)
        return find_sources([write(f"in [1]/{name}", content)], settings)[0]

    return written


def items(source):
    return list(FORMATS[source.format].read(source))


def meaning(documents):
    return [
        (each.doc_id.lower(), each.text.split(), each.mentions, each.gold_relations, each.sentences)
        for each in documents
    ]


@pytest.mark.parametrize("name", TEXTS)
def test_however_a_file_is_saved_it_reads_the_same(source, name):
    clean = meaning(items(source(name, TEXTS[name])))
    for saved in SAVED.values():
        assert meaning(items(source(name, saved(TEXTS[name])))) == clean
    assert (
        meaning(
            items(source(name.upper().replace(".ANN", ".ann").replace("A.", "a."), TEXTS[name]))
        )
        == clean
    )


@pytest.mark.parametrize("name", sorted(TEXTS.keys() - {"a.xml"}))
def test_windows_1252_is_named_as_the_cause_and_read_when_given(source, name):
    content, clean = TEXTS[name].encode("cp1252"), meaning(items(source(name, TEXTS[name])))
    try:
        reason = next(e.reason for e in items(source(name, content)) if isinstance(e, Reject))
    except BadInput as error:
        reason = str(error)
    assert "--encoding" in reason
    if name != "a.ann":  # Its text file is UTF-8 here.
        assert meaning(items(source(name, content, encoding="cp1252"))) == clean


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_list_stands_for_json_lines(source, indent):
    def listed(records):
        return source("b.jsonl", json.dumps(records, indent=indent))

    assert meaning(items(listed(RECORDS))) == meaning(items(source("a.jsonl", TEXTS["a.jsonl"])))
    assert read_values(listed([VALUE]))[0]["text"].to_pylist() == ["Zoë Müller"]
    page = source("a.txt", FACT).url
    assert len(read_labelled([page], [listed([LABELS]).url], Settings())[1][0].records) == 1


def test_a_first_line_that_is_a_list_spoils_only_itself(source):
    kinds = map(type, items(source("a.jsonl", "[1]\n" + TEXTS["a.jsonl"])))
    assert list(kinds) == [Reject, Document, Document]


def test_keys_and_labels_are_the_same_in_any_case(source):
    labelled = RECORDS[0]
    shouted = {key.title(): value for key, value in labelled.items()}
    shouted["Relations"] = [labelled["relations"][0] | {"label": " Place_Of_Birth "}]
    url = source("b.jsonl", [shouted, labelled, labelled]).url
    documents = with_gold_relations(read_corpus([url], Settings()), "--input")
    assert [fact.label for each in documents for fact in each.gold_relations] == [
        "place_of_birth"
    ] * 3


def test_gold_labels_match_a_models_in_any_case(write, scores):
    gold = RECORDS[0] | {"relations": [{"subject": 1, "object": 2, "label": "PLACE_OF_BIRTH"}]}
    assert scores("--input", write("gold.jsonl", [gold]), "--metric", "overlap")["recall"] == 1


def test_record_labels_are_spelt_as_the_ontology_has_them(source):
    typed = LABELS | {
        "instances": [{"concept": "ＰERSON", "values": [VALUE | {"property": "Name"}]}]
    }
    files = [source("a.txt", FACT).url], [source("b.jsonl", [typed]).url]
    ((record,),) = (
        e.records for e in read_labelled(*files, Settings(), load_ontology(["general"]))[1]
    )
    assert (record.concept, record.values[0].property) == ("Person", "name")


@pytest.mark.parametrize("line", ["{}\t{}\n", "{};{}\r\n", '"{}","{}"\n,\n'])
def test_answers_may_have_any_separator(source, line):
    answers = {"1": "Cause-Effect(e1,e2)", "2": "Other"}
    content = "".join(line.format(*each) for each in answers.items())
    assert read_answers(source("key.txt", content)) == answers
    with pytest.raises(BadInput, match="header"):
        read_answers(source("key.txt", line.format("id", "label") + content))


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_ontologies_and_values_read_the_same(source, saved):
    clean = load_ontology([source("a.yaml", ONTOLOGY).url])
    assert load_ontology([source("A.YML", saved(ONTOLOGY)).url]) == clean
    values, rejects = read_values(source("v.jsonl", saved(json.dumps(VALUE, ensure_ascii=False))))
    assert (values["text"].to_pylist(), rejects) == (["Zoë Müller"], [])


@pytest.mark.parametrize(
    "marks",
    [("<b>", "</b>"), ('<A href="/x?a=1">', "</A><br/>"), ("\x1b[1;32m", "\x1b[0m"), ("**", "**")],
)
def test_markup_that_was_left_in_a_text_is_no_part_of_a_name(marks):
    text = "{0}Ada Roth{1} was born in {0}Bern{1}.".format(*marks)
    tables = extract(text)
    assert tables["documents"].text[0] == text
    assert tables["relations"][["subject", "object"]].values.tolist() == [["Ada Roth", "Bern"]]


@pytest.mark.parametrize("name", [*TEXTS, "a.docx", "a.pdf"])
def test_damage_gives_documents_that_can_be_used_or_a_reason(source, name):
    choose, documents = random.Random(0), []
    clean = pdf_file() if name == "a.pdf" else TEXTS.get(name, "").encode()
    for _ in range(8 if name == "a.docx" else 120):
        content = damaged(clean, choose) if clean else word_file(lambda xml: damaged(xml, choose))
        try:
            documents += [e for e in items(source(name, content)) if isinstance(e, Document)]
        except BadInput as error:
            assert str(error)
    numbered = [replace(each, doc_id=str(number)) for number, each in enumerate(documents)]
    tables, _ = annotate(numbered, Settings(annotator="none", model="none"))
    assert len(tables["documents"]) + len(tables["rejects"]) == len(documents) > 0
    assert not [
        each for each in tables["rejects"]["reason"].to_pylist() if re.search(r"\wError", each)
    ]


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_damage_to_an_ontology_values_or_labels_is_explained(source):
    choose, page = random.Random(0), source("a.txt", FACT).url
    readers = {
        ONTOLOGY: lambda file: load_ontology([file.url]),
        json.dumps(VALUE): read_values,
        json.dumps(LABELS): lambda file: read_labelled([page], [file.url], Settings()),
    }
    for clean, reader in readers.items():
        refused = 0
        for _ in range(400):
            try:
                reader(source("b.jsonl", damaged(clean.encode(), choose)))
            except RelweaveError:
                refused += 1
        assert 0 < refused < 400


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("Bern", (19, 23)),
        ("Ann  Roth", (0, 8)),
        ("东京", (37, 39)),
        ("in", "2 times"),
        ("Rome", "0 times"),
        (" ", "0 times"),
    ],
)
def test_a_relation_may_name_its_arguments_if_that_is_clear(read, name, found):
    relations = [{"subject": "Berne", "object": name, "label": "x"}]
    (item,) = read(
        "a.jsonl", [{"text": "Ann\nRoth, Berne in Bern and in a trip东京", "relations": relations}]
    )
    if isinstance(found, str):
        assert found in item.reason
    else:
        assert item.gold_relations[0].arguments == ((10, 15), found)


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.md", "---\nNote: shut\n\n# Rose\n\nTel: 1\n\n---\n\nEnd", "Note: shut Rose Tel: 1 End"),
        ("a.md", "---\nNote: shut\nall week\n\n---\nEnd", "Note: shut all week End"),
        ("a.md", "---\r\n# Rose\r\n\r\n---\r\nEnd", "Rose End"),
        ("a.md", "---\n# site\nlast-seen: 2020\n\ntags:\n- a\nby:\n  - b\n---\nEnd", "End"),
        ("a.md", "---\r\ntitle: x\r\n\r\nby: y\r\n---\r\nEnd", "End"),
        ("a.html", '<p style="DISPLAY:\n\tnone">gone<p>End', "End"),
        ("a.xml", "<a><p><b>Ro</b><i>th</i></p></a>", "Roth"),
    ],
)
def test_only_what_a_reader_would_not_see_is_left_out(read, name, content, text):
    assert read(name, content)[0].text == text


@pytest.mark.parametrize("outside", ["O", "o", "0", "_", ""])
def test_a_conllu_tag_for_no_entity_is_none(read, outside):
    content = TEXTS["a.conllu"].replace("root\t_\t_", f"root\t_\tner={outside}")
    assert read("a.conllu", content)[0].mentions == read("a.conllu", TEXTS["a.conllu"])[0].mentions
