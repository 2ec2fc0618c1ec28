import argparse
import json
import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from model.kernels.methods import DEFAULTS
from pipelines import evaluate, extract, report, train
from pipelines.kernel_options import add_kernel_options, given_kernel_options
from pipelines.remote import beam_options
from schemas.kernels import KERNEL_METHODS, KernelOptions
from schemas.tables import SCHEMAS
from transforms.readers import FORMATS

DOCS = Path(__file__).parents[1] / "docs"
README = "../README.md"
PAGES = [README, "../CHANGELOG.md", *sorted(each.name for each in DOCS.glob("*.md"))]
COMMANDS = {each.__name__: each for each in (evaluate, extract, report, train)}


def text_of(page):
    return (DOCS / page).read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(page), re.DOTALL)


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_column_tables_are_the_schemas(name):
    section = text_of("output.md").split(f"## {name}\n")[1].split("\n## ")[0]
    declared = [(field.name, field.metadata[b"description"].decode()) for field in SCHEMAS[name]]
    assert re.findall(r"^\| `(\w+)` \| (.*) \|$", section, re.MULTILINE) == declared


def test_every_extension_is_listed():
    page = text_of("input.md")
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
    return next(commands("records.md"))[1]


def commands(page):
    """Yields each of the page's commands as its module and arguments."""
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        if line.startswith("python -m pipelines."):
            _, _, module, *arguments = shlex.split(line, comments=True)
            yield COMMANDS[module], arguments


@pytest.mark.parametrize("page", PAGES)
def test_every_command_has_known_options_and_every_link_a_target(page):
    for module, arguments in commands(page):
        parser = module._parser()
        if beam_flags := parser.parse_known_args(arguments)[1]:
            beam_options(beam_flags, parser)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        linked = (DOCS / page).parent / target if target else DOCS / page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", e.lower()).replace(" ", "-") for e in headings]


def test_the_readme_runs_and_shows_real_output(catalogue, run, read):
    facts = run()["relations"][["subject", "relation", "object", "sentence"]].values.tolist()
    shown = re.findall(r"^\| (.*) \| (\w+_\w+) \| (.*) \| (.*) \|$", text_of(README), re.MULTILINE)
    assert shown and all(list(row) in facts for row in shown)
    assert blocks(README, "yaml") == [Path("examples/catalogue/ontology.yaml").read_text()]
    assert read("a.jsonl", blocks(README, "json")[0])[0].gold_relations
    for module, arguments in commands(README):
        assert module.main(arguments) == 0
    exec(blocks(README, "python")[0], {})
    assert "Signe Dahl" in Path("output/report.html").read_text("utf-8")
    assert len(pd.read_parquet("catalogue/instances")) == 4
    deals = pd.read_parquet("deals/relations")[["subject", "relation", "object"]].values.tolist()
    assert deals == [
        ["Lantern Capital", "acquired", "Ridge Outdoor"],
        ["Nova Chemicals", "supplies", "Ridge Outdoor"],
    ]


def test_the_report_page_runs(catalogue):
    for module, arguments in commands("report.md"):
        assert module.main(arguments) == 0
    assert "Against gold" in Path("judged/report.html").read_text("utf-8")


def test_the_training_page_runs(catalogue):
    for module, arguments in list(commands("training.md"))[:3]:
        quickly = ["--epochs", "1"] if module is train else ["--precision", "fp32"]
        assert module.main(arguments + quickly) == 0
    assert json.loads(Path("my-model/card.json").read_text())["labels"] == ["acquired", "supplies"]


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
    page = text_of("kernels.md")
    (shown,) = re.findall(rf"^\| `{method}` \|.*`(--.*)` \|$", page, re.MULTILINE)
    parser = argparse.ArgumentParser()
    add_kernel_options(parser)
    given = given_kernel_options(parser.parse_args(shown.split()))
    assert KernelOptions(**given) == KernelOptions(**DEFAULTS[method])
