"""Layouts in which a value is not simply after its name."""

import pytest

from pipelines.frames import extract

EVENT = "  E: {properties: {name: {kind: title}, date: {kind: date}, price: {kind: price}}}"
EVENTS = [["Jazz Night", "12 March 2027", "$15"], ["Quiz", "Sat, May 8, 2027", "5 EUR"]]
COURSE = "  C: {properties: {code: {pattern: '[A-Z]{2}\\d{3}'}, title: {kind: title}, credits: }}"
COURSES = [["CS101", "Programming", "4"], ["CS201", "Data Structures", "3"]]


def each(template, records):
    return "".join(template.format(*record) for record in records)


@pytest.mark.parametrize(
    "entry",
    [
        "- {0} - {1} - {2}\n",
        "- {1}: {0}, {2}\n",
        "{1}\n\n## {0}\n\n{2}\n\n",
        "{1}\n\n**{0}**\n\n{2}\n\n",
        "## {1}: {0}\n\n{2}\n\n",
        "## {0}\n\n{1} - <del>$99</del> {2}\n\n",
        "## {0}\n\n{1}\n\nShipping: $2\n\nPrice: {2}\n\n",
    ],
)
def test_a_date_before_or_after_its_title(rows, entry):
    assert rows("a.md", each(entry, EVENTS), EVENT) == EVENTS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "|Name|Date|Price|\n|-|-|-|\n|Quiz|TBA|15.00|"),
        ("a.xml", "<c><i><name>Quiz</name><date>TBA</date><price>15.00</price></i></c>"),
    ],
)
def test_a_propertys_name_is_its_label(rows, name, content):
    assert rows(name, content, EVENT) == [["Quiz", "TBA", "15.00"]]


@pytest.mark.parametrize(
    ("name", "start", "entry"),
    [
        ("a.md", "# Courses\n", "## {}: {}\n\nBuilds on MA100.\n\nCredits: {}\n"),
        ("a.txt", "1. Computing\n", "   - {} {}\n      Credits: {}\n"),
    ],
)
def test_a_title_after_its_code_and_a_code_that_only_refers(rows, name, start, entry):
    assert rows(name, start + each(entry, COURSES), COURSE) == COURSES


@pytest.mark.parametrize("colon", [":", ""])
def test_a_form_with_two_fields_a_row(rows, colon):
    page = (
        "<table><tr><td>Invoice no:<td>1001<td>Date:<td>1 May<tr><td>Customer:<td>Acme"
        "<td>Due date:<td>1 June</table>"
    )
    ontology = "  I: {properties: {invoice_no: , date: , customer: , due_date: }}"
    assert rows("a.html", page.replace(":", colon), ontology) == [
        ["1001", "1 May", "Acme", "1 June"]
    ]


def test_a_labelled_value_may_wrap(rows):
    text = "Name: Marine Supplies Company of\nNorth America\nNote: sells rope\n  and chain.\nThanks"
    found = rows("a.txt", text, "  I: {properties: {name: , note: }}")
    assert found == [["Marine Supplies Company of North America", "sells rope and chain"]]


STAFF = "  S: {properties: {name: {kind: title}, role: , phone: , team: {terms: [Sales, Support]}}}"


def test_a_nameless_element_is_a_record_of_its_own(rows):
    people = [
        "<name>Ann</name><role>Clerk</role>",
        "<phone>102</phone>",
        "<name>Cy</name><phone>103</phone>",
    ]
    found = rows("a.xml", f"<s><one>{'</one><one>'.join(people)}</one></s>", STAFF)
    assert [row[:3] for row in found] == [
        ["Ann", "Clerk", None],
        [None, None, "102"],
        ["Cy", None, "103"],
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.md",
            "# Staff\n## Sales\n|Name|Role|\n|-|-|\n|Ann|Clerk|\n|Bob|Cook|\n"
            "## Support\n|Name|Role|\n|-|-|\n|Cy|Chief|",
        ),
        (
            "a.html",
            "<h1>Staff</h1><h2>Sales</h2><table><tr><td>Name<td>Ann<td>Bob<tr><td>Role<td>Clerk<td>"
            "Cook</table><h2>Support</h2><h3>Cy</h3><p>Role: Chief",
        ),
        (
            "a.xml",
            "<o><d team='Sales'><p name='Ann' role='Clerk'/><p name='Bob' role='Cook'/></d>"
            "<d team='Support'><p name='Cy' role='Chief'/></d></o>",
        ),
    ],
)
def test_a_value_above_records_is_in_each(rows, name, content):
    assert rows(name, content, STAFF) == [
        ["Ann", "Clerk", None, "Sales"],
        ["Bob", "Cook", None, "Sales"],
        ["Cy", "Chief", None, "Support"],
    ]


def test_a_nested_concept_keeps_its_values_from_the_one_around_it(records):
    ontology = "".join(
        f"  {name}: {{under: {name}, properties: {{name: , phone: }}}}\n"
        for name in ("Department", "Employee")
    )
    page = (
        "<org><department><name>Sales</name><employee><name>Ann</name><phone>101</phone>"
        "</employee></department></org>"
    )
    found = [
        (row["concept"], row["name"], row["phone"]) for row in records("a.xml", page, ontology)[1]
    ]
    assert found == [("Department", "Sales", None), ("Employee", "Ann", "101")]


def test_a_price_in_the_introduction_shifts_no_other(rows):
    page = "A day ticket for the bus is $3.\n\n## Jazz Night\n\n$15\n\n## Quiz\n\n1 May 2027"
    found = [row for row in rows("a.md", page, EVENT) if row[0]]
    assert found == [["Jazz Night", None, "$15"], ["Quiz", "1 May 2027", None]]


@pytest.mark.parametrize(
    "content",
    [
        "|Name|Price (USD)|Price (EUR)|\n|-|-|-|\n|Ace|11|10|",
        "Name: Ace\n\nPrice (USD): 11\n\nprice (eur): 10",
    ],
)
def test_labels_that_differ_only_in_their_unit(rows, content):
    ontology = "  P: {properties: {name: , eur: {labels: Price (EUR)}, usd: {labels: Price (USD)}}}"
    assert rows("a.md", content, ontology) == [["Ace", "10", "11"]]


def test_a_cell_that_reads_like_a_label_does_not_turn_its_table(rows):
    names = ["Ann", "Role", "Bob", "Cy", "Di"]
    table = "|Name|Desk|Role|\n|-|-|-|\n" + each("|{0}|1|Clerk|\n", zip(names))
    assert [row[:2] for row in rows("a.md", table, STAFF)] == [[name, "Clerk"] for name in names]


@pytest.mark.parametrize("heading", ["{}", "# {}", "{}:"])
def test_the_parts_of_a_text_with_one_labelled_name_are_one_record(write, heading):
    ontology = """concepts: {Job: {properties: {
        title: {kind: title, labels: [job title]}, location: {}, deadline: {kind: date},
        skills: {terms: [Python, SQL], multiple: true}}}}"""
    parts = ["Job title: Data Engineer\nLocation: Bern", heading.format("About the role")]
    parts += ["You will write Python.", heading.format("Requirements"), "- SQL\n- Patience"]
    text = "\n\n".join([*parts, "Apply by 2025-08-01."])
    (job,) = extract(text, ontology=write("o.yaml", ontology), model="none")[
        "instances"
    ].itertuples()
    assert (job.title, job.location, job.deadline) == ("Data Engineer", "Bern", "2025-08-01")
    assert list(job.skills) == ["Python", "SQL"]
