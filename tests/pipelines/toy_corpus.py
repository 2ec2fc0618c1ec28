"""Sentences that the smallest encoder can learn."""

from itertools import product

PEOPLE = ["Ada", "Nils", "Lena", "Omar", "Rosa", "Theo"]
THINGS = ["Aster", "Brill", "Corvo", "Dunlin"]
VERBS = {"built": "maker_of", "sold": "seller_of", "saw": None}


def examples(people=PEOPLE, **more):
    records = []
    for person, verb, thing in product(people, VERBS, THINGS):
        text = f"{person} {verb} {thing}."
        spans = [(0, len(person), "WHO"), (text.index(thing), len(text) - 1, "WHAT")]
        entities = [dict(zip(("start", "end", "type"), span, strict=True)) for span in spans]
        relations = [{"subject": "e1", "object": "e2", "label": VERBS[verb]}] * bool(VERBS[verb])
        records.append({"text": text, "entities": entities, "relations": relations, **more})
    return records
