"""The report job: a finished run in, one HTML page out."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import PurePosixPath
from typing import Any

import jinja2

from schemas.manifest import counted
from schemas.settings import Settings
from transforms.output import Output
from transforms.report.counts import BANDS, counted_relations
from transforms.report.excerpts import shortened
from transforms.report.facts import add_attention, facts_of
from transforms.report.gold import judgement
from transforms.report.records import sampled_records
from transforms.report.rows import RunRows

_USUAL_FACTS, _REJECTS = 2000, 200
_MOST_BYTES = 9_000_000  # For the usual number of facts.


def write_report(
    output: str,
    *,
    gold: Sequence[str] | None = None,
    metric: str | None = None,
    facts: int = _USUAL_FACTS,
    **options: str | None,
) -> None:
    """Takes the options of `pipelines.report`."""
    run = Output(output)
    manifest, rows = run.manifest(), RunRows(run)
    given = {name: value for name, value in options.items() if value}
    settings = Settings(**manifest.settings | given).on_cpu()
    labels, relations = counted_relations(rows, facts)
    judged = judgement(rows, gold, settings, metric, labels)
    shown = facts_of(relations, rows)
    reject_stages, rejects = rows.sample("rejects", "stage", _REJECTS)
    concepts, records = sampled_records(rows)
    summary = {
        "name": run.url.rpartition("/")[2],
        "manifest": manifest,
        "inputs": [PurePosixPath(each).name or each for each in manifest.inputs],
        "counted": counted(manifest.counters),
        "bands": BANDS,
        "labels": labels,
        "attention_note": add_attention(shown, settings),
        "concepts": concepts,
        "judged": judged,
        "reject_stages": reject_stages,
    }
    samples: dict[str, list[Any]] = {
        "facts": shown,
        "records": records,
        "mistakes": judged.mistakes if judged else [],
        "rejects": rejects.to_pylist(),
    }
    limit = _MOST_BYTES * max(facts / _USUAL_FACTS, 1)
    while len(page := _page(**summary, **samples)) > limit and any(samples.values()):
        largest = max(samples, key=lambda name: len(repr(samples[name])))
        samples[largest] = samples[largest][1 :: max(2, int(len(page) / limit))]
    run.put_report(page)


def _page(**content: object) -> bytes:
    """All text is escaped, and the page's policy lets only its own script and style run."""
    html, style, script = (
        files(__package__).joinpath(f"page.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    templates = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    templates.filters |= {"number": "{:,}".format, "short": shortened, "digest": _digest}
    return templates.from_string(html).render(style=style, script=script, **content).encode()


def _digest(code: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
