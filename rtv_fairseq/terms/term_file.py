"""Term files: tab-separated, CSV, WAT's layout and JSON Lines."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from rtv_fairseq.errors import RtvError, counted
from rtv_fairseq.limits import Listed, check_term_count, clean_terms
from rtv_fairseq.text.files import PathLike, read_lines
from rtv_fairseq.text.sheets import read_separated

Terms = list[Listed]

_LAYOUTS = {
    ".tsv": "tabs",
    ".csv": "csv",
    ".dic": "wat",
    ".jsonl": "json",
    ".ndjson": "json",
}
_WAT = "sentence"
_JSON_LINE = re.compile(r'\s*(\[\s*[]"]|\{\s*")')


def format_terms(sentences: Sequence[Sequence[Listed]]) -> Iterator[str]:
    """The lines of a term file: tab-separated, or JSON Lines if a term has alternatives."""
    if all(isinstance(term, str) for terms in sentences for term in terms):
        return ("\t".join(map(str, terms)) for terms in sentences)
    return (json.dumps(terms, ensure_ascii=False) for terms in sentences)


def _cleaned(terms: Sequence[str], where: str) -> Terms:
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


def _parse_json_lines(lines: list[str], path: PathLike) -> list[Terms]:
    """Each line is a list of terms, or an object with one under "terms". A term may be a list."""
    sentences = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        where = f"{path}, line {number}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise RtvError(f"{where}: this is not JSON ({getattr(error, 'msg', error)}).") from None
        if isinstance(record, dict):
            record = {key.lower(): value for key, value in record.items()}
            if "terms" not in record:
                raise RtvError(f'{where}: the object has no "terms".')
            record = record["terms"]
        sentences.append(_cleaned(record, where))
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


def read_terms(path: PathLike, sentences: int, text_name: PathLike) -> list[Terms]:
    """The terms for each of the `sentences` lines of `text_name`.

    Where the name does not give the layout, it is the one that has the right number of sentences.
    """
    lines = read_lines(path)
    layout = _layout(path, lines)
    readings: dict[str, list[Terms]] = {}  # by what the file would have so many of
    if layout == "json":
        readings["record"] = _parse_json_lines(lines, path)
    elif layout == "csv":
        readings["row"] = [_cleaned(cells, where) for where, cells in read_separated(path)]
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
