"""The texts that are timed. Words are split on white space."""

from collections.abc import Iterable
from pathlib import Path

from recipes.annotator_data import redocred
from recipes.sentence_labels import plain_text, write_lines
from schemas.settings import Settings
from transforms.corpus import read_corpus

_SHORT_WORDS, _LONG_WORDS = 12, 30
_SENTENCES_A_DOCUMENT = 12


def count_words(texts: Iterable[str]) -> int:
    return sum(len(text.split()) for text in texts)


def write_texts(path: Path, texts: Iterable[str]) -> Path:
    write_lines(path, ({"text": text} for text in texts))
    return path


def texts_of(*paths: Path) -> list[str]:
    return [each.text for each in read_corpus(list(map(str, paths)), Settings())]


def knowledgenet(data: Path) -> list[str]:
    """Biographies and company pages, where nearly every sentence has a pair to score."""
    return texts_of(data / "knowledgenet/unlabelled.jsonl.gz")


def mixed(data: Path) -> list[str]:
    """Mail, reviews, news, interviews and Wikipedia."""
    return _documents(_sentences(data))[::2]


def short_sentences(data: Path) -> list[str]:
    return _documents([each for each in _sentences(data) if len(each.split()) <= _SHORT_WORDS])


def long_sentences(data: Path) -> list[str]:
    return _documents([each for each in _sentences(data) if len(each.split()) >= _LONG_WORDS])


def _sentences(data: Path) -> list[str]:
    treebanks = [f"{data}/ud-english-ewt/en_ewt-ud-train.conllu.gz", f"{data}/gum/train.conllu.gz"]
    return [
        document.text[sentence.start : sentence.end]
        for document in read_corpus(treebanks, Settings())
        for sentence in document.sentences or []
    ] + [plain_text(words) for document in redocred(data) for words in document["sents"]]


def _documents(sentences: list[str]) -> list[str]:
    starts = range(0, len(sentences), _SENTENCES_A_DOCUMENT)
    return [" ".join(sentences[start : start + _SENTENCES_A_DOCUMENT]) for start in starts]
