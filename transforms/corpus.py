"""Reads and annotates a labelled corpus in this process, for training and evaluation."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from schemas.document import Document, Reject, folded
from schemas.errors import RelweaveError
from schemas.settings import Settings
from schemas.tables import Tables
from transforms.annotate import annotate
from transforms.isolation import concatenate
from transforms.plan import LARGEST_SHARD
from transforms.read import batched
from transforms.readers import read_source
from transforms.readers.source import Source
from transforms.score import score
from transforms.sources import find_sources
from transforms.survey import with_unique_ids

_LOG = logging.getLogger(__name__)
_REJECTS_SHOWN = 5


def read_corpus(inputs: Sequence[str], settings: Settings) -> list[Document]:
    return read_documents(find_sources(inputs, settings), settings)


def read_documents(sources: Sequence[Source], settings: Settings) -> list[Document]:
    items = [item for source in sources for item in read_source(source)]
    reasons = [item.reason for item in items if isinstance(item, Reject)]
    documents = [item for item in items if isinstance(item, Document)]
    # One brat file can be a whole corpus, and each of its annotations can be a reject.
    is_brat = any(source.companion for source in sources)
    total = len(items) + is_brat * sum(len(each.mentions or []) for each in documents)
    report_unusable(reasons, total, settings)
    if unused := sum(document.unused_lines for document in documents):
        _LOG.info("%s brat lines are not used: events, attributes and notes", f"{unused:,}")
    return with_unique_ids(documents)


def annotate_corpus(documents: Sequence[Document], settings: Settings) -> Tables:
    batches = list(batched(documents, LARGEST_SHARD)) or [[]]
    tables = concatenate([annotate(batch, settings)[0] for batch in batches])
    report_unusable(tables["rejects"]["reason"].to_pylist(), len(documents), settings)
    return tables


def score_corpus(tables: Tables, settings: Settings) -> Tables:
    """Returns the tables with `relations`."""
    scored, _ = score(tables, settings)
    report_unusable(scored["rejects"]["reason"].to_pylist(), len(tables["documents"]), settings)
    return tables | scored


def with_gold_relations(documents: Sequence[Document], role: str) -> list[Document]:
    labelled = [document for document in documents if document.gold_relations is not None]
    if not labelled:
        raise RelweaveError(
            f"No document of {role} has gold relations. Give each record a list `relations` with "
            "subject, object and label, or for SemEval's files --format semeval"
        )
    if len(labelled) < len(documents):
        left_out = len(documents) - len(labelled)
        first = next(each.doc_id for each in documents if each.gold_relations is None)
        _LOG.warning(
            "%d documents of %s, such as %s, have no `relations` and are left out",
            left_out,
            role,
            first,
        )
    return respelt(
        labelled, [fact.label for each in labelled for fact in each.gold_relations or []]
    )


def respelt(documents: Sequence[Document], labels: Iterable[str]) -> list[Document]:
    """Gives each gold label the commonest of its spellings among `labels`, if it has one there."""
    usual = {folded(label): label for label, _ in reversed(Counter(labels).most_common())}

    def spelt(label: str) -> str:
        return usual.get(folded(label), label)

    return [
        replace(
            each,
            gold_relations=[replace(f, label=spelt(f.label)) for f in each.gold_relations or []],
            labelled_for=each.labelled_for and list(map(spelt, each.labelled_for)),
        )
        for each in documents
    ]


def report_unusable(
    reasons: list[str], total: int, settings: Settings, unit: str = "inputs"
) -> None:
    """Warns of a few, and stops on more than `--max_reject_fraction`."""
    if not reasons:
        return
    message = f"{len(reasons):,} of {total:,} {unit} cannot be used:"
    message += "".join(f"\n  {reason}" for reason in reasons[:_REJECTS_SHOWN])
    if len(reasons) > settings.max_reject_fraction * total or len(reasons) == total:
        raise RelweaveError(message)
    _LOG.warning("%s", message)
