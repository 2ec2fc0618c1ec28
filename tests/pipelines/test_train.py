"""Trains real, very small encoders through the commands."""

import json
import shutil
from itertools import product

import apache_beam as beam
import fsspec
import numpy as np
import pytest
import safetensors.numpy
import torch

from model import store
from model.edt.training import EdtTask
from pipelines import launch, train
from pipelines.extract import build
from pipelines.frames import extract
from schemas.errors import RelweaveError
from schemas.settings import Settings
from tests.pipelines.toy_corpus import PEOPLE, THINGS, VERBS, examples
from transforms.job import plan_job
from transforms.shipping import ship_models
from transforms.stages import Train
from transforms.training_job import plan_training, ship_training
from transforms.workers import Workers


def weights(folder):
    return (folder / "weights.safetensors").read_bytes()


@pytest.mark.parametrize(("family", "fine_tune"), [("bert", "adapters"), ("roberta", "full")])
def test_a_trained_model_works_from_its_folder_alone(fit, write, scores, family, fine_tune):
    dev = write("dev.jsonl", examples(PEOPLE[4:]))
    data = write("train.jsonl", examples(PEOPLE[:4]))
    folder = fit("--input", data, "--dev", dev, "--fine_tune", fine_tune, family=family)
    card = store.read_card(folder)
    assert card.labels == ["maker_of", "seller_of"]
    assert card.provenance.scores == {"dev_f1": 1.0}
    stored = safetensors.numpy.load(weights(folder))
    assert any("word_embeddings" in name for name in stored) == (fine_tune == "full")
    report = scores("--input", dev, "--model", folder)
    assert (report["f1"], report["labels"]["maker_of"]["gold"]) == (1.0, 8)
    assert not list((store.cache_folder() / "compiled").glob("*/failure.txt"))


def test_a_run_that_stopped_after_pairs_trains_the_same_model(fit, write, run, tmp_path):
    data = write("train.jsonl", examples())
    run("--input", data, "--stop_after", "pairs")
    direct = fit("--input", data, epochs=1)
    assert weights(fit("--input", tmp_path / "out", output="b", epochs=1)) == weights(direct)
    assert weights(fit("--input", data, "--seed", 1, output="c", epochs=1)) != weights(direct)


def test_a_stopped_run_resumes_to_the_same_weights(fit, write, monkeypatch):
    data = write("train.jsonl", examples())
    whole = fit("--input", data, output="whole", epochs=3)
    steps, loss = [], EdtTask.loss

    def stop_once(task, batch):
        steps.append(batch)
        if len(steps) == 12:
            raise KeyboardInterrupt
        return loss(task, batch)

    monkeypatch.setattr(EdtTask, "loss", stop_once)
    with pytest.raises(KeyboardInterrupt):
        fit("--input", data, epochs=3)
    assert weights(fit("--input", data, epochs=3)) == weights(whole)
    assert sum(map(len, steps[12:])) == 2 * len(examples())


def test_the_best_epoch_on_dev_is_kept(fit, write, monkeypatch):
    seen = []

    def dev_scores(task):
        seen.append(task.network.serialize_weights())
        return {"f1": [0.2, 0.9, 0.5][len(seen) - 1]}

    monkeypatch.setattr(EdtTask, "dev_scores", dev_scores)
    assert weights(fit("--input", write("train.jsonl", examples()), epochs=3)) == seen[1] != seen[2]


def test_a_relation_outside_labelled_for_is_not_learned_as_absent(fit, write):
    silent = [
        each | {"relations": []}
        for each in examples(labelled_for=["seller_of"])
        if "built" in each["text"]
    ]
    folder = fit("--input", write("train.jsonl", examples() + silent * 3))
    relations = extract(silent, model=str(folder), precision="fp32")["relations"]
    assert list(relations.relation) == ["maker_of"] * len(silent)


def test_semeval_files_train_and_score(fit, write, scores):
    labels = {"built": "Product-Producer(e2,e1)", "sold": "Entity-Origin(e2,e1)", "saw": "Other"}
    blocks = (
        f'{n}\t"<e1>{person}</e1> {verb} <e2>{thing}</e2>."\n{labels[verb]}\nComment:\n\n'
        for n, (person, verb, thing) in enumerate(product(PEOPLE, VERBS, THINGS))
    )
    data = ["--input", write("train.txt", "".join(blocks)), "--format", "semeval"]
    folder = fit(*data)
    assert "Other" not in store.read_card(folder).labels
    report = scores(*data, "--model", folder, "--precision", "fp32")
    assert (report["metric"], report["f1"]) == ("semeval", 1.0)
    assert list(report["labels"]) == ["Entity-Origin", "Product-Producer"]


def test_an_annotator_learns_trees_and_a_users_own_types(fit, write, scores):
    def block(*words):
        rows = zip(
            words,
            ["PROPN", "VERB", "PROPN", "PUNCT"],
            [2, 0, 2, 2],
            ["nsubj", "root", "obj", "punct"],
            strict=True,
        )
        lines = (
            f"{n}\t{w}\t_\t{u}\t_\t_\t{h}\t{d}\t_\t_\n" for n, (w, u, h, d) in enumerate(rows, 1)
        )
        return "".join(lines) + "\n"

    treebank = write(
        "trees.conllu", "".join(block(*each, ".") for each in product(PEOPLE, VERBS, THINGS))
    )
    entities = write("entities.jsonl", examples())
    folder = fit("--method", "annotator", "--input", treebank, entities)
    measured = ["--model", folder, "--precision", "fp32", "--metric"]
    assert scores("--input", treebank, *measured, "attachment")["las"] == 1.0
    assert scores("--input", entities, *measured, "mentions")["f1"] == 1.0
    found = extract("Rosa sold Brill.", annotator=str(folder), model="none", precision="fp32")
    assert found["mentions"][["text", "type"]].values.tolist() == [
        ["Rosa", "WHO"],
        ["Brill", "WHAT"],
    ]


def test_data_with_no_labels_is_refused(fit, write):
    with pytest.raises(RelweaveError, match="has gold relations"):
        fit("--input", write("a.txt", "Ada built Aster."))


# In fp32, no model has to be compiled.
QUICK = {"precision": "fp32", "mentions": "given"}
QUICK_FLAGS = ["--precision", "fp32", "--mentions", "given"]


def refuse_to_train(monkeypatch):
    monkeypatch.setattr(EdtTask, "loss", lambda *_: pytest.fail("It trained again"))


def test_a_runner_trains_the_same_weights_and_only_once(fit, write, monkeypatch):
    data = ["--input", write("train.jsonl", examples()), *QUICK_FLAGS]
    direct = weights(fit(*data, output="direct", epochs=1))
    on_runner = [*data, "--runner", "DirectRunner", "--job_name", "fit"]
    assert weights(fit(*on_runner, epochs=1)) == direct
    refuse_to_train(monkeypatch)
    assert weights(fit(*on_runner, epochs=1)) == direct
    with pytest.raises(RelweaveError, match="no option --job_name"):
        fit(*data, "--job_name", "fit")


def test_a_runner_trains_a_records_model(write, tmp_path):
    page = write("lamps.html", "<h2>Wren lamp</h2><p>€45</p>")
    values = [{"property": "name", "text": "Wren lamp"}, {"property": "price", "text": "€45"}]
    record = {"concept": "Product", "values": [each | {"occurrence": 0} for each in values]}
    labels = write("labels.jsonl", [{"doc": "lamps.html", "instances": [record]}])
    flags = ["--method", "records", "--input", page, "--labels", labels, "--output"]
    assert train.main([*flags, str(tmp_path / "a")]) == 0
    assert train.main([*flags, str(tmp_path / "b"), "--runner", "DirectRunner"]) == 0
    assert weights(tmp_path / "a") == weights(tmp_path / "b")


def test_one_command_trains_then_scores_and_redoes_only_what_changed(
    run, write, encoders, tmp_path, monkeypatch
):
    # Each run's pool would import PyTorch anew.
    monkeypatch.setattr(launch, "local_workers", lambda *_: Workers())
    model = tmp_path / "model"
    flags = ["--input", write("corpus.jsonl", examples(["Rosa"])), "--model", model, *QUICK_FLAGS]
    flags += ["--train_input", write("train.jsonl", examples()), "--encoder", encoders["bert"]]
    flags += ["--epochs", 12, "--batch_pieces", 64, "--learning_rate", 5e-3]

    def labels_and_reuse():
        labels = set(run(*flags)["relations"].relation)
        reused = json.loads((tmp_path / "out/_manifest.json").read_text())["reused"]
        return labels, [stage for stage, shards in reused.items() if shards]

    assert labels_and_reuse() == ({"maker_of", "seller_of"}, [])
    written = (model / "weights.safetensors").stat().st_mtime_ns
    assert labels_and_reuse()[1] == ["read", "annotate", "score", "group"]
    assert (model / "weights.safetensors").stat().st_mtime_ns == written
    write("train.jsonl", json.loads(json.dumps(examples()).replace("maker_of", "made")))
    assert labels_and_reuse() == ({"made", "seller_of"}, ["read", "annotate"])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--train_input", "a.jsonl"], "needs --model"),
        (["--train_input", "a.jsonl", "--model", "general"], "needs --model"),
        (["--epochs", 3], "--epochs needs --train_input"),
    ],
)
def test_half_a_request_to_train_is_refused(run, flags, message):
    with pytest.raises(RelweaveError, match=message):
        run(*flags)


def test_a_shipped_job_outlives_its_worker_and_scores_with_the_result(
    write, encoders, tmp_path, monkeypatch
):
    memory, url = fsspec.filesystem("memory"), f"memory://{tmp_path.name}"
    memory.put_file(write("train.jsonl", examples()), f"{url}/train.jsonl")
    encoder = shutil.copytree(encoders["bert"], tmp_path / "encoder")
    options = {"encoder": str(encoder), "epochs": 12, "batch_pieces": 64, "learning_rate": 5e-3}
    settings = Settings(**QUICK, ontology=("none",))
    training = plan_training([f"{url}/train.jsonl"], f"{url}/model", settings, **options)
    corpus = [write("corpus.jsonl", examples(["Rosa"]))]
    job, tasks = plan_job(corpus, str(tmp_path / "out"), settings, new_model=training.output)
    job, training = ship_models(job, [training.network.encoder]), ship_training(training)
    shutil.rmtree(encoder)
    seen, loss = [], EdtTask.loss

    def fail_once(task, batch):
        seen.extend(batch)
        if len(seen) > 11 * len(examples()):
            monkeypatch.setattr(EdtTask, "loss", lambda *each: seen.extend(each[1]) or loss(*each))
            raise RelweaveError("The worker is gone")
        return loss(task, batch)

    monkeypatch.setattr(EdtTask, "loss", fail_once)
    monkeypatch.setenv("RELWEAVE_CACHE", str(tmp_path / "first worker"))
    with pytest.raises(Exception, match="worker is gone"), beam.Pipeline("FnApiRunner") as pipeline:
        pipeline | Train(training)
    seen.clear()
    monkeypatch.setenv("RELWEAVE_CACHE", str(tmp_path / "second worker"))
    with beam.Pipeline("FnApiRunner") as pipeline:
        build(pipeline, job, tasks, training)
    assert len(seen) == len(examples())
    relations = job.output.table("relations")["relation"].to_pylist()
    assert relations == ["maker_of"] * 4 + ["seller_of"] * 4
    left = [path.rpartition("/")[2] for path in memory.find(f"{url}/model")]
    assert left == ["card.json", "weights.safetensors"]


def test_a_batch_too_large_for_memory_is_learned_in_parts(fit, write, monkeypatch):
    monkeypatch.setattr(torch.nn.functional, "dropout", lambda tensor, *_, **__: tensor)
    monkeypatch.setattr("model.edt.training._TAG_DROPOUT", 0)
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)  # bfloat16 would blur the sums.
    gradients, loss, refused = [], EdtTask.loss, []

    def note(parameters, _limit):
        gradients.append(torch.cat([each.grad.flatten() for each in parameters]))

    def scarce(task, batch):
        if len(batch) > limit:
            refused.append(len(batch))
            raise torch.OutOfMemoryError
        return loss(task, batch)

    monkeypatch.setattr(torch.nn.utils, "clip_grad_norm_", note)
    monkeypatch.setattr(EdtTask, "loss", scarce)
    data = ["--input", write("train.jsonl", examples()), *QUICK_FLAGS]
    for limit in (100, 3):  # noqa: B007 - `scarce` reads it
        fit(*data, epochs=1)
    whole, in_parts = torch.stack(gradients).chunk(2)
    torch.testing.assert_close(in_parts[0], whole[0], atol=1e-5, rtol=1e-3)
    assert len(refused) == 2
    limit = 0
    with pytest.raises(RelweaveError, match="single sentence"):
        fit(*data, epochs=1)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU to compare with")
@pytest.mark.parametrize("fine_tune", ["adapters", "full"])
def test_cuda_trains_as_good_a_model_as_the_cpu(fit, write, fine_tune):
    """Each device draws its own dropout, so the models agree in what they say, not in weights."""
    data = ["--input", write("train.jsonl", examples(PEOPLE[:4])), "--fine_tune", fine_tune]
    data += ["--dev", write("dev.jsonl", examples(PEOPLE[4:])), *QUICK_FLAGS]
    found = {}
    for device in ("cpu", "cuda"):
        folder = fit(*data, "--device", device, output=device, epochs=24)
        assert store.read_card(folder).provenance.scores == {"dev_f1": 1.0}
        assert all(np.isfinite(w).all() for w in safetensors.numpy.load(weights(folder)).values())
        tables = extract(examples(PEOPLE[4:]), model=str(folder), device="cpu", **QUICK)
        found[device] = tables["relations"][["subject", "relation", "object"]].values.tolist()
    assert found["cuda"] == found["cpu"]
