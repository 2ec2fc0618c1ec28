"""Sentences and words of any language, for a model that needs no parser."""

from collections.abc import Sequence

import regex

from model.annotator.english import sentence_spans
from model.annotator.interface import Analysis
from schemas.document import Sentence

# A hyphen holds a word together, and a point a number. Chinese and Japanese go by the character.
_LETTERS = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}]]+"
_WORD = regex.compile(rf"(?V1){_LETTERS}(?:(?:-|(?<=\d)[.,](?=\d)){_LETTERS})*|(?=\S)\X")


class WordSplitter:
    def __init__(self, language: str) -> None:
        self._language = language

    def split(self, passages: Sequence[str]) -> list[list[Sentence]]:
        return [self._sentences(passage) for passage in passages]

    def analyse(self, sentences: Sequence[list[str]]) -> list[Analysis]:
        raise TypeError("This annotator only splits")

    def _sentences(self, passage: str) -> list[Sentence]:
        sentences = []
        for start, stop in sentence_spans(passage, self._language):
            if found := list(_WORD.finditer(passage, start, stop)):
                starts, ends = [each.start() for each in found], [each.end() for each in found]
                sentences.append(Sentence([each[0] for each in found], starts, ends))
        return sentences
