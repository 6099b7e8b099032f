"""Termbases in XML: TBX of 2008 and 2019 in either style, and Trados MultiTerm's export."""

from collections.abc import Iterator

from rtv_fairseq.errors import RtvError
from rtv_fairseq.glossary.entry import Entry, of_concept
from rtv_fairseq.glossary.headers import language_named
from rtv_fairseq.glossary.status import FORBIDDEN, PREFERRED, status_of, strictest, truth_of
from rtv_fairseq.text.files import PathLike
from rtv_fairseq.text.words import base_language
from rtv_fairseq.text.xml import XML_LANG, Element, local_name, read_xml

_STATUSES = {"administrativestatus", "normativeauthorization", "usagestatus", "termstatus"}
_STATUSES |= {"status", "usage", "term status", "usage status", "ステータス"}
_GROUPS = ("tig", "ntig", "termSec")


def _text(element: Element) -> str:
    return "".join(map(str, element.itertext())).strip()


def _status(term: Element, path: PathLike) -> str:
    """A data category is an element's `type` in the DCA style, and its name in the DCT style."""
    group = next((e for e in term.iterancestors() if local_name(e) in _GROUPS), term.getparent())
    statuses = []
    for note in () if group is None else group.iter():
        category = (note.get("type") or local_name(note)).lower() if local_name(note) else ""
        if category in (FORBIDDEN, PREFERRED):  # as Phrase has them
            statuses += [category] * bool(truth_of(_text(note)))
        elif category in _STATUSES and (status := status_of(_text(note))):
            statuses.append(status)
        elif category in _STATUSES - {"usage"}:  # that one may be a remark
            raise RtvError(
                f"{path}, line {note.sourceline}: the status {_text(note)!r} is not known. "
                "Use preferred, admitted or forbidden."
            )
    flags = (e.get("weblate-flags", "") for e in (term, *term.iterancestors()))
    return strictest(statuses + [FORBIDDEN for listed in flags if FORBIDDEN in listed])


def _language(section: Element) -> str:
    if (own := section.find("{*}language")) is not None:  # MultiTerm's
        return base_language(own.get("lang") or language_named(own.get("type", "")) or "")
    return base_language(section.get(XML_LANG, section.get("lang", "")))


def _terms(concept: Element, language: str) -> Iterator[Element]:
    for section in concept.iter("{*}langSet", "{*}langSec", "{*}languageGrp"):
        if _language(section) == base_language(language):
            yield from section.iter("{*}term")


def read_termbase(path: PathLike, source_lang: str, target_lang: str) -> list[Entry]:
    entries: list[Entry] = []
    for concept in read_xml(path).iter("{*}termEntry", "{*}conceptEntry", "{*}conceptGrp"):
        targets = [
            (_text(term), f"{path}, line {term.sourceline}", _status(term, path))
            for term in _terms(concept, target_lang)
        ]
        entries += of_concept(list(map(_text, _terms(concept, source_lang))), targets)
    if not entries:
        raise RtvError(f"{path} has no entry with terms in both {source_lang} and {target_lang}.")
    return entries
