"""The same ten hotels give the same records, whatever the format and the layout."""

import io
from html import escape

import docx
import pytest
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer, Table

COLUMNS = ["Name", "Address", "Phone", "Email", "Hours", "Price"]
HOTELS = [
    [cell or None for cell in line.split("|")]
    for line in """\
Hotel Aurora|12 Harbour Street|+47 22 11 00 01|stay@aurora.example||€120
The Birch Inn|7 Mill Lane||||£64
Casa Clara|Calle Mayor 18, 28013 Madrid|+34 910 00 00 03|||
Dune & Pine Lodge|31 Ocean Avenue, Carmel, CA 93921|(831) 555-0104||Mon-Fri 9am-5pm|$95-140
Hôtel de l'Étoile|8 rue des Acacias, 75017 Paris|+33 1 99 00 00 05|info@etoile.example||
Fjord Hostel||+47 22 11 00 06|||
Gasthof zur Linde|Lindenstraße 4, 10969 Berlin||post@linde.example||
Harbour View B&B|22 Quay Road|01632 960008||8am-10pm|£80
Inn 54|54 Station Road|01632 960009|||
St. James Court|3 Abbey Gardens, Bath BA1 1AA|01632 960010|desk@stjames.example||£210
""".splitlines()
]
STYLES = getSampleStyleSheet()
INTRO = "These are the places that we recommend to our visitors."


def details(hotel, labelled):
    cells = zip(COLUMNS[1:], hotel[1:], strict=True)
    return [f"{column}: {cell}" if labelled else cell for column, cell in cells if cell]


def text_of(entry, detail, labelled, *, joiner="", quote=str):
    return "".join(
        entry.format(
            number=number,
            name=quote(hotel[0]),
            details=joiner.join(detail.format(quote(each)) for each in details(hotel, labelled)),
        )
        for number, hotel in enumerate(HOTELS, 1)
    )


def html(entry, detail, labelled, joiner="", around="div"):
    entries = text_of(entry, detail, labelled, joiner=joiner, quote=escape)
    return (
        f"<nav><a>Home</a></nav><h1>Where to stay</h1><p>{INTRO}<{around}>{entries}</{around}>"
        "<footer>Tourist office, 1 Market Square, 01632 960999</footer>"
    )


def grid():
    return [COLUMNS, *([cell or "" for cell in hotel] for hotel in HOTELS)]


def html_table(rows):
    return "<table>" + "".join("<tr><td>" + "<td>".join(map(escape, row)) for row in rows)


def xml(record, field):
    def fields(hotel):
        cells = zip(COLUMNS, hotel, strict=True)
        return "".join(field.format(name.lower(), escape(cell)) for name, cell in cells if cell)

    return f"<hotels>{''.join(record.format(fields(hotel)) for hotel in HOTELS)}</hotels>"


def word(layout, labelled=True):
    document = docx.Document()
    document.add_heading("Where to stay", 1)
    document.add_paragraph(INTRO)
    if layout == "table":
        table = document.add_table(0, len(COLUMNS))
        for row in grid():
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text
    for hotel in HOTELS if layout != "table" else []:
        name, detail = {
            "headings": ("Heading 2", None),
            "bullets": ("List Bullet", "List Bullet 2"),
            "bold": (None, None),
        }[layout]
        document.add_paragraph(style=name).add_run(hotel[0]).bold = layout == "bold"
        for each in details(hotel, labelled):
            document.add_paragraph(each, detail)
    document.save(file := io.BytesIO())
    return file.getvalue()


def pdf(layout, labelled=True):
    parts = [Paragraph("Where to stay", STYLES["Heading1"]), Paragraph(INTRO, STYLES["Normal"])]
    if layout == "table":
        ruled = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
        parts += [Spacer(1, 12), Table(grid(), style=ruled)]
    for hotel in HOTELS if layout != "table" else []:
        style = STYLES["Heading2" if layout == "headings" else "Normal"]
        parts += [Spacer(1, 14), Paragraph(escape(hotel[0]), style)]
        parts += [Paragraph(escape(each), STYLES["Normal"]) for each in details(hotel, labelled)]
    SimpleDocTemplate(file := io.BytesIO(), pagesize=(900, 600)).build(parts)
    return file.getvalue()


LAYOUTS = {
    "list.html": lambda on: html("<li><b>{name}</b>, {details}.", "{}", on, ", ", "ul"),
    "plain list.html": lambda on: html("<li>{name} – {details}", "{}", on, " – ", "ol"),
    "nested.html": lambda on: html("<li>{name}<ul>{details}</ul>", "<li>{}", on, around="ul"),
    "headings.html": lambda on: html("<h2>{name}</h2>{details}", "<p>{}</p>", on),
    "parts.html": lambda on: html("<h2>{name}</h2><h3>At the door</h3>{details}", "<p>{}</p>", on),
    "cards.html": lambda on: html("<div><div>{name}</div>{details}</div>", "<div>{}</div>", on),
    "flat.html": lambda on: html("<b>{name}</b><br>{details}", "{}<br>", on),
    "terms.html": lambda on: html("<dt>{name}{details}", "<dd>{}", on, around="dl"),
    "sections.md": lambda on: (
        "# Hotels\n" + text_of("\n## {number}. {name}\n{details}", "- {}\n", on)
    ),
    "nested.md": lambda on: text_of("- **{name}**\n{details}", "  - {}\n", on),
    "paragraphs.txt": lambda on: "HOTELS\n\n" + text_of("{name}\n{details}\n", "{}\n", on),
    "indented.txt": lambda on: text_of("{name}\r\n{details}", "\t{}\r\n", on),
    "numbered.txt": lambda on: text_of("{number}. {name}\n{details}", "   {}\n", on),
    "lines.txt": lambda on: text_of("{number}) {name}, {details}\n", "{}", on, joiner=", "),
    "headings.docx": lambda on: word("headings", on),
    "bullets.docx": lambda on: word("bullets", on),
    "bold.docx": lambda on: word("bold", on),
    "headings.pdf": lambda on: pdf("headings", on),
    "one font.pdf": lambda on: pdf("plain", on),
}
TABLES = {
    "rows.html": lambda: html_table(grid()),
    "columns.html": lambda: html_table(zip(*grid(), strict=True)),
    "no header.html": lambda: html_table(grid()[1:]),
    "table.md": lambda: "".join(
        f"|{'|'.join(row)}|\n" for row in [COLUMNS, "-" * len(COLUMNS), *grid()[1:]]
    ),
    "tabs.txt": lambda: "".join("\t".join(row) + "\n" for row in grid()),
    "elements.xml": lambda: xml("<hotel>{}</hotel>", "<{0}>{1}</{0}>"),
    "attributes.xml": lambda: xml("<hotel{}/>", ' {}="{}"'),
    "table.docx": lambda: word("table"),
    "table.pdf": lambda: pdf("table"),
}


@pytest.mark.parametrize("labelled", [True, False], ids=["labels", "no labels"])
@pytest.mark.parametrize("name", LAYOUTS)
def test_entries(rows, name, labelled):
    assert rows(name, LAYOUTS[name](labelled)) == HOTELS


@pytest.mark.parametrize("name", TABLES)
def test_tables_and_fields(rows, name):
    assert rows(name, TABLES[name]()) == HOTELS
