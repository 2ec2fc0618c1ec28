"""Makes a document from one record of JSON, CSV or Parquet, with its annotations if it has any."""

import re
from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from schemas.document import UNTYPED, Document, GoldRelation, Mention, Reject, folded
from schemas.errors import BadInput
from schemas.tables import DOCUMENTS
from transforms.readers.source import Source, check_strings


class _Lenient(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)


class _Entity(_Lenient):
    id: str | None = None
    start: int
    end: int
    type: str | None = Field(None, validation_alias=AliasChoices("type", "label"))


class _Relation(_Lenient):
    subject: str
    object: str
    label: str = Field(min_length=1)


class _Annotations(_Lenient):
    entities: list[_Entity] | None = None
    relations: list[_Relation] | None = None
    labelled_for: list[str] | None = None


def same_name(left: str, right: str) -> bool:
    return folded(left) == folded(right)


def record_document(source: Source, record: object, line: int | None) -> Document | Reject:
    given_id = None
    try:
        if not isinstance(record, dict):
            raise BadInput(f"expected an object, found {type(record).__name__}")
        check_strings(record)
        id_key = _key(record, source.settings.id_column)
        text_key = _key(record, source.settings.text_column)
        given_id = record[id_key] if id_key else None
        if text_key is None:
            raise BadInput(
                f"there is no {source.settings.text_column!r} among {', '.join(record)}; "
                "name the right one with --text_column"
            )
        text = record[text_key]
        if not isinstance(text, str):
            raise BadInput(f"{text_key!r} is {'null' if text is None else 'not a string'}")
        carried = {key: value for key, value in record.items() if key not in (id_key, text_key)}
        for name in carried.keys() & DOCUMENTS.names - _Annotations.model_fields.keys():
            _set_aside(carried, name)
        document = Document(source.doc_id(given_id, line), source.url, text, carried)
        document.lacks_id = id_key is None and source.settings.id_column != "id"
        # Other tools use these names for other things. Those are carried like any column.
        layers = {
            name: carried.pop(key)
            for name in _Annotations.model_fields
            if (key := _key(carried, name)) and _is_layer(name, carried[key])
        }
        if "labelled_for" in carried:
            raise BadInput("labelled_for is not a list of relation names")
        if layers:
            _annotate(document, _Annotations.model_validate(layers))
    except (BadInput, ValidationError) as error:
        return source.reject(error, line=line, given_id=given_id)
    return document


def _key(record: dict[str, Any], name: str) -> str | None:
    return name if name in record else next((key for key in record if same_name(key, name)), None)


def _set_aside(carried: dict[str, Any], name: str) -> None:
    """A column whose name `documents` uses itself gets the prefix `input_`."""
    free = name
    while free in carried:
        free = f"input_{free}"
    carried[free] = carried.pop(name)


def _is_layer(name: str, value: object) -> bool:
    if not isinstance(value, list):
        return value is None
    return name == "labelled_for" or not all(isinstance(item, str) for item in value) or not value


def _annotate(document: Document, layers: _Annotations) -> None:
    mentions: dict[str, Mention] = {}
    for number, entity in enumerate(layers.entities or [], 1):
        id_ = f"e{number}" if entity.id is None else entity.id
        if id_ in mentions:
            raise BadInput(f"two entities have the id {id_!r}")
        if not 0 <= entity.start < entity.end <= len(document.text):
            raise BadInput(
                f"the entity {id_!r} spans {entity.start} to {entity.end}, "
                f"which is not inside the text's {len(document.text)} characters"
            )
        mentions[id_] = Mention(id_, entity.start, entity.end, entity.type or UNTYPED)
    if layers.entities is None:
        names = [name for each in layers.relations or [] for name in (each.subject, each.object)]
        for number, name in enumerate(dict.fromkeys(names), 1):
            mentions[name] = Mention(f"e{number}", *_only_place(name, document.text))
    if layers.entities is not None or mentions:
        document.mentions = list(mentions.values())
    document.labelled_for = layers.labelled_for
    if layers.relations is None and layers.labelled_for is None:
        return
    document.gold_relations = []
    for relation in layers.relations or []:
        if missing := {relation.subject, relation.object} - mentions.keys():
            raise BadInput(f"a relation names the entity {min(missing)!r}, which is not listed")
        subject, object_ = mentions[relation.subject], mentions[relation.object]
        document.gold_relations.append(GoldRelation.between(subject, object_, relation.label))


def _only_place(name: str, text: str) -> tuple[int, int]:
    """Without `entities`, a relation's arguments are written out. Whole words are preferred."""
    written = r"\s+".join(map(re.escape, name.split())) or "(?!)"
    places = list(re.finditer(rf"(?<!\w){written}(?!\w)", text)) or list(re.finditer(written, text))
    if len(places) != 1:
        raise BadInput(
            f"a relation names {name!r}, which is in the text {len(places)} times; "
            + ("list `entities` with their offsets" if places else "write it as the text does")
        )
    return places[0].span()
