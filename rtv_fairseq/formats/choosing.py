"""Which format a file has, and what to do with one that is not read."""

import re
from importlib import import_module

from rtv_fairseq.documents.bilingual import XLIFF_SUFFIXES
from rtv_fairseq.errors import RtvError
from rtv_fairseq.formats.document import Document
from rtv_fairseq.formats.names import FORMATS, TEXT
from rtv_fairseq.text.files import STDIN, PathLike, suffix_of
from rtv_fairseq.text.xml import read_limited

_SUFFIXES = {
    "xliff": " ".join(XLIFF_SUFFIXES),
    "docx": ".docx .docm .dotx",
    "html": ".html .htm .xhtml",
    "markdown": ".md .markdown",
    "po": ".po .pot",
    "srt": ".srt",
}
_THROUGH_XLIFF = "Convert it to XLIFF with a translation tool, and translate that"
_NOT_READ = {
    ".pptx .ppt .odp": ("a presentation", _THROUGH_XLIFF),
    ".xlsx .xlsm .xls .ods": ("a workbook", "Save each sheet as tab-separated text"),
    ".pdf": ("a PDF", "Open it in Word, and save it as docx"),
    ".doc .odt .rtf": ("a word processor's file other than docx", "Save it as docx"),
    ".json .jsonl .arb": ("JSON", _THROUGH_XLIFF),
    ".xml .resx .idml .dita .svg .yaml .yml .epub .zip": ("a structured file", _THROUGH_XLIFF),
    ".vtt .ass .ssa": ("subtitles other than SRT", "Save them as SRT"),
    ".tmx": ("a TMX memory", "Give it to `rtv adapt` or `rtv check`"),
    ".tbx": ("a termbase", "Give it as --glossary"),
}
_OPENINGS = {
    "XML or XLIFF": r"<\?xml\s|<(?:xliff|tmx)[\s>]",
    "HTML": r"(?i:<!doctype\s+html|<html[\s>])",
    "SRT": r"\d+\s*\n\d+:\d\d:\d\d[,.]\d+ *-->",
    "PO": r'(?:#[^\n]*\n\s*)*msg(?:id|ctxt) "',
    "a PDF": r"%PDF-\d",
    "a zip file, such as docx": "PK\x03\x04",
}


def format_of(path: PathLike | None, given: str | None) -> str:
    if given is not None and given not in FORMATS:
        raise RtvError(f"The format must be one of {', '.join(FORMATS)}, not {given!r}.")
    if given or not path:
        return given or TEXT
    suffix = suffix_of(path)
    for suffixes, (what, remedy) in _NOT_READ.items():
        if suffix in suffixes.split():
            raise RtvError(
                f"{path} is {what}, which is not translated. {remedy}. "
                "If it is really plain text, give --format text."
            )
    return next((name for name, some in _SUFFIXES.items() if suffix in some.split()), TEXT)


def refuse_markup(opening: bytes, name: PathLike) -> None:
    """For input whose name gives no format. Translated as prose, its markup would be ruined."""
    text = opening[:4096].decode("utf-8-sig", "replace").lstrip()
    for what, pattern in _OPENINGS.items():
        if re.match(pattern, text):
            raise RtvError(
                f"{name}, line 1: this looks like {what}. Give its --format, one of "
                f"{', '.join(FORMATS)}."
            )


def open_document(path: PathLike | None, format: str, languages: tuple[str, str]) -> Document:
    """With no path, from standard input."""
    kind = getattr(import_module(f"rtv_fairseq.formats.{format}"), format.title())
    document: Document = kind(read_limited(path), str(path or STDIN), *languages)
    return document
