import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st


@pytest.fixture
def tree(read, drawn):
    def tree_of(content):
        (document,) = read("a.xml", content)
        return drawn(document.text, document.blocks)

    return tree_of


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            """<h:inns xmlns:h="urn:h" xml:lang="en"><h:inn id="7"><name>A<!-- no -->urora</name>
            <fax/><price in="EUR"><![CDATA[<90]]></price></h:inn><inn name="Birch"/></h:inns>""",
            "item:inns(item:inn(field:id('7') field:name('Aurora') "
            "block(field:in('EUR') field:price('<90'))) item:inn(field:name('Birch')))",
        ),
        (
            "<p>Ada <name>Roth</name><fn><p>Note.</p></fn> was <b>born</b>.</p>",
            "field:p('Ada Roth was born.'[field:name(Roth) emphasis(born) field:b(born)]) "
            "item:fn(field:p('Note.'))",
        ),
        (
            "<book><title>Emma</title><price>9</price></book>",
            "item:book(field:title('Emma') field:price('9'))",
        ),
        (
            "<book><title>A</title><sec><info><title>B</title></info><p>C</p></sec></book>",
            "item:book(section(heading(field:title('A')) "
            "item:sec(section(heading(field:title('B')) field:p('C')))))",
        ),
        (
            "<table><row><name>A</name></row></table>",
            "item:table(item:row(field:name('A')))",
        ),
        (
            """<table><tgroup cols="2"><colspec colname="a"/><colspec colname="b"/><thead>
            <row><entry>A</entry><entry>B</entry></row></thead><tbody>
            <row><entry morerows="1">1</entry><entry>2</entry></row><row><entry>3</entry></row>
            <row><entry namest="a" nameend="b">4</entry></row></tbody></tgroup></table>""",
            "table:table(row(cell('A') cell('B')) row(cell:A('1') cell:B('2')) row(cell:B('3')) "
            "row(cell('4')))",
        ),
        (
            """<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "xhtml1-strict.dtd">
            <html xmlns="http://www.w3.org/1999/xhtml"><head><title>T</title><script/></head>
            <body><nav>N</nav><h1>A&nbsp;&lt;B</h1>C<br/>D</body></html>""",
            "menu(N) section(heading('A <B') 'C' 'D')",
        ),
        ('<!DOCTYPE a [<!ENTITY inn "Birch Inn">]><a>&inn;</a>', "field:a('Birch Inn')"),
    ],
)
def test_trees(tree, content, expected):
    assert tree(content) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1252", "iso-8859-15"])
def test_the_declared_encoding_is_used(tree, encoding):
    content = f'<?xml version="1.0" encoding="{encoding}"?><a>Zoë €</a>'
    assert tree(content.encode(encoding)) == "field:a('Zoë €')"


@pytest.mark.parametrize(
    ("doctype", "outside"),
    [
        ('[<!ENTITY e SYSTEM "{}">]', "private"),
        ('SYSTEM "{}"', '<!ENTITY e "private">'),
        ('[<!ENTITY % p SYSTEM "{}"> %p;]', '<!ENTITY e "private">'),
    ],
)
def test_nothing_outside_the_file_is_loaded(read, write, doctype, outside):
    (reject,) = read("a.xml", f"<!DOCTYPE a {doctype.format(write('b', outside))}><a>&e;</a>")
    assert "outside entities are never loaded" in reject.reason


BOMB = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f'<!DOCTYPE a [<!ENTITY e0 "ha">{BOMB}]><a>&e9;</a>', "entities expand to more than"),
        ("<a>\n<b></a>", "a.xml: line 2, column 8: it is not well-formed XML"),
        ("<a>" * 257 + "</a>" * 257, "nested more than 256 deep"),
        (b"<a>Zo\xeb</a>", "not in the encoding"),
        ("", "not well-formed"),
    ],
    ids=range(5),
)
def test_rejects_say_why(read, content, cause):
    assert cause in read("a.xml", content)[0].reason


@pytest.mark.parametrize("level", ["<a>", "<p>x", "<a>x"])
def test_the_deepest_nesting_is_read(read, level):
    assert read("a.xml", level * 256 + "y" + f"</{level[1]}>" * 256)[0].text.endswith("y")


TAGS = st.sampled_from("a p sec title info table tgroup row entry fn b br".split())
ELEMENTS = st.recursive(
    st.sampled_from(["x", " ", ""]),
    lambda inner: st.builds(
        lambda tag, attribute, parts: f"<{tag}{attribute}>{''.join(parts)}</{tag}>",
        TAGS,
        st.sampled_from(["", ' k="v"']),
        st.lists(inner, max_size=4),
    ),
)


@settings(max_examples=300, suppress_health_check=list(HealthCheck))
@given(st.lists(ELEMENTS, max_size=3).map("".join))
def test_any_elements_give_a_sound_tree_with_all_their_text(read, drawn, content):
    (document,) = read("a.xml", f"<sec>{content}</sec>")
    drawn(document.text, document.blocks)
    lines = [document.text[b.start : b.end] for b in document.blocks if b.kind == "line"]
    assert "".join(lines).count("x") == content.count("x")
