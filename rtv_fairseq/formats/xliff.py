"""XLIFF 1.2 and 2.x: targets that are yet to be translated are filled, and the rest is left."""

import copy
from collections.abc import Iterator
from itertools import chain

from lxml import etree

from rtv_fairseq.documents.bilingual import NOT_YET_TRANSLATED
from rtv_fairseq.documents.segment import Segment, text_of
from rtv_fairseq.errors import RtvError
from rtv_fairseq.formats.document import NOT_TO_TRANSLATE, TRANSLATED_ALREADY, Document
from rtv_fairseq.formats.xliff_inline import add_content, fill
from rtv_fairseq.text.words import base_language, uses_spaces
from rtv_fairseq.text.xml import XML_SPACE, Element, local_name, parse_xml


def _inherited(element: Element, name: str) -> str | None:
    return next(
        filter(None, (e.get(name) for e in chain([element], element.iterancestors()))), None
    )


def _text(element: Element) -> str:
    """Without the code that some tags hold."""
    held = {"bpt", "ept", "ph", "it", ""}
    inner = (("" if local_name(e) in held else _text(e)) + (e.tail or "") for e in element)
    return ((element.text or "") + "".join(inner)).strip()


def _has_content(element: Element) -> bool:
    """Text, or a tag other than the segment marks that a tool lays out in advance."""
    tags = (e for e in element.iterdescendants() if local_name(e) not in ("mrk", "g", ""))
    return bool(_text(element)) or next(tags, None) is not None


def _is_empty(target: Element, source: Element) -> bool:
    return not _text(target) if _text(source) else not _has_content(target)


def _marks(element: Element) -> dict[str | None, Element]:
    marks = element.iter("{*}mrk")
    return {mark.get("mid"): mark for mark in marks if mark.get("mtype") == "seg"}


def _is_locked(element: Element) -> bool:
    """Each tool has the attribute in a namespace of its own."""
    values = (v for name, v in element.attrib.items() if str(name).rpartition("}")[2] == "locked")
    return any(value in ("true", "locked", "yes") for value in values)


def _runs_on(source: Element) -> bool:
    """Whether another segment follows in the same unit, with no space before it."""
    is_mark = local_name(source) == "mrk"
    holder = source if is_mark else source.getparent()
    following = None if holder is None else holder.getnext()
    if following is None or local_name(following) not in ("mrk", "segment"):
        return False
    text = source.tail if is_mark else None
    opening = text or (following.text if is_mark else following.findtext("{*}source"))
    return not (opening or "")[:1].isspace()


class Xliff(Document):
    def _read(self, data: bytes) -> None:
        self._root = parse_xml(data, self.name)
        if local_name(self._root) != "xliff":
            raise RtvError(f"{self.name} is not XLIFF: its root is <{local_name(self._root)}>.")
        self._version_1 = self._root.get("version", "1").startswith("1")
        self._set_languages()
        self._targets: list[tuple[Segment, Element, bool]] = []
        for unit in self._root.iter("{*}trans-unit" if self._version_1 else "{*}segment"):
            translatable = _inherited(unit, "translate") != "no"
            if _is_locked(unit):
                self.left["locked"] += 1
            elif not translatable and unit.find(".//*[@translate='yes']") is None:
                self.left[NOT_TO_TRANSLATE] += 1
            else:
                for source, target in self._open_targets(unit):
                    self._add(source, target, translatable)

    def _add(self, source: Element, target: Element, translatable: bool) -> None:
        keeps_line_breaks = _inherited(source, XML_SPACE) == "preserve"
        content = copy.deepcopy(source) if source.find(".//{*}sub") is not None else source
        # Text inside a tag's code, such as a picture's caption, is filled before the tag is copied.
        for each in [*list(content.iterdescendants("{*}sub"))[::-1], content]:
            segment = self.new_segment(source.sourceline, keeps_line_breaks)
            segment.translatable = translatable
            add_content(each, segment)
            is_whole = each is content
            self._targets.append(
                (segment, target if is_whole else each, is_whole and _runs_on(source))
            )

    def _set_languages(self) -> None:
        names = (
            ("source-language", "target-language") if self._version_1 else ("srcLang", "trgLang")
        )
        for element in self._root.iter("{*}file") if self._version_1 else [self._root]:
            for name, language in zip(names, (self.source_lang, self.target_lang), strict=True):
                stated = element.get(name) or language.replace("_", "-")
                if base_language(stated) != base_language(language):
                    raise RtvError(
                        f"{self.name}, line {element.sourceline}: {name} is {stated}, "
                        f"but the model translates {self.source_lang} to {self.target_lang}."
                    )
                element.set(name, stated)

    def _open_targets(self, unit: Element) -> Iterator[tuple[Element, Element]]:
        source, segmented, target = (
            unit.find(f"{{*}}{name}") for name in ("source", "seg-source", "target")
        )
        if source is None:
            raise RtvError(f"{self.name}, line {unit.sourceline}: there is no <source>.")
        source = source if segmented is None else segmented
        if not _has_content(source):
            return
        if target is None:
            target = unit.makeelement(etree.QName(etree.QName(source).namespace, "target"))
            source.addnext(target)
            previous = source.getprevious()
            target.tail, source.tail = source.tail, unit.text if previous is None else previous.tail
            if space := source.get(XML_SPACE):
                target.set(XML_SPACE, space)
        holder, marks = target if self._version_1 else unit, _marks(source)
        is_new = holder.get("state") in NOT_YET_TRANSLATED
        if marks and _is_empty(target, source) and not marks.keys() <= _marks(target).keys():
            target.text, target[:] = source.text, [copy.deepcopy(child) for child in source]
            for mark in _marks(target).values():
                mark.text, mark[:] = None, []
        locked = {seg.get("id") for seg in unit.iter("{*}seg") if _is_locked(seg)}
        pairs = [(marks[k], mark) for k, mark in _marks(target).items() if k in marks]
        for own, other in pairs or [(source, target)]:
            if own.get("mid") in locked:
                self.left["locked"] += 1
            elif _is_empty(other, own) or (is_new and _text(other) == _text(own)):
                holder.set("state", "needs-review-translation" if self._version_1 else "translated")
                holder.attrib.pop("subState", "")  # it spoke of the old state
                yield own, other
            else:
                self.left[TRANSLATED_ALREADY] += 1

    def serialized(self) -> bytes:
        gains_spaces = uses_spaces(self.target_lang) and not uses_spaces(self.source_lang)
        for segment, target, runs_on in self._targets:
            parts = segment.result()
            space = " " * (runs_on and gains_spaces and not text_of(parts)[-1:].isspace())
            if local_name(target) == "mrk":
                target.tail, space = target.tail or space or None, ""
            fill(target, [*parts, space])
        tree = self._root.getroottree()
        return etree.tostring(tree, encoding="UTF-8", xml_declaration=True) + b"\n"
