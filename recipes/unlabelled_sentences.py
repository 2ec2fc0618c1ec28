"""Writes sentences for a teacher to label: real ones, and splices and rewordings of real ones.

python -m recipes.unlabelled_sentences DATA GENERAL_DATA OUTPUT.jsonl
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from recipes.annotator_data import TRAIN_DOCUMENTS, redocred
from recipes.sentence_labels import corpus_file, plain_text, write_lines
from schemas.document import LOCATION, ORGANIZATION, PERSON, PRONOUN, Document
from schemas.settings import Settings
from schemas.tables import texts_of
from transforms.corpus import annotate_corpus, read_corpus
from transforms.overlap import wording

MADE = 45_000
_MOST_WORDS = 60
_REWORDED_SHARE = 0.25  # Of the words that carry meaning.
_MEANINGFUL = ("NOUN", "VERB", "ADJ", "ADV", "ADP", "AUX")


class Slot(NamedTuple):
    """A stretch of a sentence that another of the same kind can replace."""

    text: str
    start: int
    end: int
    kind: tuple[str, str]


class Parsed(NamedTuple):
    text: str
    mentions: list[Slot]
    words: list[Slot]


def parsed_sentences(documents: list[Document]) -> Iterator[Parsed]:
    """Yields the sentences that could state a fact."""
    tables = annotate_corpus(documents, Settings(mentions="found"))
    texts = texts_of(tables["documents"])
    mentions = defaultdict(list)
    for each in tables["mentions"].to_pylist():
        mentions[each["doc_id"], each["sentence_index"]].append(each)
    for row in tables["sentences"].to_pylist():
        shift, own = row["start"], mentions[row["doc_id"], row["sentence_index"]]
        text = texts[row["doc_id"]][shift : row["end"]]
        types = {each["type"] for each in own}
        can_state = types & {PERSON, ORGANIZATION} or types >= {PRONOUN, LOCATION}
        if len(own) < 2 or not can_state or len(row["words"]) > _MOST_WORDS:
            continue
        named, others = [], []
        columns = (row[name] for name in ("word_starts", "word_ends", "upos", "deprels"))
        for start, end, upos, deprel in zip(*columns, strict=True):
            around = next((each for each in own if each["start"] < end <= each["end"]), None)
            if around is None and upos in _MEANINGFUL:
                others.append(Slot(text, start - shift, end - shift, (upos, deprel)))
            elif around and end == around["end"]:
                named.append(
                    Slot(text, around["start"] - shift, end - shift, (around["type"], deprel))
                )
        yield Parsed(text, named, others)


def made_sentences(sources: list[Parsed], choose: random.Random) -> Iterator[str]:
    like = defaultdict(list)
    for slot in (slot for each in sources for slot in each.mentions + each.words):
        like[slot.kind].append(slot)
    while True:
        text, mentions, words = choose.choice(sources)
        style = choose.random()
        if style < 0.7:  # After one of its mentions, it goes on as another sentence does.
            joint = choose.choice(mentions)
            other = choose.choice(like[joint.kind])
            text = text[: joint.end] + other.text[other.end :]
            words = [word for word in words if word.end < joint.end]
        if style > 0.5:
            for word in reversed(words):
                if choose.random() < _REWORDED_SHARE:
                    other = choose.choice(like[word.kind])
                    text = (
                        text[: word.start] + other.text[other.start : other.end] + text[word.end :]
                    )
        if len(text.split()) <= _MOST_WORDS:
            yield text


def main(data: Path, general: Path, output: Path) -> None:
    train, dev = (read_corpus([str(general / name)], Settings()) for name in ("train", "dev.jsonl"))
    files = [str(corpus_file(data, f"{name}-train")) for name in ("ewt", "gum", "wikivoyage")]
    documents = read_corpus(files, Settings()) + [
        Document(f"{number}:{place}", "", plain_text(words))
        for number, document in enumerate(redocred(data)[TRAIN_DOCUMENTS])
        for place, words in enumerate(document["sents"])
    ]
    taken = {wording(each.text) for each in train + dev}
    real = {wording(each.text): each for each in parsed_sentences(documents)}
    real = {key: each for key, each in real.items() if key not in taken}
    labelled = list(parsed_sentences([each for each in train if "composed" not in each.source]))
    texts = {key: each.text for key, each in real.items()}
    for text in made_sentences([*real.values(), *labelled, *labelled], random.Random(0)):
        if len(texts) == len(real) + MADE:
            break
        if wording(text) not in taken:
            texts[wording(text)] = text
    write_lines(output, ({"text": text, "labelled_for": []} for text in texts.values()))
    print(f"{len(real):,} real sentences and {MADE:,} made ones")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
