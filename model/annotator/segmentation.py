"""Settles a document's sentences, whichever annotator split them."""

import re
from bisect import bisect_right
from collections.abc import Iterator

import numpy as np

from model.plain_text.tree import plain_passages
from schemas.document import Document, Mention, Sentence
from schemas.errors import BadInput

# A sentence of running text that is longer than this is cut.
CUT_SENTENCE_WORDS = 200
# The pieces are much shorter, since a piece's distances grow with the cube of its length.
_PIECE_WORDS = 80
# A sentence that the input fixes cannot be cut, and parsing is quadratic in its length.
MAX_SENTENCE_WORDS = 2_000

_SPACE = re.compile(r"[^\S ]")
# What scraping and logging leave in plain text: HTML's tags, and a terminal's colour codes.
_LEFTOVERS = re.compile(
    r"</?(?:[abipu]|br|div|em|font|h[1-6]|li|mark|[ou]l|small|span|strong|su[bp])"
    r"(?: [a-z-]+=[^<>]{0,500})? ?/?>|\x1b\[[\d;]*m",
    re.IGNORECASE,
)
_CLEARANCE = 25
_LEAD = 4
_PAUSES = {";": _CLEARANCE, "|": _CLEARANCE, ":": 2, ",": 2}


def passages(document: Document) -> list[tuple[int, str]]:
    """Returns the start and text of each stretch that no sentence may leave.

    A line break in plain prose is only a space, so wrapped text reads as it does on one line.
    """
    text = document.text
    if document.blocks is not None:
        spans = [(block.start, block.end) for block in document.blocks if block.kind == "line"]
    else:
        spans = plain_passages(text)
        text = _LEFTOVERS.sub(lambda found: " " * len(found[0]), text)
    found = ((start, _SPACE.sub(" ", text[start:end]).rstrip()) for start, end in spans)
    return [(start, passage) for start, passage in found if passage]


def settle(document: Document, sentences: list[Sentence]) -> tuple[list[Sentence], set[int]]:
    """Cuts sentences that are too long, and joins those that a given mention spans.

    Returns the sentences and the start of each that a cut began.
    """
    if document.asked_pair:
        return [_joined(sentences)], set()
    given = sorted(document.mentions or [], key=lambda mention: mention.start)
    pieces = [piece for sentence in sentences for piece in _cut(sentence, given)]
    groups: list[list[Sentence]] = []
    reach = seen = 0
    for piece in pieces:
        if not groups or reach <= piece.start:
            groups.append([])
        groups[-1].append(piece)
        while seen < len(given) and given[seen].start < piece.end:
            reach = max(reach, given[seen].end)
            seen += 1
    cuts = {group[0].start for group in groups} - {sentence.start for sentence in sentences}
    return [_joined(group) for group in groups], cuts


def check_sentences(document: Document) -> None:
    for sentence in document.sentences or []:
        if len(sentence.words) > MAX_SENTENCE_WORDS:
            raise BadInput(
                f"the sentence at offset {sentence.start} has {len(sentence.words):,} words; "
                f"the limit is {MAX_SENTENCE_WORDS:,}"
            )
    placed = {
        mention.id
        for sentence, mentions in mentions_by_sentence(document)
        for mention in mentions
        if sentence.words_over(mention.start, mention.end)
    }
    for mention in document.mentions or []:
        if mention.id not in placed:
            raise BadInput(f"the entity {mention.id!r} covers no word")


def mentions_by_sentence(document: Document) -> list[tuple[Sentence, list[Mention]]]:
    """Puts each mention in the first sentence that it reaches, in text order."""
    sentences = document.sentences or []
    ends = [sentence.end for sentence in sentences]
    grouped: list[list[Mention]] = [[] for _ in range(len(sentences) + 1)]
    for mention in sorted(document.mentions or [], key=lambda each: (each.start, each.end)):
        grouped[bisect_right(ends, mention.start)].append(mention)
    return list(zip(sentences, grouped, strict=False))


def _cut(sentence: Sentence, given: list[Mention]) -> Iterator[Sentence]:
    """Cuts at a pause, or else as far as can be from anything that looks like a name."""
    words = sentence.words
    if len(words) <= CUT_SENTENCE_WORDS:
        yield sentence
        return
    is_name = np.array([word[0].isupper() or word[0].isdigit() for word in words])
    for mention in given:
        covered = sentence.words_over(mention.start, mention.end)
        is_name[covered.start : covered.stop] = True
    names = np.concatenate([[-_CLEARANCE], np.flatnonzero(is_name), [len(words) + _CLEARANCE]])
    # `merit[n]` is for a cut after word n.
    position = np.arange(len(words))
    following = np.searchsorted(names, position, side="right")
    before, after = position - names[following - 1], names[following] - position - 1
    merit = np.minimum(np.minimum(before, after), _CLEARANCE) + (before + after > 0)
    merit += np.array([_PAUSES.get(word, 0) for word in words])
    # A name after a long stretch with none starts a piece, a few words early: the models read a
    # clause better without the stretch before it.
    fresh_starts = names[1:-1][np.diff(names[:-1]) > 2 * _CLEARANCE + _LEAD] - _LEAD
    start = 0
    while start < len(words):
        stop = start + _PIECE_WORDS
        ahead = fresh_starts[np.searchsorted(fresh_starts, start, side="right") :]
        if len(ahead) and ahead[0] <= stop:
            stop = ahead[0]
        elif stop < len(words):
            stop -= int(merit[start + _PIECE_WORDS // 4 : stop][::-1].argmax())
        part = slice(start, stop)
        yield Sentence(words[part], sentence.word_starts[part], sentence.word_ends[part])
        start = stop


def _joined(sentences: list[Sentence]) -> Sentence:
    if len(sentences) == 1:
        return sentences[0]
    return Sentence(
        [word for sentence in sentences for word in sentence.words],
        [start for sentence in sentences for start in sentence.word_starts],
        [end for sentence in sentences for end in sentence.word_ends],
    )
