"""English sentences, words and pronouns."""

import re

import sentencex
from syntok.tokenizer import Tokenizer

from model.annotator.interface import WordSpan
from schemas.document import PRONOUN, Sentence

_WORDS = Tokenizer(emit_hyphen_or_underscore_sep=True, replace_not_contraction=False)
_DASH = re.compile("([–—])")
PRONOUNS = {
    "PRON": frozenset(
        "i me my myself he him his himself she her herself it its itself we us our they them their "
        "who whom whose which that".split()
    ),
    "ADV": frozenset({"where"}),
}


def split_english(passage: str) -> list[Sentence]:
    sentences = []
    position = 0
    for text in sentencex.segment("en", passage):
        position = passage.index(text, position)
        starts, ends = _word_spans(text, position)
        position += len(text)
        if starts:
            words = [passage[start:end] for start, end in zip(starts, ends, strict=True)]
            sentences.append(Sentence(words, starts, ends))
    return sentences


def _word_spans(sentence: str, shift: int) -> tuple[list[int], list[int]]:
    """Splits with syntok, and mends the three ways in which it differs from the treebanks.

    There, a dash always stands alone, "McDonald" and "O'Neil" are whole, and an abbreviation
    keeps its full stop.
    """
    starts: list[int] = []
    ends: list[int] = []
    last = shift + len(sentence.rstrip(" \"'”’)]")) - 1
    previous = ""
    for part in _DASH.split(sentence):
        for token in _WORDS.tokenize(part):
            word, start = token.value, shift + token.offset
            if not word:
                continue
            if (
                previous[-1:].isalpha()
                and ends[-1] == start
                and (start < last if word == "." else word.lstrip("'’")[:1].isupper())
                and word.upper().replace("’", "'") not in ("N'T", "'S")
            ):
                ends[-1] += len(word)
            else:
                starts.append(start)
                ends.append(start + len(word))
            previous = word
        shift += len(part)
    return starts, ends


def with_pronouns(names: list[WordSpan], words: list[str], upos: list[str]) -> list[WordSpan]:
    """Adds the pronouns that can stand for a person, a place or an organization, in text order."""
    pronouns = [
        WordSpan(position, position + 1, PRONOUN)
        for position, tag in enumerate(upos)
        if words[position].lower() in PRONOUNS.get(tag, ())
        and not any(name.start <= position < name.stop for name in names)
    ]
    return sorted(names + pronouns)
