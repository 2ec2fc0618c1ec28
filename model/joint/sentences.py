"""The sentences of a shard's tables, each with its mentions, and mentions as runs of words."""

from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

from schemas.document import Mention, Sentence
from schemas.errors import BadInput
from schemas.tables import Tables

SENTENCE_COLUMNS = ["doc_id", "sentence_index", "words", "word_starts", "word_ends"]
# The tables grow with the square of this. Running text is cut into shorter sentences anyway.
MAX_WORDS = 500


class Marked(NamedTuple):
    doc_id: str
    number: int
    sentence: Sentence
    mentions: list[Mention]

    def words_of(self, mention: Mention) -> tuple[int, ...]:
        """A mention that starts or ends inside a word has the whole word."""
        covered = {word for span in mention.spans for word in self.sentence.words_over(*span)}
        return tuple(sorted(covered or self.sentence.words_over(mention.start, mention.end)))

    def mention_of(self, id_: str, words: tuple[int, ...], type_: str) -> Mention:
        runs = ([w for _, w in run] for _, run in groupby(enumerate(words), lambda e: e[1] - e[0]))
        starts, ends = self.sentence.word_starts, self.sentence.word_ends
        spans = [(starts[run[0]], ends[run[-1]]) for run in runs]
        return Mention.over(id_, spans, type_, given=False)


def marked_sentences(tables: Tables) -> list[Marked]:
    mentions = defaultdict(list)
    for row in tables["mentions"].to_pylist():
        mentions[row["doc_id"], row["sentence_index"]].append(Mention.of_row(row))
    found = []
    columns = tables["sentences"].select(SENTENCE_COLUMNS).to_pydict().values()
    for doc_id, number, *words in zip(*columns, strict=True):
        sentence = Sentence(*words)
        if len(sentence.words) > MAX_WORDS:
            raise BadInput(
                f"the sentence at offset {sentence.start} of {doc_id} has "
                f"{len(sentence.words):,} words; a joint model takes {MAX_WORDS}"
            )
        found.append(Marked(doc_id, number, sentence, mentions[doc_id, number]))
    return found
