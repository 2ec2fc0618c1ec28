"""Scoring beside plain transformers: fp32, one pass a pair, in batches of 64, on all cores."""

from pathlib import Path

import numpy as np
import torch
import transformers

from benchmarks.speed.processes import timed
from model import store
from model.neural.loading import load_network
from model.relations.scorer import sentence_rows
from schemas.settings import Settings
from schemas.tables import Tables
from transforms.corpus import annotate_corpus, read_corpus, score_corpus

_BASELINE = "google-bert/bert-base-uncased"
_BATCH, _PADDED_PIECES = 64, 80
# A plain loop is too slow for all pairs, so it gets this many batches, evenly spaced.
_BASELINE_BATCHES, _OWN_BATCHES = 2, {"general": 24, "semeval": 2}


def run(data: Path, _folder: Path) -> None:
    inputs = {
        "general": ("KnowledgeNet's documents", "knowledgenet/unlabelled.jsonl.gz", None),
        "semeval": ("SemEval", "semeval2010/TEST_FILE.txt", "semeval"),
    }
    bert = transformers.AutoModel.from_pretrained(_BASELINE).eval()
    for model, (title, file, format_) in inputs.items():
        settings = Settings(model=model, format=format_, device="cpu")
        documents = read_corpus([str(data / file)], settings)
        score_corpus(annotate_corpus(documents[:2], settings), settings)
        tables = annotate_corpus(documents[-400:], settings)
        rate = len(tables["pairs"]) / timed(score_corpus, tables, settings)[1]
        print(f"{f'{title}, {model}':48}  pairs/s  Relweave is\n  {'Relweave':46}{rate:9,.1f}")
        own = load_network(store.model_folder(model)).encoder.transformer
        loops = {
            "the same encoder, padded to the batch": (own, _OWN_BATCHES[model], "longest"),
            "BERT-base, padded to the batch": (bert, _BASELINE_BATCHES, "longest"),
            f"BERT-base, padded to {_PADDED_PIECES}": (bert, _BASELINE_BATCHES, "max_length"),
        }
        for name, loop in loops.items():
            plain = _plain_rate(tables, *loop)
            print(f"  {name:46}{plain:9,.1f}{rate / plain:11,.1f}x", flush=True)


@torch.inference_mode()
def _plain_rate(
    tables: Tables, encoder: transformers.PreTrainedModel, batches: int, padding: str
) -> float:
    """Pairs a second. The loop is spared markers and a classifier, which would only slow it."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder.name_or_path)
    words = tables["sentences"]["words"].take(sentence_rows(tables["sentences"], tables["pairs"]))
    texts = [" ".join(each) for each in words.to_pylist()]
    starts = np.linspace(0, len(texts) - _BATCH, batches + 2)[1:-1].astype(int)
    limit = _PADDED_PIECES if padding == "max_length" else 512

    def loop() -> None:
        for start in starts:
            batch = texts[start : start + _BATCH]
            encoder(
                **tokenizer(
                    batch, padding=padding, truncation=True, max_length=limit, return_tensors="pt"
                )
            )

    return batches * _BATCH / timed(loop)[1]
