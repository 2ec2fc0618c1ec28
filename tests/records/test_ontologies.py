"""A user's own ontology, with no labels."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.records.ontologies import load_ontology
from model.records.strings import Strings, Terms
from pipelines.frames import extract
from schemas.errors import RelweaveError

PRODUCT = """
  Product:
    properties:
      name: {kind: title, labels: product}
      sku: {pattern: '[A-Z]{2}-\\d{3}'}
      material: {terms: [oak, stainless steel, steel], multiple: true}
      unit weight:
      released: {kind: date}
      page: {kind: URL}
"""
TABLE = ["Oak table", "TB-100", ["Oak", "Stainless Steel"], "12 kg", "3 May 2020", "www.t.example"]
LAMP = ["Desk lamp", "LP-200", None, "1 kg", None, None]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.md",
            "## Corner table\nTB-100. Oak and Stainless Steel.\n\nUnit weight: 12 kg"
            "\n\nSince 3 May 2020, see www.t.example.\n"
            "## Desk lamp\nLP-200\n\n**Unit weight** 1 kg",
        ),
        (
            "a.html",
            "<table><tr><th rowspan=2>Product<th colspan=3>Details<th rowspan=2>Other<tr><th>Code"
            "<th>Made of<th>UNIT WEIGHT (net)<tr><td>Corner table<td>TB-100<td>Oak, Stainless Steel"
            "<td>12 kg<td>3 May 2020 www.t.example<tr><td>Desk lamp<td>LP-200<td><td>1 kg<td>",
        ),
        (
            "a.xml",
            "<c><i id='TB-100'><product>Corner table</product><m>Oak</m><m>Stainless Steel</m>"
            "<unitWeight>12 kg</unitWeight><d>3 May 2020</d><u>www.t.example</u></i>"
            "<i id='LP-200'><product>Desk lamp</product><unit_weight>1 kg</unit_weight></i></c>",
        ),
        (
            "a.txt",
            "Product: Corner table\nTB-100, Oak and Stainless\nSteel\nUnit weight = 12 kg\n"
            "3 May 2020 www.t.example\n\nProduct: Desk lamp\nLP-200\nUnit weight\t1 kg\n",
        ),
    ],
)
def test_each_way_of_finding_values_in_each_format(rows, name, content):
    assert rows(name, content, PRODUCT) == [["Corner table", *TABLE[1:]], LAMP]


def test_a_term_inside_a_title_does_not_cut_it(rows):
    found = rows("a.md", "## Large oak table\nTB-100\n## Steel lamp\nLP-200", PRODUCT)
    assert [row[:3] for row in found] == [
        ["Large oak table", "TB-100", ["oak"]],
        ["Steel lamp", "LP-200", ["Steel"]],
    ]


def test_equal_strings_stay_separate_values(records):
    crate = """
  Crate:
    properties:
      name: {pattern: '[Cc]rate ([A-Z])'}
      weight: {pattern: '(\\d+) kg'}
      cost: {pattern: '(\\d+) euros'}
    """
    values, found = records("a.txt", "Crate A weighs 40 kg and crate B costs 40 euros.", crate)
    assert [row["start"] for row in values if row["text"] == "40"] == [15, 39]
    assert [list(row.values())[4:] for row in found] == [["A", "40", None], ["B", None, "40"]]


CONTACT = """
  Contact:
    properties:
      name:
      phone: {kind: phone, multiple: true}
      email: {kind: e-mail}
"""


@pytest.mark.parametrize(
    "entry", ["<li>{}, {}, {}</li>", "<p>{}<br>{}<br>{}</p>", "<div><p>{}<p>{}<p>{}</div>"]
)
def test_missing_repeated_and_nameless(rows, entry):
    many = [f"+47 22 11 00 {n:02}" for n in range(10, 70)]
    contacts = [
        ["Ada", ["+47 22 11 00 01", "+47 22 11 00 02"], "ada@x.example"],
        [None, ["+47 22 11 00 03"], "desk@x.example"],
        ["Ben", None, "ben@x.example"],
        ["Cy", many, "cy@x.example"],
    ]
    page = "".join(
        entry.format(f"Name: {name}" if name else "", " / ".join(phones or []), email)
        for name, phones, email in contacts
    )
    assert (
        rows(
            "a.html",
            page.replace("<li>Name: Ada,", "<li>Name: Ada |")
            .replace("Ben,", "Ben |")
            .replace("Cy,", "Cy |"),
            CONTACT,
        )
        == contacts
    )


def test_a_second_value_of_a_single_property_is_kept_but_makes_no_record(records):
    values, found = records("a.txt", "Name: Ada\na@x.example\nb@x.example", CONTACT)
    assert [row["email"] for row in found] == ["a@x.example"]
    assert [row["text"] for row in values if row["instance_id"] is None] == ["b@x.example"]


def test_merged_cells_serve_every_record_that_they_span(rows):
    ontology = "  Shop:\n    properties: {name: , town: , brand: {multiple: true}}"
    page = (
        "<table><tr><th>Town<th>Name<th>Brand<tr><td rowspan=3>Bath<td rowspan=2>Ace<td>X"
        "<tr><td>Y<tr><td>Bee<td>Z<tr><td>Wells<td>Cod<td>X</table>"
    )
    expected = [["Ace", "Bath", ["X", "Y"]], ["Bee", "Bath", ["Z"]], ["Cod", "Wells", ["X"]]]
    assert rows("a.html", page, ontology) == expected


def test_two_concepts_share_no_value(records):
    ontology = "".join(
        f"  {concept}:\n    properties: {{name: {{labels: {concept}}}, phone: {{kind: phone}}}}\n"
        for concept in ("Person", "Firm")
    )
    text = "Person: Ada\nFirm: Alto\n+47 22 11 00 01\nFirm: Brio\nPerson: Ben\n+47 22 11 00 02\n"
    values, found = records("a.txt", text, ontology)
    assert {row["name"]: row["phone"] for row in found} == {
        "Ada": None,
        "Ben": "+47 22 11 00 02",
        "Alto": "+47 22 11 00 01",
        "Brio": None,
    }
    assert len(values) == 6


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "# Our hotels\n## Ace\n+47 22 11 00 01\n# Bars\n## Bee\n+47 22 11 00 02"),
        (
            "a.xml",
            "<all><hotel><name>Ace</name><t>+47 22 11 00 01</t></hotel>"
            "<bar><name>Bee</name><t>+47 22 11 00 02</t></bar></all>",
        ),
    ],
)
def test_a_concept_keeps_to_its_headings_or_elements(records, name, content):
    ontology = "".join(
        f"  {concept}:\n    under: [{concept}, {concept}s]\n"
        "    properties: {name: {kind: title, labels: name}, phone: {kind: phone}}\n"
        for concept in ("Hotel", "Bar")
    )
    found = [(row["concept"], row["name"]) for row in records(name, content, ontology)[1]]
    assert found == [("Hotel", "Ace"), ("Bar", "Bee")]


def test_entities_relations_and_patterns_make_one_record(write):
    ontology = """concepts:
  Speaker:
    properties:
      name: {entity: person}
      born: {relation: place_of_birth}
      email: {kind: email}
    """
    text = (
        "Ada Roth was born in Bern. Write to Roth at ada@x.example.\n\n"
        "Nils Berg will speak last. His address is nils@x.example."
    )
    found = extract(text, ontology=write("o.yaml", ontology))["instances"]
    assert found[["name", "born", "email"]].fillna("").values.tolist() == [
        ["Ada Roth", "Bern", "ada@x.example"],
        ["Nils Berg", "", "nils@x.example"],
    ]


@pytest.mark.parametrize(
    ("properties", "message"),
    [
        ("{name: {patern: x}}", r"Thing\.properties\.name\.patern: .* Use pattern"),
        ("{name: {pattern: '('}}", r"name\.pattern: not a regular expression"),
        ("{name: {kind: fone}}", r"name\.kind: .*'phone'"),
        ("{name: {multiple: often}}", r"name\.multiple"),
        ("{name: {terms: [a, '']}}", r"name\.terms\.1"),
        ("{name: {terms: 'a, b'}}", r"name\.terms: write several as a list"),
        ("{name: phone}", r"properties\.name: expected keys"),
        ("[name, phone]", r"Thing\.properties"),
        ("{section: {}}", "'section' is already"),
        ("{name: {}, name: {}}", "line 1 repeats the key 'name'"),
        ("{born: {relation: spouse}}", "'born', names the record"),
        ("{name: , wed: {relation: spose}}", r"wed\.relation: .*'spose'. Use spouse"),
        ("{name: [}", "line 1"),
    ],
)
def test_a_fault_in_an_ontology_names_its_key(write, properties, message):
    path = write("o.yaml", f"concepts: {{Thing: {{properties: {properties}}}}}")
    with pytest.raises(RelweaveError, match=rf"o\.yaml.*{message}"):
        load_ontology([path], ["spouse", "ceo"])


def test_rules_that_can_find_nothing_are_pointed_out(write, caplog):
    rules = "{name: {entity: [per, PERSONN]}, wed: {relation: spouse}}"
    extract("", ontology=write("o.yaml", f"concepts: {{T: {{properties: {rules}}}}}"), model="none")
    entity, relation = caplog.messages
    assert (
        "T.name: the annotator finds no PERSONN" in entity and "T.wed needs a relation" in relation
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_terms_stay_as_they_are_written(write, encoding):
    text = "concepts:\r\n  T:\r\n    properties:\r\n      a: {terms: [No, 007, 1.50, Å], weak: yes}"
    spec = load_ontology([write("o.yml", text.encode(encoding))]).concepts["T"].properties["a"]
    assert (spec.terms, spec.weak) == (["No", "007", "1.50", "Å"], True)


def test_terms_are_whole_words_and_short_capitals_keep_their_case():
    text = "İ: it is IT, not ITs; C++ and new\n york or New Yorker"
    spans = Terms(["IT", "c++", "New York", "new"]).spans(text)
    assert [text[start:end] for start, end in spans] == ["IT", "C++", "new\n york", "New"]


@given(st.text("ab \n\xa0😀", max_size=30), st.text("ab 😀", min_size=1, max_size=4))
def test_strings_are_found_as_in_the_collapsed_text(text, string):
    flat, wanted = " ".join(text.split()), " ".join(string.split())
    found = list(Strings([string]).places(text))
    assert len(found) == sum(bool(wanted) and flat.startswith(wanted, n) for n in range(len(flat)))
    assert all(" ".join(text[start:end].split()) == wanted for _, start, end in found)
    assert all(text[start:end] == text[start:end].strip() for _, start, end in found)
