"""A Word paragraph as a segment, and back. Its commonest format is plain, and others are pairs."""

import copy
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from rtv_fairseq.documents.segment import BREAK, WORD, Segment, Tag
from rtv_fairseq.text.xml import NOT_XML, XML_SPACE, Element, local_name

_CONTAINER = re.compile("hyperlink|ins|moveTo|smartTag|customXml|sdt|sdtContent|dir|bdo").fullmatch
_PROOFING = {"proofErr", "lang", "noProof", "lastRenderedPageBreak", "softHyphen"}
_RANGE = re.compile("(.+)(Start|End)")
_LOOKS = dict.fromkeys(["tab", "ptab", "br", "cr"], BREAK)
_LOOKS |= dict.fromkeys(["sym", "object", "oMath", "fldSimple", "pgNum"], WORD)
# Word works out the results of other fields, such as a page's number, for itself.
_FIELDS_OF_TEXT = re.compile(r"\s*(?:HYPERLINK|TOC|REF|FORMTEXT)\b", re.IGNORECASE)

Format = tuple[object, ...]


class _InRun(NamedTuple):
    """Text or another element of a run, with the run's properties."""

    element: Element
    properties: Element | None


class _Step(NamedTuple):
    """Into an element that holds runs, or into a format. With no element, out of it."""

    element: Element | None = None
    is_format: bool = False


def _format(properties: Element | None) -> Format:
    """Without what only tells Word how to check the text, or which of its fonts to guess."""
    return tuple(
        (element.tag, *attributes)
        for element in (() if properties is None else properties.iterdescendants())
        for attributes in [sorted(a for a in element.items() if not str(a[0]).endswith("}hint"))]
        if local_name(element) not in _PROOFING and (attributes or local_name(element) != "rFonts")
    )


def named(element: Element, name: str) -> str:
    """In the element's own namespace, which differs between Word's two dialects."""
    return etree.QName(etree.QName(element).namespace, name).text


def _attribute(element: Element, name: str) -> str | None:
    return element.get(named(element, name))


def _text(element: Element) -> str | None:
    if local_name(element) == "ruby":  # a reading is of no use over a translation
        return "".join(t.text or "" for t in element.iterfind("{*}rubyBase//{*}t"))
    return {"t": element.text or "", "noBreakHyphen": "\u2011"}.get(local_name(element))


def _content(parent: Element) -> Iterator[Element | _InRun | _Step]:
    for child in parent:
        name = local_name(child)
        if name == "r":
            properties = child.find("{*}rPr")
            kept = (e for e in child if e is not properties and local_name(e) not in _PROOFING)
            yield from (_InRun(element, properties) for element in kept)
        elif _CONTAINER(name):
            yield from (_Step(child), *_content(child), _Step())
        elif name not in _PROOFING and not name.endswith("Pr"):
            yield child


def _emptied(element: Element) -> Element:
    """With its properties alone."""
    element[:] = [child for child in element if local_name(child).endswith("Pr")]
    return element


class Paragraph:
    def __init__(self, element: Element, segment: Segment) -> None:
        self._element, self.segment = element, segment
        content, sizes = list(_content(element)), Counter[Format]()
        self._properties: dict[Format, Element | None] = {}
        for item in content:
            if isinstance(item, _InRun) and (text := _text(item.element)):
                self._properties.setdefault(format := _format(item.properties), item.properties)
                sizes[format] += len(text.strip())
        self._plain = self._format = max(sizes, key=sizes.__getitem__, default=())
        self._instruction: list[Element | _InRun | _Step] = []
        self._depth = 0  # of fields whose instruction has begun
        for item in content:
            self._add(item)
        self._change_to(self._plain)
        if self._instruction:
            segment.lone(self._instruction)

    def _change_to(self, format: Format) -> None:
        if format != self._format and self._format != self._plain:
            self.segment.close("format", [_Step(None, True)])
        if format != self._format and format != self._plain:
            properties = self._properties[format]
            empty = self._element.makeelement(named(self._element, "rPr"))
            self.segment.open("format", [_Step(empty if properties is None else properties, True)])
        self._format = format

    def _add_to_field(self, item: Element | _InRun | _Step, stage: str | None) -> None:
        """All from a field's start to its result is one tag."""
        self._change_to(self._plain)
        self._instruction.append(item)
        self._depth += (stage == "begin") - (stage == "end")
        if self._depth == (stage == "separate") and stage in ("separate", "end"):
            code, self._instruction, self._depth = self._instruction, [], 0
            words = "".join(i.element.text or "" for i in code if isinstance(i, _InRun))
            if stage == "separate":
                self.segment.open("field", code, None if _FIELDS_OF_TEXT.match(words) else False)
            else:
                self.segment.lone(code, WORD * ("PAGE" in words))

    def _replaced(self, item: Element | _InRun | _Step) -> list[Element]:
        """A tracked deletion goes where the insertion that follows it goes."""
        parts = self.segment.parts
        last = (
            parts[-1].code[0] if parts and isinstance(parts[-1], Tag) and parts[-1].code else None
        )
        is_insertion = (
            isinstance(item, _Step)
            and item.element is not None
            and local_name(item.element) == "ins"
        )
        if not (is_insertion and isinstance(last, Element) and local_name(last) == "del"):
            return []
        parts.pop()
        return [last]

    def _add(self, item: Element | _InRun | _Step) -> None:
        segment = self.segment
        stage = _attribute(item.element, "fldCharType") if isinstance(item, _InRun) else None
        if self._depth or stage == "begin":
            self._add_to_field(item, stage)
        elif isinstance(item, _Step) or stage == "end":
            self._change_to(self._plain)
            opens = isinstance(item, _Step) and item.element is not None
            code = [*self._replaced(item), item] if opens else [item]
            (segment.open if opens else segment.close)("field" if stage else "container", code)
        elif isinstance(item, _InRun) and (text := _text(item.element)) is not None:
            if text.strip():
                self._change_to(_format(item.properties))
            segment.text(text)
        else:
            element = item.element if isinstance(item, _InRun) else item
            name = local_name(element)
            if (edge := _RANGE.fullmatch(name)) and not isinstance(item, _InRun):
                key = edge[1], _attribute(element, "id")
                (segment.open if edge[2] == "Start" else segment.close)(key, [item])
            else:
                self._change_to(self._plain)
                is_picture = name == "drawing" and element.find("{*}inline") is not None
                segment.lone([item], WORD if is_picture else _LOOKS.get(name, ""))

    def _run(self, parent: Element, properties: Element | None) -> Element:
        run = etree.SubElement(parent, named(self._element, "r"))
        if properties is not None and len(properties):
            run.append(copy.deepcopy(properties))
        return run

    def rewrite(self) -> None:
        """Elements are moved and not copied, so a text box's own paragraphs can still be filled."""
        path, formats = [_emptied(self._element)], [self._properties.get(self._plain)]
        for part in self.segment.result():
            if isinstance(part, str):
                text = etree.SubElement(self._run(path[-1], formats[-1]), named(self._element, "t"))
                text.text = part.translate(NOT_XML)
                text.set(XML_SPACE, "preserve")
                continue
            for item in part.code:
                if isinstance(item, _InRun):
                    self._run(path[-1], item.properties).append(item.element)
                elif not isinstance(item, _Step):
                    path[-1].append(item)
                elif item.element is None:
                    (formats if item.is_format else path).pop()
                elif item.is_format:
                    formats.append(item.element)
                else:
                    path[-1].append(_emptied(item.element))
                    path.append(item.element)
