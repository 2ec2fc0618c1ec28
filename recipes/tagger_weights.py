"""Trains the shipped tagger on Wikivoyage's listings, and on composed and model-written pages.

python -m recipes.tagger_weights DATA
"""

import logging
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
import pyarrow as pa
import torch
from torch import Tensor

from model import ragged, store
from model.metrics import Counts, compare
from model.neural.runtime import Runtime
from model.neural.training import fit
from model.ragged import Array
from model.records.tags import BEGINS, GOES_ON, tags_of
from model.records.training import LabelledPage
from model.records.values import Value
from model.tagger.network import TaggerNetwork
from model.tagger.stream import stream_of
from model.tagger.tagging import FOLDER, KINDS, Tagger
from recipes.layouts import composed_pages, hides_a_value, trimmed, written_pages
from recipes.relevance_weights import labelled
from schemas.card import EncoderSpec, Provenance, TaggerCard, TrainingOptions
from schemas.settings import Settings
from transforms.labels import read_labelled

OPTIONS = TrainingOptions(epochs=2, learning_rate=2e-3, batch_pieces=1024)
_DEV = Path(__file__).parents[1] / "benchmarks" / "listing_pages" / "dev"
# About what fits the encoder's window.
_WINDOW_WORDS = 80

Example = tuple[list[str], list[str]]


class TaggerTask:
    def __init__(self, examples: Sequence[Example], dev: Sequence[LabelledPage]) -> None:
        tags = ["", *(prefix + kind for prefix in (BEGINS, GOES_ON) for kind in KINDS)]
        self.card = TaggerCard(encoder=EncoderSpec(adapter_rank=32), tags=tags)
        self.network = TaggerNetwork(self.card)
        self._runtime = Runtime.of(self.network)
        self.pieces = self._runtime.split(pa.array([words for words, _ in examples]))
        self._gold = np.array([tags.index(tag) for _, gold in examples for tag in gold])
        self._dev = dev

    def loss(self, sentences: Array) -> Tensor:
        inputs = self.pieces.inputs(sentences)
        mask = inputs["word_mask"]
        words = ragged.ranges(self.pieces.sentence_bounds[sentences], mask.sum(axis=1))
        gold = self.network.tensors({"mask": mask, "tags": self._gold[words]})
        (scores,) = self.network(**self.network.tensors(inputs))
        return torch.nn.functional.nll_loss(scores[gold["mask"]].float(), gold["tags"])

    def dev_scores(self) -> dict[str, float]:
        tagger, counts = Tagger(self.card, self._runtime), Counts()
        for page in self._dev:
            sides = _gold(page), tagger.tag(page.tree)
            counts += compare(*([value[:3] for value in side] for side in sides))
        return {"value_f1": counts.f1}


def _gold(page: LabelledPage) -> list[Value]:
    values = (trimmed(page.tree, value) for record in page.records for value in record.values)
    named = (each._replace(property=each.property.replace("name", "business")) for each in values)
    return [value for value in named if value.property in KINDS and value.start < value.end]


def _examples(page: LabelledPage, lines: Sequence[int], random: Random) -> Iterator[Example]:
    """Cuts anywhere, as the encoder's windows do."""
    stream = stream_of(page.tree, lines)
    read = set(lines)
    gold = [value for value in _gold(page) if page.tree.line_at(value.start) in read]
    tags = tags_of(gold, stream.starts, stream.ends)
    for stop in range(random.randint(20, _WINDOW_WORDS), len(tags) + _WINDOW_WORDS, _WINDOW_WORDS):
        part = slice(max(stop - _WINDOW_WORDS, 0), stop)
        if tags[part]:
            yield stream.words[part], tags[part]


def _fully_labelled(page: LabelledPage, random: Random) -> list[int]:
    """Wikivoyage has listings with no labels. This keeps some of the lines that hide none."""
    tree = page.tree
    values = [value for record in page.records for value in record.values]
    listed = {tree.line_at(value.start) for value in values}
    listed -= {
        tree.line_at(start)
        for start, end, name, _ in values
        if name == "description" and hides_a_value(tree.text[start:end])
    }
    return [
        line
        for line in tree.lines
        if line in listed or (random.random() < 0.2 and not hides_a_value(tree.text_of(line)))
    ]


def main(data: Path) -> None:
    random, listings = Random(0), labelled(data, "wikivoyage", "train")
    made = [*composed_pages(listings, 700, seed=0), *written_pages(listings, 16, seed=0)]
    parts = [(page, page.tree.lines) for page in made]
    parts += [(page, _fully_labelled(page, random)) for page in listings]
    examples = [each for page, lines in parts for each in _examples(page, lines, random)]
    torch.manual_seed(OPTIONS.seed)
    task = TaggerTask(examples, read_labelled([str(_DEV)], [], Settings())[1])
    print(f"{task.pieces.lengths.sum():,} word pieces", flush=True)
    checkpoint = store.cache_folder() / "checkpoints" / "tagger.safetensors"
    scores = fit(task, OPTIONS, device="cpu", checkpoint=checkpoint)
    task.card.provenance = Provenance(
        data=["wikivoyage", "composed and model-written pages"],
        licence="CC BY-SA 4.0",
        command="python -m recipes.tagger_weights DATA",
        training=OPTIONS,
    ).with_scores(scores)
    store.save_model(str(FOLDER), task.card, task.network.serialize_weights())
    checkpoint.unlink()


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("model").setLevel(logging.INFO)
    main(Path(sys.argv[1]))
