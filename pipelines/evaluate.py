"""Scores a model, or predictions, against gold data."""

import argparse
import json
from collections.abc import Sequence
from typing import Any

from rich.console import Console
from rich.table import Table

from pipelines import options
from schemas.errors import RelweaveError
from schemas.settings import NONE

_RELATION_METRICS = ("micro", "overlap", "semeval")
_ANNOTATOR_METRICS = ("attachment", "mentions")
_JOINT_METRICS = ("ehealth-1", "ehealth-2", "ehealth-3")
_RECORD_METRICS = ("pairwise", "records", "values")


def _parser() -> argparse.ArgumentParser:
    parser = options.new_parser("evaluate", __doc__)
    options.add_paths(parser, "--input", "the gold files", required=True)
    options.add_paths(parser, "--labels", "record labels for the gold pages", default=[])
    judged = parser.add_mutually_exclusive_group()
    judged.add_argument("--model", help="a relation model (default: general), or an annotator")
    judged.add_argument("--predictions", help="a run's folder, SemEval answers, or brat files")
    options.add_paths(
        parser, "--ontology", "YAML files, or a folder from train, to judge on records"
    )
    parser.add_argument(
        "--metric",
        choices=_RELATION_METRICS + _ANNOTATOR_METRICS + _JOINT_METRICS + _RECORD_METRICS,
        help="(default: pairwise for --ontology or --labels, semeval for --format semeval, "
        "attachment for builtin, else micro)",
    )
    parser.add_argument(
        "--output", metavar="DIR", help="write confusion.parquet and errors.parquet here"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    shown = {"mentions": "found for --metric overlap, else given"}
    settings = (*options.READING, *options.ANNOTATING, "threshold", "other_languages")
    options.add_settings(parser, settings, **shown)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = options.parse_all(_parser(), argv)
    usual = "attachment" if arguments.model == "builtin" else "micro"
    usual = "semeval" if arguments.format == "semeval" else usual
    is_about_records = arguments.ontology or arguments.labels
    metric = arguments.metric or ("pairwise" if is_about_records else usual)
    if is_about_records and metric not in _RECORD_METRICS:
        raise RelweaveError(f"--ontology and --labels need --metric {', '.join(_RECORD_METRICS)}")
    if arguments.output and metric not in _RELATION_METRICS:
        raise RelweaveError(f"--output needs --metric {', '.join(_RELATION_METRICS)}")
    if arguments.ontology and arguments.predictions:
        raise RelweaveError("Give either --ontology or --predictions")
    if metric in _ANNOTATOR_METRICS and arguments.model:
        arguments.annotator, arguments.model = arguments.model, None
    implied: dict[str, dict[str, Any]] = {
        "overlap": {"mentions": "found"},
        "semeval": {"format": "semeval"},
    }
    implied |= {name: {"ontology": (NONE,)} for name in _RECORD_METRICS}
    settings = options.settings_from(arguments, **implied.get(metric, {}))

    from transforms.evaluate import evaluate

    report = evaluate(
        arguments.input,
        settings,
        metric=metric,
        predictions=arguments.predictions,
        labels=arguments.labels,
        output=arguments.output,
    )
    if arguments.json:
        print(json.dumps(report))
    else:
        _show(report)
    return 0


def _show(report: dict[str, Any]) -> None:
    ratios = ("precision", "recall", "f1")
    table = Table("label", *ratios, "gold", box=None)
    for label, figures in [*report["labels"].items(), (f"all ({report['metric']})", report)]:
        table.add_row(label, *(f"{figures[name]:.4f}" for name in ratios), f"{figures['gold']:,}")
    for name, figure in report.items():
        if isinstance(figure, float) and name not in ratios:
            table.add_row(name, "", "", f"{figure:.4f}")
    Console(markup=False, emoji=False).print(table)
    for name, count in report.get("counts", {}).items():
        print(f"{name.replace('_', ' '):22}{count:8,}")
    if report.get("values_given"):
        print("The gold values were given, so this judges only their grouping.")
        print("value_f1 and the raw_text figures show how well the ontology finds them.")


if __name__ == "__main__":
    options.run_command(main)
