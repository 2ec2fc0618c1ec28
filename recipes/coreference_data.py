"""Raw text as the built-in annotator analyses it, beside its gold coreference chains."""

import gzip
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from model.coreference.text import Span, Text, texts
from schemas.document import Document
from schemas.settings import Settings
from schemas.tables import Tables
from transforms.corpus import annotate_corpus, read_corpus


@dataclass
class Gold:
    """A document's gold tree, and its gold mentions by their head words. A type is a chain's id."""

    text: Text
    mentions: dict[int, list[Span]]

    def head(self, start: int, end: int) -> int:
        """The span's highest word, or the one that it continues, as in "captain Ada Roth"."""
        head = self.text.span(start, end, "", "", True).head
        while head not in self.mentions and self.text.deprels[head] in ("flat", "appos"):
            head = self.text.heads[head]
        return head

    def chain(self, start: int, end: int) -> str | None:
        """Takes the shortest gold mention with the span's head: "Ada" is not "Ada and Ben"."""
        headed = self.mentions.get(self.head(start, end))
        return min(headed, key=lambda span: len(span.words)).type if headed else None

    def named_chains(self) -> set[str]:
        words = (word for word, upos in enumerate(self.text.upos) if upos == "PROPN")
        return {self.chain(self.text.starts[w], self.text.ends[w]) for w in words} - {None}


def annotated(raw: dict[str, str]) -> Tables:
    return annotate_corpus([Document(id_, id_, text) for id_, text in raw.items()], Settings())


def gum(path: Path) -> tuple[dict[str, str], dict[str, Gold]]:
    """Returns each document's text, with its paragraph breaks, and its gold labels."""
    source = gzip.decompress(path.read_bytes()).decode()
    with TemporaryDirectory() as folder:
        # The reader keeps a mention's type and drops its chain, so the chain is put in its place.
        copy = Path(folder, "chains.conllu")
        copy.write_text(re.sub(r"\((\d+)-[a-z]+-", r"(\1-\1-", source), encoding="utf-8")
        documents = read_corpus([str(copy)], Settings())
    opens_paragraph = ("# newpar" in block for block in source.split("\n\n") if block.strip())
    raw = {}
    for document in documents:
        characters = list(document.text)
        for sentence in document.sentences:
            if next(opens_paragraph) and sentence.start:
                characters[sentence.start - 1] = "\N{PARAGRAPH SEPARATOR}"
        raw[document.doc_id] = "".join(characters)
    tables = annotate_corpus([replace(each, mentions=[]) for each in documents], Settings())
    by_id = {document.doc_id: document for document in documents}
    gold = {}
    for doc_id, text, _ in texts(tables["sentences"], tables["mentions"], list(raw)):
        gold[doc_id] = Gold(text, defaultdict(list))
        for mention in by_id[doc_id].mentions:
            span = text.span(mention.start, mention.end, "", mention.type, True)
            gold[doc_id].mentions[span.head].append(span)
    return raw, gold
