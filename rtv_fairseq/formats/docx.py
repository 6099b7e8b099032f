"""Word's docx: each paragraph of the body, tables, text boxes, headers, footers and notes."""

import io
import zipfile
import zlib

from lxml import etree

from rtv_fairseq.documents.segment import Segment
from rtv_fairseq.errors import RtvError
from rtv_fairseq.formats.document import Document
from rtv_fairseq.formats.docx_paragraph import Paragraph, named
from rtv_fairseq.text.xml import Element, checked_zip, parse_xml

_WITH_TEXT = (".main+xml", ".header+xml", ".footer+xml", ".footnotes+xml", ".endnotes+xml")
_TYPES = "[Content_Types].xml"


class Docx(Document):
    def _read(self, data: bytes) -> None:
        try:
            with zipfile.ZipFile(checked_zip(data, self.name)) as archive:
                self._members = {info: archive.read(info) for info in archive.infolist()}
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
            raise RtvError(f"{self.name} is not a docx file, or has a password: {error}.") from None
        files = {info.filename: content for info, content in self._members.items()}
        types = parse_xml(files.get(_TYPES, b"<Types/>"), f"{self.name}, {_TYPES}")
        self._stories: dict[str, tuple[Element, list[Paragraph]]] = {}
        for entry in types.iter("{*}Override"):
            name, kind = entry.get("PartName", "").lstrip("/"), entry.get("ContentType", "")
            if name in files and "word" in kind and kind.endswith(_WITH_TEXT):
                root = parse_xml(files[name], f"{self.name}, {name}")
                self._stories[name] = root, self._paragraphs(root, name)
        if not self._stories:
            raise RtvError(f"{self.name} is not a docx file: it holds no Word document.")

    def _paragraphs(self, root: Element, name: str) -> list[Paragraph]:
        elements = root.iter(named(root, "p"))
        paragraphs = [
            Paragraph(element, Segment(f"{self.name}, {name}, paragraph {number}"))
            for number, element in enumerate(elements, 1)
        ]
        self.segments += [paragraph.segment for paragraph in paragraphs]
        return paragraphs

    def serialized(self) -> bytes:
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for info, content in self._members.items():
                root, paragraphs = self._stories.get(info.filename, (None, []))
                changed = [each for each in paragraphs if each.segment.translation is not None]
                for paragraph in changed:
                    paragraph.rewrite()
                if changed and root is not None:
                    content = etree.tostring(root, encoding="UTF-8", standalone=True)
                archive.writestr(info, content)
        return packed.getvalue()
