"""What `extract` prints at its end."""

import shlex
import sys
from collections.abc import Iterator
from textwrap import shorten

from schemas.document import PRONOUN
from schemas.manifest import counted
from schemas.tables import INSTANCES
from transforms.job import Job

_SHOWN, _WIDTH = 6, 110


def show(job: Job, output: str) -> int:
    """Prints the summary, and returns the command's exit status."""
    manifest = job.output.manifest()
    counts = manifest.row_counts
    lines = [f"Wrote {output}", *(f"  {table:<10}{rows:>12,}" for table, rows in counts.items())]
    lines += [f"{each}." for each in counted(manifest.counters)]
    if reused := ", ".join(f"{stage} {n:,}" for stage, n in manifest.reused.items() if n):
        lines.append(f"Of {manifest.shards:,} shards, an earlier run had done: {reused}.")
    if counts["relations"]:
        lines += ["", "Some facts:", *_facts(job)]
    elif counts["instances"]:
        lines += ["", "Some records:", *_records(job)]
    if counts["rejects"]:
        reasons = job.output.head("rejects", _SHOWN)["reason"].to_pylist()
        lines += ["", f"Rejects ({len(reasons)} of {counts['rejects']:,}):"]
        lines += [f"  {reason}" for reason in reasons]
    table = "instances" if counts["instances"] and not counts["relations"] else "relations"
    table = "pairs" if job.settings.stop_after else table
    path = f"{output.rstrip('/')}/{table}"
    lines += ["", "Read them with:", f"  pandas.read_parquet({path!r})"]
    lines += ["See them with:", f"  python -m pipelines.report {shlex.quote(output)}"]
    # Users' text must not steer the terminal, nor fail on one that lacks its characters.
    text = "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding))

    if not counts["rejects"]:
        return 0
    # A document that cannot be scored is in both tables.
    stages = job.output.table("rejects", ["stage"])["stage"].to_pylist()
    inputs = counts["documents"] + counts["rejects"] - stages.count("score")
    if counts["rejects"] > job.settings.max_reject_fraction * inputs:
        print(
            f"Error: {counts['rejects']:,} of {inputs:,} inputs were rejected, which is above "
            f"--max_reject_fraction {job.settings.max_reject_fraction}. "
            "The others are in the tables",
            file=sys.stderr,
        )
        return 1
    return 0


def _records(job: Job) -> Iterator[str]:
    for row in job.output.head("instances", _SHOWN).to_pylist():
        values = (value for name, value in row.items() if value and name not in INSTANCES.names)
        yield "  " + shorten(f"{row['concept']}: {' | '.join(map(str, values))}", _WIDTH)


def _facts(job: Job) -> list[str]:
    """The surest fact of each relation among the first rows, about names where there are any."""
    rows = job.output.head("relations", 1000).to_pylist()
    rows.sort(key=lambda row: (PRONOUN in (row["subject_type"], row["object_type"]), -row["score"]))
    best: dict[str, str] = {}
    for row in rows:
        fact = f"  {row['subject']} -{row['relation']}-> {row['object']}  ({row['score']:.2f})"
        best.setdefault(row["relation"], fact)
    return list(best.values())[:_SHOWN]
