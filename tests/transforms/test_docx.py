import io
import zipfile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from transforms.readers import docx as reader

NAMESPACES = (
    nsdecls("w") + ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def with_body(markup):
    """Takes WordprocessingML without its `w:` prefixes."""
    document = docx.Document()
    markup = markup.replace("<", "<w:").replace("<w:/", "</w:").replace("w:mc:", "mc:")
    document.element.body[:0] = list(parse_xml(f"<w:body {NAMESPACES}>{markup}</w:body>"))
    return document


def run(text, properties=""):
    return f'<r><rPr>{properties}</rPr><t xml:space="preserve">{text}</t></r>'


def paragraph(text, properties=""):
    return f"<p><pPr>{properties}</pPr>{run(text)}</p>"


def item(text, level):
    return paragraph(text, f'<numPr><ilvl w:val="{level}"/><numId w:val="5"/></numPr>')


@pytest.fixture
def tree(read, drawn):
    def tree_of(document):
        (found,) = read("a.docx", saved(document))
        return drawn(found.text, found.blocks)

    return tree_of


def test_headings_by_title_inheritance_and_localised_id(tree):
    document = docx.Document()
    document.styles["Heading 1"].style_id = "berschrift1"
    own = document.styles.add_style("Inn", WD_STYLE_TYPE.PARAGRAPH)
    own.base_style = document.styles["Heading 2"]
    for text, style in zip("TABxC", ["Title", "Heading 1", "Inn", None, "Heading 1"], strict=True):
        document.add_paragraph(text, style)
    document.sections[0].header.add_paragraph("Header")
    document.sections[0].footer.add_paragraph("Footer")
    assert tree(document) == (
        "section(heading('T') section(heading('A') section(heading('B') block('x'))) "
        "section(heading('C')))"
    )


def test_lists_nest_by_style_or_by_level(tree):
    styled = docx.Document()
    styles = ["List Number", "List Bullet 2", "List Number", "List Continue", None]
    for text, style in zip("abcde", styles, strict=True):
        styled.add_paragraph(text, style)
    direct = item("a", 0) + item("b", 1) + item("c", 0) + paragraph("d", '<ind w:left="720"/>')
    expected = "list(item('a' list(item('b'))) item('c' block('d'))) block('e')"
    assert tree(styled) == tree(with_body(direct + paragraph("e"))) == expected


def test_merged_cells_and_nested_tables(read):
    document = docx.Document()
    table = document.add_table(4, 3)
    for first, last in [((0, 0), (1, 0)), ((0, 1), (0, 2)), ((2, 0), (3, 0))]:
        table.cell(*first).merge(table.cell(*last))
    texts = {(0, 0): "Inn", (0, 1): "Contact", (1, 1): "Phone", (1, 2): "Email", (3, 1): "55"}
    for place, text in texts.items():
        table.cell(*place).text = text
    table.cell(2, 0).paragraphs[0].add_run("Aurora").bold = True
    table.cell(2, 2).add_table(1, 1).cell(0, 0).text = "a@b"
    (found,) = read("a.docx", saved(document))
    assert [
        (found.text[b.start : b.end], b.row, b.column, b.row_span, b.header, b.row_header)
        for b in found.blocks
        if b.header and b.end > b.start
    ] == [
        ("Aurora", 2, 0, 2, "Inn", None),
        ("a@b", 2, 2, 1, "Contact > Email", "Aurora"),
        ("55", 3, 1, 1, "Contact > Phone", "Aurora"),
    ]


BOX = f"<txbxContent>{paragraph('box')}</txbxContent>"
CELL = "<tc>" + paragraph("c") + "</tc>"
HEADER_ROW = f"<tr><trPr><tblHeader/></trPr>{CELL}</tr>"
BODIES = {
    f"<p>{run('Au', '<b/>')}{run('ra', '<b/>')}<r><tab/><t>b</t><br/></r>"
    f"<hyperlink>{run('c')}</hyperlink></p>": "block('Aura b'[emphasis(Aura)] 'c')",
    f"<p><ins>{run('a')}</ins><del><r><delText>x</delText></r></del>{run('x', '<vanish/>')}"
    f"<moveFrom>{run('x')}</moveFrom><r><instrText>PAGE</instrText></r></p>": "block('a')",
    paragraph("a ", "<rPr><del/></rPr>") + paragraph("b"): "block('a b')",
    f'<sdt><sdtContent><p><sdt><sdtPr><alias w:val="Name"/></sdtPr><sdtContent>{run("a")}'
    "</sdtContent></sdt></p></sdtContent></sdt>": "block('a'[field:Name(a)])",
    f"<p>{run('a ')}<r><mc:AlternateContent><mc:Choice><drawing>{BOX}</drawing></mc:Choice>"
    f"<mc:Fallback><pict>{BOX}</pict></mc:Fallback></mc:AlternateContent></r>{run('b')}</p>": (
        "block('a b') block(block('box'))"
    ),
    '<sdt><sdtPr><docPartObj><docPartGallery w:val="Table of Contents"/></docPartObj></sdtPr>'
    f"<sdtContent>{paragraph('a')}</sdtContent></sdt>": "menu(block(a))",
    paragraph("a", '<pStyle w:val="TOC1"/>'): "menu(a)",
    paragraph("a", '<outlineLvl w:val="3"/>'): "section(heading('a'))",
    f"<tbl>{HEADER_ROW * 2}<tr><trPr><del/></trPr>{CELL}</tr><tr>{CELL}</tr></tbl>": (
        "table(row(cell(block('c'))) row(cell(block('c'))) row(cell:c > c(block('c'))))"
    ),
}


@pytest.mark.parametrize("markup", BODIES, ids=range(len(BODIES)))
def test_bodies(tree, markup):
    assert tree(with_body(markup)) == BODIES[markup]


def test_a_footnote_follows_its_paragraph(tree):
    document = with_body(f'<p>{run("a")}<r><footnoteReference w:id="2"/></r>{run(" b")}</p>')
    note = '<w:footnote w:id="2"><w:p><w:r><w:t>Note</w:t></w:r></w:p></w:footnote>'
    notes = f"<w:footnotes {NAMESPACES}>{note}</w:footnotes>".encode()
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    assert tree(document) == "block('a b') block(block('Note'))"


@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from([*BODIES, *(item("i", n) for n in range(3)), "<p/>"]), max_size=12))
def test_any_body_gives_a_sound_tree(tree, parts):
    assert tree(with_body("".join(parts))).count("'i'") == "".join(parts).count(">i<")


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


OLE = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504)
REJECTS = {
    "is encrypted": lambda: OLE + "EncryptedPackage".encode("utf-16-le"),
    "old binary Word file": lambda: OLE + "WordDocument".encode("utf-16-le"),
    "it is broken": lambda: saved(docx.Document())[:-100],
    "not a .docx file": lambda: zipped("a.txt", "a"),
    "unpacks to more than 2,000,000 bytes": lambda: zipped("a.xml", bytes(2_000_001)),
    "pictures but no text": lambda: saved(with_body("<p><r><drawing/></r></p>")),
    "embeds a document": lambda: saved(with_body("<altChunk/>")),
}


@pytest.mark.parametrize("cause", REJECTS)
def test_rejects_say_why(read, monkeypatch, cause):
    monkeypatch.setattr(reader, "MAX_UNPACKED_BYTES", 2_000_000)
    (reject,) = read("a.docx", REJECTS[cause]())
    assert reject.reason.startswith("a.docx: ")
    assert cause in reject.reason
