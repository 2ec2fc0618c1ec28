import pytest

from model.records.kinds import PATTERNS
from model.records.ontologies import load_ontology
from pipelines.frames import extract
from schemas.errors import RelweaveError
from schemas.settings import Settings
from transforms.corpus import annotate_corpus, read_corpus
from transforms.group import group_records
from transforms.score import score

HOTELS = [
    ["Hotel Aurora", "12 Harbour Street", "+47 22 11 00 01"],
    ["The Birch Inn", "7 Mill Lane", None],
    ["Casa Clara", "301 Ocean Avenue", "+47 22 11 00 03"],
]


def each(template, phone, hotels=HOTELS):
    return "".join(
        template.format(name=name, address=address, phone=phone.format(number) if number else "")
        for name, address, number in hotels
    )


def sideways():
    rows = zip(["Name", "Address", "Phone"], *HOTELS, strict=True)
    return "".join(f"<tr><th>{a}<td>{b}<td>{c or ''}<td>{d}" for a, b, c, d in rows)


LAYOUTS = {
    "headings.html": each("<h2>{name}</h2><p>{address}</p>{phone}", "<p>Tel. {}</p>"),
    "cards.html": each("<div><div><h3>{name}</h3></div>{address}<br>{phone}</div>", "Phone: {}"),
    "list.html": "<ul>" + each("<li>{name}, {address}{phone}. Quiet rooms.", ", {}") + "</ul>",
    "bold.html": each("<p><b>{name}</b> is at {address}. {phone}</p>", "Call {} to book."),
    "flat.html": each("<b>{name}</b><br>{address}<br>{phone}<br>", "{}"),
    "terms.html": "<dl>" + each("<dt>{name}<dd>{address}{phone}", "<dd>{}") + "</dl>",
    "rows.html": "<table><tr><td>Hotel<td>Address<td>Phone"
    + each("<tr><td>{name}<td>{address}<td>{phone}", "{}"),
    "columns.html": f"<table>{sideways()}</table>",
    "compared.html": f"<table>{sideways().replace('Name', '')}</table>",
    "forms.html": each(
        "<table><tr><th>Name<td>{name}<tr><th>Address<td>{address}<tr><th>Phone<td>{phone}</table>",
        "{}",
    ),
    "nested.md": each("- **{name}**\n  - Address: {address}\n{phone}", "  - Phone: {}\n"),
    "sections.md": each("## {name}\n\nAddress: {address}\n{phone}\n", "Phone: {}\n"),
    "table.md": "|Name|Address|Phone|\n|-|-|-|\n" + each("|{name}|{address}|{phone}|\n", "{}"),
    "plain.txt": each("{name}\n{address}\n{phone}\n", "Phone: {}\n"),
    "footer.html": each("<h2>{name}</h2>{address} {phone}", "{}")
    + "<footer>+47 99 99 99 99</footer>",
}


def records(path, *ontologies):
    settings = Settings(model="none")
    tables = annotate_corpus(read_corpus([path], settings), settings)
    found = group_records(tables | score(tables, settings), load_ontology(ontologies))
    assert not len(found["rejects"])
    return found["values"].to_pylist(), found["instances"].to_pylist()


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_hotel_with_no_phone_gets_neither_neighbours(write, name):
    values, instances = records(write(name, LAYOUTS[name]), "listings")
    assert [[row["name"], row["address"], row["phone"]] for row in instances] == HOTELS
    assert len(values) == 8


def test_the_last_row_of_a_long_table_keeps_its_column_names(write):
    rows = "".join(f"<tr><td>Inn {n}<td>Pier {n}<td>ext. {n}<td>{n}" for n in range(500))
    page = f"<h1>Inns</h1><table><tr><th>Name<th>Address<th>Phone<th>Price (EUR){rows}</table>"
    _, instances = records(write("inns.html", page), "listings")
    found = [
        [row[key] for key in ("section", "name", "address", "phone", "price")] for row in instances
    ]
    assert found == [["Inns", f"Inn {n}", f"Pier {n}", f"ext. {n}", f"{n}"] for n in range(500)]


def test_equal_strings_stay_separate_values(write):
    ontology = """
    concepts:
      Crate:
        properties:
          name: {pattern: '[Cc]rate ([A-Z])'}
          weight: {pattern: '(\\d+) kg'}
          cost: {pattern: '(\\d+) euros'}
    """
    text = write("crates.txt", "Crate A weighs 40 kg and crate B costs 40 euros.")
    values, instances = records(text, write("crates.yaml", ontology))
    assert [row["start"] for row in values if row["text"] == "40"] == [15, 39]
    found = [[row["name"], row["weight"], row["cost"]] for row in instances]
    assert found == [["A", "40", None], ["B", None, "40"]]


@pytest.mark.parametrize(
    "lines",
    [
        ["Tel: 01225 460 333", "Fax: 01225 460 334"],
        ["Fax 01225 460 334", "01225 460 333"],
        ["01225 460 334", "Tel: 01225 460 333"],
        ["01225 460 333", "01225 460 334"],
    ],
)
def test_of_two_numbers_the_labelled_or_else_the_first_is_the_phone(write, lines):
    page = "<h1>Rose Inn</h1><h2>Find us</h2><p>" + "<p>".join(lines)
    _, instances = records(write("inn.html", page), "listings")
    assert [(row["name"], row["phone"]) for row in instances] == [("Rose Inn", "01225 460 333")]


def test_prose_with_a_price_is_no_listing(write):
    page = "<h2>History</h2><p>In 1931-2004 a ticket cost $5, and boats ran 9am-5pm.</p>"
    assert records(write("history.html", page), "listings") == ([], [])


def test_relations_make_one_record_for_each_name():
    text = (
        "Nils Berg was born in Malmo. Ada Roth was born in Bern. She lives in Rome. "
        "Nils Berg founded Arcwell Systems. Arcwell Systems is headquartered in Oslo."
    )
    tables = extract(text)
    rows = tables["instances"].set_index("name")
    assert rows.concept.to_dict() == {
        "Nils Berg": "Person",
        "Ada Roth": "Person",
        "Arcwell Systems": "Organization",
    }
    assert list(rows.place_of_birth["Nils Berg"]) == ["Malmo"]
    assert list(rows.founder_of["Nils Berg"]) == ["Arcwell Systems"]
    assert list(rows.headquarters["Arcwell Systems"]) == ["Oslo"]
    assert "Rome" not in set(tables["values"].text)
    assert all(text[row.start : row.end] == row.text for row in tables["values"].itertuples())


def test_a_given_pronoun_names_no_record():
    entities = [{"start": 0, "end": 3, "type": "PERSON"}, {"start": 16, "end": 20}]
    tables = extract([{"text": "She was born in Bern.", "entities": entities}])
    assert "place_of_birth" in set(tables["relations"].relation)
    assert tables["instances"].empty


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("phone", "Call +1 617 536-4100. 9AM-5PM", ["+1 617 536-4100"]),
        ("phone", "(020) 7946 0000 or 555-010-2233", ["(020) 7946 0000", "555-010-2233"]),
        ("phone", "1931-2004, 2020-01-05, 01-05-2020, 1 200 000, +5", []),
        ("price", "from €95-180, or 1,200 kr.", ["€95-180", "1,200 kr"]),
        ("hours", "Open Mon-Fri 9am-5pm, Sat 10:00-14:00.", ["Mon-Fri 9am-5pm, Sat 10:00-14:00"]),
        ("address", "at 8 Rue de Rivoli. Or Storgata 12", ["8 Rue de Rivoli", "Storgata 12"]),
        ("email", "(a.b@inn.example).", ["a.b@inn.example"]),
    ],
)
def test_built_in_kinds(kind, text, expected):
    assert [match[0] for match in PATTERNS[kind].finditer(text)] == expected


@pytest.mark.parametrize(
    ("properties", "message"),
    [
        ("{name: {patern: x}}", "name.patern"),
        ("{name: {pattern: '('}}", "name.pattern"),
        ("{section: {}}", "'section' is already"),
    ],
)
def test_a_fault_in_an_ontology_names_its_key(write, properties, message):
    with pytest.raises(RelweaveError, match=message):
        load_ontology([write("o.yaml", f"concepts: {{Thing: {{properties: {properties}}}}}")])
