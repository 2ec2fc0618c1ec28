import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from transforms.readers.html import html_document
from transforms.readers.source import Source


def page(markup):
    document = html_document(Source("a.html", "a.html", 0, "html"), markup)
    return document.text, document.blocks


def lines(markup):
    text, blocks = page(markup)
    return [text[block.start : block.end] for block in blocks if block.kind == "line"]


def cells(markup):
    text, blocks = page(f"<table>{markup}</table>")
    return {text[b.start : b.end]: (b.header, b.row_header) for b in blocks if b.kind == "cell"}


NONE = (None, None)


@pytest.mark.parametrize("top", ["th", "td"])
def test_a_cell_has_every_header_over_it_and_beside_it(top):
    found = cells(f"""<caption>Inns</caption><tr><td colspan=4>Title
        <tr><{top} rowspan=2>Town<{top} rowspan=2>Inn<{top} colspan=2>Contact
        <tr><{top}>Phone<{top}>Email
        <tr><th rowspan=2>Oslo<th>Aurora<td>1<td>2<tr><th>Birch<td colspan=2>3""")
    assert found == dict.fromkeys(["Title", "Town", "Inn", "Contact", "Phone", "Email"], NONE) | {
        "Oslo": ("Town", None),
        "Aurora": ("Inn", "Oslo"),
        "1": ("Contact > Phone", "Oslo > Aurora"),
        "2": ("Contact > Email", "Oslo > Aurora"),
        "Birch": ("Inn", "Oslo"),
        "3": ("Contact > Phone", "Oslo > Birch"),
    }


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><th>A<th>B<tr><td>1<td>2<tr><th>C<th>D<tr><td>3<td>x", ("D", None)),
        ("<tr><th>A<th>B<tr><th colspan=2>Budget<tr><td>1<td>x", ("B", None)),
        ("<tr><th>A<th>B<tr><th>Budget<tr><td>1<td>x", ("B", None)),
        ("<tr><th>A<th>B<tr><td>1<td>2<tr><th>Budget<tr><td>x<td>3", ("A", None)),
        ("<thead><tr><th rowspan=2>A<th>B<tbody><tr><td>x<td>1", ("A", None)),
        ("<tr><td><th>B<tr><th>Phone<td>x", ("B", "Phone")),
        ("<tr><th>Phone<td><tr><th>Name<td>x", (None, "Name")),
        ("<tr><th>Name<td>1<th>Phone<td>x", (None, "Phone")),
        ("<thead><tr><td><td>A<tr><td>B<td>C<tbody><tr><td>1<td>x", ("A > C", None)),
        ("<tr><th>A<th>B<tr><td>1<td><table><tr><td>x</table>", NONE),
        ("<tr><td>x<td>B<tr><td>1<td>2<tr><td>x<td>B", NONE),
    ],
)
def test_which_rows_are_headers(rows, expected):
    assert cells(rows)["x"] == expected


@given(st.lists(st.lists(st.tuples(st.integers(1, 3), st.integers(1, 3)), max_size=4), max_size=5))
def test_cells_lie_where_painting_the_grid_puts_them(rows):
    painted, expected, markup = set(), [], "<table>"
    for row, spans in enumerate(rows):
        column, markup = 0, markup + "<tr>"
        for down, across in spans:
            while (row, column) in painted:
                column += 1
            painted |= {(row + a, column + b) for a in range(down) for b in range(across)}
            expected.append((row, column, min(down, len(rows) - row), across))
            markup += f"<td rowspan={down} colspan={across}>x"
    found = [b for b in page(markup)[1] if b.kind == "cell"]
    assert [(b.row, b.column, b.row_span, b.column_span) for b in found] == expected


@pytest.mark.parametrize(
    "menu",
    [
        "<footer>x</footer>",
        "<div><div><footer><h4>x</h4><p>x</footer></div></div>",
        "<div id=footer>x</div>",
        "<div class='dark site-footer'><table><tr><td>x</table></div>",
        "<table><tr><td><div id=footer>x</div></table>",
        "<section><footer>© x</footer></section>",
        "<div class='navbar navbar-dark'>x</div>",
        "<ul class=menu><li><a>x</a><li><a>x</a></ul>",
        "<ol class=breadcrumb><li>x</ol>",
        "<div id=cookieBanner>x <button>x</button></div>",
        "<div role=contentinfo>x</div>",
    ],
)
def test_menus_and_footers_have_no_lines(menu):
    markup = f"<div class=row><h1>Inns</h1><p>Aurora</div><div class=row>{menu}</div>"
    assert lines(markup) == ["Inns", "Aurora"]


@pytest.mark.parametrize(
    "markup",
    [
        "<article><div><footer>x</footer></div></article>",
        "<ul><li>Aurora<footer>x</footer></ul>",
        "<div><h3>A</h3></div><div><h3>B</h3><footer>x</footer></div>",
        "<div><b>A</b><div class=footer>x</div></div><div><b>B</b></div>",
        "<h3>A</h3><footer>y</footer><h3>B</h3><footer>x</footer>",
        "<div class=card>A<footer>x</footer></div>",
        "<div class=card-footer>x</div>",
        "<body class='has-footer footer'>x",
        "<div class='page navbar'><h1>A</h1>x</div>",
        "<div class=menu><p>x<p>Fish soup</div>",
        "<ul id=menu><li><a>x</a><li><a>Soup £5</a></ul>",
        "<ul><li><a>x</a><li><a>Birch Inn</a></ul>",
        "<div class=cookies>x</div>",
    ],
)
def test_content_that_looks_like_a_menu_is_kept(markup):
    assert "x" in lines(markup)


@pytest.mark.parametrize(
    "wrapper",
    [
        "<div><h2>{}</h2></div>",
        "<div class=title><h2>{}</h2><span>[<a>edit</a>]</span></div>",
        "<header><h2>{}</h2><p>A subtitle</p></header>",
        "<div><div><img><h2>{}</h2><p>A subtitle</p></div></div>",
        "<div><a><svg><title>icon</title></svg><h2>{}</h2></a></div>",
    ],
)
def test_a_wrapped_heading_owns_what_follows_its_wrapper(wrapper):
    parts = [wrapper.format("A"), "<p>a</p>", *map(wrapper.format, "BC"), "<p>c</p>"]
    text, blocks = page("".join(parts))
    sections = [b for b in blocks if b.kind == "section"]
    assert [text[b.start] for b in sections] == ["A", "B", "C"]
    assert (text[sections[0].end - 1], text[sections[2].end - 1]) == ("a", "c")
    assert {b.parent for b in sections} == {0}


def test_cards_keep_their_headings_to_themselves(drawn):
    markup = "<div><h3>A</h3>1</div><hr><div><h3>B</h3>2</div><p>3"
    assert drawn(*page(markup)) == (
        "block(section(heading('A') '1')) block() block(section(heading('B') '2')) block('3')"
    )


def test_classes_and_itemprops_name_blocks_and_fields(drawn):
    markup = """<p class='a b'><b class=c itemprop=name>Inn</b><span class=at>2 Quay<br>Oslo</span>
        <table><tr><th>Tel<tr><td class=phone>55</table>"""
    assert drawn(*page(markup)) == (
        "block:a b('Inn2 Quay'[emphasis(Inn) field:name(Inn) field:at(2 Quay)] "
        "'Oslo'[field:at(Oslo)] table(row(cell('Tel')) row(cell:Tel('55'[field:phone(55)]))))"
    )


TAGS = "div header h1 h2 p ul li table tr td th caption b nav footer br article".split()
PIECES = [f"<{slash}{tag}>" for tag in TAGS for slash in ("", "/")]
PIECES += ["<span class=a>", "</span>", "<div class=menu>", "<td rowspan=2>", *"xxxxyyyy  "]


@settings(max_examples=500, suppress_health_check=[HealthCheck.too_slow])
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_page_gives_a_sound_tree_with_all_its_text_in_lines_or_menus(drawn, markup):
    text, blocks = page(markup)
    drawn(text, blocks)
    held = "".join(text[b.start : b.end] for b in blocks if b.kind in ("line", "menu"))
    assert held.replace(" ", "") == text.replace(" ", "")
    assert text.count("x") == markup.count("x")
