"""The evaluation job: gold files and a model or its predictions in, scores out."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import pyarrow as pa

from model import metrics
from model.annotator.accuracy import annotator_counts, predicted_tree_counts
from model.annotator.loading import LazyAnnotator
from model.metrics import Counts, Outcome
from model.relations.loading import scorer_card
from schemas.document import Document, is_relation
from schemas.errors import BadInput, RelweaveError
from schemas.ontology import JobOntology
from schemas.settings import Settings
from schemas.tables import texts_of
from transforms.corpus import (
    annotate_corpus,
    read_corpus,
    respelt,
    score_corpus,
    with_gold_relations,
)
from transforms.evaluate_joint import ehealth_report
from transforms.evaluate_records import judge_ontology, overall_scores, values_counts
from transforms.gold import check_ids, check_texts, warn_of_unknown_labels
from transforms.job import job_ontology
from transforms.labels import read_labelled
from transforms.mistakes import write_mistakes
from transforms.output import Output
from transforms.read import documents_table
from transforms.readers.semeval import read_answers
from transforms.sources import find_sources

Report = dict[str, Any]


def evaluate(
    inputs: Sequence[str],
    settings: Settings,
    *,
    metric: str,
    predictions: str | None = None,
    labels: Sequence[str] = (),
    output: str | None = None,
) -> Report:
    """Returns precision, recall and F1, overall and under `labels` for each label.

    For relations, `output` is a folder for the confusion table and the errors.
    """
    if metric in ("pairwise", "records", "values"):
        return _records_report(inputs, labels, settings, metric, predictions)
    if metric in ("attachment", "mentions"):
        return _annotator_report(read_corpus(inputs, settings), settings, metric, predictions)
    if metric.startswith("ehealth-"):
        return {"metric": metric, **ehealth_report(inputs, settings, int(metric[-1]), predictions)}
    if metric == "semeval":
        documents, outcomes = _semeval_outcomes(inputs, settings, predictions)
    else:
        documents = with_gold_relations(read_corpus(inputs, settings), "--input")
        relations = _relations(documents, settings, predictions)
        card = None if predictions else scorer_card(settings)
        documents = respelt(documents, card.labels if card else relations["relation"].to_pylist())
        if card:
            warn_of_unknown_labels(documents, card.labels, f"--model {settings.model or 'general'}")
        judged = metrics.judge(documents_table(documents, {}), relations)
        outcomes = list(metrics.outcomes(judged, exact=metric != "overlap"))
    if output:
        write_mistakes(outcomes, {each.doc_id: each.text for each in documents}, output)
    if metric == "semeval":
        return _report(metric, metrics.semeval_counts(outcomes), macro=True)
    return _report(metric, metrics.label_counts(outcomes))


def _relations(documents: list[Document], settings: Settings, predictions: str | None) -> pa.Table:
    if predictions is None:
        unlabelled = [replace(document, gold_relations=None) for document in documents]
        return score_corpus(annotate_corpus(unlabelled, settings), settings)["relations"]
    return _finished_run(documents, predictions).table("relations")


def _finished_run(documents: list[Document], predictions: str) -> Output:
    run = Output(predictions)
    if run.manifest().settings["stop_after"]:
        raise RelweaveError(f"{predictions} stopped after pairs, so it holds no predictions")
    texts = texts_of(run.table("documents", ["doc_id", "text"]))
    if any(each.text for each in documents):  # An answer key has none.
        check_texts(documents, texts, predictions)
    else:
        check_ids(documents, texts.keys(), predictions)
    return run


def _records_report(
    inputs: Sequence[str],
    labels: Sequence[str],
    settings: Settings,
    metric: str,
    predictions: str | None,
) -> Report:
    ontology = JobOntology() if predictions else job_ontology(settings)
    documents, pages = read_labelled(inputs, labels, settings, ontology)
    if predictions is None:
        counts, raw = judge_ontology(documents, pages, ontology, settings)
        return (
            _report(metric, counts[metric])
            | overall_scores(counts, raw)
            | {"values_given": metric != "values"}
        )
    run = _finished_run(documents, predictions)
    counts = values_counts(pages, run.table("values"), run.head("instances", 0).column_names)
    return _report(metric, counts[metric]) | overall_scores(counts)


def _semeval_outcomes(
    inputs: Sequence[str], settings: Settings, predictions: str | None
) -> tuple[list[Document], list[Outcome]]:
    gold = _answers(inputs, settings)
    predicted = _answers([predictions], settings, is_predicted=True) if predictions else None
    if gold is None:
        documents = with_gold_relations(read_corpus(inputs, settings), "--input")
        if not all(document.asked_pair for document in documents):
            raise RelweaveError("--metric semeval needs one pair a document, as in SemEval's files")
        gold = {each.doc_id: fact.label for each in documents for fact in each.gold_relations or []}
    elif predictions is None:
        raise RelweaveError("An answer key has no sentences for a model to read")
    else:
        documents = [Document(doc_id, "", "") for doc_id in gold]
    scores = {}
    if predicted is None:
        best_last = _relations(documents, settings, predictions).sort_by("score").to_pydict()
        predicted = dict(zip(best_last["doc_id"], best_last["relation"], strict=True))
        scores = dict(zip(best_last["doc_id"], best_last["score"], strict=True))
    facts = {each.doc_id: fact for each in documents for fact in each.gold_relations or []}

    def stated(label: str | None) -> str | None:
        return label if is_relation(label) else None

    return documents, [
        Outcome(id_, stated(label), stated(predicted.get(id_)), facts.get(id_), scores.get(id_))
        for id_, label in gold.items()
    ]


def _answers(
    inputs: Sequence[str], settings: Settings, *, is_predicted: bool = False
) -> dict[str, str] | None:
    """Reads files in the official scorer's format. None if they are in another."""
    answers: dict[str, str] = {}
    for source in find_sources(inputs, settings):
        try:
            found = None if source.format == "run" else read_answers(source)
        except BadInput as error:
            raise RelweaveError(str(error)) from error
        if found is None and is_predicted and source.format != "run":
            raise RelweaveError(f"{source.name} does not start with an id, a tab and a label")
        if found is None:
            return None
        answers |= found
    return answers


def _annotator_report(
    documents: list[Document], settings: Settings, metric: str, predictions: str | None
) -> Report:
    if predictions is None:
        counts = annotator_counts(documents, LazyAnnotator(settings))
    elif metric == "attachment":
        predicted = read_corpus([predictions], settings)
        check_ids(documents, [document.doc_id for document in predicted], predictions)
        counts = predicted_tree_counts(documents, predicted)
    else:
        raise RelweaveError("--metric mentions scores an annotator: give it as --model")
    if metric == "mentions":
        if not counts.mentions:
            raise RelweaveError("No document of --input has typed entities")
        return _report(metric, counts.mentions)
    if not counts.uas.gold:
        raise RelweaveError("No document of --input has a dependency tree")
    others = {
        name: each.f1 for name, each in vars(counts).items() if name != "mentions" and each.gold
    }
    return {"metric": metric, **_figures(counts.uas), **others, "labels": {}}


def _report(metric: str, by_label: dict[str, Counts], *, macro: bool = False) -> Report:
    labels = {label: _figures(counts) for label, counts in by_label.items()}
    overall = _figures(sum(by_label.values(), Counts()))
    if macro and labels:
        for name in ("precision", "recall", "f1"):
            overall[name] = fmean(figures[name] for figures in labels.values())
    return {"metric": metric, **overall, "labels": labels}


def _figures(counts: Counts) -> dict[str, float]:
    names = ("precision", "recall", "f1", "correct", "predicted", "gold")
    return {name: getattr(counts, name) for name in names}
