"""XML: records, documents and tables, with nothing loaded from outside the file."""

from collections.abc import Iterator
from functools import cache
from html.entities import html5
from typing import Any

from lxml import etree

from schemas.document import Document
from schemas.errors import BadInput
from transforms.readers.html import html_document
from transforms.readers.outline import Outline
from transforms.readers.source import MAX_DOCUMENT_CHARACTERS, Source
from transforms.readers.xml_elements import write_element

MAX_BYTES = 10 * MAX_DOCUMENT_CHARACTERS
# These two limits are libxml2's.
MAX_DEPTH = 256
MAX_EXPANSION = 5

# What libxml2's messages mean for the user, by a part of their text.
_CAUSES = {
    "Excessive depth": f"elements are nested more than {MAX_DEPTH} deep",
    "amplification": f"entities expand to more than {MAX_EXPANSION} times the file's size",
    "entity nesting": "entities are nested too deep",
    "not defined": "{message} in the file itself, and outside entities are never loaded",
    "external entity": "{message}; outside entities are never loaded",
    "Invalid bytes": 'the bytes are not in the encoding that <?xml encoding="..."?> declares, '
    "which is UTF-8 by default",
}


def read_xml(source: Source) -> Iterator[Document]:
    root = _parse(source.content(MAX_BYTES))
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag == "html":
        yield html_document(source, etree.tostring(root, method="html", encoding="unicode"))
        return
    outline = Outline()
    write_element(root, outline)
    yield source.outlined(outline)


def _parse(content: bytes) -> etree._Element:
    parser = etree.XMLParser(
        resolve_entities="internal",
        load_dtd=True,
        no_network=True,
        collect_ids=False,
        remove_comments=True,
        remove_pis=True,
    )
    parser.resolvers.add(_StandardCharacters())
    try:
        return etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        line, column = error.position
        message = error.msg.removesuffix(f", line {line}, column {column}").strip()
        cause = next(
            (cause for part, cause in _CAUSES.items() if part in message),
            "it is not well-formed XML: {message}",
        )
        raise BadInput(f"line {line}, column {column}: {cause.format(message=message)}") from error


class _StandardCharacters(etree.Resolver):
    """Stands in for every outside DTD, so that none is opened and `&nbsp;` is still known."""

    def resolve(self, url: str | None, public_id: str | None, context: Any) -> Any:
        return self.resolve_string(_character_declarations(), context)


@cache
def _character_declarations() -> str:
    references = {
        name.removesuffix(";"): "".join(f"&#38;#{ord(each)};" for each in characters)
        for name, characters in html5.items()
    }
    return "".join(f'<!ENTITY {name} "{value}">' for name, value in references.items())
