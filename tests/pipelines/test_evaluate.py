import json

import pandas as pd
import pytest

from pipelines import evaluate
from schemas.errors import RelweaveError


def gold(text, subject, label, object_):
    spans = [{"start": text.index(x), "end": text.index(x) + len(x)} for x in (subject, object_)]
    relation = {"subject": "e1", "object": "e2", "label": label}
    return {"text": text, "entities": spans, "relations": [relation], "labelled_for": [label]}


GOLD = [
    gold("Ada Roth was born in Bern.", "Ada Roth", "place_of_birth", "Bern"),
    # No mention finder takes "the old man", and no pair crosses a sentence.
    gold("So the old man was born in Bern.", "the old man", "place_of_birth", "Bern"),
    gold("Ada Roth is here. Bern is her birthplace.", "Ada Roth", "place_of_birth", "Bern"),
]
GOLD[2]["labelled_for"] = []


def report(capsys, *arguments):
    capsys.readouterr()
    assert evaluate.main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_gold_pair_that_was_never_scored_is_a_miss(write, run, tmp_path, capsys):
    source = write("gold.jsonl", GOLD)
    by_model = report(capsys, "--input", source, "--model", "general", "--metric", "overlap")
    assert [by_model[name] for name in ("precision", "recall", "f1")] == [1, 1 / 3, 0.5]
    run("--input", source, "--mentions", "found")
    by_run = report(
        capsys, "--input", source, "--predictions", tmp_path / "out", "--metric", "overlap"
    )
    assert by_run == by_model
    with pytest.raises(RelweaveError, match="No doc_id"):
        report(capsys, "--input", write("other.jsonl", GOLD), "--predictions", tmp_path / "out")


def test_semeval_answers_in_the_official_scorers_format(write, capsys):
    key = write("key.txt", "1\tA-B(e1,e2)\n2\tA-B(e2,e1)\n3\tC-D(e1,e2)\n4\tOther\n")
    answers = write("answers.txt", "3\tC-D(e1,e2)\r\n1\tA-B(e1,e2)\r\n2\tA-B(e1,e2)\r\n")
    found = report(capsys, "--input", key, "--predictions", answers, "--metric", "semeval")
    assert found["f1"] == (0.5 + 1) / 2
    assert evaluate.main(["--input", key, "--predictions", answers, "--metric", "semeval"]) == 0
    assert "0.7500" in capsys.readouterr().out


def test_attachment_of_a_runs_trees(write, run, tmp_path, capsys):
    def treebank(heads):
        words = zip(
            ["Ada", "lives", "in", "Bern"], heads, ["nsubj", "root", "case", "obj"], strict=True
        )
        rows = (f"{n}\t{w}\t_\t_\t_\t_\t{h}\t{d}\t_\t_\n" for n, (w, h, d) in enumerate(words, 1))
        return "# sent_id = s1\n" + "".join(rows)

    run("--input", write("words.conllu", treebank("____")), "--stop_after", "pairs")
    options = ["--input", write("gold.conllu", treebank([2, 0, 2, 2])), "--metric", "attachment"]
    for judged in (["--predictions", tmp_path / "out"], ["--model", "builtin"]):
        found = report(capsys, *options, *judged)
        assert (found["f1"], found["uas"], found["las"]) == (0.75, 0.75, 0.5)


def test_the_confusion_table_and_the_errors_add_up_to_the_scores(write, scores, tmp_path):
    wrong = gold("Lea Vogt was born in Graz.", "Lea Vogt", "place_of_residence", "Graz")
    source = write("gold.jsonl", [*GOLD, wrong | {"id": "w", "labelled_for": None}])
    found = scores("--input", source, "--metric", "overlap", "--output", tmp_path / "judged")
    confusion, errors = (
        pd.read_parquet(tmp_path / f"judged/{name}.parquet") for name in ("confusion", "errors")
    )
    assert confusion.values.tolist() == [
        ["place_of_birth", "no_relation", 2],
        ["place_of_birth", "place_of_birth", 1],
        ["place_of_residence", "place_of_birth", 1],
    ]
    assert (found["correct"], found["predicted"], found["gold"]) == (1, 2, 4)
    assert list(errors.subject) == ["the old man", "Ada Roth", "Lea Vogt"]
    last = errors.iloc[-1]
    assert (last.doc_id, last.context, last.score > 0.5) == ("w", wrong["text"], True)


def test_errors_of_bare_answers_have_labels_and_no_text(write, scores, tmp_path):
    key, answers = write("key.txt", "1\tA-B(e1,e2)\n2\tOther\n"), write("a.txt", "2\tOther\n")
    scores("--input", key, "--predictions", answers, "--metric", "semeval", "--output", tmp_path)
    errors = pd.read_parquet(tmp_path / "errors.parquet").dropna(axis=1)
    assert errors.values.tolist() == [["1", "A-B(e1,e2)", "no_relation"]]
