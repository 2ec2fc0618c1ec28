import re

import pytest

from pipelines import train
from pipelines.frames import extract
from schemas.errors import RelweaveError
from tests.pipelines.toy_corpus import PEOPLE, THINGS
from tests.test_docs import blocks

KINDS = {"big": "maker_of", "old": "seller_of", "red": None}


def write_brat(folder, name, people):
    """In "Ada saw big and small Aster", both "big Aster" and "small Aster" are phrases."""
    text, notes = "", []
    for person in people:
        for kind, label in KINDS.items():
            for thing in THINGS:
                line = f"{person} saw {kind} and small {thing}"
                at = [
                    (len(text) + e.start(), len(text) + e.end()) for e in re.finditer(r"\S+", line)
                ]
                who, big, small = (f"T{len(notes) + n}" for n in range(3))
                notes += [
                    f"{who}\tWho {at[0][0]} {at[0][1]}\t{person}",
                    f"{big}\tWhat {at[2][0]} {at[2][1]};{at[5][0]} {at[5][1]}\t{kind} {thing}",
                    f"{small}\tWhat {at[4][0]} {at[5][1]}\tsmall {thing}",
                ]
                notes += [f"R{len(notes)}\t{label} Arg1:{who} Arg2:{big}"] * bool(label)
                text += line + "\n"
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.ann").write_text("\n".join(notes))
    (folder / f"{name}.txt").write_text(text)
    return folder / f"{name}.txt"


@pytest.fixture(scope="module")
def trained(encoders, tmp_path_factory):
    folder = tmp_path_factory.mktemp("joint")
    data = (
        write_brat(folder / "train", "a", PEOPLE[:5]),
        write_brat(folder / "dev", "b", PEOPLE[5:]),
    )
    options = ["--method", "joint", "--input", data[0].parent, "--dev", data[1], "--language", "es"]
    options += ["--encoder", encoders["roberta"], "--epochs", 15, "--batch_pieces", 96]
    options += ["--learning_rate", 5e-3, "--output", folder / "model"]
    assert train.main(list(map(str, options))) == 0
    return folder / "model", data[1]


@pytest.mark.parametrize("scenario", [1, 2, 3])
@pytest.mark.parametrize("precision", ["auto", "fp32"])
def test_it_learns_discontinuous_phrases_and_their_relations(trained, scores, scenario, precision):
    model, gold = trained
    options = "--metric", f"ehealth-{scenario}", "--precision", precision
    assert scores("--input", gold, "--model", model, *options)["f1"] == 1


def test_the_job_needs_no_parser_and_its_brat_files_score_the_same(trained, run, scores, tmp_path):
    model, gold = trained
    options = "--mentions", "found", "--language", "es", "--brat_output", tmp_path / "brat"
    tables = run("--input", gold, "--model", model, *options)
    assert tables["sentences"].heads.isna().all() and tables["pairs"].empty
    assert tables["rejects"].empty and not tables["mentions"].given.any()
    fact = (
        tables["relations"]
        .merge(tables["mentions"], left_on="object_id", right_on="mention_id")
        .iloc[0]
    )
    assert (fact.subject, fact.relation) == ("Theo", "maker_of")
    assert [each["text"] for each in fact.fragments] == ["big", "Aster"]
    for predictions in (tmp_path / "brat/b.txt", tmp_path / "out"):
        assert (
            scores("--input", gold, "--predictions", predictions, "--metric", "ehealth-1")["f1"]
            == 1
        )
    parsed = run("--input", tmp_path / "out", "--stop_after", "pairs", output="parsed")
    assert len(parsed["pairs"]) == 72 and "_" not in parsed["sentences"].upos[0]


def test_the_docs_example_shows_whole_phrases(trained, run, tmp_path, monkeypatch, capsys):
    run("--input", trained[1], "--model", trained[0], "--mentions", "found", output="facts")
    monkeypatch.chdir(tmp_path)
    capsys.readouterr()
    exec(blocks("brat.md", "python")[0], {})
    assert re.search(r"Theo +maker_of +big Aster", capsys.readouterr().out)


def test_given_mentions_are_used_where_there_are_any(trained):
    text = "Ada saw old and small Brill"
    entities = [{"id": "m1", "start": 0, "end": 3}, {"id": "x", "start": 8, "end": 11}]
    records = [{"id": "given", "text": text, "entities": entities}, {"id": "raw", "text": text}, ""]
    tables = extract(records, model=str(trained[0]))
    assert list(tables["mentions"].mention_id) == ["m1", "x", "m1", "m2", "m3"]
    facts = tables["relations"][["doc_id", "subject_id", "relation", "object_id"]].values.tolist()
    assert facts == [["given", "m1", "seller_of", "x"], ["raw", "m1", "seller_of", "m2"]]


def test_a_sentence_of_more_than_a_hundred_words_is_read_to_its_end(trained):
    text = "saw " * 150 + "Ada saw old and small Brill"
    entities = [{"start": 600, "end": 603}, {"start": 608, "end": 611}]
    tables = extract({"text": text, "entities": entities}, model=str(trained[0]), threshold=0)
    assert len(tables["sentences"]) == 1 and len(tables["relations"]) == 2


def test_an_ontology_can_make_records_of_its_facts(trained, write):
    ontology = "concepts: {Maker: {properties: {name: {entity: Who}, made: {relation: maker_of}}}}"
    options = {"model": str(trained[0]), "ontology": write("makers.yaml", ontology)}
    tables = extract("Ada saw big and small Brill", **options)
    assert tables["rejects"].empty and list(tables["instances"].name) == ["Ada"]


def test_entities_alone_are_enough(fit, write):
    records = [{"text": "Ada saw Brill", "entities": [{"start": 0, "end": 3, "type": "Who"}]}] * 8
    model = fit("--method", "joint", "--input", write("a.jsonl", records), epochs=40)
    tables = extract("Ada saw Brill", model=str(model), precision="fp32")
    assert list(tables["mentions"].text) == ["Ada"] and tables["relations"].empty


def test_annotators_and_models_that_do_not_fit_are_refused(trained):
    with pytest.raises(RelweaveError, match="finds its own mentions"):
        extract("Ada", model=str(trained[0]), annotator="builtin")
    with pytest.raises(RelweaveError, match="needs trees"):
        extract("Ada", annotator="none")
