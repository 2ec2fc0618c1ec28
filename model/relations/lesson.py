"""What labelled tables teach any method: the labels, their argument types, each pair's targets."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.ragged import Array
from model.relations.language import other_languages
from model.relations.questions import are_asked_about
from model.relations.scorer import sentence_rows
from schemas.card import ArgumentTypes, RelationCard
from schemas.document import UNTYPED, is_relation, standard_type
from schemas.errors import RelweaveError
from schemas.tables import Tables

# A type that fills less of a relation's argument than this is taken for an annotator's mistake.
_LEAST_TYPE_SHARE = 0.02
# With fewer typed examples than this, a relation also takes the types of all the others. If those
# have too few as well, its types are left open.
_LEAST_TYPED_EXAMPLES = 30
# Up to this share of English sentences look foreign, and of the pairs in questions state a fact.
_STRAY_SHARE = 0.01
_LEAST_ASKED_PAIRS = 100


class Lesson(NamedTuple):
    card: RelationCard
    positive: Array  # (pairs, labels), as is `judged`.
    judged: Array


def lesson_of(train: Tables) -> Lesson:
    pairs = train["pairs"]
    labels = sorted(filter(is_relation, pc.unique(pc.list_flatten(pairs["labels"])).to_pylist()))
    if not labels:
        raise RelweaveError("No pair in the training data has a relation to learn")
    positive, judged = targets(train, labels)
    types = np.array([_types(pairs, "subject"), _types(pairs, "object")])
    sentences = train["sentences"]
    asked = positive[are_asked_about(sentences, pairs, sentence_rows(sentences, pairs))]
    card = RelationCard(
        labels=labels,
        argument_types=argument_types(types, positive, labels),
        known_types=sorted(set(types.flat) - {UNTYPED}),
        one_label_a_pair=bool(judged.all() and positive.sum(axis=1).max() == 1),
        only_english=bool(other_languages(train).sentences.mean() < _STRAY_SHARE),
        skips_questions=len(asked) >= _LEAST_ASKED_PAIRS
        and bool(asked.any(axis=1).mean() < _STRAY_SHARE),
    )
    return Lesson(card, positive, judged)


def targets(tables: Tables, labels: list[str]) -> tuple[Array, Array]:
    """Returns (pairs, labels) twice: whether the pair has the label, and was judged for it."""
    pairs, documents = tables["pairs"], tables["documents"]
    scopes = [labels if scope is None else scope for scope in documents["labelled_for"].to_pylist()]
    judged = _marked(scopes, labels)[pc.index_in(pairs["doc_id"], documents["doc_id"]).to_numpy()]
    return _marked(pairs["labels"].to_pylist(), labels), judged


def _marked(rows: list[list[str]], labels: list[str]) -> Array:
    marked = np.zeros((len(rows), len(labels)), dtype=bool)
    columns = {label: column for column, label in enumerate(labels)}
    for row, names in enumerate(rows):
        if names:
            marked[row, [columns[name] for name in names if name in columns]] = True
    return marked


def _types(pairs: pa.Table, role: str) -> list[str]:
    return [standard_type(name) for name in pairs[f"{role}_type"].to_pylist()]


def argument_types(types: Array, positive: Array, labels: list[str]) -> dict[str, ArgumentTypes]:
    def usual(seen: Array) -> list[str]:
        names, counts = np.unique(seen, return_counts=True)
        return names[counts >= _LEAST_TYPE_SHARE * len(seen)].tolist()

    is_typed = (types != UNTYPED).all(axis=0)
    pooled = types[:, positive.any(axis=1) & is_typed]
    found = {}
    for label, examples in zip(labels, positive.T, strict=True):
        own = types[:, examples & is_typed]
        sources = [own] if own.shape[1] >= _LEAST_TYPED_EXAMPLES else [own, pooled]
        if sources[-1].shape[1] >= _LEAST_TYPED_EXAMPLES and own.shape[1] >= examples.sum() / 2:
            subjects, objects = (
                sorted({name for each in sources for name in usual(each[role])}) for role in (0, 1)
            )
            found[label] = ArgumentTypes(subject=subjects, object=objects)
    return found
