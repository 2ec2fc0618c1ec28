"""Gives types to the names in `general`'s made sentences, for the annotator to learn from.

Its public data is short of business prose, where it takes founders for companies.

python -m recipes.typed_sentences DATA OUTPUT.jsonl
"""

import random
import re
import sys
from pathlib import Path

from model.annotator.english import is_pronoun
from recipes.annotator_data import TRAIN_DOCUMENTS, redocred
from recipes.general_data import WRITTEN, Composer
from recipes.sentence_labels import Record, write_lines, written_sentences
from schemas.document import ORGANIZATION, PERSON

_COMPOSED = 1200
_KINDS = {"person": PERSON, "company": ORGANIZATION, "party": ORGANIZATION}
_ABOUT_ORGANIZATIONS = ("ceo", "date_founded", "founded_by", "headquarters", "subsidiary_of")
_OBJECTS = {
    **dict.fromkeys(("ceo", "child_of", "spouse"), PERSON),
    **dict.fromkeys(("educated_at", "employee_or_member_of", "subsidiary_of"), ORGANIZATION),
}
_CAPITALISED = re.compile(
    r"\b[^\Wa-z\d][\w'’&.-]*(?: (?:of |the |for |and )*[^\Wa-z\d][\w'’&.-]*)*"
)


def typed(record: Record, types: dict[int, str]) -> Record:
    """Any other capitalised words become entities with no type, which teach nothing."""
    text = record["text"]
    spans = {n: (each["start"], each["end"]) for n, each in enumerate(record["entities"])}
    entities: list[Record] = [
        {"start": start, "end": end, "type": types[number]}
        for number, (start, end) in spans.items()
        if number in types and not is_pronoun(text[start:end], "")
    ]
    rest = text
    for each in entities:
        rest = rest[: each["start"]].ljust(each["end"]) + rest[each["end"] :]
    entities += [{"start": x.start(), "end": x.end()} for x in _CAPITALISED.finditer(rest)]
    return {"text": text, "entities": entities}


def by_relations(record: Record) -> Record:
    types = {}
    for fact in record["relations"]:
        types[fact["subject"]] = ORGANIZATION if fact["label"] in _ABOUT_ORGANIZATIONS else PERSON
        if fact["label"] in _OBJECTS:
            types.setdefault(fact["object"], _OBJECTS[fact["label"]])
    return typed(record, types)


def by_kinds(record: Record, kinds: dict[str, str]) -> Record:
    drawn = (kinds.get(record["text"][each["start"] : each["end"]]) for each in record["entities"])
    return typed(record, {n: _KINDS[kind] for n, kind in enumerate(drawn) if kind in _KINDS})


def main(data: Path, output: Path) -> None:
    composer = Composer(redocred(data)[TRAIN_DOCUMENTS], random.Random(1))
    records = [by_kinds(composer.sentence(), composer.names.kinds) for _ in range(_COMPOSED)]
    # In lower case, the names with no type could not be told.
    records += [
        by_relations(each)
        for each in written_sentences(WRITTEN)
        if each["relations"] and each["text"][0].isupper()
    ]
    write_lines(output, records)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
