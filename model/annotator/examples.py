"""Labelled sentences, for training and measuring an annotator."""

from collections import defaultdict
from dataclasses import dataclass, replace

from model.annotator.interface import Annotator, WordSpan
from model.annotator.segmentation import mentions_by_sentence
from schemas.document import PRONOUN, UNTYPED, Document, Sentence


@dataclass(frozen=True)
class Example:
    sentence: Sentence
    mentions: list[WordSpan]
    # A corpus that never marks dates says nothing about whether a word is part of one.
    labelled_types: frozenset[str]


def examples_of(documents: list[Document]) -> list[Example]:
    """Takes the labelled sentences of documents that are already split into words."""
    types: dict[str, set[str]] = defaultdict(set)
    for document in documents:
        types[document.source] |= {mention.type for mention in document.mentions or []}
    examples = []
    for document in documents:
        labelled = types[document.source] - {UNTYPED, PRONOUN}
        known = frozenset(labelled if document.mentions is not None else ())
        for sentence, mentions in mentions_by_sentence(document):
            if sentence.upos or sentence.heads or known:
                covered = [(sentence.words_over(m.start, m.end), m.type) for m in mentions]
                spans = [WordSpan(words.start, words.stop, type_) for words, type_ in covered]
                examples.append(Example(sentence, spans, known))
    return examples


def with_trees(examples: list[Example], annotator: Annotator) -> list[Example]:
    """Takes an annotator's tags and trees for gold."""
    analyses = annotator.analyse([each.sentence.words for each in examples])
    sentences = (
        replace(example.sentence, upos=found.upos, heads=found.heads, deprels=found.deprels)
        for example, found in zip(examples, analyses, strict=True)
    )
    return [replace(each, sentence=next(sentences)) for each in examples]
