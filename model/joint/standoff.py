"""A text with its mentions and the relations between them, as brat and its scorers see it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import fields
from typing import NamedTuple

import pyarrow as pa

from schemas.document import Document, GoldRelation, Mention, is_relation


class Link(NamedTuple):
    subject: str  # A mention's id, as is the next.
    object: str
    label: str


class Standoff(NamedTuple):
    doc_id: str
    text: str
    mentions: list[Mention]
    links: list[Link]

    @classmethod
    def of(cls, document: Document) -> "Standoff":
        mentions = document.mentions or []
        links = gold_links(document.gold_relations or [], mentions)
        return cls(document.doc_id, document.text, mentions, links)


def gold_links(relations: Iterable[GoldRelation], mentions: Iterable[Mention]) -> list[Link]:
    """An argument is the mention of its span. Its id decides among several."""
    ids = defaultdict(list)
    for mention in mentions:
        ids[mention.start, mention.end].append(mention.id)
    links = []
    for each in relations:
        subjects, objects = (ids[span] for span in each.arguments)
        if subjects and objects and is_relation(each.label):
            subject = each.subject_id if each.subject_id in subjects else subjects[0]
            object_ = each.object_id if each.object_id in objects else objects[0]
            links.append(Link(str(subject), str(object_), each.label))
    return list(dict.fromkeys(links))


def standoffs(
    documents: pa.Table, mentions: pa.Table, relations: pa.Table | None
) -> list[Standoff]:
    """Reads a run's tables. Without `relations`, the links are the input's own."""
    marked, stated = defaultdict(list), defaultdict(list)
    for row in mentions.to_pylist():
        marked[row["doc_id"]].append(Mention.of_row(row))
    for row in relations.to_pylist() if relations else []:
        ends = {field.name: row.get(field.name) for field in fields(GoldRelation)}
        stated[row["doc_id"]].append(GoldRelation(**ends | {"label": row["relation"]}))
    found = []
    for row in documents.select(["doc_id", "text", "gold_relations"]).to_pylist():
        doc_id, gold = row["doc_id"], (GoldRelation(**each) for each in row["gold_relations"] or [])
        links = gold_links(gold if relations is None else stated[doc_id], marked[doc_id])
        found.append(Standoff(doc_id, row["text"], marked[doc_id], links))
    return found
