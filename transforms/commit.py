"""The last stage: every shard's files become the tables, and what no run needs is removed."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

import pyarrow as pa

from schemas.manifest import OUTPUT_FORMAT, Manifest
from schemas.tables import DOCUMENTS, SCHEMAS, Tables
from transforms.group import single_columns, with_single_values
from transforms.job import Job
from transforms.shards import Part, Shard, digest, distinct
from transforms.storage import in_parallel

_STAGES = ("read", "annotate", "score", "group")


def commit(shards: Iterable[Shard], job: Job) -> Manifest:
    shards, instances = _with_final_instances(distinct(shards), job)
    schemas = SCHEMAS | {"documents": pa.schema([*DOCUMENTS, *shards[0].all_carried])}
    files = dict(_named_parts(shards))
    steps = job.output.steps
    for table, schema in (schemas | {"instances": instances}).items():
        if not any(part.table == table for part in files.values()):
            files[f"{table}/relweave-00000000-empty.parquet"] = steps.put(
                "commit", table, schema.empty_table()
            )
    manifest = Manifest(
        format_version=OUTPUT_FORMAT,
        files={t: [name for name, part in files.items() if part.table == t] for t in SCHEMAS},
        row_counts={
            t: sum(part.rows for part in files.values() if part.table == t) for t in SCHEMAS
        },
        counters=dict(sum((shard.counters for shard in shards), Counter[str]())),
        shards=len(shards),
        reused={stage: sum(stage in shard.reused for shard in shards) for stage in _STAGES},
        inputs=job.inputs,
        settings=job.settings.model_dump(),
        fingerprint=digest(
            [shard.key for shard in shards], [(name, part.checksum) for name, part in files.items()]
        ),
    )
    manifest = job.output.publish(files, manifest)
    if job.output.lease.is_held():
        kept = {name for shard in shards for name in shard.kept}
        in_parallel(steps.folder.remove, set(steps.folder.names()) - kept)
        job.output.lease.release()
    return manifest


def _named_parts(shards: list[Shard]) -> Iterator[tuple[str, Part]]:
    """pandas reads files in the order of their names. Each stage has its own file of rejects."""
    for number, shard in enumerate(shards):
        for part in (part for part in shard.parts if part.table in SCHEMAS):
            suffix = part.stage if part.table == "rejects" else "shard"
            yield f"{part.table}/relweave-{number:08}-{suffix}.parquet", part


def _with_final_instances(shards: list[Shard], job: Job) -> tuple[list[Shard], pa.Schema]:
    """Only the whole run shows which undeclared properties need a list."""
    steps, schema = job.output.steps, job.ontology.instances_schema()
    if not job.ontology.undeclared:
        return shards, schema
    read = partial(steps.read, table="instances", empty=schema)
    single = single_columns(map(read, shards), job.ontology)

    def narrowed(shard: Shard) -> Shard:
        def work() -> tuple[Tables, Counter[str]]:
            return {"instances": with_single_values(read(shard), single)}, Counter()

        return steps.run(shard, "columns", sorted(single), work)

    return in_parallel(narrowed, shards), with_single_values(schema.empty_table(), single).schema
