"""TACRED and Re-TACRED: a JSON list of tokenized sentences, each with one pair to label."""

from collections.abc import Iterator

from pydantic import BaseModel, ConfigDict, ValidationError

from schemas.document import UNTYPED, Document, Mention, Reject, Sentence
from schemas.errors import BadInput
from transforms.readers.source import Source, check_strings
from transforms.readers.tokens import align, check_tree

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}

# The Universal Dependencies conversion of the Penn tags that TACRED carries.
_PENN_TAGS = {
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "POS TO",
    "PRON": "PRP PRP$ WP WP$ EX",
    "PROPN": "NNP NNPS",
    "PUNCT": ". , : `` '' -LRB- -RRB- HYPH",
    "SYM": "SYM $ #",
    "VERB": "VB VBD VBG VBN VBP VBZ",
}
_UPOS = {tag: upos for upos, tags in _PENN_TAGS.items() for tag in tags.split()}


class _Example(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    token: list[str]
    subj_start: int
    subj_end: int
    obj_start: int
    obj_end: int
    subj_type: str = UNTYPED
    obj_type: str = UNTYPED
    relation: str | None = None
    stanford_pos: list[str] | None = None
    stanford_head: list[int] | None = None
    stanford_deprel: list[str] | None = None


def read_tacred(source: Source) -> Iterator[Document | Reject]:
    examples = source.json()
    if not isinstance(examples, list):
        raise BadInput("a TACRED file holds a JSON list")
    for number, record in enumerate(examples, 1):
        yield tacred_document(source, record, number)


def tacred_document(source: Source, record: object, number: int) -> Document | Reject:
    given_id = record.get("id") if isinstance(record, dict) else None
    try:
        check_strings(record)
        example = _Example.model_validate(record)
        text, sentence = _sentence(example)
        subject = _mention(
            "subj", sentence, example.subj_start, example.subj_end, example.subj_type
        )
        object_ = _mention("obj", sentence, example.obj_start, example.obj_end, example.obj_type)
    except (BadInput, ValidationError) as error:
        return source.reject(error, line=number, given_id=given_id)
    document = Document(source.doc_id(given_id, number), source.url, text, sentences=[sentence])
    return document.asking(subject, object_, example.relation)


def _sentence(example: _Example) -> tuple[str, Sentence]:
    words = [_BRACKETS.get(token, token) for token in example.token]
    text = " ".join(words)
    for name in ("stanford_pos", "stanford_head", "stanford_deprel"):
        layer = getattr(example, name)
        if layer is not None and len(layer) != len(words):
            raise BadInput(f"{name} has {len(layer)} items for {len(words)} tokens")
    if not all(words):
        raise BadInput("a token is empty")
    check_tree(example.stanford_head or [])
    spans = align([(word, [word]) for word in words], text) or []
    return text, Sentence(
        words=words,
        word_starts=[start for start, _ in spans],
        word_ends=[end for _, end in spans],
        upos=example.stanford_pos and [_UPOS.get(tag, "X") for tag in example.stanford_pos],
        heads=example.stanford_head,
        deprels=example.stanford_deprel,
    )


def _mention(role: str, sentence: Sentence, first: int, last: int, type_: str) -> Mention:
    if not 0 <= first <= last < len(sentence.word_starts):
        raise BadInput(f"{role}_start {first} and {role}_end {last} are not inside the sentence")
    return Mention(
        role, sentence.word_starts[first], sentence.word_ends[last], type_.strip() or UNTYPED
    )
