"""The annotate and distances stages: documents in; `documents` to `pairs` out."""

from collections import Counter
from collections.abc import Sequence

import pyarrow as pa

from model.annotator.documents import annotate_documents
from model.annotator.loading import LazyAnnotator
from model.annotator.segmentation import mentions_by_sentence
from model.edt.pairs import pairs_table
from schemas.document import Document
from schemas.settings import Settings
from schemas.tables import MENTIONS, SENTENCES, Tables, table_of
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
    annotator = LazyAnnotator(settings)
    carried = carried or pa.schema([])

    def work(part: slice) -> tuple[Tables, Counter[str]]:
        annotated, counters = annotate_documents(
            documents[part],
            annotator,
            mentions=settings.mentions,
            keep_trees=settings.annotator == "auto",
        )
        tables = _word_tables(annotated)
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
        lambda: annotate(staged_documents(shard, job), job.settings, shard.carried),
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
    sentences, mentions = [], []
    sentence_keys, mention_keys, texts = [], [], []
    for document in documents:
        for index, (sentence, members) in enumerate(mentions_by_sentence(document)):
            sentences.append(sentence)
            sentence_keys.append((document.doc_id, index))
            mentions += members
            mention_keys += [(document.doc_id, index)] * len(members)
            texts += [document.text[mention.start : mention.end] for mention in members]

    def keys(rows: list[tuple[str, int]]) -> dict[str, list[object]]:
        return {"doc_id": [row[0] for row in rows], "sentence_index": [row[1] for row in rows]}

    # A treebank may leave tags or relations out; the lists still have one item a word.
    unknown = {
        name: [getattr(each, name) or ["_"] * len(each.words) for each in sentences]
        for name in ("upos", "deprels")
    }
    ids = [mention.id for mention in mentions]
    return {
        "sentences": table_of(SENTENCES, sentences, **keys(sentence_keys), **unknown),
        "mentions": table_of(MENTIONS, mentions, **keys(mention_keys), mention_id=ids, text=texts),
    }
