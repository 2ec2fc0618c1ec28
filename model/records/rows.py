"""Writes instances as rows of `values` and `instances`, and points relations to them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import pyarrow as pa

from model.records.evidence import Evidence, span_of
from model.records.instances import Instance
from model.records.tree import LogicalTree
from model.records.values import Value
from schemas.document import PATH_JOINER
from schemas.ontology import JobOntology
from schemas.tables import INSTANCE_COLUMNS, VALUES, Tables

Row = dict[str, Any]


class RecordRows:
    def __init__(self, ontology: JobOntology) -> None:
        self._concepts = ontology.concepts
        self._schema = ontology.instances_schema()
        self._single = {field.name for field in self._schema if field.type == pa.string()}
        self._order = {name: place for place, name in enumerate(self._concepts)}
        self._values: list[Row] = []
        self._instances: list[Row] = []
        # For each document and owner, its instance of each concept.
        self._owned: dict[tuple[str, int | None], dict[str, str]] = defaultdict(dict)

    def add(self, doc_id: str, tree: LogicalTree, instances: Sequence[Instance]) -> None:
        numbers = count(1)
        values: list[Row] = []
        for each in sorted(instances, key=lambda one: (self._order[one.concept], self._first(one))):
            instance_id = f"{doc_id}/{next(numbers)}" if each.is_record else None
            row: Row = {"doc_id": doc_id, "instance_id": instance_id, "concept": each.concept}
            values += [
                row | value._asdict() | {"text": tree.text[value.start : value.end]}
                for value in each.values
            ]
            if instance_id:
                self._owned[doc_id, each.owner].setdefault(each.concept, instance_id)
                headings = tree.headings_above(tree.line_at(self._first(each).start))
                row["section"] = PATH_JOINER.join(headings) or None
                for name, texts in each.texts().items():
                    row[name] = texts[0] if name in self._single else texts
                self._instances.append(row)
        self._values += sorted(values, key=lambda row: row["start"])

    def _first(self, instance: Instance) -> Value:
        """Its key, if it has one: other values may stand above several records."""
        key = self._concepts[instance.concept].key
        return min(instance.values, key=lambda value: (value.property != key, value))

    def tables(self) -> Tables:
        return {
            "values": pa.Table.from_pylist(self._values, VALUES),
            "instances": pa.Table.from_pylist(self._instances, self._schema),
        }

    def pointers(self, relations: pa.Table, evidence: Mapping[str, Evidence]) -> pa.Table:
        """Returns the column `row` of `relations`, and each argument's instance."""
        spans = [f"{role}_{edge}" for role in INSTANCE_COLUMNS for edge in ("start", "end")]
        rows = relations.select(["doc_id", "relation", *spans]).to_pylist()
        ids = {
            column: pa.array([self._pointer(row, role, evidence) for row in rows], pa.string())
            for role, column in INSTANCE_COLUMNS.items()
        }
        return pa.table({"row": relations["row"], **ids})

    def _pointer(self, row: Row, role: str, evidence: Mapping[str, Evidence]) -> str | None:
        """Of one name's records, the one whose concept has this relation comes first."""
        argument = evidence[row["doc_id"]].arguments.get(span_of(row, role))
        owned = self._owned.get((row["doc_id"], argument.referent.start), {}) if argument else {}
        key = "relation" if role == "subject" else "inverse_relation"

        def takes(concept: str) -> bool:
            specs = self._concepts[concept].properties.values()
            return any(getattr(spec, key) == row["relation"] for spec in specs)

        return owned[max(owned, key=takes)] if owned else None
