"""Runs the real Stanza code on a tiny German model set, made here by Stanza's own trainers."""

import hashlib
import json
import os
import random
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest
from stanza.models import lemmatizer, mwt_expander, ner_tagger, parser, tagger, tokenizer
from stanza.resources.common import DEFAULT_RESOURCES_VERSION
from stanza.utils.datasets import prepare_tokenizer_data

from pipelines.frames import extract
from schemas.errors import RelweaveError

PEOPLE = ["Anna", "Bernd", "Clara", "Dirk", "Emma"]
VERBS = ["arbeitet", "wohnt", "singt", "wartet"]
PLACES = ["Rathaus", "Museum", "Theater", "Stadion"]


def _corpus():
    choose = random.Random(0).choice
    texts, blocks, tagged = [], [], []
    for _ in range(120):
        person, verb, place = choose(PEOPLE), choose(VERBS), choose(PLACES)
        fused = choose([True, False])
        rows = [
            (person, "PROPN", 2, "nsubj", "S-PER"),
            (verb, "VERB", 0, "root", "O"),
            ("in" if fused else "vor", "ADP", 5, "case", "O"),
            ("dem", "DET", 5, "det", "O"),
            (place, "NOUN", 2, "obl", "S-LOC"),
            (".", "PUNCT", 2, "punct", "O"),
        ]
        lines = [
            f"{n}\t{word}\t{word}\t{upos}\t{upos}\t_\t{head}\t{deprel}\t_\t_"
            for n, (word, upos, head, deprel, _) in enumerate(rows, 1)
        ]
        if fused:
            lines.insert(2, "3-4\tim" + "\t_" * 8)
        texts.append(f"{person} {verb} {'im' if fused else 'vor dem'} {place}.")
        blocks.append(f"# text = {texts[-1]}\n" + "\n".join(lines) + "\n\n")
        tagged.append([{"text": row[0], "ner": row[4]} for row in rows])
    paragraphs = (" ".join(texts[start : start + 3]) for start in range(0, len(texts), 3))
    return "\n\n".join(paragraphs) + "\n\n", "".join(blocks), json.dumps(tagged)


@pytest.fixture(scope="module")
def stanza_dir(tmp_path_factory):
    root = tmp_path_factory.mktemp("stanza")
    text, conllu, ner, labels, mwt = (
        root / n for n in ("t.txt", "t.conllu", "n.json", "l", "m.json")
    )
    for path, content in zip((text, conllu, ner), _corpus(), strict=True):
        path.write_text(content, encoding="utf-8")
    prepare_tokenizer_data.main([str(text), str(conllu), "-o", str(labels), "-m", str(mwt)])

    def train(trainer, processor, options):
        (root / "de" / processor).mkdir(parents=True)
        saving = f"--save_dir {root}/de/{processor} --save_name tiny.pt --shorthand de_tiny"
        trainer.main(f"{saving} --mode train {options}".split())

    files = f"--train_file {conllu} --eval_file {conllu} --output_file {root}/out.conllu"
    small = (
        "--no_pretrain --no_char --hidden_dim 32 --num_layers 1 --word_emb_dim 16 --dropout 0.1 "
        "--word_dropout 0 --max_steps 100 --eval_interval 50 --batch_size 60"
    )
    train(
        tokenizer,
        "tokenize",
        f"--txt_file {text} --label_file {labels} --mwt_json_file {mwt} --dev_txt_file {text} "
        f"--dev_label_file {labels} --dev_conll_gold {conllu} --conll_file {root}/out.conllu "
        "--lang de --hidden_dim 32 --steps 200 --eval_steps 100 --batch_size 16 --dropout 0.1",
    )
    train(mwt_expander, "mwt", f"{files} --gold_file {conllu} --lang de --dict_only")
    train(lemmatizer, "lemma", f"{files} --dict_only")
    train(tagger, "pos", f"{files} --lang de {small} --deep_biaff_hidden_dim 32 --lr 0.01")
    train(
        parser,
        "depparse",
        f"{files} --lang de {small} --deep_biaff_hidden_dim 32 --lr 0.01 --optim adam",
    )
    train(ner_tagger, "ner", f"--train_file {ner} --eval_file {ner} {small} --optim adam --lr 0.02")
    processors = ["tokenize", "mwt", "pos", "lemma", "depparse", "ner"]
    german = {name: {"tiny": {}} for name in processors}
    german |= {"lang_name": "German", "packages": {"default": dict.fromkeys(processors, "tiny")}}
    (root / "resources.json").write_text(json.dumps({"de": german, "german": {"alias": "de"}}))
    return str(root)


def test_the_words_of_a_fused_token_both_have_its_offsets(stanza_dir, write, run):
    source = write("a.txt", "Anna arbeitet im Rathaus. Dirk singt vor dem\nTheater.")
    tables = run("--input", source, "--language", "de", "--stanza_dir", stanza_dir)
    first, second = tables["sentences"].to_dict("records")
    assert list(first["words"]) == ["Anna", "arbeitet", "in", "dem", "Rathaus", "."]
    assert list(first["word_starts"]) == [0, 5, 14, 14, 17, 24]
    assert list(first["word_ends"]) == [4, 13, 16, 16, 24, 25]
    assert list(first["heads"]) == list(second["heads"]) == [2, 0, 5, 5, 2, 2]
    assert tables["mentions"][["text", "type"]].values.tolist() == [
        ["Anna", "PERSON"],
        ["Rathaus", "LOCATION"],
        ["Dirk", "PERSON"],
        ["Theater", "LOCATION"],
    ]
    assert list(tables["pairs"].subject_distances[0]) == [0, 1, 3, 3, 2, 2]
    assert tables["relations"].empty


def test_given_words_are_parsed_and_keep_their_offsets(stanza_dir, write, run):
    words = ["Emma", "wartet", "vor", "dem", "Museum", "."]
    rows = "".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(words, 1))
    source = write("a.conllu", "# text = Emma  wartet vor dem Museum.\n" + rows)
    tables = run("--input", source, "--language", "de", "--stanza_dir", stanza_dir)
    (sentence,) = tables["sentences"].to_dict("records")
    assert list(sentence["word_starts"]) == [0, 6, 13, 17, 21, 27]
    assert list(sentence["heads"]) == [2, 0, 5, 5, 2, 2]


def test_odd_documents_do_not_fail_their_batch(stanza_dir):
    texts = ["", " \n ", "x" * 3000, "Anna wohnt " * 300, "Clara singt im Stadion."]
    tables = extract(texts, language="german", stanza_dir=stanza_dir)
    assert len(tables["documents"]) == 5
    assert tables["rejects"].empty
    assert tables["sentences"].words.map(len).max() <= 200
    assert "<UNK>" not in set(tables["sentences"].words.explode())


@pytest.mark.parametrize(("language", "folder"), [("fi", ""), ("de", "/missing")])
def test_missing_models_stop_the_job_before_it_starts(stanza_dir, write, run, language, folder):
    source = write("a.txt", "Hei.")
    with pytest.raises(RelweaveError, match=f"Stanza's models for '{language}'"):
        run("--input", source, "--language", language, "--stanza_dir", stanza_dir + folder)


def test_models_are_fetched_from_the_hub_once(stanza_dir, write, tmp_path):
    hub = tmp_path / "hub"
    archive = Path(shutil.make_archive(hub / "default", "zip", f"{stanza_dir}/de"))
    requested = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requested.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=hub)) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        resources = json.loads(Path(stanza_dir, "resources.json").read_text())
        resources["de"]["default_md5"] = hashlib.md5(archive.read_bytes()).hexdigest()
        resources["url"] = url + "/{filename}"
        (hub / f"resources_{DEFAULT_RESOURCES_VERSION}.json").write_text(json.dumps(resources))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = [sys.executable, "-m", "pipelines.extract", "--language", "de"]
        command += ["--input", write("a.txt", "Anna arbeitet im Rathaus.")]
        places = {"STANZA_RESOURCES_URL": url, "STANZA_RESOURCES_DIR": str(tmp_path / "models")}
        subprocess.run(command, cwd=tmp_path, env=os.environ | places, check=True)
        server.shutdown()
    assert list(pd.read_parquet(tmp_path / "output/mentions").text) == ["Anna", "Rathaus"]
    assert requested == [f"/resources_{DEFAULT_RESOURCES_VERSION}.json", "/default.zip"]
