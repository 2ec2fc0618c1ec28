"""Measures an annotator against gold trees and entities."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat

from model.annotator.documents import annotate_documents, split_documents
from model.annotator.examples import Example, examples_of
from model.annotator.interface import Annotator, WordSpan
from model.metrics import Counts, compare
from schemas.document import LOCATION, NATIONALITY, UNTYPED, Document, standard_type


@dataclass
class AnnotatorCounts:
    """Punctuation counts, and relations are compared without their subtypes, as in CoNLL 2018."""

    uas: Counts = field(default_factory=Counts)
    las: Counts = field(default_factory=Counts)
    upos: Counts = field(default_factory=Counts)
    raw_text_uas: Counts = field(default_factory=Counts)
    mentions: dict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))


def annotator_counts(documents: Sequence[Document], annotator: Annotator) -> AnnotatorCounts:
    """Measures with the words given, and the trees again from each document's bare text."""
    counts = given_word_counts(examples_of(split_documents(documents, annotator)[0]), annotator)
    parsed = [each for each in documents if any(one.heads for one in each.sentences or [])]
    bare = [replace(document, sentences=None, mentions=[]) for document in parsed]
    for gold, found in zip(parsed, annotate_documents(bare, annotator)[0], strict=True):
        counts.raw_text_uas += compare(_arcs(gold), _arcs(found))
    return counts


def predicted_tree_counts(
    gold: Sequence[Document], predicted: Sequence[Document]
) -> AnnotatorCounts:
    """Measures trees that were made beforehand. Documents are matched by their ids."""
    counts = AnnotatorCounts()
    by_id = {document.doc_id: document for document in predicted}
    for document in gold:
        found = by_id.get(document.doc_id, replace(document, sentences=None))
        counts.uas += compare(_arcs(document), _arcs(found))
        counts.las += compare(_arcs(document, labelled=True), _arcs(found, labelled=True))
    return counts


def given_word_counts(examples: Sequence[Example], annotator: Annotator) -> AnnotatorCounts:
    counts = AnnotatorCounts()
    analyses = annotator.analyse([example.sentence.words for example in examples])
    for example, analysis in zip(examples, analyses, strict=True):
        gold = example.sentence
        if gold.upos:
            counts.upos += compare(enumerate(gold.upos), enumerate(analysis.upos))
        if gold.heads:
            counts.uas += compare(enumerate(gold.heads), enumerate(analysis.heads))
        if gold.heads and gold.deprels:
            found = _labelled(analysis.heads, analysis.deprels)
            counts.las += compare(_labelled(gold.heads, gold.deprels), found)
        for type_ in sorted(example.labelled_types):
            wanted = [span[:2] for span in example.mentions if span.type == type_]
            counts.mentions[type_] += compare(wanted, _judged(analysis.mentions, example, type_))
    return counts


def _labelled(heads: list[int], deprels: list[str]) -> Iterable[object]:
    return enumerate(zip(heads, map(_without_subtype, deprels), strict=True))


def _judged(found: Collection[WordSpan], example: Example, type_: str) -> list[tuple[int, int]]:
    """Returns the found spans of a type, but for those that touch an untyped gold span."""
    types = {standard_type(type_)}
    if LOCATION in types and NATIONALITY not in example.labelled_types:
        types.add(NATIONALITY)
    unknown = [span for span in example.mentions if span.type == UNTYPED]
    return [
        (start, stop)
        for start, stop, found_type in found
        if standard_type(found_type) in types
        and not any(start < span.stop and span.start < stop for span in unknown)
    ]


def _arcs(document: Document, *, labelled: bool = False) -> Iterator[object]:
    """Names each word by its offsets and form, so that two splittings can be compared."""
    for sentence in document.sentences or []:
        words = [None, *zip(sentence.word_starts, sentence.word_ends, sentence.words, strict=True)]
        deprels = map(_without_subtype, sentence.deprels or []) if labelled else repeat("")
        heads = (words[head] for head in sentence.heads or [])
        yield from zip(words[1:], heads, deprels, strict=False)


def _without_subtype(deprel: str) -> str:
    return deprel.partition(":")[0]
