"""Word files: opens the package, and says why if that cannot be done."""

import io
import zipfile
import zlib
from collections.abc import Iterator

from lxml import etree

from schemas.document import Document
from schemas.errors import BadInput, explain
from transforms.readers.docx.body import BodyWriter
from transforms.readers.docx.styles import Styles, W
from transforms.readers.source import Source

MAX_UNPACKED_BYTES = 200_000_000

_OLE_SIGNATURE = bytes.fromhex("d0cf11e0a1b11ae1")
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
_PARTS = ("styles", "numbering", "footnotes", "endnotes")


def read_docx(source: Source) -> Iterator[Document]:
    content = source.content(MAX_UNPACKED_BYTES)
    if content.startswith(_OLE_SIGNATURE):
        if _ENCRYPTED_STREAM in content:
            raise BadInput("the file is encrypted; save it without a password")
        raise BadInput("it is an old binary Word file (.doc); save it as .docx")
    try:
        _check_archive(content)
        body, parts = _open_package(content)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, etree.XMLSyntaxError) as error:
        raise BadInput(f"it is broken, or not a .docx file: {explain(error)}") from error
    notes = [note for name in ("footnotes", "endnotes") for note in parts.get(name, ())]
    writer = BodyWriter(Styles(parts.get("styles"), parts.get("numbering")), notes)
    writer.write_blocks(body)
    document = source.outlined(writer.outline)
    if not document.text and next(body.iter(f"{W}drawing", f"{W}pict"), None) is not None:
        raise BadInput("it has pictures but no text; a scan needs OCR first")
    yield document


def _check_archive(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise BadInput(f"it unpacks to more than {MAX_UNPACKED_BYTES:,} bytes")
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise BadInput("the file is an encrypted zip archive")
        # This reads in pieces, so a member that understates its size is caught at little cost.
        if damaged := archive.testzip():
            raise zipfile.BadZipFile(f"{damaged} is damaged")


def _open_package(content: bytes) -> tuple[etree._Element, dict[str, etree._Element]]:
    """Returns the body, and the parts that it refers to. Page headers and footers are left."""
    # python-docx is slow to import, and most jobs read no Word file.
    from docx.package import Package

    package = Package.open(io.BytesIO(content))
    if any("purl.oclc.org" in each.reltype for each in package.rels.values()):
        raise BadInput("it is in the Strict Open XML format; save it as an ordinary .docx")
    main = package.main_document_part
    # Plain elements are walked faster than python-docx's, which pass over much of the text.
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    body = etree.fromstring(main.blob, parser).find(f"{W}body")
    if body is None:
        raise BadInput(f"it is not a Word file: its content is {main.content_type}")
    return body, {
        name: etree.fromstring(each.target_part.blob, parser)
        for each in main.rels.values()
        if (name := each.reltype.rpartition("/")[2]) in _PARTS and not each.is_external
    }
