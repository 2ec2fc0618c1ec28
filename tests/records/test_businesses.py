import pytest

from model.records.businesses import with_names_parted
from model.records.tree import LogicalTree
from model.records.values import Value


@pytest.mark.parametrize(
    ("line", "addresses", "expected"),
    [
        ("Alte Post, Weg 4", ["Alte Post, Weg 4"], ["business", "address"]),
        ("Alte Post, Weg 4", ["Alte Post", "Weg 4"], ["business", "address"]),
        ("Alte Post, Weg 4", ["Alte Post,", "Weg 4"], ["business", "address"]),
        ("Market Square", ["Market Square"], ["address"]),
    ],
)
def test_a_name_that_was_tagged_as_an_address_is_a_name(line, addresses, expected):
    names = ["Rose Inn", "Elm Lodge", "Casa Clara"]
    text = "".join(f"- {each}, 7 Mill Lane\n" for each in names) + f"- {line}\n"
    parts = [(each, "business") for each in names] + [(each, "address") for each in addresses]
    tagged = [Value(text.index(e), text.index(e) + len(e), kind, 1.0) for e, kind in parts]
    found = list(with_names_parted(LogicalTree(text, None), tagged))[len(names) :]
    assert [each.property for each in found] == expected
    assert ", ".join(text[each.start : each.end] for each in found) == line
