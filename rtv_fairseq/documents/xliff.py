"""XLIFF 1.2 and 2.x: empty targets are filled, and everything else is left as it is."""

import copy
from collections.abc import Iterator
from itertools import chain

from lxml import etree

from rtv_fairseq.documents.inline import Job, Node, Part
from rtv_fairseq.errors import RtvError
from rtv_fairseq.text.files import PathLike
from rtv_fairseq.text.words import base_language
from rtv_fairseq.text.xml import Element, local_name, read_xml

_ENCLOSING = {"g", "pc", "mrk"}
_CLOSERS = {"bpt": "ept", "bx": "ex", "sc": "ec", "sm": "em"}
_NOT_XML = dict.fromkeys(set(range(32)) - {9, 10, 13} | {0xFFFE, 0xFFFF})


def _pair_id(element: Element) -> str | None:
    return element.get("startRef") or element.get("rid") or element.get("id")


def _parts(parent: Element) -> list[Part]:
    """An element's content. A node's `tags` is one element, or an opening and a closing one."""
    parts: list[Part] = [parent.text or ""]
    for child in parent:
        name = local_name(child)
        openers = (
            i
            for i, part in reversed(list(enumerate(parts)))
            if isinstance(part, Node) and len(part.tags) == 1
            if _CLOSERS.get(local_name(part.tags[0])) == name
            if _pair_id(part.tags[0]) == _pair_id(child)
        )
        if name in _CLOSERS.values() and (at := next(openers, None)) is not None:
            opener = parts[at]
            assert isinstance(opener, Node)
            parts[at:] = [Node([*opener.tags, child], parts[at + 1 :])]
        elif name in _ENCLOSING:
            verbatim = child.get("translate") == "no" or child.get("mtype") == "protected"
            parts.append(Node([child], _parts(child), verbatim))
        else:
            parts.append(Node([child]))
        parts.append(child.tail or "")
    return parts


def _append(parent: Element, parts: list[Part]) -> None:
    def add_copy(element: Element) -> Element:
        parent.append(duplicate := copy.deepcopy(element))
        duplicate.tail = None
        return duplicate

    for part in parts:
        if isinstance(part, Node) and len(part.tags) == 2:
            add_copy(part.tags[0])
            _append(parent, part.parts)
            add_copy(part.tags[1])
        elif isinstance(part, Node):
            duplicate = add_copy(part.tags[0])
            if local_name(duplicate) in _ENCLOSING:
                duplicate.text, duplicate[:] = None, []
                _append(duplicate, part.parts)
        elif len(parent):
            parent[-1].tail = (parent[-1].tail or "") + part.translate(_NOT_XML)
        else:
            parent.text = (parent.text or "") + part.translate(_NOT_XML)


def _translatable(unit: Element) -> bool:
    marks = (element.get("translate") for element in chain([unit], unit.iterancestors()))
    return next(filter(None, marks), "yes") != "no"


def _has_content(element: Element) -> bool:
    """Text, or a tag other than the segment marks that a tool lays out in advance."""
    tags = (e for e in element.iterdescendants() if local_name(e) not in ("mrk", "g", ""))
    return bool("".join(map(str, element.itertext())).strip()) or next(tags, None) is not None


def _segments(element: Element) -> dict[str | None, Element]:
    marks = element.iter("{*}mrk")
    return {mark.get("mid"): mark for mark in marks if mark.get("mtype") == "seg"}


class Xliff:
    """`jobs` has the source of each empty target, and `places` its place in the file."""

    def __init__(self, path: PathLike, source_lang: str, target_lang: str) -> None:
        self._path, self._root = path, read_xml(path)
        if local_name(self._root) != "xliff":
            raise RtvError(f"{path} is not XLIFF: its root is <{local_name(self._root)}>.")
        self._version_1 = self._root.get("version", "1").startswith("1")
        self._set_languages(source_lang, target_lang)
        self.jobs: list[Job] = []
        self.places: list[str] = []
        self._targets: list[Element] = []
        for unit in self._root.iter("{*}trans-unit" if self._version_1 else "{*}segment"):
            if _translatable(unit):
                for source, target in self._open_targets(unit):
                    self.jobs.append(Job.of(Node(None, _parts(source))))
                    self.places.append(f"{path}, line {source.sourceline}")
                    self._targets.append(target)

    def _set_languages(self, source_lang: str, target_lang: str) -> None:
        names = (
            ("source-language", "target-language") if self._version_1 else ("srcLang", "trgLang")
        )
        for element in self._root.iter("{*}file") if self._version_1 else [self._root]:
            for name, language in zip(names, (source_lang, target_lang), strict=True):
                stated = element.get(name) or language.replace("_", "-")
                if base_language(stated) != base_language(language):
                    raise RtvError(
                        f"{self._path}, line {element.sourceline}: {name} is {stated}, "
                        f"but the model translates {source_lang} to {target_lang}."
                    )
                element.set(name, stated)

    def _open_targets(self, unit: Element) -> Iterator[tuple[Element, Element]]:
        source, segmented, target = (
            unit.find(f"{{*}}{name}") for name in ("source", "seg-source", "target")
        )
        if source is None:
            raise RtvError(f"{self._path}, line {unit.sourceline}: there is no <source>.")
        source = source if segmented is None else segmented
        if not _has_content(source):
            return
        if target is None:
            target = unit.makeelement(etree.QName(etree.QName(source).namespace, "target"))
            source.addnext(target)
            previous = source.getprevious()
            target.tail, source.tail = source.tail, unit.text if previous is None else previous.tail
        segments = _segments(source)
        if segments and not _has_content(target):
            target.text, target[:] = source.text, [copy.deepcopy(child) for child in source]
            for mark in _segments(target).values():
                mark.text, mark[:] = None, []
        pairs = [(segments[k], mark) for k, mark in _segments(target).items() if k in segments]
        if empty := [pair for pair in pairs or [(source, target)] if not _has_content(pair[1])]:
            if self._version_1:
                target.set("state", "needs-review-translation")
            else:
                unit.set("state", "translated")
            yield from empty

    def serialized(self) -> bytes:
        """The file, once its jobs are translated."""
        for job, target in zip(self.jobs, self._targets, strict=True):
            target.text, target[:] = None, []
            _append(target, job.node.parts)
        tree = self._root.getroottree()
        return etree.tostring(tree, encoding="UTF-8", xml_declaration=True) + b"\n"
