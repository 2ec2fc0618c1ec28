import argparse
import json
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from model.kernels.methods import DEFAULTS
from pipelines import extract, train
from pipelines.kernel_options import add_kernel_options, given_kernel_options
from schemas.kernels import KERNEL_METHODS, KernelOptions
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


def test_the_python_page_gives_what_it_shows(catalogue, capsys):
    names = {}
    for code in blocks("python.md", "python"):
        exec(code, names)
    assert capsys.readouterr().out == "".join(blocks("python.md", "text"))
    assert set(names["by_paper"].paper) == {"Post", "Herald"}
    assert len(pd.read_parquet("facts/documents")) == 2


def test_the_example_record_is_valid(read):
    (document,) = read("a.json", blocks("input.md", "json")[0])
    assert [document.text[each.start : each.end] for each in document.mentions] == [
        "Ada Roth",
        "Alto",
    ]


@pytest.fixture
def catalogue(tmp_path, monkeypatch):
    """The arguments of the records page's command, in a folder that has the examples."""
    shutil.copytree(DOCS.parent / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return shlex.split(blocks("records.md", "sh")[0].replace("\\\n", ""))[3:]


def test_the_records_page_gives_what_it_shows(catalogue, capsys):
    assert blocks("records.md", "yaml") == [Path("examples/catalogue/ontology.yaml").read_text()]
    assert extract.main(catalogue) == 0
    capsys.readouterr()
    exec(blocks("records.md", "python")[0], {})
    assert [capsys.readouterr().out] == blocks("records.md", "text")


def test_the_example_value_and_labels_are_valid(catalogue, write):
    pages = ["--input", "examples/catalogue/pages"]
    labels = write("labels.jsonl", [json.loads(blocks("training.md", "json")[0])])
    assert train.main(["--method", "records", *pages, "--labels", labels, "--output", "m"]) == 0
    values = write("values.jsonl", blocks("records.md", "json")[0])
    assert extract.main([*pages, "--values", values, "--ontology", "m", "--model", "none"]) == 0
    assert list(pd.read_parquet("output/instances").price) == ["€45"]


def test_the_kernel_page_gives_a_gram_matrix(capsys):
    exec(blocks("kernels.md", "python")[0], {})
    assert capsys.readouterr().out == "[[72. 32.]\n [32. 72.]]\n"


@pytest.mark.parametrize("method", KERNEL_METHODS)
def test_the_kernel_page_has_each_default(method):
    page = (DOCS / "kernels.md").read_text("utf-8")
    (shown,) = re.findall(rf"^\| `{method}` \|.*`(--.*)` \|$", page, re.MULTILINE)
    parser = argparse.ArgumentParser()
    add_kernel_options(parser)
    given = given_kernel_options(parser.parse_args(shown.split()))
    assert KernelOptions(**given) == KernelOptions(**DEFAULTS[method])
