"""English sentences, words and pronouns."""

import re
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc
import sentencex
from syntok.tokenizer import Tokenizer

from model.annotator.interface import WordSpan
from model.ragged import Array
from model.word_cache import remembering_words
from schemas.document import PRONOUN, Sentence

_WORDS = Tokenizer(emit_hyphen_or_underscore_sep=True, replace_not_contraction=False)
_OPENING_QUOTE, _CLOSING_QUOTE = re.compile(r'(?<![^\s(\[])"|“'), re.compile('["”]')
# In the treebanks, a dash always stands alone.
_CHUNK = re.compile("[–—]|[^ –—]+")
PRONOUNS = {
    "PRON": frozenset(
        "i me my myself he him his himself she her herself it its itself we us our they them their "
        "who whom whose which that".split()
    ),
    "ADV": frozenset({"where"}),
}
_PRONOUN_FORMS = PRONOUNS["PRON"] | PRONOUNS["ADV"]


def split_english(passage: str) -> list[Sentence]:
    sentences = []
    for first, stop in sentence_spans(passage, "en"):
        starts, ends = _word_spans(passage[first:stop], first)
        if starts:
            words = [passage[start:end] for start, end in zip(starts, ends, strict=True)]
            sentences.append(Sentence(words, starts, ends))
    return sentences


def sentence_spans(passage: str, language: str) -> list[tuple[int, int]]:
    """sentencex keeps a quotation whole, however many sentences it has, so it is shown none."""
    masked = _CLOSING_QUOTE.sub("’", _OPENING_QUOTE.sub("*", passage))
    starts = [0]
    position = 0
    for text in filter(None, map(str.strip, sentencex.segment(language, masked))):
        start = masked.index(text, position)
        # "Why?" she asked.
        if position and not (masked[position - 1] == "’" and text[0].islower()):
            starts.append(start)
        position = start + len(text)
    return list(pairwise([*starts, len(passage)]))


def _word_spans(sentence: str, shift: int) -> tuple[list[int], list[int]]:
    starts: list[int] = []
    ends: list[int] = []
    last = len(sentence.rstrip(" \"'”’)]")) - 1
    for chunk in _CHUNK.finditer(sentence):
        first, stop = chunk.span()
        for start, end in _chunk_spans(chunk[0], min(last, stop) - first):
            starts.append(shift + first + start)
            ends.append(shift + first + end)
    return starts, ends


@remembering_words
def _chunk_spans(chunk: str, last: int) -> list[tuple[int, int]]:
    """Splits with syntok, and mends the ways in which it differs from the treebanks.

    There, "McDonald" and "O'Neil" are whole, and an abbreviation keeps a full stop that comes
    before `last`, where the sentence ends.
    """
    spans: list[tuple[int, int]] = []
    previous = ""
    for token in _WORDS.tokenize(chunk):
        word, start = token.value, token.offset
        if not word:
            continue
        if (
            previous[-1:].isalpha()
            and spans[-1][1] == start
            and (start < last if word == "." else word.lstrip("'’")[:1].isupper())
            and word.upper().replace("’", "'") not in ("N'T", "'S")
        ):
            spans[-1] = spans[-1][0], start + len(word)
        else:
            spans.append((start, start + len(word)))
        previous = word
    return spans


def is_pronoun(text: str, type_: str) -> bool:
    """Given entities may be pronouns under any type. "US" and "IT" are none."""
    return type_ == PRONOUN or text[:1].lower() + text[1:] in _PRONOUN_FORMS


def acronyms_like_pronouns(words: pa.StringArray) -> Array:
    """Returns the places of "WHO" and the like after "the", where no pronoun can stand."""
    places = pc.indices_nonzero(pc.is_in(words[1:], pa.array(["WHO", "US"]))).to_numpy()
    before = pc.utf8_lower(words.take(places)).to_numpy(zero_copy_only=False)
    return places[before == "the"] + 1


def with_pronouns(names: list[WordSpan], words: list[str], upos: list[str]) -> list[WordSpan]:
    """Adds the pronouns that can stand for a person, a place or an organization, in text order."""
    pronouns = [
        WordSpan(position, position + 1, PRONOUN)
        for position, tag in enumerate(upos)
        if words[position].lower() in PRONOUNS.get(tag, ())
        and not any(name.start <= position < name.stop for name in names)
    ]
    return sorted(names + pronouns)
