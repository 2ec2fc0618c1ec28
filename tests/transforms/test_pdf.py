import io
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from reportlab import platypus
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from schemas.errors import BadInput
from transforms.readers.pdf import read_pdf
from transforms.readers.source import Source

HOTELS = [
    ("The Lantern House", "4 Pilot Street", "+44 1632 960118"),
    ("Gull Cottage", "27 Chapel Lane", "+44 1632 960227"),
    ("Hotel Meridian", "90 Marine Parade, Upper Port Selwyn", "+44 1632 960455"),
    ("Ropewalk Hostel", "15 Station Road", "+44 1632 960702"),
    ("The Old Mill Inn", "2 Weir Close", "+44 1632 960931"),
    ("Harbour View", "8 Quay Side", "+44 1632 960340"),
    ("The Royal Albion and Grand Pavilion", "1 Albion Square", "+44 1632 960512"),
    ("Anchor Lodge", "63 Cable Walk", "+44 1632 960663"),
    ("Selwyn Arms", "19 High Street", "+44 1632 960879"),
    ("Cliff Top Rooms", "5 Beacon Hill", "+44 1632 960984"),
]
ENTRIES = [list(hotel) for hotel in HOTELS]
HEADER = ["Hotel", "Address", "Phone"]
PROSE = (
    "Port Selwyn is a small harbour town where Maria Okafor founded the Selwyn Steam Packet "
    "Company in 1921, and it has welcomed visitors ever since. Her son Daniel Okafor sold the "
    "firm to Northern Ferries Limited, which still sails from Pilot Street twice a day."
)
BODY = ParagraphStyle("body", fontName="Helvetica", fontSize=10, leading=12, spaceAfter=8)
BOLD = "Helvetica-Bold"
GRID = ("GRID", (0, 0), (-1, -1), 0.5, "black")


def drawn(*pages, **options):
    """Each page lists (x, distance from the top, text, [size, [font]]), or drawing functions."""
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=(600, 800), **options)
    for page in pages:
        for each in page:
            if callable(each):
                each(canvas)
                continue
            x, y, text, size, font = each + (10, "Helvetica")[len(each) - 3 :]
            canvas.setFont(font, size)
            canvas.drawString(x, 800 - y, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def down(lines, x=72, top=100, step=12):
    return [(x, top + step * number, line) for number, line in enumerate(lines) if line]


def flowed(story, *, columns=1, height=300):
    """Sets a story on short pages that have a running header and a page number."""

    def decorate(canvas, document):
        canvas.setFont("Helvetica", 10)
        canvas.drawString(50, height - 20, "Selwyn Guide")
        canvas.drawString(280, 15, f"Page {document.page}")

    file, width = io.BytesIO(), 500 / columns
    frames = [platypus.Frame(50 + width * at, 45, width, height - 90) for at in range(columns)]
    template = platypus.PageTemplate(frames=frames, onPage=decorate)
    platypus.BaseDocTemplate(file, pagesize=(600, height), pageTemplates=[template]).build(story)
    return file.getvalue()


def paragraph(text, **style):
    return platypus.Paragraph(text, ParagraphStyle("own", BODY, **style))


def picture(kind):
    image = Image.new("RGB", (300, 400), "steelblue" if kind == "photo" else "white")
    if kind == "scan":
        ImageDraw.Draw(image).text((20, 20), "\n".join(HOTELS[0]), fill="black")
    return lambda canvas: canvas.drawImage(ImageReader(image), 0, 0, 600, 800)


@pytest.fixture
def items(write):
    def read_items(content, name="guide.pdf"):
        return list(read_pdf(Source(write(name, content), name, len(content), "pdf")))

    return read_items


@pytest.fixture
def pdf(items):
    def read_document(content):
        (document,) = items(content)
        return document

    return read_document


def texts(document, kind):
    return [document.text[each.start : each.end] for each in document.blocks if each.kind == kind]


def groups(document, kind, inner="line"):
    """For each block of a kind, the text of the inner blocks that it holds at any depth."""
    found = {at: [] for at, block in enumerate(document.blocks) if block.kind == kind}
    for block in document.blocks:
        above = block.parent if block.kind == inner else -1
        while above >= 0:
            found.get(above, []).append(document.text[block.start : block.end])
            above = document.blocks[above].parent
    return list(found.values())


@pytest.mark.parametrize("columns", [1, 2])
@pytest.mark.parametrize("style", [{"fontSize": 13}, {"fontName": BOLD}])
def test_a_larger_or_bold_name_owns_its_lines_across_pages(pdf, style, columns):
    story = [paragraph("Where to stay", fontSize=20, leading=24)]
    for name, *details in HOTELS:
        story += [paragraph(name, **style), *map(paragraph, details)]
    document = pdf(flowed(story, columns=columns))
    whole, *sections = groups(document, "section")
    assert sections == ENTRIES
    assert len(whole) == 31
    assert texts(document, "menu")[:4] == ["Selwyn Guide", "Page 1", "Selwyn Guide", "Page 2"]


@pytest.mark.parametrize("split", range(17, 23))
def test_gaps_part_blocks_wherever_the_page_ends(pdf, split):
    lines = [line for hotel in HOTELS for line in (*hotel, "")]
    assert groups(pdf(drawn(down(lines[:split]), down(lines[split:]))), "block") == ENTRIES


def test_indentation_nests(pdf):
    lines = down([line for hotel in HOTELS for line in hotel])
    page = [(x + 20 * bool(at % 3), y, text) for at, (x, y, text) in enumerate(lines)]
    blocks = groups(pdf(drawn(page)), "block")
    assert blocks[::2] == ENTRIES
    assert blocks[1::2] == [entry[1:] for entry in ENTRIES]


def test_centred_lines_do_not_nest(pdf):
    story = [paragraph("<br/>".join(hotel), alignment=1) for hotel in HOTELS]
    assert groups(pdf(flowed(story)), "block") == ENTRIES


@pytest.mark.parametrize("left", [72, 150])
@pytest.mark.parametrize("joiner", [", ", " - ", " | "])
def test_one_line_a_hotel_stays_so_even_when_it_fills_the_page(pdf, left, joiner):
    lines = [joiner.join(hotel) for hotel in HOTELS]
    assert texts(pdf(drawn(down(lines, left))), "line") == lines


def test_a_tab_after_a_label_makes_no_table(pdf):
    page = down(["Address:", "Phone:"]) + down(HOTELS[0][1:], 150)
    assert texts(pdf(drawn(page)), "line") == ["Address: 4 Pilot Street", "Phone: +44 1632 960118"]


@pytest.mark.parametrize("kind", ["bullet", "1", "a"])
def test_lists_nest_and_lose_their_markers(pdf, kind):
    entries = [
        [
            paragraph(f"<b>{name}</b>, by the sea"),
            platypus.ListFlowable(list(map(paragraph, details)), bulletType="bullet"),
        ]
        for name, *details in HOTELS
    ]
    document = pdf(flowed([platypus.ListFlowable(entries, bulletType=kind)]))
    assert groups(document, "item")[::3] == [[f"{n}, by the sea", *rest] for n, *rest in HOTELS]
    assert texts(document, "emphasis") == [name for name, *_ in HOTELS]


def test_a_drawn_dot_is_a_bullet_and_an_area_code_is_not_a_number(pdf):
    lines = ["Gull Cottage", "(020) 7946 0227", "Anchor Lodge", "(020) 7946 0663"]
    dots = [lambda canvas, y=y: canvas.circle(62, y, 1.5, stroke=0, fill=1) for y in (703, 679)]
    assert groups(pdf(drawn(down(lines) + dots)), "item") == [lines[:2], lines[2:]]


@pytest.mark.parametrize("columns", [1, 2, 3])
@pytest.mark.parametrize("style", [{}, {"alignment": 4}, {"leading": 20, "firstLineIndent": 20}])
def test_a_paragraph_is_one_line_across_columns_and_pages(pdf, columns, style):
    paragraphs = [" ".join([PROSE] * count) + " Ask us." for count in (1, 9, 2, 14)]
    story = [paragraph(text, **style) for text in paragraphs]
    assert texts(pdf(flowed(story, columns=columns)), "line") == paragraphs


@pytest.mark.parametrize("width", [45, 60, 80, 95])
def test_text_wrapped_by_its_count_of_characters_is_joined(pdf, width):
    lines = [*textwrap.wrap(PROSE, width), "", *HOTELS[0]]
    assert texts(pdf(drawn(down(lines))), "line") == [PROSE, *HOTELS[0]]


def test_hyphens_and_ligatures_are_mended(pdf):
    pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))
    lines = [
        "The ofﬁce by the sea-front offers some accom-",
        "modation in a house that is run by a well-",
        "known family of Anglo-",
        "Irish sailors, who all grew up on the sea-",
        "front.",
    ]
    assert pdf(drawn([(*line, 10, "Vera") for line in down(lines)])).text == (
        "The office by the sea-front offers some accommodation in a house that is run by a "
        "well-known family of Anglo-Irish sailors, who all grew up on the sea-front."
    )


@pytest.mark.parametrize("by_row", [False, True])
def test_columns_are_read_in_turn_however_they_are_drawn(pdf, by_row):
    entries = [line for hotel in HOTELS for line in (*hotel, "")]
    prose = textwrap.wrap(f"{PROSE} {PROSE}", 45)
    for lines, expected in (entries, ENTRIES), (prose, [[f"{PROSE} {PROSE}"]]):
        page = down(lines[: len(lines) // 2]) + down(lines[len(lines) // 2 :], 320)
        page.sort(key=lambda line: line[by_row])
        assert groups(pdf(drawn(page)), "block") == expected


def test_cards_side_by_side_are_read_one_by_one(pdf):
    page = []
    for at, (name, *details) in enumerate(HOTELS):
        x, top = 30 + 190 * (at % 3), 100 + 60 * (at // 3)
        page += [(x, top, name, 10, BOLD), *down(details[: 1 if at == 4 else 2], x, top + 12)]
    expected = [entry[: 2 if at == 4 else 3] for at, entry in enumerate(ENTRIES)]
    assert groups(pdf(drawn(page)), "section") == expected


@pytest.mark.parametrize("repeat", [0, 1])
@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
@pytest.mark.parametrize("rules", [[], [GRID], [("LINEBELOW", *GRID[1:])], [("BOX", *GRID[1:])]])
def test_a_table_goes_on_over_pages_with_wrapped_and_empty_cells(pdf, rules, align, repeat):
    rows = [HEADER] + [list(hotel) for hotel in HOTELS]
    rows[2][1] = rows[5][2] = rows[10][1] = ""
    table = platypus.Table(
        [list(map(paragraph, row)) for row in rows],
        colWidths=[120, 120, 120],
        repeatRows=repeat,
        style=[*rules, ("VALIGN", (0, 0), (-1, -1), align)],
    )
    document = pdf(flowed([paragraph(PROSE), table, paragraph("Prices may change.")], height=220))
    assert groups(document, "row", "cell") == rows
    assert groups(document, "table") == [[cell for row in rows for cell in row if cell]]
    assert [cell.header for cell in document.blocks if cell.kind == "cell"][-3:] == HEADER


@pytest.mark.parametrize("by_row", [False, True])
@pytest.mark.parametrize("step", [12, 24])
@pytest.mark.parametrize("width", [2, 3])
def test_aligned_text_is_a_table_however_it_is_drawn(pdf, by_row, step, width):
    rows = [row[:width] for row in (HEADER, *ENTRIES)]
    columns = enumerate(zip(*rows, strict=True))
    page = [line for at, column in columns for line in down(column, 40 + 200 * at, step=step)]
    page.sort(key=lambda line: line[by_row])
    assert groups(pdf(drawn(page)), "row", "cell") == rows


@pytest.mark.parametrize("step", [24, 36])
def test_a_name_over_tabbed_details_is_not_the_end_of_the_row_above(pdf, step):
    page = []
    for at, (name, address, phone) in enumerate(HOTELS):
        page += [*down([name, address], top=100 + step * at), (400, 112 + step * at, phone)]
    lines = [line for name, *details in HOTELS for line in (name, " ".join(details))]
    assert texts(pdf(drawn(page)), "line") == lines


@pytest.mark.parametrize("rules", [[], [GRID]])
def test_a_table_goes_on_in_the_next_column(pdf, rules):
    rows = [["Hotel", "Phone"]] + [[name[:15].strip(), phone] for name, _, phone in HOTELS]
    table = platypus.Table(rows, [100, 100], repeatRows=1, style=rules)
    assert groups(pdf(flowed([table], columns=2, height=230)), "row", "cell") == rows


def test_the_same_header_further_down_starts_another_table(pdf):
    first, second = (platypus.Table([HEADER, row], [150] * 3) for row in ENTRIES[:2])
    document = pdf(flowed([first, paragraph("By the sea"), second]))
    assert groups(document, "table") == [HEADER + ENTRIES[0], HEADER + ENTRIES[1]]


def test_a_table_typed_with_spaces(pdf):
    rows = [HEADER, *ENTRIES[:2], ["Anchor Lodge", "", "+44 1632 960663"]]
    lines = down([f"{name:20}{address:17}{phone}" for name, address, phone in rows])
    assert groups(pdf(drawn([(*line, 10, "Courier") for line in lines])), "row", "cell") == rows


def test_ruled_cells_span(pdf):
    rows = [["Hotel", "Contact", ""], ["", "Address", "Phone"], ENTRIES[0]]
    spans = [("SPAN", (0, 0), (0, 1)), ("SPAN", (1, 0), (2, 0))]
    document = pdf(flowed([platypus.Table(rows, style=[GRID, *spans])]))
    assert groups(document, "row", "cell") == [["Hotel", "Contact"], HEADER[1:], ENTRIES[0]]
    places = [(cell.row, cell.column) for cell in document.blocks if cell.kind == "cell"]
    assert places == [(0, 0), (0, 1), (1, 1), (1, 2), (2, 0), (2, 1), (2, 2)]


@pytest.mark.parametrize("phone", ["Phone: +44 1632 96010{}", "Phone: 020 7946 110{}"])
def test_content_at_the_foot_of_each_page_is_not_a_footer(pdf, phone):
    pages = [
        [
            (72, 60, f"Hotel {number}", 16),
            (72, 100, address),
            (72, 740, phone.format(number)),
            (72, 770, f"Selwyn Guide, sheet {number}"),
        ]
        for number, (_, address, _) in enumerate(HOTELS[:5], 1)
    ]
    document = pdf(drawn(*pages))
    assert groups(document, "section") == [[line[2] for line in page[:3]] for page in pages]
    assert texts(document, "menu") == [page[3][2] for page in pages]


def test_a_turned_page_is_read_upright_and_a_watermark_is_a_menu(pdf):
    def turn(degrees):
        return lambda canvas: canvas.rotate(degrees)

    page = [turn(90), *down(HOTELS[0], top=900), turn(-45), (300, 700, "DRAFT", 60)]
    document = pdf(drawn(page))
    assert groups(document, "block") == ENTRIES[:1]
    assert texts(document, "menu") == ["DRAFT"]


@given(
    st.lists(
        st.lists(
            st.tuples(st.integers(0, 5), st.integers(1, 20), st.sampled_from([8, 10, 14])),
            min_size=1,
            max_size=40,
            unique_by=lambda place: place[:2],
        ),
        min_size=1,
        max_size=3,
    ),
    st.booleans(),
)
def test_no_word_is_lost_or_doubled_in_any_layout(tmp_path_factory, places, is_ruled):
    pages = [
        [(30 + 90 * x, 16 * y, f"W{number}x{x}y{y}", size) for x, y, size in page]
        for number, page in enumerate(places)
    ]
    grid = [lambda canvas: canvas.grid([25, 205, 295], [700, 668, 604])] * is_ruled
    path = tmp_path_factory.mktemp("pdf") / "any.pdf"
    path.write_bytes(drawn(*(page + grid for page in pages)))
    (document,) = read_pdf(Source(str(path), path.name, 0, "pdf"))
    assert sorted(document.text.split()) == sorted(line[2] for page in pages for line in page)


def test_an_empty_user_password_opens_the_file(pdf):

    locked = drawn(down(HOTELS[0]), encrypt=StandardEncryption("", "owner", canCopy=0))
    assert texts(pdf(locked), "line") == ENTRIES[0]


def unmapped():
    """Names a font whose codes are numbers of glyphs, with no map back to characters."""
    content = drawn(down(HOTELS[0]), pageCompression=0)
    font = (
        b"/Subtype /Type0 /Encoding /Identity-H /DescendantFonts [<< /Subtype /CIDFontType2 "
        b"/BaseFont /Own /CIDSystemInfo << /Registry (Adobe) /Ordering (Identity) >> >>]"
    )
    return content.replace(b"/Encoding /WinAnsiEncoding", b"").replace(b"/Subtype /Type1", font)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: drawn(down(HOTELS[0]), encrypt="secret"), "needs a password"),
        (lambda: drawn([picture("scan")], [picture("scan")]), "no text layer .* on pages 1-2"),
        (lambda: drawn([picture("scan"), (72, 780, "Scanned by Selwyn")]), "no text layer"),
        (lambda: drawn([]), "no text layer"),
        (lambda: drawn(down(HOTELS[0]))[:-200], "truncated"),
        (lambda: b"%PDF-1.4\nnothing\n%%EOF", "broken"),
        (lambda: b"", "not a PDF"),
        (unmapped, "cannot be mapped to Unicode"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(items, make, cause):
    with pytest.raises(BadInput, match=cause):
        items(make())


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ("MAX_BYTES", "bytes"),
        ("pages.MAX_PAGES", "pages"),
        ("pages.MAX_DOCUMENT_CHARACTERS", "characters"),
    ],
)
def test_limits(items, monkeypatch, limit, cause):
    monkeypatch.setattr(f"transforms.readers.pdf.{limit}", 2)
    with pytest.raises(BadInput, match=f"more than 2 {cause}"):
        items(drawn(*map(down, HOTELS[:3])))


def test_scanned_pages_among_others_are_named(items):
    scan, text = [picture("scan")], down(HOTELS[0])
    document, reject = items(drawn(scan, text, scan, scan))
    assert texts(document, "line") == ENTRIES[0]
    assert reject.reason == (
        "guide.pdf: only part of the PDF was read: "
        "no text layer (a scan, which needs OCR) on pages 1, 3-4"
    )


def test_a_cover_a_blank_page_and_a_scan_with_its_text_are_no_fault(pdf):
    recognised = [picture("scan"), *down(textwrap.wrap(PROSE, 90))]
    assert pdf(drawn([picture("photo")], [], [picture("blank")], recognised)).text == PROSE


@pytest.mark.parametrize("in_ascii", [0, 1])
def test_a_damaged_stream_is_not_taken_for_a_blank_page(items, monkeypatch, in_ascii):
    monkeypatch.setattr("reportlab.rl_config.useA85", in_ascii)
    content = drawn(*map(down, HOTELS[:2]))
    at = content.rindex(b">>\nstream") + 20
    document, reject = items(content[:at] + b"A" * 20 + content[at + 20 :])
    assert texts(document, "line") == ENTRIES[0]
    assert "broken compressed data" in reject.reason


def test_a_page_that_will_not_load_is_named(items, monkeypatch):
    load = pypdfium2.PdfDocument.get_page

    def failing(document, number):
        return load(document, number or 99)

    monkeypatch.setattr(pypdfium2.PdfDocument, "get_page", failing)
    document, reject = items(drawn(*map(down, HOTELS[:2])))
    assert texts(document, "line") == ENTRIES[1]
    assert reject.reason.endswith("broken content on page 1")


def test_threads_read_at_once(items):
    files = [drawn(down(hotel)) for hotel in HOTELS]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(items, files, (f"{at}.pdf" for at in range(len(files))))
    assert [texts(document, "line") for (document,) in found] == ENTRIES


@pytest.mark.parametrize("size", [20, 150, 300, 450])
@pytest.mark.parametrize("top", [40, 790])
def test_a_pages_only_line_is_read_at_any_size(read, size, top):
    (document,) = read("a.pdf", drawn([(10, top, "ace", size)]))
    assert document.text == "ace"
