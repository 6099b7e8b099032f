"""Sources with their translations, from TMX, XLIFF, PO, or two columns."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from rtv_fairseq.errors import RtvError
from rtv_fairseq.glossary.columns import find_columns
from rtv_fairseq.text.files import PathLike, read_text, suffix_of
from rtv_fairseq.text.sheets import read_sheets
from rtv_fairseq.text.words import base_language
from rtv_fairseq.text.xml import XML_LANG, Element, local_name, read_xml

XLIFF_SUFFIXES = (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff")
_HOLDS_CODE = {"bpt", "ept", "ph", "it", "ut"}  # the markup of the original file, and not text
NOT_YET_TRANSLATED = {"new", "needs-translation", "initial"}


class Pair(NamedTuple):
    source: str
    target: str
    where: str


def _text(element: Element, with_tags: bool) -> str:
    """An inline tag is left out, or written as a tag that has its name and id."""
    parts = [element.text or ""]
    for child in element:
        name, inner = local_name(child), ""
        if name and name not in _HOLDS_CODE and child.get("mtype") != "x-sdl-deleted":
            inner = _text(child, with_tags)
        if with_tags and name and name != "mrk":
            name += re.sub(
                r"[^-\w]",
                "",
                child.get("id") or child.get("x") or child.get("startRef") or "",
                flags=re.ASCII,
            )
            inner = f"<{name[:40]}>{inner}</{name[:40]}>" if inner else f"<{name[:40]}/>"
        parts += [inner, child.tail or ""]
    return "".join(parts)


def _tmx_pairs(path: PathLike, languages: tuple[str, str], for_review: bool) -> Iterator[Pair]:
    seen: set[str] = set()
    for unit in read_xml(path).iter("{*}tu"):
        texts = {
            base_language(variant.get(XML_LANG, variant.get("lang", ""))): _text(
                segment, for_review
            )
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


def _xliff_pairs(path: PathLike, languages: tuple[str, str], for_review: bool) -> Iterator[Pair]:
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
            if source is None or unit.get("translate") == "no":
                continue
            target = unit.makeelement("target") if target is None else target
            if target.get("state") in NOT_YET_TRANSLATED and not for_review:
                continue
            sides = _segments(source if segmented is None else segmented), _segments(target)
            matched = zip(*sides, strict=True) if len(sides[0]) == len(sides[1]) else ()
            for pair in list(matched) or [(source, target)]:
                texts = [_text(side, for_review) for side in pair][
                    :: -1 if stated[0] == languages[1] else 1
                ]
                yield Pair(texts[0], texts[1], f"{path}, line {pair[0].sourceline}")


def parse_catalog(text: str, name: PathLike) -> Any:
    import polib

    try:
        return polib.pofile(text + "\n")  # the line end keeps it from being taken for a path
    except OSError as error:
        raise RtvError(f"{name} is not a PO file: {error}.") from None


def _catalog(path: PathLike, languages: Sequence[str]) -> Any:
    return parse_catalog(read_text(path, *languages), path)


def _po_pairs(path: PathLike, languages: tuple[str, str], for_review: bool) -> Iterator[Pair]:
    catalog = _catalog(path, languages)
    is_reversed = base_language(catalog.metadata.get("Language", "")) == languages[0]
    for entry in catalog:
        if entry.translated() or (for_review and not entry.obsolete):
            texts = [entry.msgid, entry.msgstr or entry.msgstr_plural.get(0, "")]
            texts = texts[::-1] if is_reversed else texts
            yield Pair(texts[0], texts[1], f"{path}, line {entry.linenum}")


def _column_pairs(path: PathLike, languages: tuple[str, str], _: bool) -> Iterator[Pair]:
    found = [
        (s, each) for s in read_sheets(path, *languages) if (each := find_columns(s, languages))
    ]
    if not found:
        raise RtvError(f"{path} is not TMX, XLIFF or PO, and has no two columns of text.")
    for sheet, (columns, rows) in found:
        for number, cells in rows:
            source, target = (
                "".join(cells[min(side) :][:1]) for side in (columns.sources, columns.targets)
            )
            yield Pair(source, target, f"{sheet.name} {number}")


def stated_languages(path: PathLike) -> tuple[str | None, str | None]:
    """The source's and the target's, as far as the file says."""
    if suffix_of(path) == ".po":
        return None, _catalog(path, ()).metadata.get("Language") or None
    if suffix_of(path) not in (".tmx", *XLIFF_SUFFIXES):
        return None, None
    root = read_xml(path)
    if (file := root.find("{*}file")) is not None:
        return file.get("source-language", root.get("srcLang")), file.get(
            "target-language", root.get("trgLang")
        )
    codes = list(
        dict.fromkeys(
            base_language(v.get(XML_LANG, v.get("lang", ""))) for v in root.iter("{*}tuv")
        )
    )
    first = [base_language(header.get("srclang", "")) for header in root.iter("{*}header")]
    codes.sort(key=lambda code: code not in first)
    return (codes[0], codes[1]) if len(codes) > 1 else (None, None)


def read_pairs(
    path: PathLike, source_lang: str, target_lang: str, for_review: bool = False
) -> list[Pair]:
    """In this direction, where the file names its languages.

    Only `for_review` are inline tags kept, and units that are unfinished or have no translation.
    """
    readers = {".tmx": _tmx_pairs, ".po": _po_pairs} | dict.fromkeys(XLIFF_SUFFIXES, _xliff_pairs)
    languages = base_language(source_lang), base_language(target_lang)
    return list(readers.get(suffix_of(path), _column_pairs)(path, languages, for_review))
