"""XLIFF's inline elements, as a segment's tags and back."""

import copy
import re
from collections.abc import Iterable
from typing import NamedTuple

from rtv_fairseq.documents.segment import BREAK, WORD, Part, Segment, Tag
from rtv_fairseq.text.xml import NOT_XML, Element, local_name

_ENCLOSING = {"g", "pc", "mrk"}
_CLOSERS = {"bpt": "ept", "bx": "ex", "sc": "ec", "sm": "em"}
_ANGULAR = re.compile(r"(START|CLOSE)_(.+?)(?:_\d+)?")
_LINE_BREAKS = {"lb", "xlf:lb", "x-br"}
# What follows a placeholder that is a word of its sentence, and not a bullet or a change of style.
_GOES_ON = re.compile(
    r" ?(?:[はがをにのとへ件個人回円枚名様]|で(?![きす])|から|まで|より|さん)| [a-z]|['’]s\b"
)


class _Code(NamedTuple):
    element: Element
    step: int = 0  # 1 goes into the element, and -1 comes out of it


def _translatable(element: Element) -> bool | None:
    if element.get("mtype") == "protected":
        return False
    return {"yes": True, "no": False}.get(element.get("translate", ""))


def _key(element: Element, closer: str) -> tuple[str, str | None, str | None]:
    """In 1.2, `rid` pairs tags where they have one, and its numbers are not those of `id`."""
    rid = element.get("rid")
    return closer, rid, None if rid else element.get("startRef") or element.get("id")


def _look(element: Element, segment: Segment, ordered: bool) -> str:
    """What a model reads for an element that stands alone."""
    if local_name(element) not in ("x", "ph"):
        return ""
    if element.get("ctype", element.get("subType")) in _LINE_BREAKS:
        return BREAK
    after = element.tail or ""
    if _GOES_ON.match(after) or element.get("id", "").startswith("INTERPOLATION"):
        return WORD
    before = next((p for p in reversed(segment.parts) if isinstance(p, str) and p.strip()), "")
    if before and ordered:
        return WORD  # only the search can keep its turn among the others
    stands_alone = re.search(r"[^\s.。!?！？]\s*$", before) and not after[:1].isalpha()
    return WORD if stands_alone and (after.strip() or before[-1] == " ") else ""


def add_content(parent: Element, segment: Segment) -> None:
    """The tags hold the elements themselves, which `fill` copies."""
    segment.text(parent.text)
    for child in parent:
        name, code = local_name(child), _Code(child)
        ordered = child.get("canReorder", "yes") != "yes"
        angular = _ANGULAR.fullmatch(child.get("id", "")) if name == "x" else None
        if name in _ENCLOSING and child.get("mtype") != "x-sdl-deleted":
            segment.open(child, _Code(child, 1), _translatable(child), ordered)
            add_content(child, segment)
            segment.close(child, _Code(child, -1))
        elif name in _CLOSERS:
            segment.open(_key(child, _CLOSERS[name]), code, _translatable(child), ordered)
        elif name in _CLOSERS.values():
            segment.close(_key(child, name), code)
        elif angular:
            (segment.open if angular[1] == "START" else segment.close)(angular[2], code)
        else:
            segment.lone(code, _look(child, segment, ordered), ordered)
        segment.text(child.tail)


def fill(target: Element, parts: Iterable[Part]) -> None:
    target.text, target[:], path = None, [], [target]
    for part in parts:
        parent = path[-1]
        if not isinstance(part, Tag):
            if len(parent):
                parent[-1].tail = (parent[-1].tail or "") + part.translate(NOT_XML)
            else:
                parent.text = (parent.text or "") + part.translate(NOT_XML)
        elif part.code.step < 0:
            path.pop()
        elif part.code.step > 0:
            element = part.code.element
            parent.append(inner := element.makeelement(element.tag, element.attrib, element.nsmap))
            path.append(inner)
        else:
            parent.append(duplicate := copy.deepcopy(part.code.element))
            duplicate.tail = None
