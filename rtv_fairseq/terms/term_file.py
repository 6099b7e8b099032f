"""Term files: tab-separated, CSV, WAT's layout and JSON Lines."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rtv_fairseq.errors import RtvError, counted
from rtv_fairseq.limits import (
    Avoided,
    Listed,
    Sourced,
    check_term_count,
    clean_terms,
    forms_of,
    sourced,
)
from rtv_fairseq.text.files import PathLike, read_lines
from rtv_fairseq.text.sheets import read_separated
from rtv_fairseq.text.words import base_language

Terms = list[Listed]

_LAYOUTS = {
    ".tsv": "tabs",
    ".csv": "csv",
    ".dic": "wat",
    ".jsonl": "json",
    ".ndjson": "json",
}
_WAT = "sentence"
# Beside the terms, a record may have its sentences, under any language's code, and a label.
_KEY = re.compile(
    r"terms|avoid|proper|random|noterm|source|target|src|tgt|ref|reference|id|kind|note|[a-z]{2}([-_]\w+)?"
)
_SIDES = {"source": "source", "src": "source", "target": "target", "tgt": "target"}
_JSON_LINE = re.compile(r'\s*(\[\s*[]["{]|\{\s*")')


def _record(terms: Sequence[Listed]) -> object:
    listed = [
        {"source": term.source, "target": term.translations} if isinstance(term, Sourced) else term
        for term in terms
        if not isinstance(term, Avoided)
    ]
    avoided = [term.text for term in terms if isinstance(term, Avoided)]
    return {"terms": listed, "avoid": avoided} if avoided else listed


def format_terms(sentences: Sequence[Sequence[Listed]]) -> Iterator[str]:
    """The lines of a term file: tab-separated, or JSON Lines if a term is more than a string."""
    if all(isinstance(term, str) for terms in sentences for term in terms):
        return ("\t".join(map(str, terms)) for terms in sentences)
    return (json.dumps(_record(terms), ensure_ascii=False) for terms in sentences)


def _cleaned(terms: Any, where: str) -> Terms:
    """A term's copies share one string: a large file has many."""
    return [sys.intern(t) if isinstance(t, str) else t for t in clean_terms(terms, where)]


def _parse_tabs(lines: list[str], path: PathLike) -> list[Terms]:
    return [_cleaned(line.split("\t"), f"{path}, line {n}") for n, line in enumerate(lines, 1)]


def _parse_wat(lines: list[str], path: PathLike) -> list[Terms]:
    """One term a line; each empty line closes a sentence."""
    sentences: list[Terms] = [[]]
    for number, line in enumerate(lines, 1):
        if line.strip():
            sentences[-1] += _cleaned([line], f"{path}, line {number}")
        else:
            sentences.append([])
    return sentences if sentences[-1] else sentences[:-1]


def _pair(pair: dict[str, Any], languages: Sequence[str], where: str) -> Listed:
    """As in WMT23's task: `{"ja": "門", "en": "gate"}`. With no languages, the source is first."""
    sides = {_SIDES.get(key.lower(), base_language(key)): text for key, text in pair.items()}
    wanted = [base_language(code) for code in languages] if all(languages) else list(sides)
    for keys in (["source", "target"], wanted):
        if len(keys) == 2 and sides.keys() == set(keys):
            return sourced(sides[keys[0]], sides[keys[1]], where)
    has, wants = ", ".join(pair), " and ".join(wanted)
    raise RtvError(f"{where}: a pair of terms has the keys {has}, not {wants}.")


def _terms_of(record: Any, languages: Sequence[str], where: str) -> Terms:
    avoided: Any = []
    if isinstance(record, dict):
        record = {key.lower(): value for key, value in record.items()}
        if key := next((key for key in record if not _KEY.fullmatch(key)), None):
            raise RtvError(f'{where}: the key "{key}" is not known. Use "terms" and "avoid".')
        if not record.keys() & {"terms", "proper", "avoid"}:
            raise RtvError(f'{where}: the object has no "terms".')
        record, avoided = record.get("terms", record.get("proper", [])), record.get("avoid", [])
    if isinstance(record, list):
        record = [_pair(t, languages, where) if isinstance(t, dict) else t for t in record]
    forms = (form for term in clean_terms(avoided, where) for form in forms_of(term))
    return _cleaned(record, where) + [Avoided(form) for form in forms]


def _parse_json_lines(lines: list[str], path: PathLike, languages: Sequence[str]) -> list[Terms]:
    """Each line is a list of terms, or an object that has them."""
    sentences = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        where = f"{path}, line {number}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise RtvError(f"{where}: this is not JSON ({getattr(error, 'msg', error)}).") from None
        sentences.append(_terms_of(record, languages, where))
    return sentences


def _layout(path: PathLike, lines: list[str]) -> str | None:
    """The layout that the name or the content settles, if either does."""
    for suffix in reversed(Path(path).suffixes):
        if layout := _LAYOUTS.get(suffix.lower()):
            return layout
    if any(lines) and all(_JSON_LINE.match(line) for line in lines if line.strip()):
        return "json"
    return None


def _fitted(terms: list[Terms], sentences: int) -> list[Terms] | None:
    """The terms, if they are for that many sentences. Empty lines may follow the last."""
    return terms[:sentences] if len(terms) >= sentences and not any(terms[sentences:]) else None


def read_terms(
    path: PathLike, sentences: int, text_name: PathLike, languages: Sequence[str] = ("", "")
) -> list[Terms]:
    """The terms for each of the `sentences` lines of `text_name`.

    Where the name does not give the layout, it is the one that has the right number of sentences.
    """
    lines = read_lines(path, languages[1])
    layout = _layout(path, lines)
    readings: dict[str, list[Terms]] = {}  # by what the file would have so many of
    if layout == "json":
        readings["record"] = _parse_json_lines(lines, path, languages)
    elif layout == "csv":
        rows = read_separated(path, languages[1]).rows
        readings["row"] = [_cleaned(cells, f"{path}, line {n}") for n, cells in rows]
    elif layout == "tabs" or any("\t" in line.strip() for line in lines):
        readings["line"] = _parse_tabs(lines, path)
    elif layout == "wat":
        readings[_WAT] = _parse_wat(lines, path)
    else:
        readings = {"line": _parse_tabs(lines, path), _WAT: _parse_wat(lines, path)}

    exact = [terms for terms in readings.values() if len(terms) == sentences]
    fitting = exact or [
        t for terms in readings.values() if (t := _fitted(terms, sentences)) is not None
    ]
    if fitting and all(terms == fitting[0] for terms in fitting):
        for number, terms in enumerate(fitting[0], 1):
            check_term_count(len(terms), f"{path}, sentence {number}")
        return fitting[0]

    if len(readings) > 1 and len(readings[_WAT]) < 2:
        del readings[_WAT]
    has = ", or ".join(counted(len(terms), unit) for unit, terms in readings.items())
    has += " in WAT's layout" * (_WAT in readings)
    advice = "Give one line for each sentence; leave it empty for a sentence with no terms."
    if fitting:
        advice = "Name it *.tsv for a line a sentence, or *.dic for WAT's layout."
    elif layout in ("json", "wat"):
        advice = "Each sentence needs its own, even if it has no terms."
    raise RtvError(f"{path} has {has} but {text_name} has {counted(sentences, 'line')}. {advice}")
