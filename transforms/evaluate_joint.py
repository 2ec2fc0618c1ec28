"""`--metric ehealth-1`, `-2` and `-3`: phrases and relations, judged line by line."""

import logging
from collections.abc import Sequence
from typing import Any

from model.joint.accuracy import match_lines, scenario_counts, scenario_scores
from model.joint.standoff import Standoff, standoffs
from schemas.errors import RelweaveError
from schemas.settings import Settings
from transforms.brat_output import run_standoffs
from transforms.corpus import annotate_corpus, read_corpus, score_corpus
from transforms.output import Output
from transforms.sources import find_sources

_LOG = logging.getLogger(__name__)


def ehealth_report(
    inputs: Sequence[str], settings: Settings, scenario: int, predictions: str | None
) -> dict[str, Any]:
    """Only in scenario 3 is a model given the gold phrases."""
    documents = read_corpus(inputs, settings)
    if not any(document.mentions for document in documents):
        raise RelweaveError("No document of --input has entities. A brat .txt needs its .ann")
    if predictions is None:
        settings = settings.model_copy(update={"mentions": "given" if scenario == 3 else "found"})
        tables = annotate_corpus(documents, settings)
        tables = score_corpus(tables, settings)
        predicted = standoffs(tables["documents"], tables["mentions"], tables["relations"])
    elif find_sources([predictions], settings)[0].format == "run":
        predicted = list(run_standoffs(Output(predictions)))
    else:
        predicted = list(map(Standoff.of, read_corpus([predictions], settings)))
    tally = match_lines(map(Standoff.of, documents), predicted)
    if tally["lines_unanswered"] == tally["lines"]:
        raise RelweaveError(f"No line of the gold text is in {predictions}")
    if unanswered := tally["lines_unanswered"]:
        _LOG.warning("%d gold lines are not in the predictions, and count as missed", unanswered)
    counts = scenario_counts(tally, scenario)
    return {**scenario_scores(tally, scenario), "counts": counts, "labels": {}}
