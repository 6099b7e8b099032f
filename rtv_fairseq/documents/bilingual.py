"""Sources with their translations, from TMX, XLIFF, PO, or two columns."""

from collections.abc import Iterator
from typing import NamedTuple

from rtv_fairseq.errors import RtvError
from rtv_fairseq.glossary.columns import find_columns
from rtv_fairseq.text.files import PathLike, read_text, suffix_of
from rtv_fairseq.text.sheets import read_sheets
from rtv_fairseq.text.words import base_language
from rtv_fairseq.text.xml import XML_LANG, Element, local_name, read_xml

XLIFF_SUFFIXES = (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff")
_HOLDS_CODE = {"bpt", "ept", "ph", "it", "ut"}  # the markup of the original file, and not text
_NOT_YET_TRANSLATED = {"new", "needs-translation", "initial"}


class Pair(NamedTuple):
    source: str
    target: str
    where: str


def _text(element: Element) -> str:
    parts = [element.text or ""]
    for child in element:
        is_text = local_name(child) and local_name(child) not in _HOLDS_CODE
        parts += [_text(child) if is_text else "", child.tail or ""]
    return "".join(parts)


def _tmx_pairs(path: PathLike, languages: tuple[str, str]) -> Iterator[Pair]:
    seen: set[str] = set()
    for unit in read_xml(path).iter("{*}tu"):
        texts = {
            base_language(variant.get(XML_LANG, variant.get("lang", ""))): _text(segment)
            for variant in unit.iter("{*}tuv")
            for segment in variant.iter("{*}seg")
        }
        seen.update(texts)
        if all(language in texts for language in languages):
            yield Pair(texts[languages[0]], texts[languages[1]], f"{path}, line {unit.sourceline}")
    _require(languages, seen, path)


def _require(languages: tuple[str, str], stated: set[str], path: PathLike) -> None:
    if stated and not stated.issuperset(languages):
        has = ", ".join(sorted(stated))
        raise RtvError(f"{path} has {has}, and not both {' and '.join(languages)}.")


def _segments(side: Element) -> list[Element]:
    return [mark for mark in side.iter("{*}mrk") if mark.get("mtype") == "seg"] or [side]


def _xliff_pairs(path: PathLike, languages: tuple[str, str]) -> Iterator[Pair]:
    root = read_xml(path)
    is_version_1 = root.get("version", "1").startswith("1")
    names = ("source-language", "target-language") if is_version_1 else ("srcLang", "trgLang")
    for file in root.iter("{*}file"):
        stated = [base_language((file if is_version_1 else root).get(name, "")) for name in names]
        _require(languages, set(stated) if all(stated) else set(), path)
        for unit in file.iter("{*}trans-unit" if is_version_1 else "{*}segment"):
            source, segmented, target = (
                unit.find(f"{{*}}{name}") for name in ("source", "seg-source", "target")
            )
            if source is None or target is None or target.get("state") in _NOT_YET_TRANSLATED:
                continue
            sides = _segments(source if segmented is None else segmented), _segments(target)
            matched = zip(*sides, strict=True) if len(sides[0]) == len(sides[1]) else ()
            for pair in list(matched) or [(source, target)]:
                texts = [_text(side) for side in pair][:: -1 if stated[0] == languages[1] else 1]
                yield Pair(texts[0], texts[1], f"{path}, line {pair[0].sourceline}")


def _po_pairs(path: PathLike, languages: tuple[str, str]) -> Iterator[Pair]:
    import polib

    try:
        catalog = polib.pofile(read_text(path) + "\n")
    except OSError as error:
        raise RtvError(f"{path} is not a PO file: {error}.") from None
    is_reversed = base_language(catalog.metadata.get("Language", "")) == languages[0]
    for entry in catalog.translated_entries():
        texts = [entry.msgid, entry.msgstr or entry.msgstr_plural[0]][:: -1 if is_reversed else 1]
        yield Pair(texts[0], texts[1], f"{path}, line {entry.linenum}")


def _column_pairs(path: PathLike, languages: tuple[str, str]) -> Iterator[Pair]:
    sheets = [[row for row in sheet if any(row.cells)] for sheet in read_sheets(path)]
    found = [(rows, columns) for rows in sheets if (columns := find_columns(rows, *languages))]
    if not found:
        raise RtvError(f"{path} is not TMX, XLIFF or PO, and has no two columns of text.")
    for rows, columns in found:
        for where, cells in rows[columns.first_row :]:
            source, target = (cells[i] if i < len(cells) else "" for i in columns[:2])
            yield Pair(source, target, where)


def read_pairs(path: PathLike, source_lang: str, target_lang: str) -> list[Pair]:
    """In this direction, where the file names its languages. Inline tags are left out."""
    readers = {".tmx": _tmx_pairs, ".po": _po_pairs} | dict.fromkeys(XLIFF_SUFFIXES, _xliff_pairs)
    languages = base_language(source_lang), base_language(target_lang)
    return list(readers.get(suffix_of(path), _column_pairs)(path, languages))
