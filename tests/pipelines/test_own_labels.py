"""What `train` tells a user about their labels, and the options that shape a relation model."""

import json
import logging

import numpy as np
import pytest
import torch
from scipy.special import expit

from model import store
from model.edt.batches import PairBatches
from model.neural.loading import load_network
from model.neural.runtime import Runtime
from model.relations.calibration import fit_calibration
from model.relations.lesson import argument_types
from pipelines import train
from pipelines.frames import extract
from recipes import narrow
from schemas.errors import RelweaveError
from schemas.settings import Settings
from tests.pipelines.toy_corpus import PEOPLE, examples
from transforms.corpus import annotate_corpus, read_corpus


def labelled(text, subject, object_, **more):
    spans = [{"start": text.index(x), "end": text.index(x) + len(x)} for x in (subject, object_)]
    relation = {"subject": "e1", "object": "e2", "label": "maker_of"}
    return {"text": text, "entities": spans, "relations": [relation], **more}


def test_labels_are_counted_and_each_unusable_one_is_named_with_its_reason(fit, write, caplog):
    caplog.set_level(logging.INFO)
    odd = [
        labelled("Ada was here. Then Brill fell.", "Ada", "Brill", id="far"),
        labelled("Then Nils Berg built a small shed.", "Nils Berg", "shed", id="unfound"),
        labelled("Nils Berg built it.", "Nils", "Berg", id="same"),
    ]
    good = [
        labelled(f"Lena Roth built Arcwell Systems in {year}.", "Lena Roth", "Arcwell Systems")
        for year in (1990, 1991)
    ]
    fit("--input", write("mine.jsonl", odd + good), "--mentions", "found", epochs=1)
    assert "Labels: maker_of 2\n" in caplog.text
    assert caplog.text.split("3 labelled relations cannot be used:")[1].splitlines()[1:4] == [
        f"  mine.jsonl, document {each}"
        for each in (
            "far: 'Ada' maker_of 'Brill': its arguments are in different sentences",
            "unfound: 'Nils Berg' maker_of 'shed': no mention was found at its object",
            "same: 'Nils' maker_of 'Berg': both arguments are in one mention",
        )
    ]


@pytest.mark.parametrize("method", ["edt", "annotator"])
@pytest.mark.parametrize("change", [str, str.upper, lambda text: text + " \n"])
def test_a_dev_set_that_repeats_training_text_is_refused(fit, write, method, change):
    twin = examples()[0]
    dev = [*examples(PEOPLE[4:]), twin | {"id": "twin", "text": change(twin["text"])}]
    files = [
        "--input",
        write("train.jsonl", examples(PEOPLE[:4])),
        "--dev",
        write("dev.jsonl", dev),
    ]
    with pytest.raises(RelweaveError, match=r"overlap in 1 of 25 documents: twin of dev\.jsonl"):
        fit("--method", method, *files)


def test_stock_phrases_that_both_sets_have_are_left_out_of_dev(fit, write, caplog):
    stock = [{"text": text, "relations": []} for text in ("Yes.", "Hi.", "Thanks.")]
    train = write("train.jsonl", examples() + stock)
    dev = write("dev.jsonl", examples([f"Kim{letter}" for letter in "abcdefghi"]) + stock)
    fit("--input", train, "--dev", dev, epochs=1)
    assert "3 of 111 documents" in caplog.text


def test_calibration_recovers_the_odds_behind_the_margins():
    random = np.random.default_rng(0)
    margins = random.normal(-4, 8, 20_000)
    is_true = random.random(len(margins)) < expit(0.4 * margins - 1)
    found = fit_calibration(margins, is_true)
    assert (found.slope, found.intercept) == pytest.approx((0.4, -1), abs=0.06)
    assert fit_calibration(-margins, is_true) is None
    assert fit_calibration(margins[:12], is_true[:12]) is None


def test_scores_follow_how_often_dev_bears_them_out_and_a_threshold_cuts_them(fit, write):
    dev = examples(["Kim", "Lou", "Max", "Ola"])
    for record in [each for each in dev if each["relations"]][::4]:
        record["relations"] = []
    files = ["--input", write("train.jsonl", examples()), "--dev", write("dev.jsonl", dev)]
    options = {"model": str(fit(*files)), "precision": "fp32"}
    relations = extract(dev, **options)["relations"]
    assert len(relations) == 32
    assert relations.score.mean() == pytest.approx(0.75, abs=0.05)
    assert extract(dev, threshold=0.95, **options)["relations"].empty
    assert len(extract(dev, threshold=0, **options)["relations"]) > 32


def test_a_new_threshold_scores_again_and_parses_nothing_again(run, write, tmp_path):
    source = ["--input", write("a.txt", "Ada Roth was born in Bern.")]
    assert len(run(*source)["relations"]) == 1
    assert run(*source, "--threshold", 1)["relations"].empty
    reused = json.loads((tmp_path / "out/_manifest.json").read_text())["reused"]
    assert (reused["annotate"], reused["score"]) == (1, 0)


def test_a_model_with_entity_markers_scores_each_pair_of_a_sentence_by_itself(fit, write):
    folder = fit(
        "--input", write("train.jsonl", examples()), "--entity_markers", "--threshold", 0.6
    )
    assert (store.read_card(folder).entity_markers, store.read_card(folder).threshold) == (
        True,
        0.6,
    )
    relations = extract(examples(["Rosa"]), model=str(folder), precision="fp32")["relations"]
    assert list(relations.relation) == ["maker_of"] * 4 + ["seller_of"] * 4
    assert set(relations.subject) == {"Rosa"}


@pytest.mark.parametrize(
    ("part", "weights"), [("graph_attention", "query"), ("distance_attention", "distances")]
)
def test_an_ablated_part_has_no_say_and_the_other_still_has(fit, write, part, weights):
    data = write("train.jsonl", examples())
    folder = fit("--input", data, "--without", part, "tags", epochs=1)
    card, network = store.read_card(folder), load_network(folder)
    assert card.word_tags == card.mention_tags == []
    tables = annotate_corpus(read_corpus([data], Settings()), Settings())
    batches = PairBatches(tables["sentences"], tables["pairs"], Runtime.of(network).split, card)
    inputs = batches.inputs(np.arange(9))[0]
    before = network.run(inputs)[0]
    for name in (weights, *{"query", "distances"} - {weights}):
        torch.nn.init.normal_(getattr(network, name).weight)
        assert np.array_equal(network.run(inputs)[0], before) == (name == weights)


def test_training_goes_on_from_a_narrowed_model_with_its_encoder_and_heads(fit, write, tmp_path):
    data, narrowed = write("train.jsonl", examples()), tmp_path / "narrowed"
    narrow.main(str(fit("--input", data, "--adapter_rank", 8)), "0.5", str(narrowed), data)
    start = ["--input", data, "--start_from", narrowed]
    folder = fit(*start, "--learning_rate", 1e-9, epochs=1, output="again")
    assert store.read_card(folder).encoder.adapter_rank == 8
    assert load_network(folder).encoder.transformer.encoder.layer[0].output.dense.in_features == 32
    relations = extract(examples(["Rosa"]), model=str(folder), precision="fp32")["relations"]
    assert list(relations.relation) == ["maker_of"] * 4 + ["seller_of"] * 4
    with pytest.raises(RelweaveError, match="encoder differs"):
        fit(*start, "--adapter_rank", 4, output="other")


def test_other_tags_in_new_sentences_do_not_cost_a_model_its_heads(fit, write):
    parent = fit("--input", write("train.jsonl", examples()))
    # So few sentences have no tag often enough to count.
    start = ["--input", write("new.jsonl", examples(["Ines"])), "--start_from", parent]
    folder = fit(*start, "--learning_rate", 1e-9, epochs=1, output="again")
    relations = extract(examples(["Rosa"]), model=str(folder), precision="fp32")["relations"]
    assert list(relations.relation) == ["maker_of"] * 4 + ["seller_of"] * 4


def test_entities_alone_train_an_annotator_that_still_parses(write, tmp_path):
    def record(drug, ailment, form):
        text = form.format(drug, ailment)
        found = ((drug, "DRUG"), (ailment, "AILMENT"))
        spans = [(text.index(part), text.index(part) + len(part), type_) for part, type_ in found]
        return {
            "text": text,
            "entities": [dict(zip(("start", "end", "type"), each, strict=True)) for each in spans],
        }

    records = [
        record(drug, ailment, form)
        for drug in ("aspirin", "ibuprofen", "penicillin", "insulin")
        for ailment in ("fever", "asthma", "diabetes")
        for form in ("The doctor gave {} for the {}.", "Some {} may ease {} in children.")
    ]
    flags = ["--input", write("drugs.jsonl", records), "--output", str(tmp_path / "mine")]
    assert train.main(["--method", "annotator", *flags]) == 0
    text = "A nurse gave morphine for the cough."
    mine = extract(text, annotator=str(tmp_path / "mine"), model="none", precision="fp32")
    assert mine["mentions"][["text", "type"]].values.tolist() == [
        ["morphine", "DRUG"],
        ["cough", "AILMENT"],
    ]
    assert list(mine["sentences"].heads[0][:4]) == [2, 3, 0, 3]


@pytest.mark.parametrize(
    ("counts", "objects"), [((20, 9), None), ((20, 10), ["B", "C"]), ((30, 1), ["B"])]
)
def test_a_relation_with_few_examples_takes_the_types_of_all(counts, objects):
    positive = np.repeat(np.eye(2, dtype=bool), counts, axis=0)
    types = np.array([["A"] * sum(counts), np.repeat(["B", "C"], counts)])
    found = argument_types(types, positive, ["x", "y"])
    assert (found["x"].object if found else None) == objects
    assert not found or "C" in found["y"].object
