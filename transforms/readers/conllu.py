"""CoNLL-U: words, tags and trees, with entities from `NER=` or `Entity=` in the last column."""

import re
from collections.abc import Iterator
from itertools import groupby

from schemas.document import UNTYPED, Document, Mention, Reject, Sentence
from schemas.errors import BadInput
from transforms.readers.source import Source, check_decoded
from transforms.readers.tokens import align, check_tree

Lines = list[tuple[int, str]]

_BRACKET = re.compile(
    r"\((?P<opened>[^-()]+)-?(?P<type>[^-()]*)[^()]*(?P<single>\))?|(?P<closed>[^()]+)\)"
)
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b")


def read_conllu(source: Source) -> Iterator[Document | Reject]:
    """A document starts at each `# newdoc`. Without those, each sentence is a document."""
    pending: list[Lines] = []
    for blank, group in groupby(source.lines(), key=lambda line: not line[1].strip()):
        if blank:
            continue
        lines = list(group)
        if pending and (_opens_document(lines) or not _opens_document(pending[0])):
            yield _read_document(source, pending)
            pending = []
        pending.append(lines)
    if pending:
        yield _read_document(source, pending)


def _opens_document(lines: Lines) -> bool:
    return any(_NEW_DOCUMENT.match(line) for _, line in lines)


def _comments(lines: Lines) -> dict[str, str]:
    pairs = (line[1:].partition("=") for _, line in lines if line.startswith("#"))
    return {key.strip(): value.strip() for key, _, value in pairs}


def _read_document(source: Source, blocks: list[Lines]) -> Document | Reject:
    line = blocks[0][0][0]
    given_id = _comments(blocks[0]).get("newdoc id" if _opens_document(blocks[0]) else "sent_id")
    texts: list[str] = []
    sentences: list[Sentence] = []
    spans: list[tuple[int, int, str]] = []
    has_entities = False
    shift = 0
    try:
        for lines in blocks:
            rows = []
            for line, content in lines:  # noqa: B007 - the reject names this line
                check_decoded(content)
                if not content.startswith("#"):
                    rows.append(_columns(content))
            if not rows:
                continue
            line = lines[0][0]
            text, sentence, notes = _sentence(rows, _comments(lines).get("text"), shift)
            has_entities |= any("NER" in note or "ENTITY" in note for note in notes)
            for first, last, type_ in _tagged_spans(notes) or _bracketed_spans(notes):
                spans.append((sentence.word_starts[first], sentence.word_ends[last], type_))
            texts.append(text)
            sentences.append(sentence)
            shift += len(text) + 1
    except BadInput as error:
        return source.reject(error, line=line, given_id=given_id)
    mentions = [Mention(f"e{number}", *span) for number, span in enumerate(sorted(spans), 1)]
    return Document(
        source.doc_id(given_id, blocks[0][0][0]),
        source.url,
        " ".join(texts),
        sentences=sentences,
        mentions=mentions if has_entities else None,
    )


def _columns(line: str) -> list[str]:
    columns = line.rstrip().split("\t")
    if len(columns) != 10:
        raise BadInput(f"expected 10 columns separated by tabs, found {len(columns)}")
    if not re.fullmatch(r"[0-9]+([-.][0-9]+)?", columns[0]):
        raise BadInput(f"{columns[0]!r} is not a word number")
    if not re.fullmatch(r"[0-9]+|_", columns[6]):
        raise BadInput(f"the head {columns[6]!r} is not a number")
    if not columns[1].strip():
        raise BadInput("the word is empty")
    return columns


def _notes(row: list[str]) -> dict[str, str]:
    pairs = (note.partition("=") for note in row[9].split("|"))
    return {key.upper(): value for key, _, value in pairs}


def _sentence(
    rows: list[list[str]], text: str | None, shift: int
) -> tuple[str, Sentence, list[dict[str, str]]]:
    """Returns the sentence's text, the sentence, and each word's last column."""
    words = [row for row in rows if row[0].isdigit()]
    if [int(row[0]) for row in words] != list(range(1, len(words) + 1)) or not words:
        raise BadInput("the words of this sentence are not numbered 1, 2, 3, ...")
    tokens: list[tuple[list[str], list[list[str]]]] = []
    covered = 0
    for row in rows:
        first, _, last = row[0].partition("-")
        if first.isdigit() and int(first) > covered:
            covered = int(last or first)
            tokens.append((row, words[int(first) - 1 : covered]))
    forms = [(row[1], [word[1] for word in parts]) for row, parts in tokens]
    spans = align(forms, text) if text else None
    if not text or spans is None:
        spaced = (row[1] + " " * (_notes(row).get("SPACEAFTER") != "No") for row, _ in tokens)
        text = "".join(spaced).rstrip()
        spans = align(forms, text)
    if spans is None or len(spans) != len(words):
        raise BadInput("the multi-word tokens of this sentence do not match its words")

    def column(number: int) -> list[str] | None:
        values = [row[number] for row in words]
        return None if "_" in values else values

    heads = [int(head) for head in column(6) or []]
    check_tree(heads)
    sentence = Sentence(
        words=[row[1] for row in words],
        word_starts=[start + shift for start, _ in spans],
        word_ends=[end + shift for _, end in spans],
        upos=column(3),
        heads=heads or None,
        deprels=column(7) if heads else None,
    )
    notes = [_notes(word) | _notes(row) for row, parts in tokens for word in parts]
    return text, sentence, notes


def _tagged_spans(notes: list[dict[str, str]]) -> list[tuple[int, int, str]]:
    """Reads BIO or BIOES tags, such as `NER=B-PER`."""
    spans: list[tuple[int, int, str]] = []
    for word, note in enumerate(notes):
        mark, _, type_ = note.get("NER", "O").partition("-")
        mark, type_ = mark.upper(), type_ or UNTYPED
        if mark in ("I", "E", "L") and spans and spans[-1][1:] == (word - 1, type_):
            spans[-1] = (spans[-1][0], word, type_)
        elif mark not in ("O", "0", "_", ""):
            spans.append((word, word, type_))
    return spans


def _bracketed_spans(notes: list[dict[str, str]]) -> list[tuple[int, int, str]]:
    """Reads CorefUD's nested brackets, such as `Entity=(4-person-...` and `Entity=4)`."""
    spans = []
    unclosed: dict[str, list[tuple[int, str]]] = {}
    for word, note in enumerate(notes):
        for bracket in _BRACKET.finditer(note.get("ENTITY", "")):
            if bracket["single"]:
                spans.append((word, word, bracket["type"] or UNTYPED))
            elif bracket["opened"]:
                unclosed.setdefault(bracket["opened"], []).append((word, bracket["type"]))
            elif unclosed.get(bracket["closed"]):
                first, type_ = unclosed[bracket["closed"]].pop()
                spans.append((first, word, type_ or UNTYPED))
    return spans
