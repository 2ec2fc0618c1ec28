"""Markdown: CommonMark with tables, read through its HTML."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from schemas.document import Document
from schemas.errors import BadInput
from transforms.readers.html import html_document
from transforms.readers.source import Source

# Only what looks like YAML throughout: a page can also open with a rule, and have another later.
_FRONT_MATTER = re.compile(
    r"\A---[ \t]*\r?\n(?=(?:#.*\n)?[\w.-]+:)"
    r"(?:(?>[\w.-]+:.*|[ \t].*|- .*|#.*|\r?(?!\r?\n#))\n)+?---[ \t]*\r?\n"
)
# Text that is nested deeper than this would be dropped, so it is refused.
_MAX_NESTING = 200


def read_markdown(source: Source) -> Iterator[Document]:
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_NESTING}).enable("table")
    tokens = parser.parse(_FRONT_MATTER.sub("", source.text()))
    if any(token.level >= _MAX_NESTING - 1 for token in tokens):
        raise BadInput(f"lists or quotes are nested more than {_MAX_NESTING // 2 - 1} deep")
    yield html_document(source, parser.renderer.render(tokens, parser.options, {}))
