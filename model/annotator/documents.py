"""Gives documents the layers that they lack, and keeps those that they came with."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from model.annotator.interface import Annotator
from model.annotator.segmentation import check_sentences, mentions_by_sentence, passages, settle
from schemas.document import UNTYPED, Document, Mention, Sentence, free_ids
from schemas.settings import MentionSource


def split_documents(
    documents: Sequence[Document], annotator: Annotator
) -> tuple[list[Document], list[set[int]]]:
    """Returns the documents with sentences of words, and where each had long sentences cut."""
    stretches = [passages(each) if each.sentences is None else [] for each in documents]
    texts = [text for found in stretches for _, text in found]
    split = iter(annotator.split(texts) if texts else [])
    results, all_cuts = [], []
    for document, found in zip(documents, stretches, strict=True):
        cuts: set[int] = set()
        if document.sentences is None:
            sentences = [_shifted(each, start) for start, _ in found for each in next(split)]
            sentences, cuts = settle(document, sentences)
            document = replace(document, sentences=sentences)
        check_sentences(document)
        results.append(document)
        all_cuts.append(cuts)
    return results, all_cuts


def annotate_documents(
    documents: Sequence[Document],
    annotator: Annotator,
    *,
    mentions: MentionSource = "given",
    keep_trees: bool = True,
) -> tuple[list[Document], Counter[str]]:
    """Returns the documents with sentences, tags, trees and mentions."""

    def wants_mentions(document: Document) -> bool:
        if document.asked_pair or mentions == "given-only":
            return False
        return document.mentions is None or mentions == "both"

    def needs_analysis(document: Document, sentence: Sentence) -> bool:
        return wants_mentions(document) or not (keep_trees and sentence.heads)

    if mentions == "found":
        documents = [
            each if each.asked_pair else replace(each, mentions=None) for each in documents
        ]
    documents, cuts = split_documents(documents, annotator)
    wanted = [
        sentence.words
        for document in documents
        for sentence in document.sentences or []
        if needs_analysis(document, sentence)
    ]
    analyses = iter(annotator.analyse(wanted) if wanted else [])
    results = []
    for document in documents:
        sentences, kept = [], []
        ids = free_ids({mention.id for mention in document.mentions or []})
        for sentence, given in mentions_by_sentence(document):
            if needs_analysis(document, sentence):
                analysis = next(analyses)
                if not (keep_trees and sentence.heads):
                    sentence = replace(sentence, heads=analysis.heads, deprels=analysis.deprels)
                if not (keep_trees and sentence.upos):
                    sentence = replace(sentence, upos=analysis.upos)
                if wants_mentions(document):
                    starts, ends = sentence.word_starts, sentence.word_ends
                    found = [
                        Mention(next(ids), starts[start], ends[stop - 1], type_, given=False)
                        for start, stop, type_ in analysis.mentions
                    ]
                    given = _merged(given, found) if given else found
            sentences.append(sentence)
            kept += given
        results.append(replace(document, sentences=sentences, mentions=kept))
    parted = sum(map(_pairs_across, results, cuts))
    return results, Counter(sentence_cuts=sum(map(len, cuts)), pairs_left_out=parted)


def unparsed_documents(
    documents: Sequence[Document], annotator: Annotator, *, mentions: MentionSource
) -> tuple[list[Document], Counter[str]]:
    """Returns the documents with sentences, and with no mentions but those of the input."""

    def given(document: Document) -> list[Mention]:
        is_kept = mentions != "found" or document.asked_pair
        return [mention for mention in document.mentions or [] if mention.given and is_kept]

    bare = [replace(each, mentions=given(each)) for each in documents]
    split, cuts = split_documents(bare, annotator)
    return split, Counter(sentence_cuts=sum(map(len, cuts)))


def _pairs_across(document: Document, cuts: set[int]) -> int:
    """Counts the ordered pairs of mentions that the cuts parted."""
    pairs = earlier = 0
    for sentence, mentions in mentions_by_sentence(document) if cuts else []:
        if sentence.start not in cuts:
            earlier = 0
        pairs += 2 * earlier * len(mentions)
        earlier += len(mentions)
    return pairs


def _shifted(sentence: Sentence, shift: int) -> Sentence:
    if not shift:
        return sentence
    starts = [start + shift for start in sentence.word_starts]
    return Sentence(sentence.words, starts, [end + shift for end in sentence.word_ends])


def _merged(given: list[Mention], found: list[Mention]) -> list[Mention]:
    """Where the two overlap, a given mention wins if it has a type, and a found one if not."""

    def is_clear(mention: Mention, others: list[Mention]) -> bool:
        return not any(mention.start < other.end and other.start < mention.end for other in others)

    found = [each for each in found if is_clear(each, [g for g in given if g.type != UNTYPED])]
    return found + [each for each in given if is_clear(each, found)]
