"""SemEval-2010 Task 8: a numbered sentence with two marked entities, then perhaps its label."""

import re
from collections.abc import Iterator

from schemas.document import Document, Mention, Reject
from schemas.errors import BadInput
from transforms.readers.source import Source, check_decoded

_SENTENCE = re.compile(r'(?P<id>\S+)\s+"(?P<text>.*)"')
_MARK = re.compile(r"(</?e[12]>)")
_LABEL = re.compile(r"[\w-]+(\(e[12], ?e[12]\))?")
_ANSWER = re.compile(rf'"?(?P<id>[^\s",;]+)"? *[\t,;]\s*"?(?P<label>{_LABEL.pattern})"?')


def read_semeval(source: Source) -> Iterator[Document | Reject]:
    pending: tuple[int, str] | None = None
    for number, line in source.lines():
        line = line.strip()
        if not line or line.lower().startswith("comment"):
            continue
        is_label = bool(_LABEL.fullmatch(line))
        if pending:
            yield _document(source, *pending, line if is_label else None)
        pending = None if pending and is_label else (number, line)
    if pending:
        yield _document(source, *pending, None)


def _document(source: Source, number: int, line: str, label: str | None) -> Document | Reject:
    match = _SENTENCE.fullmatch(line)
    try:
        check_decoded(line)
        if not match:
            raise BadInput("expected an id, a tab and a sentence in double quotes")
        text, marks = "", {}
        for part in _MARK.split(match["text"]):
            if _MARK.fullmatch(part):
                marks[part] = len(text)
            else:
                text += part
        mentions = []
        for name in ("e1", "e2"):
            start, end = marks.get(f"<{name}>", len(text)), marks.get(f"</{name}>", 0)
            if not text[start:end].strip():
                raise BadInput(f"no words are marked with <{name}> and </{name}>")
            mentions.append(Mention(name, start, end))
    except BadInput as error:
        return source.reject(error, line=number, given_id=match and match["id"])
    return Document(match["id"], source.url, text).asking(mentions[0], mentions[1], label)


def read_answers(source: Source) -> dict[str, str] | None:
    """Reads the official scorer's format, an id and a label on each line. None if it is another."""
    answers: dict[str, str] = {}
    for number, line in source.lines():
        if not line.strip(" \t\r\n,;"):
            continue
        answer = _ANSWER.fullmatch(line.strip())
        if not answer and not answers:
            return None
        if not answer or answer["id"] in answers:
            raise BadInput(f"{source.name}, line {number}: expected a new id, a tab and a label")
        answers[answer["id"]] = answer["label"].replace(" ", "")
    if len(odd := [id_ for id_ in answers if not id_.isdigit()]) == 1 < len(answers):
        raise BadInput(f"{source.name}: only the id {odd[0]!r} is no number. Is it a header?")
    return answers
