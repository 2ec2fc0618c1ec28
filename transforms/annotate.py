"""The annotate and distances stages: documents in; `documents` to `pairs` out."""

from collections import Counter
from collections.abc import Sequence

import pyarrow as pa

from model.annotator.documents import annotate_documents, unparsed_documents
from model.annotator.loading import LazyAnnotator, only_splits
from model.annotator.segmentation import mentions_by_sentence
from model.edt.pairs import pairs_table
from schemas.document import Document
from schemas.settings import Settings
from schemas.tables import MENTIONS, PAIRS, SENTENCES, Tables, table_of
from transforms.carried import conform
from transforms.isolation import concatenate, isolate
from transforms.job import Job
from transforms.read import documents_table, staged_documents
from transforms.readers.earlier_run import document_of
from transforms.shards import Shard


def annotate(
    documents: Sequence[Document], settings: Settings, carried: pa.Schema | None = None
) -> tuple[Tables, Counter[str]]:
    """Returns `documents`, `sentences`, `mentions`, `pairs` and `rejects`, and what was cut."""
    annotator, source = LazyAnnotator(settings), settings.mentions
    is_parsed = not only_splits(settings)
    carried = carried or pa.schema([])

    def work(part: slice) -> tuple[Tables, Counter[str]]:
        if is_parsed:
            annotated, counters = annotate_documents(
                documents[part], annotator, mentions=source, keep_trees=settings.annotator == "auto"
            )
        else:
            annotated, counters = unparsed_documents(documents[part], annotator, mentions=source)
        tables = _word_tables(annotated) | {"pairs": PAIRS.empty_table()}
        if is_parsed:
            tables["pairs"], left_out = pairs_table(annotated, tables["mentions"])
            counters["pairs_left_out"] += left_out
        extra = conform(annotated, carried)
        return {"documents": documents_table(annotated, extra), **tables}, counters

    sources, doc_ids = [each.source for each in documents], [each.doc_id for each in documents]
    results, rejects = isolate(work, sources, doc_ids, "annotate")
    tables = concatenate([tables for tables, _ in results])
    return {**tables, "rejects": rejects}, sum((counters for _, counters in results), Counter())


def annotate_shard(shard: Shard, job: Job) -> Shard:
    """The run's carried columns are a step aside, so that a new column parses nothing again."""
    steps, recipe = job.output.steps, (job.recipes["annotate"], shard.new_ids)
    annotated = steps.run(
        shard,
        "annotate",
        recipe,
        lambda: annotate(staged_documents(shard, job), job.at_launch, shard.carried),
    )
    if shard.carried == shard.all_carried:
        return annotated

    def carry() -> tuple[Tables, Counter[str]]:
        documents = [document_of(row) for row in steps.read(annotated, "documents").to_pylist()]
        return {
            "documents": documents_table(documents, conform(documents, shard.all_carried))
        }, Counter()

    return steps.run(annotated, "carry", shard.all_carried.serialize().hex(), carry, is_aside=True)


def _word_tables(documents: Sequence[Document]) -> Tables:
    sentences, places, mentions = [], [], []
    for document in documents:
        for index, (sentence, members) in enumerate(mentions_by_sentence(document)):
            place = {"doc_id": document.doc_id, "sentence_index": index}
            sentences.append(sentence)
            places.append(place)
            mentions += [place | mention.row(document.text) for mention in members]
    keys = {name: [each[name] for each in places] for name in ("doc_id", "sentence_index")}
    # A treebank may leave tags or relations out; the lists still have one item a word.
    unknown = {
        name: [
            getattr(each, name) or (each.heads and ["_"] * len(each.words)) for each in sentences
        ]
        for name in ("upos", "deprels")
    }
    return {
        "sentences": table_of(SENTENCES, sentences, **keys, **unknown),
        "mentions": pa.Table.from_pylist(mentions, MENTIONS),
    }
