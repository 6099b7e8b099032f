"""TBX glossaries, of 2008 (`termEntry`) and of 2019 (`conceptEntry`)."""

from collections.abc import Iterator

from rtv_fairseq.errors import RtvError
from rtv_fairseq.glossary.entry import Entry
from rtv_fairseq.text.files import PathLike
from rtv_fairseq.text.words import base_language
from rtv_fairseq.text.xml import XML_LANG, Element, read_xml


def _status(term: Element) -> str:
    group = term.getparent()
    notes = () if group is None else group.iter("{*}termNote")
    kinds = ("administrativeStatus", "normativeAuthorization", "usageStatus")
    return " ".join(note.text or "" for note in notes if note.get("type") in kinds).lower()


def _terms(concept: Element, language: str) -> Iterator[Element]:
    for section in concept.iter("{*}langSet", "{*}langSec"):
        if base_language(section.get(XML_LANG, section.get("lang", ""))) == base_language(language):
            yield from section.iter("{*}term")


def _text(term: Element) -> str:
    return "".join(map(str, term.itertext()))


def read_tbx(path: PathLike, source_lang: str, target_lang: str) -> list[Entry]:
    """A preferred translation rules out the others, and a deprecated one is never used."""
    entries = []
    for concept in read_xml(path).iter("{*}termEntry", "{*}conceptEntry"):
        targets = [
            term
            for term in _terms(concept, target_lang)
            if not any(word in _status(term) for word in ("deprecated", "superseded", "obsolete"))
        ]
        targets = [term for term in targets if "preferred" in _status(term)] or targets
        entries += [
            Entry.of(_text(source), _text(target), f"{path}, line {target.sourceline}")
            for source in _terms(concept, source_lang)
            for target in targets
        ]
    if not entries:
        raise RtvError(f"{path} has no entry with terms in both {source_lang} and {target_lang}.")
    return entries
