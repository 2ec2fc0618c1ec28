"""What `listings` must not be misled by. `test_same_records.py` has the plain layouts."""

import pytest

from model.records.kinds import PATTERNS

ROSE = ["Rose Inn", "5 Mill Lane", "01225 460 333"]
OAK = ["Oak Lodge", "9 Church Road", "01225 460 444"]


def each(template, hotels=(ROSE, OAK)):
    return "".join(template.format(*hotel) for hotel in hotels)


@pytest.mark.parametrize(
    "page",
    [
        each("<table><tr><th>Name<td>{}<tr><th>Address<td>{}<tr><th>Phone<td>{}</table>"),
        each("<p><b>{}</b> is at {}. Call {} to book.</p>"),
        "<h2>Sleep</h2><p>" + each("We liked <b>{}</b> ({}; {}), a quiet place. "),
        each("<h2>Best for families: {} ★★★</h2><p>📍 {}<br>📞 {}"),
        each("<h2>[1] {} – a quiet retreat</h2><p>Addr ..... {}<p>Tel ..... {}"),
        each("<h2>{}</h2><h3>Our lovely street</h3><p>{}<h3>Night porter</h3><p>{}"),
        each("<div><p>Budget</p><h3>{}</h3><p><b>Breakfast included</b><p>{}<p>{}</div>"),
        each("<div><p>{2}</p><p>{1}</p><h3>{0}</h3></div>"),
        each("<li class='hotel'>{}, {}, {}"),
        each("<p><span class=name>{}</span> <span itemprop=streetAddress>{}</span> {}"),
        each("<h2>{}</h2>{} {}") + "<h2>Questions?</h2><p>Ring us on 01225 460 999.",
        "<p>Our office: 1 Market Square<br>" + each("<b>{}</b><br>{}<br>{}<br>"),
        "<h2>Bath</h2><ul>" + each("<li><b>{}</b>, {}, {}</ul><h2>Wells</h2><ul>"),
        "<table><tr><td colspan=2><h1>Two Inns</h1><tr>"
        + "<tr>".join(each(cell) for cell in ["<td><h3>{0}</h3>", "<td>{1}<br>{2}"]),
    ],
)
def test_the_name_is_the_entrys_and_not_a_category_or_a_part(rows, page):
    assert [row[:3] for row in rows("page.html", page)] == [ROSE, OAK]


@pytest.mark.parametrize(
    "lines",
    [
        ["Tel: 01225 460 333", "Fax: 01225 460 334"],
        ["Fax 01225 460 334", "01225 460 333"],
        ["01225 460 334", "Tel: 01225 460 333"],
        ["01225 460 333", "01225 460 334"],
        ["<dl><dt>Fax<dd>01225 460 334</dl>", "01225 460 333"],
        ["<table><tr><th>Fax<th>Number<tr><td>01225 460 334<td>01225 460 333</table>"],
    ],
)
def test_of_two_numbers_the_labelled_or_else_the_first_is_the_phone(rows, lines):
    page = "<h1>Rose Inn</h1><h2>Find us</h2><p>" + "<p>".join(lines)
    assert [row[:3] for row in rows("inn.html", page)] == [["Rose Inn", None, "01225 460 333"]]


@pytest.mark.parametrize("order", ["apec", "cepa", "epac", "pcae", "cacpe"])
def test_the_order_of_an_entrys_values_does_not_matter(rows, order):
    parts = {"a": ROSE[1], "p": ROSE[2], "e": "a@rose.example", "c": "£50"}
    page = "<h2>Rose Inn</h2>" + "".join(f"<p>{parts[letter]}" for letter in order)
    found = rows("page.html", page + each("<h2>{}</h2><p>{}<p>{}", [OAK]))
    assert found == [[*ROSE, "a@rose.example", None, "£50"], [*OAK, None, None, None]]


@pytest.mark.parametrize("breaks", ["<br>", "<p>", ", "])
def test_an_address_keeps_its_town_and_leaves_the_next_name(rows, breaks):
    lines = [
        "Rose Inn",
        "5 Mill Lane",
        "Bath BA1 1AA",
        "Oak Lodge",
        "9 Church Road",
        "Wells BA5 2PA",
    ]
    page = "<p>{}<br>{}{b}{}<br>{}<br>{}{b}{}".format(*lines, b=breaks)
    page = page if breaks != "<p>" else page.replace("<br>", "<p>")
    joiner = ", " if breaks == ", " else " "
    expected = [[lines[n], joiner.join(lines[n + 1 : n + 3])] for n in (0, 3)]
    assert [row[:2] for row in rows("page.html", page)] == expected


def test_branches_of_one_chain_are_records_of_their_own(rows):
    branches = [["Rose Inn", *ROSE[1:]], ["Rose Inn", *OAK[1:]]]
    page = "<h1>Our Inns</h1>" + each("<h2>{}</h2><p>{}<p>{}", branches)
    assert [row[:3] for row in rows("page.html", page)] == branches


def test_an_entry_with_only_a_price_counts_among_other_entries(rows):
    page = "<ul>" + each("<li><b>{}</b>, {}, {}") + "<li><b>Elm House</b>, from £40</ul>"
    assert rows("page.html", page)[2] == ["Elm House", None, None, None, None, "£40"]


def test_prose_with_a_price_is_no_listing(records):
    page = "<h2>History</h2><p>In 1931-2004 a ticket cost $5, and boats ran 9am-5pm.</p>"
    assert records("history.html", page) == ([], [])


def test_the_last_row_of_a_long_table_keeps_its_column_names(records):
    cells = [[f"Inn {n}", f"Pier {n}", f"ext. {n}", f"{n}"] for n in range(500)]
    table = each("<tr><td>{}<td>{}<td>{}<td>{}", cells)
    page = f"<h1>Inns</h1><table><tr><th>Name<th>Address<th>Phone<th>Price (EUR){table}</table>"
    keys = ("section", "name", "address", "phone", "price")
    found = [[row[key] for key in keys] for row in records("inns.html", page)[1]]
    assert found == [["Inns", *row] for row in cells]


def test_records_that_are_far_apart_columns_stay_whole(rows):
    hotels = [[f"Inn {n}", f"{n + 1} Mill Lane", f"01225 460 {n:03}"] for n in range(120)]
    lines = zip(["", "Address", "Phone"], *hotels, strict=True)
    page = "<table>" + "".join("<tr><th>" + "<td>".join(line) for line in lines)
    assert [row[:3] for row in rows("page.html", page)] == hotels


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("phone", "Call +1 617 536-4100. 9AM-5PM", ["+1 617 536-4100"]),
        ("phone", "(020) 7946 0000 or 555-010-2233", ["(020) 7946 0000", "555-010-2233"]),
        ("phone", "22 11 00 01, +1 617 426-CRAB", ["22 11 00 01", "+1 617 426-CRAB"]),
        ("phone", "1931-2004, 2020-01-05, 01-05-2020, 1 200 000, +5, 12 000 000", []),
        ("phone", "1990 1991 1992, VT 05672-1140, 08.00-19.00", []),
        ("price", "from €95-180, or 1,200 kr.", ["€95-180", "1,200 kr"]),
        ("price", "MX$22, 1 400 zł and 74,50 EUR", ["MX$22", "1 400 zł", "74,50 EUR"]),
        ("price", "Room 101 - 80 €; CHF 1'200; $1.5k", ["80 €", "CHF 1'200", "$1.5k"]),
        ("price", "-$5.00, $9 - 12 May, $5 - $8", ["-$5.00", "$9", "$5 - $8"]),
        ("hours", "Open Mon-Fri 9am-5pm, Sat 10:00-14:00.", ["Mon-Fri 9am-5pm, Sat 10:00-14:00"]),
        ("address", "at 8 Rue de Rivoli. Or Storgata 12", ["8 Rue de Rivoli", "Storgata 12"]),
        ("email", "(a.b@inn.example).", ["a.b@inn.example"]),
        (
            "url",
            "See https://a.example/x_(y)?q=1, or (www.b.example).",
            ["https://a.example/x_(y)?q=1", "www.b.example"],
        ),
        ("url", "me@inn.com and inn.com/rooms.", ["inn.com/rooms"]),
        (
            "date",
            "3 May 1950, Sept. 4th, 2001; 2020-01-05",
            ["3 May 1950", "Sept. 4th, 2001", "2020-01-05"],
        ),
        ("date", "31.12.2020 or March 2021, not 1.2.3 or May", ["31.12.2020", "March 2021"]),
    ],
)
def test_built_in_kinds(kind, text, expected):
    assert [match[0] for match in PATTERNS[kind].finditer(text)] == expected
