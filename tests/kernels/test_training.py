import json
import logging
import subprocess
import sys

import pytest

from model.kernels import training
from model.kernels.machine import Machine
from pipelines import train
from pipelines.frames import extract
from schemas.errors import RelweaveError
from schemas.kernels import KERNEL_METHODS
from tests.pipelines.toy_corpus import examples

UNSEEN = ["Mira", "Jonas"]


@pytest.fixture
def fit(write, tmp_path):
    def fit_model(method, *options, records=None, output="model"):
        given = ["--input", write("train.jsonl", records or examples()), *options]
        assert train.main(["--method", method, *given, "--output", str(tmp_path / output)]) == 0
        return tmp_path / output

    return fit_model


@pytest.fixture
def f1(scores, write):
    return lambda model: scores("--input", write("test.jsonl", examples(UNSEEN)), "--model", model)[
        "f1"
    ]


@pytest.mark.parametrize("method", KERNEL_METHODS)
def test_each_method_learns_labels_and_direction(fit, f1, method):
    assert f1(fit(method)) == 1


@pytest.mark.parametrize(
    "options",
    [
        ["dependency-kernel", "--two_stage", "--variant", "K3"],
        ["features", "--two_stage", "--word_classes", "0"],
        ["kernel-sum", "--kernels", "path-kernel=2", "tree-kernel", "--decay", "0.9"],
    ],
)
def test_options_reach_the_model(fit, f1, options):
    folder = fit(*options)
    card = json.loads((folder / "card.json").read_text())
    assert card["two_stage"] == ("--two_stage" in options)
    assert (card["encoder"] is None) == ("--word_classes" in options)
    if "--kernels" in options:
        terms = [(each["view"], each["weight"], each["decay"]) for each in card["kernel"]["terms"]]
        assert terms == [("path", 2 / 3, 0.9), ("shallow", 1 / 3, 0.9)]
    assert f1(folder) == 1


def test_the_job_runs_a_kernel_model_like_any_other(fit, run, write):
    folder, records = fit("kernel-sum"), examples(UNSEEN)
    tables = run("--input", write("new.jsonl", records), "--model", folder, "--ontology", "none")
    facts = tables["relations"]
    assert sorted(facts.relation) == ["maker_of"] * 8 + ["seller_of"] * 8
    assert set(facts.subject) == set(UNSEEN) and facts.score.between(0, 1).all()
    alone = extract(records[0], model=str(folder), ontology="none")["relations"]
    assert list(alone.score) == pytest.approx(
        list(facts.score[facts.sentence == "Mira built Aster."]), abs=1e-5
    )


def test_a_run_that_stopped_after_pairs_gives_the_same_model(fit, run, write, tmp_path):
    direct = fit("path-kernel", "--mentions", "given")
    run("--input", tmp_path / "train.jsonl", "--stop_after", "pairs")
    given = ["--input", tmp_path / "out", "--output", tmp_path / "second", "--mentions", "given"]
    assert train.main(["--method", "path-kernel", *map(str, given)]) == 0
    weights = [each / "weights.safetensors" for each in (direct, tmp_path / "second")]
    assert weights[0].read_bytes() == weights[1].read_bytes()


def test_only_support_examples_are_kept(fit):
    folder = fit("path-kernel", records=examples() * 4)
    machine = Machine.load((folder / "weights.safetensors").read_bytes())
    assert 0 < len(machine.support) < 4 * len(examples())
    assert machine.coefficients.any(axis=1).all()
    assert not Machine.load((fit("features") / "weights.safetensors").read_bytes()).support


@pytest.mark.parametrize("method", ["features", "composite-kernel"])
def test_many_examples_get_an_approximation_and_a_word_of_it(fit, f1, monkeypatch, caplog, method):
    monkeypatch.setattr(training, "EXACT_EXAMPLES", 60)
    monkeypatch.setattr(training, "LINEAR_EXAMPLES", 60)
    with caplog.at_level(logging.INFO):
        folder = fit(method)
    assert "Nyström approximation of rank 60" in caplog.text
    assert len(Machine.load((folder / "weights.safetensors").read_bytes()).support) <= 60
    assert f1(folder) == 1


def test_a_relation_that_was_not_labelled_is_no_negative(fit, f1):
    unlabelled = [
        {**each, "relations": [], "labelled_for": ["seller_of"]}
        for each in examples(["Ines", "Karl", "Ruth", "Sven", "Tara", "Uwe", "Vera", "Walt"])
        if "built" in each["text"]
    ]
    assert f1(fit("path-kernel", records=examples() + unlabelled)) == 1


@pytest.mark.parametrize("method", ["features", "tree-kernel"])
def test_one_labelled_sentence_is_enough_to_run(fit, method):
    records = examples()[:1]
    facts = extract(records, model=str(fit(method, records=records)), ontology="none")["relations"]
    assert facts[["subject", "relation", "object"]].values.tolist() == [
        ["Ada", "maker_of", "Aster"]
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["path-kernel", "--pruning", "PT"], "--pruning has no part in --method path-kernel"),
        (["path-kernel", "--epochs", "3"], "--epochs has no part in --method path-kernel"),
        (["edt", "--decay", "0.3"], "--decay has no part in --method edt"),
        (["kernel-sum", "--kernels", "kernel-sum"], "not kernel-sum itself"),
        (["features", "--word_classes", "0", "--encoder", "x"], "--encoder has no part"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(fit, options, message):
    with pytest.raises(RelweaveError, match=message):
        fit(*options)


def test_too_many_pairs_are_refused(fit, monkeypatch):
    monkeypatch.setattr(training, "MAX_EXAMPLES", 10)
    with pytest.raises(RelweaveError, match="has 72 pairs, and a kernel method takes 10"):
        fit("features")


def test_damaged_weights_are_named(fit):
    folder = fit("path-kernel")
    (folder / "weights.safetensors").write_bytes(b"not weights")
    with pytest.raises(RelweaveError, match=r"Cannot load .*weights\.safetensors"):
        extract(examples(), model=str(folder), ontology="none")


def test_scoring_imports_no_pytorch(fit):
    script = (
        "import sys; from pipelines.frames import extract; "
        "extract('Ada Roth built Aster in Bern.', model=sys.argv[1], ontology='none'); "
        "assert 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script, fit("kernel-sum")]).returncode == 0
