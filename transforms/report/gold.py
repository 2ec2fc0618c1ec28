"""Judges a run by gold relations: a confusion table, and the wrong and missed facts."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model import metrics
from schemas.errors import RelweaveError
from schemas.evaluation import NO_RELATION
from schemas.settings import Settings
from schemas.tables import RELATIONS, texts_of
from transforms.corpus import read_corpus, respelt, with_gold_relations
from transforms.gold import check_texts
from transforms.mistakes import labels_of
from transforms.read import documents_table
from transforms.report.excerpts import Piece, excerpt, shortened
from transforms.report.rows import RunRows

_DOCUMENTS = 20_000
_ERRORS, _MARGIN = 500, 150
_LABELS = 60
_GOLD = ["doc_id", "text", "gold_relations", "labelled_for"]
_PREDICTED = ["relation", "score", "subject_start", "subject_end", "object_start", "object_end"]


@dataclass
class Mistake:
    doc_id: str
    gold: str
    predicted: str
    score: float | None
    pieces: list[Piece]


@dataclass
class Judgement:
    metric: str
    documents: int  # Those that were judged, of the next.
    labelled: int
    overall: metrics.Counts
    labels: dict[str, metrics.Counts]  # The commonest, and "no relation".
    confusion: Counter[tuple[str, str]]
    mistakes: list[Mistake]
    all_mistakes: int


def judgement(
    rows: RunRows,
    gold: Sequence[str] | None,
    settings: Settings,
    metric: str | None,
    labels: Collection[str],
) -> Judgement | None:
    """Without `gold`, takes the labels that came with the run's input. None if there are none."""
    if settings.stop_after:
        if gold:
            raise RelweaveError("The run stopped after pairs, so it holds no predictions to judge")
        return None
    documents, labelled = _from_files(rows, gold, settings, labels) if gold else _from_run(rows)
    if documents is None:
        return None
    doc_ids = documents["doc_id"].combine_chunks()
    if metric is None:
        given = rows.of_documents("mentions", doc_ids, ["given"])
        metric = "micro" if all(pc.all(each["given"]).as_py() for each in given) else "overlap"
    parts = list(rows.of_documents("relations", doc_ids, _PREDICTED))
    judged = metrics.judge(documents, pa.concat_tables(parts or [RELATIONS.empty_table()]))
    outcomes = list(metrics.outcomes(judged, exact=metric == "micro"))
    by_label = metrics.label_counts(outcomes)
    commonest = sorted(by_label, key=lambda name: -by_label[name].gold - by_label[name].predicted)
    wrong = [each for each in outcomes if each.gold != each.predicted]
    shown = [
        wrong[at] for at in np.sort(np.random.default_rng(0).permutation(len(wrong))[:_ERRORS])
    ]
    texts = dict(zip(doc_ids.to_pylist(), documents["text"], strict=True))
    return Judgement(
        metric,
        len(documents),
        labelled,
        sum(by_label.values(), metrics.Counts()),
        {name: by_label[name] for name in sorted(commonest[:_LABELS])}
        | {NO_RELATION: metrics.Counts()},
        Counter(map(labels_of, outcomes)),
        [_mistake(each, texts[each.doc_id].as_py()) for each in shown],
        len(wrong),
    )


def _mistake(outcome: metrics.Outcome, text: str) -> Mistake:
    assert outcome.at
    subject, object_ = outcome.at.arguments
    pieces = excerpt(text, [(*subject, "subject"), (*object_, "object")], _MARGIN)
    return Mistake(shortened(outcome.doc_id), *labels_of(outcome), outcome.score, pieces)


def _from_files(
    rows: RunRows, gold: Sequence[str], settings: Settings, labels: Collection[str]
) -> tuple[pa.Table, int]:
    documents = respelt(with_gold_relations(read_corpus(gold, settings), "--gold"), labels)
    table = documents_table(documents[:_DOCUMENTS], {})
    parts = rows.of_documents("documents", table["doc_id"].combine_chunks(), ["text"])
    texts = {doc_id: text for part in parts for doc_id, text in texts_of(part).items()}
    check_texts(documents[:_DOCUMENTS], texts, "the run")
    return table, len(documents)


def _from_run(rows: RunRows) -> tuple[pa.Table | None, int]:
    counts = rows.map_groups(
        "documents", ["gold_relations"], lambda each: pc.count(each[0]).as_py()
    )
    parts: list[pa.Table] = []
    for group in filter(counts.get, counts):
        if sum(map(len, parts)) < _DOCUMENTS:
            parts.append(rows.read(group, _GOLD, lambda each: each["gold_relations"].is_valid()))
    return pa.concat_tables(parts)[:_DOCUMENTS] if parts else None, sum(counts.values())
