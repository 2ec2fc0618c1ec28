"""The output tables. Each column is declared here once, with its description."""

from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

Tables = dict[str, pa.Table]

_TEXT, _INT, _SCORE = pa.string(), pa.int32(), pa.float64()


def _schema(*columns: tuple[str, pa.DataType, str]) -> pa.Schema:
    return pa.schema(column(*each) for each in columns)


def column(name: str, type_: pa.DataType, description: str) -> pa.Field:
    return pa.field(name, type_, metadata={"description": description})


def _span(role: str) -> list[tuple[str, pa.DataType, str]]:
    return [
        (f"{role}_type", _TEXT, f"The {role}'s mention type"),
        (f"{role}_start", _INT, f"Where the {role} starts"),
        (f"{role}_end", _INT, f"Where the {role} ends"),
    ]


_DOC_ID = ("doc_id", _TEXT, "The document")
_SENTENCE = (_DOC_ID, ("sentence_index", _INT, "The sentence's place in its document, from 0"))
_OFFSETS = (("start", _INT, "Where it starts"), ("end", _INT, "Where it ends"))
_BLOCK = pa.struct(
    {"kind": _TEXT}
    | dict.fromkeys(["start", "end", "parent", "row", "column"], _INT)
    | dict.fromkeys(["header", "row_header"], _TEXT)
    | dict.fromkeys(["row_span", "column_span"], _INT)
)
_GOLD_RELATION = pa.struct(
    dict.fromkeys(["subject_start", "subject_end", "object_start", "object_end"], _INT)
    | dict.fromkeys(["label", "subject_id", "object_id"], _TEXT)
)
_FRAGMENT = pa.struct({"start": _INT, "end": _INT, "text": _TEXT})

DOCUMENTS = _schema(
    ("doc_id", _TEXT, "The input's id, else its path (and line). Unique within a run"),
    ("source", _TEXT, "The file that it was read from"),
    ("text", _TEXT, "The text that all offsets point into"),
    ("blocks", pa.list_(_BLOCK), "The logical tree of a marked-up file; null for plain text"),
    ("asked_pair", pa.list_(_TEXT), "The subject and object ids that SemEval or TACRED ask about"),
    (
        "gold_relations",
        pa.list_(_GOLD_RELATION),
        "The input's own relations. Never used to predict",
    ),
    ("labelled_for", pa.list_(_TEXT), "The only relations that were labelled here; null for all"),
)
SENTENCES = _schema(
    *_SENTENCE,
    *_OFFSETS,
    ("words", pa.list_(_TEXT), "The words"),
    ("word_starts", pa.list_(_INT), "Where each word starts"),
    ("word_ends", pa.list_(_INT), "Where each word ends"),
    ("upos", pa.list_(_TEXT), "Each word's universal part of speech"),
    ("heads", pa.list_(_INT), "Each word's head, as in CoNLL-U: from 1, and 0 for the root"),
    ("deprels", pa.list_(_TEXT), "Each word's dependency relation to its head"),
)
MENTIONS = _schema(
    *_SENTENCE,
    ("mention_id", _TEXT, "The input's id, else m1, m2, ... Unique within a document"),
    *_OFFSETS,
    ("text", _TEXT, "The mention as written"),
    ("type", _TEXT, "The input's or the annotator's type; ENTITY if the input gave none"),
    ("given", pa.bool_(), "True if it came from the input, false if a model found it"),
    ("fragments", pa.list_(_FRAGMENT), "The start, end and text of each part; null if it has one"),
)
PAIRS = _schema(
    *_SENTENCE,
    ("subject_id", _TEXT, "The subject's mention_id"),
    *_span("subject"),
    ("object_id", _TEXT, "The object's mention_id"),
    *_span("object"),
    ("subject_distances", pa.list_(pa.int16()), "Each word's tree distance to the subject"),
    ("object_distances", pa.list_(pa.int16()), "Each word's tree distance to the object"),
    ("label", _TEXT, "The gold label, if the input gave one; the first of several"),
    ("labels", pa.list_(_TEXT), "All gold labels of the pair"),
)
RELATIONS = _schema(
    *_SENTENCE,
    ("subject", _TEXT, "The subject as written"),
    *_span("subject"),
    ("relation", _TEXT, "The label, spelled as in the model's training data"),
    ("object", _TEXT, "The object as written"),
    *_span("object"),
    ("score", _SCORE, "How likely the fact is to be true, if the model is calibrated"),
    ("sentence", _TEXT, "The sentence that states it"),
    ("instance_id", _TEXT, "The record of whom or what the subject refers to; null if none"),
    ("object_instance_id", _TEXT, "The same for the object"),
    ("subject_id", _TEXT, "The subject's mention_id"),
    ("object_id", _TEXT, "The object's mention_id"),
)
INSTANCE_COLUMNS = {"subject": "instance_id", "object": "object_instance_id"}
VALUES = _schema(
    _DOC_ID,
    ("instance_id", _TEXT, "The instance that holds it; null if it fits none"),
    ("concept", _TEXT, "The ontology's concept"),
    ("property", _TEXT, "The concept's property"),
    ("text", _TEXT, "The value as written"),
    *_OFFSETS,
    ("score", _SCORE, "A model's confidence, or a fixed figure for the rule that found it"),
)
INSTANCES = _schema(
    _DOC_ID,
    ("instance_id", _TEXT, "The doc_id, a slash and a number. Unique within a run"),
    ("concept", _TEXT, "The ontology's concept"),
    ("section", _TEXT, "The headings above it, joined by ' > '; null if there are none"),
)
REJECTS = _schema(
    ("source", _TEXT, "The file"),
    ("doc_id", _TEXT, "The document, or the file's path if it could not be read"),
    ("stage", _TEXT, "read, annotate, score or group"),
    ("reason", _TEXT, "The place and the cause"),
)

SCHEMAS = {
    "documents": DOCUMENTS,
    "sentences": SENTENCES,
    "mentions": MENTIONS,
    "pairs": PAIRS,
    "relations": RELATIONS,
    "values": VALUES,
    "instances": INSTANCES,
    "rejects": REJECTS,
}


def table_of(schema: pa.Schema, records: Iterable[object], **columns: Any) -> pa.Table:
    """Builds a table from the records' attributes. `columns` gives those that they lack."""
    records = list(records)
    filled: Mapping[str, Any] = {
        name: columns[name] if name in columns else [getattr(record, name) for record in records]
        for name in schema.names
    }
    return pa.table(filled, schema=schema)


def texts_of(documents: pa.Table) -> dict[str, str]:
    return dict(zip(documents["doc_id"].to_pylist(), documents["text"].to_pylist(), strict=True))
