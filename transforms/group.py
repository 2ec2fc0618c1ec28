"""The records stage: `documents` and `relations` in; `values` and `instances` out."""

from collections import defaultdict

import pyarrow as pa

from model.records.instances import document_records
from model.records.tree import LogicalTree
from schemas.document import Block
from schemas.ontology import Ontology
from schemas.tables import VALUES, Tables
from transforms.isolation import isolate_tables
from transforms.output import Output, Shard

_NEEDED = {"documents": ["doc_id", "source", "text", "blocks"], "relations": None}


def group_records(tables: Tables, ontology: Ontology) -> Tables:
    """Returns `values`, `instances` and `rejects`."""
    needed = {name: tables[name] for name in _NEEDED}
    return isolate_tables(lambda part: _records(part, ontology), needed, "group")


def group_shard(shard: Shard, output: Output, ontology: Ontology) -> Shard:
    tables = {name: output.read(shard, name, columns) for name, columns in _NEEDED.items()}
    return output.write(shard, group_records(tables, ontology), "group")


def _records(tables: Tables, ontology: Ontology) -> Tables:
    relations = defaultdict(list)
    for row in tables["relations"].drop_columns("sentence").to_pylist():
        relations[row["doc_id"]].append(row)
    values, instances = [], []
    for row in tables["documents"].select(["doc_id", "text", "blocks"]).to_pylist():
        tree = LogicalTree(row["text"], row["blocks"] and [Block(**each) for each in row["blocks"]])
        found = document_records(row["doc_id"], tree, relations[row["doc_id"]], ontology)
        values += found[0]
        instances += found[1]
    schema = ontology.instances_schema()
    single = {field.name for field in schema if field.type == pa.string()}
    for row in instances:
        row |= {name: row[name][0] for name in single if isinstance(row.get(name), list)}
    return {
        "values": pa.Table.from_pylist(values, VALUES),
        "instances": pa.Table.from_pylist(instances, schema),
    }
