import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from selenium.webdriver.support.select import Select

from pipelines import extract
from schemas.manifest import OUTPUT_FORMAT
from tests.pipelines.toy_corpus import examples

SAMPLES = Path(__file__).parents[1] / "formats"
HOSTILE = "</script><img src=x onerror=document.title=1><!-- {{ 7 * 7 }} &amp; \u2028'\""


def texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
    return browser.execute_script(script, selector)


def find(browser, selector):
    return browser.find_element("css selector", selector)


def figure_row(browser, name):
    return texts(browser, f'#figure [data-row="{name}"] text')[1:]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "out [1]"
    assert extract.main(["--output", str(folder)]) == 0
    return folder


def test_the_counts_facts_and_records_are_the_tables(page, demo):
    browser, relations = page(demo), pd.read_parquet(demo / "relations")
    counts = json.loads((demo / "_manifest.json").read_text())["row_counts"]
    assert texts(browser, ".cards dd") == list(map(str, counts.values()))
    assert texts(browser, "#rows mark.subject") == list(relations.subject)
    assert texts(browser, "#rows mark.object") == list(relations.object)
    assert texts(browser, "#rows td:nth-child(5)") == list(relations.sentence)
    by_label = [texts(browser, f"#relations tbody {cell}") for cell in ("th", "th + td")]
    assert dict(zip(*by_label, strict=True)) == dict(relations.relation.value_counts().astype(str))
    values = pd.read_parquet(demo / "values").dropna(subset="instance_id")
    assert set(texts(browser, "article mark")) == set(values.text)
    assert "4 Pilot Street" in texts(browser, "article dd")
    assert not texts(browser, ".sample, #gold")


def test_facts_can_be_searched_and_filtered(page, demo):
    browser, relations = page(demo), pd.read_parquet(demo / "relations")

    def shown():
        return texts(browser, "#rows tr:not([hidden]) td:nth-child(3)")

    find(browser, "#search").send_keys("OKAFOR tomas")
    wanted = relations[relations.sentence.str.contains("Okafor")]
    assert shown() == list(wanted.object)
    find(browser, "#names").click()
    wanted = wanted[(wanted.subject_type != "PRONOUN") & (wanted.object_type != "PRONOUN")]
    assert shown() == list(wanted.object)
    Select(find(browser, "#label")).select_by_value("place_of_birth")
    assert shown() == texts(browser, "#chosen .object") == ["Leeds"]
    find(browser, "#least").send_keys("2")
    assert shown() == []


def test_a_chosen_fact_shows_its_tree_the_stored_distances_and_attention(page, demo):
    browser = page(demo)
    facts = pd.read_parquet(demo / "relations").merge(pd.read_parquet(demo / "pairs"))
    facts = facts.merge(pd.read_parquet(demo / "sentences"))
    for place in (0, 4, len(facts) - 1):
        fact = facts.iloc[place]
        browser.execute_script(
            "arguments[0].click()", find(browser, f"#rows tr:nth-child({place + 1}) td")
        )
        assert figure_row(browser, "") == list(fact.words)
        assert len(texts(browser, "#figure .arc")) == len(fact.words) - 1
        assert len(texts(browser, "#figure .path")) >= min(
            fact.subject_distances + fact.object_distances
        )
        for role in ("subject", "object"):
            distances = list(fact[f"{role}_distances"])
            assert figure_row(browser, f"distance to {role}") == list(map(str, distances))
            alpha = list(map(int, figure_row(browser, f"α of the {role}")))
            assert sum(alpha) == pytest.approx(100, abs=5)
            assert not any(weight for weight, far in zip(alpha, distances, strict=True) if not far)
        assert sum(map(int, figure_row(browser, "β"))) == pytest.approx(100, abs=5)


def test_users_text_stays_text(page, run, write, tmp_path):
    text = f"😀 {HOSTILE} Ada Roth was born in Bern."
    start = text.index("Ada")
    record = {
        "id": HOSTILE,
        "text": text,
        "entities": [
            {"start": start, "end": start + 8, "type": "PER"},
            {"start": len(text) - 5, "end": len(text) - 1, "type": "LOC"},
        ],
        "relations": [{"subject": "e1", "object": "e2", "label": HOSTILE}],
    }
    ontology = {"concepts": {HOSTILE: {"properties": {f"{HOSTILE}!": {"pattern": "<img.*?>"}}}}}
    arguments = [
        "--input",
        write("<b>a.jsonl", [record, {"id": HOSTILE, HOSTILE: 1}]),
        "--threshold",
        0.01,
    ]
    arguments += ["--ontology", write("o.yaml", json.dumps(ontology)), "--other_languages", "score"]
    run(*arguments, output="<i>out", status=1)
    browser = page(tmp_path / "<i>out")
    assert browser.title == "<i>out: Relweave report"
    assert not texts(browser, "img, b, i")
    assert set(texts(browser, "#rows td:last-child")) == {HOSTILE}
    assert "Ada Roth" in texts(browser, "#rows mark")
    assert HOSTILE in texts(browser, "#errors td")
    assert texts(browser, "article dd") == ["<img src=x onerror=document.title=1>"]
    assert "<img src=x" in texts(browser, "#rejects td")[1]


def test_gold_gives_the_figures_of_evaluate_and_the_errors(page, run, write, scores, tmp_path):
    def gold(name, label):
        entities = [{"start": 0, "end": 8}, {"start": 21, "end": 25}]
        relations = [{"subject": "e1", "object": "e2", "label": label}]
        return {
            "id": name,
            "text": f"{name} was born in Bern.",
            "entities": entities,
            "relations": relations,
        }

    records = [gold("Ada Roth", "place_of_birth"), gold("Tom Berg", "place_of_residence")]
    labelled = write("gold.jsonl", records)
    run("--input", write("raw.jsonl", [{"id": e["id"], "text": e["text"]} for e in records]))
    browser = page(tmp_path / "out", "--gold", labelled)
    assert scores("--input", labelled, "--predictions", tmp_path / "out")["f1"] == 0.5
    assert "F1 0.500" in find(browser, "#gold").text
    assert texts(browser, "#confusion td:nth-of-type(1)") == ["1", "1", ""]
    assert texts(browser, "#errors td")[:2] == ["place_of_residence", "place_of_birth"]
    assert texts(browser, "#errors mark") == ["Tom Berg", "Bern"]


@pytest.mark.parametrize("version", range(1, OUTPUT_FORMAT + 1))
def test_every_output_format_has_a_report(page, tmp_path, version):
    folder = shutil.copytree(SAMPLES / f"output-{version}", tmp_path / "out")
    browser = page(folder, "--model", "none")
    assert texts(browser, "#rows mark.subject") == list(
        pd.read_parquet(folder / "relations").subject
    )
    assert figure_row(browser, "distance to subject") and not figure_row(browser, "β")


@pytest.mark.parametrize(
    ("model", "note"), [("joint", "no dependency tree"), ("features", "Only an EDT model")]
)
def test_other_methods_show_what_they_have(page, run, write, monkeypatch, tmp_path, model, note):
    monkeypatch.chdir(SAMPLES / "model-3")
    run("--input", write("a.jsonl", examples(["Rosa"])), "--model", model, "--precision", "fp32")
    browser = page(tmp_path / "out")
    assert "Rosa" in texts(browser, "#rows mark") and note in find(browser, "figure").text


def test_attention_is_never_that_of_another_model(page, demo, monkeypatch):
    assert "--model" in find(page(demo, "--model", "gone"), "#no-attention").text
    monkeypatch.chdir(SAMPLES / "model-3")
    browser = page(demo, "--model", "edt")
    assert "changed" in find(browser, "#no-attention").text and not figure_row(browser, "β")


def test_a_run_with_no_facts_has_a_report(page, run, tmp_path):
    run("--stop_after", "pairs")
    assert "stopped before scoring" in find(page(tmp_path / "out"), "#facts").text
