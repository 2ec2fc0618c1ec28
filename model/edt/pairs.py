"""Makes the `pairs` table: the ordered pairs of mentions in each sentence, with their distances."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from model import ragged
from model.annotator.segmentation import mentions_by_sentence
from model.edt.distances import entity_distances
from model.ragged import Array
from schemas.document import Document, Mention
from schemas.tables import PAIRS

MAX_PAIRS_A_SENTENCE = 2_000

Pair = tuple[int, int]


def pairs_table(documents: Sequence[Document], mentions: pa.Table) -> tuple[pa.Table, int]:
    """Returns the pairs of annotated documents, and how many were left out by the limit.

    `mentions` is the `mentions` table of the same documents.
    """
    trees, sizes = [], []
    spans: list[Pair] = []
    asked: list[Pair] = []
    is_open = []
    gold: dict[Pair, list[str]] = defaultdict(list)
    for document in documents:
        for sentence, members in mentions_by_sentence(document):
            first = len(spans)
            for mention in members:
                words = sentence.words_over(mention.start, mention.end)
                spans.append((words.start, words.stop))
            trees.append(sentence.heads if members else [])
            sizes.append(len(members))
            is_open.append(document.asked_pair is None)
            if document.asked_pair and members:
                rows = {mention.id: first + place for place, mention in enumerate(members)}
                asked.append((rows[document.asked_pair[0]], rows[document.asked_pair[1]]))
            if document.gold_relations:
                _label(document, members, first, gold)

    counts = np.array(sizes, dtype=np.int64)
    subjects, objects, left_out = _near_pairs(counts, np.array(is_open, dtype=bool))
    every = np.concatenate([np.stack([subjects, objects], 1), np.reshape(asked, (-1, 2))])
    subjects, objects = every[np.lexsort(every.T[::-1])].astype(np.int64).T
    heads = pa.array(trees, pa.list_(pa.int32())).take(np.repeat(np.arange(len(counts)), counts))
    distances = entity_distances(heads, *np.array(spans, dtype=np.int64).reshape(-1, 2).T)

    columns = {name: mentions[name].take(subjects) for name in ("doc_id", "sentence_index")}
    for role, chosen in (("subject", subjects), ("object", objects)):
        columns[f"{role}_id"] = mentions["mention_id"].take(chosen)
        columns[f"{role}_distances"] = distances.take(chosen)
        for name in ("type", "start", "end"):
            columns[f"{role}_{name}"] = mentions[name].take(chosen)
    labels = [gold.get(pair) for pair in zip(subjects.tolist(), objects.tolist(), strict=True)]
    columns |= {"labels": labels, "label": [each and each[0] for each in labels]}
    return pa.table(columns, schema=PAIRS), left_out


def _near_pairs(counts: Array, is_open: Array) -> tuple[Array, Array, int]:
    """Pairs each mention with all others of its sentence or, past the limit, with its nearest."""
    wanted = counts * (counts - 1) * is_open
    nearest = np.maximum(MAX_PAIRS_A_SENTENCE // np.maximum(2 * counts, 1), 1)
    reach = np.where(wanted <= MAX_PAIRS_A_SENTENCE, counts, nearest) * is_open
    following = np.repeat(counts, counts) - 1 - ragged.positions(counts)
    partners = np.minimum(following, np.repeat(reach, counts))
    rows = np.arange(len(partners))
    left, right = np.repeat(rows, partners), ragged.ranges(rows + 1, partners)
    left_out = int(wanted.sum()) - 2 * len(left)
    return np.concatenate([left, right]), np.concatenate([right, left]), left_out


def _label(
    document: Document, members: list[Mention], first: int, gold: dict[Pair, list[str]]
) -> None:
    """A given mention stands for the gold argument of its span; a found one, any it overlaps."""

    def standing_for(start: int, end: int) -> list[int]:
        return [
            row
            for row, mention in enumerate(members, first)
            if (mention.start, mention.end) == (start, end)
            or (not mention.given and mention.start < end and start < mention.end)
        ]

    for relation in document.gold_relations or []:
        for subject in standing_for(relation.subject_start, relation.subject_end):
            for object_ in standing_for(relation.object_start, relation.object_end):
                if relation.label not in gold[subject, object_]:
                    gold[subject, object_].append(relation.label)
