"""`--values`, `train --method records` and the record metrics, through the commands."""

import json
import re
from random import Random

import pandas as pd
import pytest

from pipelines import train
from pipelines.frames import extract
from schemas.errors import RelweaveError

PAGE = "<ul><li>Rose Inn, 5 Mill Lane, 40 rooms<li>Oak Lodge, 40 rooms, pool, spa<li>7 Quay, pool"
VALUES = [
    ("name", "Rose Inn", 0),
    ("address", "5 Mill Lane", 0),
    ("rooms", "40", 0),
    ("name", "Oak Lodge", 0),
    ("rooms", "40", 1),
    ("extra", "pool", 0),
    ("extra", "spa", 0),
    ("address", "7 Quay", 0),
    ("extra", "pool", 1),
]


def given(values=VALUES, doc="a.html"):
    keys = ("property", "text", "occurrence")
    return [
        {"doc": doc, "concept": "Hotel"} | dict(zip(keys, each, strict=True)) for each in values
    ]


def test_given_values_are_grouped_and_no_others_are_found(run, write):
    write("in/a.html", PAGE)
    folder = write("in/b.txt", "Ada Roth was born in Bern.").removesuffix("b.txt")
    tables = run("--input", folder, "--values", write("in/values.jsonl", given()[::-1]))
    instances = tables["instances"].fillna("")
    assert instances[["name", "address", "rooms"]].values.tolist() == [
        ["Rose Inn", "5 Mill Lane", "40"],
        ["Oak Lodge", "", "40"],
        ["", "7 Quay", ""],
    ]
    assert [list(each) for each in instances.extra] == [[], ["pool", "spa"], ["pool"]]
    assert list(tables["values"].text) == [text for _, text, _ in VALUES]
    assert list(tables["documents"].doc_id) == ["a.html", "b.txt"]
    assert len(tables["relations"]) and tables["rejects"].empty


def test_each_unusable_value_is_a_reject_and_the_rest_are_grouped(run, write):
    faults = given([("rooms", "40", 2), ("name", "Elm", 0), ("extra", "pool", None)])
    faults += [*given(VALUES[:1], "b.html"), {"doc": "a.html"}, *given([("section", "spa", 0)])]
    lines = "".join(json.dumps(each) + "\n" for each in faults + given()) + "{broken"
    arguments = ["--input", write("a.html", PAGE), "--values", write("v.jsonl", lines)]
    tables = run(*arguments, "--model", "none", status=1)
    assert len(tables["values"]) == len(VALUES)
    causes = [
        "no occurrence 2",
        "not in the document",
        "2 times",
        "no document",
        "property",
        "column",
    ]
    reasons = "\n".join(tables["rejects"].reason)
    for line, cause in [*enumerate(causes, 1), (16, "not valid JSON")]:
        assert re.search(rf"v\.jsonl, line {line}: .*{cause}", reasons)
    assert len(tables["rejects"]) == 7


def test_the_python_call_takes_values_and_an_ontology_says_which_are_single(write):
    ontology = write("o.yaml", "concepts: {Hotel: {properties: {name: {required: true}, extra: }}}")
    text = "Rose Inn,  5 Mill\nLane, 40 rooms\n\nOak Lodge, 40 rooms, pool, spa\n\n7 Quay, pool"
    values = pd.DataFrame(given(doc="a"))
    values.loc[0, ["concept", "property"]] = ["hotel", "NAME"]
    tables = extract([{"id": "a", "text": text}], values, ontology=ontology, model="none")
    assert tables["instances"][["name", "extra", "address"]].fillna("").values.tolist() == [
        ["Rose Inn", "", "5 Mill Lane"],
        ["Oak Lodge", "pool", ""],
    ]
    loose = tables["values"][tables["values"].instance_id.isna()]
    assert (list(loose.text), len(tables["values"])) == (["spa", "7 Quay", "pool"], len(VALUES))


def write_corpus(write, part, pages, seed):
    """Run-on lists of two concepts. A record ends with its name, against the shipped weights."""
    random, labels = Random(seed), []
    for number in range(pages):
        text, instances = "", []
        for concept, unit in (("Bolt", "mm"), ("Wire", "metres")):
            text += f" {concept}s: "
            for _ in range(random.randint(2, 4)):
                fields = [("size", f"{random.randint(2, 99)} {unit}")] * (random.random() < 0.8)
                fields += [("colour", c) for c in random.sample(["red", "grey", "blue"], 2)]
                fields += [("name", f"Type {random.choice('ABCDEFG')}{random.randint(10, 99)}")]
                values = []
                for name, value in fields:
                    values.append(
                        {"property": name, "text": value, "occurrence": text.count(value)}
                    )
                    text += f"{value}, "
                instances.append({"concept": concept, "values": values})
        markup = re.sub(r" (\w+s): ", r"<h2>\1:</h2><p>", text)
        folder = write(f"{part}/{number}.html", markup).rpartition("/")[0]
        labels.append({"doc": f"{number}.html", "instances": instances})
    return folder, write(f"{part}-labels.jsonl", labels)


def test_labels_alone_give_an_ontology_a_finder_and_a_better_grouping(write, run, scores, tmp_path):
    pages, labels = write_corpus(write, "train", 20, seed=0)
    dev, dev_labels = write_corpus(write, "dev", 5, seed=1)
    model = tmp_path / "model"
    arguments = [
        "--method",
        "records",
        "--input",
        pages,
        "--labels",
        labels,
        "--output",
        str(model),
    ]
    assert train.main([*arguments, "--dev", dev, dev_labels]) == 0
    card = json.loads((model / "card.json").read_text())
    specs = card["ontology"]["concepts"]["Wire"]["properties"]
    assert {name: spec["multiple"] for name, spec in specs.items()} == {
        "name": False,
        "size": False,
        "colour": True,
    }
    assert card["provenance"]["scores"]["dev_value_f1"] == 1

    trained = scores("--input", dev, "--labels", dev_labels, "--ontology", model)
    assert trained["metric"] == "pairwise"
    assert trained["f1"] == trained["record_f1"] == trained["raw_text_record_f1"] == 1
    assert scores("--input", dev, "--labels", dev_labels)["f1"] < 0.9

    instances = run("--input", dev, "--ontology", model, "--model", "none")["instances"]
    assert set(instances.concept) == {"Bolt", "Wire"}
    judged = scores(
        "--input", dev, dev_labels, "--predictions", tmp_path / "out", "--metric", "records"
    )
    assert (judged["f1"], judged["gold"]) == (1, len(instances))
    with pytest.raises(RelweaveError, match="give it to --ontology"):
        run("--input", dev, "--model", model)


def test_the_three_metrics_count_what_they_say(write, run, scores, tmp_path):
    gold = [VALUES[:3], VALUES[3:5], VALUES[5:7]]
    instances = [{"concept": "Hotel", "values": given(each)} for each in gold]
    folder = write("pages/a.html", PAGE).removesuffix("/a.html")
    labels = write("pages.jsonl", [{"doc": "a.html", "instances": instances}])
    run("--input", folder, "--values", write("v.jsonl", given()), "--model", "none")
    for inputs, metric, counts in [
        (folder, "pairwise", (5, 10, 5)),
        (labels, "records", (1, 3, 3)),
        (labels, "values", (7, 9, 7)),
    ]:
        found = scores("--input", inputs, "--predictions", tmp_path / "out", "--metric", metric)
        assert (found["correct"], found["predicted"], found["gold"]) == counts


def test_training_with_an_ontology_keeps_to_it(write, run, tmp_path, caplog):
    pages, labels = write_corpus(write, "train", 8, seed=0)
    ontology = write("o.yaml", "concepts: {Bolt: {properties: {name: , size: }}}")
    model = str(tmp_path / "model")
    arguments = ["--input", pages, "--labels", labels, "--ontology", ontology, "--output", model]
    assert train.main(["--method", "records", *arguments]) == 0
    assert "Bolt.colour, Wire.colour" in caplog.text
    instances = run("--input", pages, "--ontology", model, "--model", "none")["instances"]
    assert list(instances.columns[4:]) == ["name", "size"]
    assert instances["size"].dropna().str.endswith("mm").all()


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (None, "has no record labels"),
        ([{"doc": "b.html", "instances": [{"values": given()}]}], "'b.html'.*like 'a.html'"),
        ([{"doc": "a.html", "instances": [{"values": given([("n", "Elm", 0)])}]}], "line 1.*'Elm'"),
        ([{"doc": "a.html", "instances": [{"values": [{"text": "x"}]}]}], "line 1.*property"),
    ],
)
def test_faulty_labels_name_their_place(write, tmp_path, labels, message):
    arguments = ["--input", write("a.html", PAGE), "--output", str(tmp_path / "model")]
    arguments += ["--labels", write("labels.jsonl", labels)] if labels else []
    with pytest.raises(RelweaveError, match=message):
        train.main(["--method", "records", *arguments])
