"""Writes the built-in annotator's entity corpora as CoNLL-U with `NER=` tags.

python -m recipes.annotator_data DATA OUTPUT
"""

import gzip
import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from model.annotator.segmentation import mentions_by_sentence
from schemas import document as types
from schemas.document import Document, Mention, Sentence, standard_type
from transforms.readers.conllu import read_conllu
from transforms.readers.source import Source

Tagged = tuple[Sentence, list[str]]

# Re-DocRED documents that no shipped model trains on.
DEV_DOCUMENTS, HELD_OUT_DOCUMENTS = slice(0, 40), slice(40, 100)
TRAIN_DOCUMENTS = slice(100, None)

_NAMED = (types.PERSON, types.ORGANIZATION, types.LOCATION)
_NAME_LINKS = {"of", "for", "the", "&", "-", "de", "van", "von"}
_WNUT_TYPES = {"corporation": "ORG", "group": "ORG", "product": "", "creative-work": ""}


def redocred(data: Path) -> list[dict]:
    files = (data / "re-docred" / f"{part}_revised.json.gz" for part in ("dev", "test"))
    return [
        document for file in files for document in json.loads(gzip.decompress(file.read_bytes()))
    ]


def _mark(tags: list[str], words: range, type_: str) -> None:
    """Tags a span unless one of its words is taken. An empty type leaves the words unjudged."""
    if all(tags[word] == "O" for word in words):
        for word in words:
            tags[word] = ("B" if word == words.start else "I") + f"-{type_}" * bool(type_)


def _redocred_sentences(documents: list[dict]) -> Iterator[Tagged]:
    for document in documents:
        tags = [["O"] * len(words) for words in document["sents"]]
        mentions = [mention for entity in document["vertexSet"] for mention in entity]
        for mention in sorted(mentions, key=lambda each: each["pos"][0] - each["pos"][1]):
            _mark(tags[mention["sent_id"]], range(*mention["pos"]), standard_type(mention["type"]))
        for words, sentence_tags in zip(document["sents"], tags, strict=True):
            yield Sentence(words, [], []), sentence_tags


def _column_sentences(
    path: Path, word_column: int, tag_column: int, renamed: dict[str, str]
) -> Iterator[Tagged]:
    words, tags = [], []
    for line in [*gzip.decompress(path.read_bytes()).decode().split("\n"), ""]:
        columns = line.split()
        if len(columns) > tag_column and not line.startswith(("# ", "-DOCSTART")):
            mark, _, type_ = columns[tag_column].partition("-")
            type_ = standard_type(renamed.get(type_, type_))
            words.append(columns[word_column])
            tags.append(mark + f"-{type_}" * bool(type_))
        elif not columns and words:
            yield Sentence(words, [], []), tags
            words, tags = [], []


def _gum_sentences(path: Path) -> Iterator[Tagged]:
    """GUM marks whole noun phrases, nested. This takes the name at the head of each."""
    for document in read_conllu(Source(str(path), path.name, 0, "conllu", "gzip")):
        assert isinstance(document, Document), document
        for sentence, mentions in mentions_by_sentence(document):
            tags = ["O"] * len(sentence.words)
            for mention in sorted(mentions, key=lambda each: each.start - each.end):
                if standard_type(mention.type) in _NAMED:
                    _mark(tags, _name_in(sentence, mention), standard_type(mention.type))
            for word, (form, upos) in enumerate(zip(sentence.words, sentence.upos, strict=True)):
                if upos == "PROPN" or (form[0].isupper() and upos in ("ADJ", "NOUN", "X")):
                    _mark(tags, range(word, word + 1), "")
            yield sentence, tags


def _name_in(sentence: Sentence, mention: Mention) -> range:
    span = sentence.words_over(mention.start, mention.end)
    head = next(word for word in span if sentence.heads[word] - 1 not in span)
    if sentence.upos[head] != "PROPN":
        return range(0)
    is_person = standard_type(mention.type) == types.PERSON

    def is_capital(word: int) -> bool:
        return sentence.words[word][0].isupper() and sentence.upos[word] not in ("DET", "PRON")

    def belongs(word: int) -> bool:
        if word not in span or sentence.deprels[word] == "appos":
            return False
        if is_person:
            return sentence.deprels[word].startswith("flat") or sentence.words[word] == "-"
        return is_capital(word) or sentence.words[word] in _NAME_LINKS

    first = last = head
    while belongs(first - 1):
        first -= 1
    while belongs(last + 1):
        last += 1
    while first < head and not is_capital(first):
        first += 1
    while last > head and not is_capital(last):
        last -= 1
    return range(first, last + 1)


def _write(path: Path, sentences: Iterable[Tagged]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for sentence, tags in sentences:
            blank = ["_"] * len(tags)
            if not sentence.heads:
                sentence = replace(sentence, upos=blank, heads=blank, deprels=blank)
            rows = zip(
                sentence.words, sentence.upos, sentence.heads, sentence.deprels, tags, strict=True
            )
            for number, (word, upos, head, deprel, tag) in enumerate(
                (row for row in rows if row[0].strip()), 1
            ):
                file.write(f"{number}\t{word}\t_\t{upos}\t_\t_\t{head}\t{deprel}\t_\tNER={tag}\n")
            file.write("\n")


def main(data: Path, output: Path) -> None:
    documents, ner = redocred(data), data / "ner"
    files = {
        "train/re-docred": _redocred_sentences(documents[TRAIN_DOCUMENTS]),
        "train/gum": _gum_sentences(data / "gum/train.conllu.gz"),
        # Its MISC includes nationalities, which Re-DocRED calls locations.
        "train/wikigold": _column_sentences(ner / "wikigold.conll.txt.gz", 0, 1, {"MISC": ""}),
        "train/wnut17": _column_sentences(ner / "wnut17train.conll.gz", 0, 1, _WNUT_TYPES),
        "dev/re-docred": _redocred_sentences(documents[DEV_DOCUMENTS]),
        "dev/gum": _gum_sentences(data / "gum/dev.conllu.gz"),
        "held-out/re-docred": _redocred_sentences(documents[HELD_OUT_DOCUMENTS]),
        "held-out/uner-ewt": _column_sentences(ner / "uner-ewt-dev.iob2.gz", 1, 2, {}),
    }
    for name, sentences in files.items():
        (output / name).parent.mkdir(parents=True, exist_ok=True)
        _write(output / f"{name}.conllu", sentences)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
