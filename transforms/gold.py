"""Checks that labels can teach what they seem to, and that they are about a run's documents."""

import difflib
import logging
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import pyarrow as pa

from schemas.document import Document, is_relation
from schemas.errors import RelweaveError

_LOG = logging.getLogger(__name__)
# A label is suspect if one that is spelt nearly the same is this many times as common.
_TYPO_RATIO, _TYPO_LIKENESS = 10, 0.88


def check_ids(gold: Sequence[Document], doc_ids: Collection[str], predictions: str) -> None:
    missing = {document.doc_id for document in gold}.difference(doc_ids)
    if len(missing) == len(gold):
        raise RelweaveError(
            f"No doc_id of the gold data, such as {gold[0].doc_id!r}, is in {predictions}"
        )
    if missing:
        _LOG.warning(
            "%d gold documents are not in %s, and count as missed", len(missing), predictions
        )


def check_texts(gold: Sequence[Document], texts: Mapping[str, str], predictions: str) -> None:
    """Offsets mean nothing in another text. `texts` are a run's, by `doc_id`."""
    check_ids(gold, texts.keys(), predictions)
    for document in gold:
        if texts.get(document.doc_id, document.text).rstrip() != document.text.rstrip():
            raise RelweaveError(
                f"The gold document {document.doc_id!r} has another text than the one in "
                f"{predictions}. Label the text of its `documents` table"
            )


def warn_of_unknown_labels(gold: Sequence[Document], known: Collection[str], whose: str) -> None:
    labels = {fact.label for each in gold for fact in each.gold_relations or []}
    if unknown := sorted(filter(is_relation, labels - set(known))):
        _LOG.warning("These gold labels are unknown to %s: %s", whose, ", ".join(unknown[:20]))


def warn_of_typos(counts: Counter[str]) -> None:
    for label, count in counts.items():
        commoner = [other for other in counts if counts[other] >= _TYPO_RATIO * count]
        # The two directions of one relation differ only after a bracket.
        commoner = [each for each in commoner if each.split("(")[0] != label.split("(")[0]]
        for meant in difflib.get_close_matches(label, commoner, 1, _TYPO_LIKENESS):
            _LOG.warning("The rare label %r is learned on its own. Is it %r?", label, meant)


def warn_of_no_negatives(pairs: pa.Table) -> None:
    columns = pairs.select(["doc_id", "subject_id", "object_id", "labels"]).to_pydict().values()
    is_related: dict[tuple[str, ...], bool] = {}
    for doc_id, subject, object_, labels in zip(*columns, strict=True):
        either_way = doc_id, *sorted((subject, object_))
        is_related[either_way] = is_related.get(either_way) or any(map(is_relation, labels or ()))
    if sum(is_related.values()) > 0.95 * len(is_related):
        _LOG.warning(
            "Nearly every pair of names here has a relation, so the model will relate any two. "
            'Add sentences that state none, with "relations": []'
        )
