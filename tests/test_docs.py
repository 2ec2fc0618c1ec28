import re
from pathlib import Path

import pandas as pd
import pytest

from model.records.ontologies import load_ontology
from schemas.tables import SCHEMAS
from transforms.readers import FORMATS

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_column_tables_are_the_schemas(name):
    section = (DOCS / "output.md").read_text("utf-8").split(f"## {name}\n")[1].split("\n## ")[0]
    declared = [(field.name, field.metadata[b"description"].decode()) for field in SCHEMAS[name]]
    assert re.findall(r"^\| `(\w+)` \| (.*) \|$", section, re.MULTILINE) == declared


def test_every_extension_is_listed():
    page = (DOCS / "input.md").read_text("utf-8")
    extensions = [extension for each in FORMATS.values() for extension in each.extensions]
    assert [each for each in extensions if each and f"`{each}`" not in page] == []


def test_the_python_examples_run(write, tmp_path, monkeypatch, capsys):
    write("corpus/a.txt", "Ada Roth was born in Bern.")
    monkeypatch.chdir(tmp_path)
    for code in blocks("running.md", "python"):
        exec(code, {})
    assert "place_of_birth" in capsys.readouterr().out
    assert "Bern" in set(pd.read_parquet("facts/relations").object)


def test_the_example_record_and_ontology_are_valid(read, write):
    (document,) = read("a.json", blocks("input.md", "json")[0])
    assert [document.text[each.start : each.end] for each in document.mentions] == [
        "Ada Roth",
        "Alto",
    ]
    ontology = load_ontology([write("o.yaml", blocks("records.md", "yaml")[0])])
    assert ontology.concepts["Crate"].key == "name"
