import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.annotator.segmentation import passages
from model.plain_text.tree import plain_blocks
from schemas.document import Document


def passages_of(text):
    return [" ".join(passage.split()) for _, passage in passages(Document("d", "s", text))]


TABLE = (
    "table(row(cell('Name') cell('Street') cell('Tel.')) "
    "row(cell:Name('Birch Inn') cell:Street() cell:Tel.('55')) "
    "row(cell:Name('Aurora') cell:Street('2 Quay') cell:Tel.('66')))"
)
TREES = {
    "Aurora\n2 Quay\n\nBirch\fClara": "block('Aurora' '2 Quay') block('Birch') block('Clara')",
    "Oslo\n  Aurora\n    2 Quay\n  Birch\n\tQuiet rooms.\nBergen\n  Clara": (
        "item('Oslo' item('Aurora' '2 Quay') item('Birch' 'Quiet rooms.')) item('Bergen' 'Clara')"
    ),
    "Aurora\n  A quiet house.\nBirch\n  A loud one.": (
        "item('Aurora' 'A quiet house.') item('Birch' 'A loud one.')"
    ),
    "fruit\n  apple\nnuts\n  pecan": "item('fruit' 'apple') item('nuts' 'pecan')",
    "- Aurora\n  - 2 Quay\n\n  Quiet.\n- Birch\n\nThe end.": (
        "list(item('Aurora' list(item('2 Quay')) block('Quiet.')) item('Birch')) block('The end.')"
    ),
    "1. Oslo\na) Aurora\nb) Birch\n2. Bergen\n2.1 Clara": (
        "list(item('Oslo' list(item('Aurora') item('Birch'))) item('Bergen' list(item('Clara'))))"
    ),
    "1) Aurora\nTel: 55\n\n2) Birch\nTel: 66": (
        "list(item('Aurora' 'Tel: 55') item('Birch' 'Tel: 66'))"
    ),
    " 9. Aurora\n10. Birch": "list(item('Aurora') item('Birch'))",
    "1. Aurora\n\n2. Birch\n\nThe end.": "list(item('Aurora') item('Birch')) block('The end.')",
    "Aurora\n• 2 Quay\nBirch\n• 7 Lane": (
        "item('Aurora' list(item('2 Quay'))) item('Birch' list(item('7 Lane')))"
    ),
    "Oslo\n====\nAurora\n------\n2 Quay\n\nBergen\n======": (
        "section(heading('Oslo') section(heading('Aurora') block('2 Quay'))) "
        "section(heading('Bergen'))"
    ),
    "### C#\nx\n# Oslo #\n## Aurora": (
        "section(heading('C#') block('x')) section(heading('Oslo') section(heading('Aurora')))"
    ),
    "1. Oslo\n\n1.1 Aurora\n2 Quay\n\n2. Bergen\n\nWet.": (
        "section(heading('Oslo') section(heading('Aurora') block('2 Quay'))) "
        "section(heading('Bergen') block('Wet.'))"
    ),
    "HOTEL AURORA\n2 Quay\nLONDON\nTel: 55\nBIRCH INN\n\n7 Lane": (
        "section(heading('HOTEL AURORA') block('2 Quay' 'LONDON' 'Tel: 55')) "
        "section(heading('BIRCH INN') block('7 Lane'))"
    ),
    "Aurora\nTel: 55\n--------\nBirch": "block('Aurora' 'Tel: 55') block('Birch')",
    "J. Smith left.\n\n2.3 million stayed.": "block('J. Smith left.') block('2.3 million stayed.')",
    "Name\tStreet\tTel.\nBirch Inn\t\t55\nAurora\t2 Quay\t66": TABLE,
    "Name\t\tStreet\tTel.\nBirch Inn\t\t55\nAurora\t\t2 Quay\t66": TABLE,
    "| Name | Street | Tel. |\n|--|--|--|\n|Birch Inn| |55|\n| Aurora | 2 Quay | 66 |": TABLE,
    "Name       Street  Tel.\n----       ------  ----\n"
    "Birch Inn            55\nAurora     2 Quay    66": TABLE,
    "A    B  C\n1\u00a02  3  4": (
        "table(row(cell('A') cell('B') cell('C')) row(cell:A('1\u00a02') cell:B('3') cell:C('4')))"
    ),
    "Name:\tAurora\nTel:\t55": "block('Name:\tAurora' 'Tel:\t55')",
    "1.\tAurora\n2.\tBirch": "list(item('Aurora') item('Birch'))",
}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "  \n"])
@pytest.mark.parametrize("text", TREES)
def test_trees(drawn, text, newline):
    saved = text.replace("\n", newline)
    assert drawn(saved, plain_blocks(saved)) == TREES[text]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Staff\n- Ada Roth\n- Nils Berg\nThey left", "Staff/Ada Roth/Nils Berg/They left"),
        ("Aurora\nOwner: Ada Roth\nNils Berg cooks.", "Aurora/Owner: Ada Roth/Nils Berg cooks."),
        ("Note: Ada Roth was born in\nBern.", "Note: Ada Roth was born in Bern."),
        ("NEWS\nAda Roth\nleft", "NEWS/Ada Roth left"),
        ("Alto\n  Ada Roth\nOrbit\n  Nils Berg", "Alto/Ada Roth/Orbit/Nils Berg"),
        ("a\tb\nc\td", "a/b/c/d"),
        (
            "1. Ada Roth founded the\n   Alto Group.\n2. No",
            "1. Ada Roth founded the Alto Group./2. No",
        ),
    ],
)
def test_no_passage_crosses_a_block(text, expected):
    assert "/".join(passages_of(text)) == expected


PROSE = (
    "Nils Berg founded Arcwell Systems in 1990. The firm - Norway's largest - employs 2.3 million "
    "people, and its director J. Smith filmed Star Wars: Episode One there on May 5. NASA and IBM "
    "buy from it.  So does the Royal Bank of Scotland, whose head Ada Roth was born in Bern."
)


@pytest.mark.parametrize(("first", "others"), [("", ""), ("    ", ""), ("", "    "), (" " * 8, "")])
def test_prose_is_one_passage_at_any_width(first, others):
    for width in range(32, 130):
        text = textwrap.fill(PROSE, width, initial_indent=first, subsequent_indent=others)
        assert passages_of(text) == [" ".join(PROSE.split())], text


PIECES = [*"\n\n\n\r\f\t |:.#", "\n  ", "  ", "- ", "* ", "1. ", "2. ", "1.1 ", "a) ", "\n---\n"]
PIECES += ["Name", "OSLO", "of", "rooms", "7", "\x1c", "\u00a0"]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_gives_a_sound_tree_whose_passages_hold_every_word(drawn, text):
    blocks = plain_blocks(text)
    drawn(text, blocks)
    lines = " ".join(text[b.start : b.end] for b in blocks if b.kind == "line")
    assert all(lines.count(word) == text.count(word) for word in ("Name", "OSLO", "rooms"))
    kept = "".join(passages_of(text))
    assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, text))
