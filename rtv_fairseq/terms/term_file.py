"""Term files: tab-separated, WAT's layout and JSON Lines."""

import json
import re
from pathlib import Path

from rtv_fairseq.errors import RtvError, counted
from rtv_fairseq.limits import check_term_count, clean_terms
from rtv_fairseq.text.files import PathLike, read_lines

Terms = list[str]

_JSON_LINE = re.compile(r'\s*(\[\s*[]"]|\{\s*")')


def format_tabs(terms: Terms) -> str:
    return "\t".join(terms)


def _parse_tabs(lines: list[str], path: PathLike) -> list[Terms]:
    return [clean_terms(line.split("\t"), f"{path}, line {n}") for n, line in enumerate(lines, 1)]


def _parse_wat(lines: list[str], path: PathLike) -> list[Terms]:
    """One term a line; each empty line closes a sentence."""
    sentences: list[Terms] = [[]]
    for number, line in enumerate(lines, 1):
        if line.strip():
            sentences[-1] += clean_terms([line], f"{path}, line {number}")
            check_term_count(len(sentences[-1]), f"{path}, line {number}")
        else:
            sentences.append([])
    return sentences if sentences[-1] else sentences[:-1]


def _parse_json_lines(lines: list[str], path: PathLike) -> list[Terms]:
    """Each line is a list of terms, or an object with one under "terms"."""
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
        sentences.append(clean_terms(record, where))
    return sentences


def _looks_like_json(lines: list[str]) -> bool:
    return any(lines) and all(_JSON_LINE.match(line) for line in lines if line.strip())


def _wat_sentences(lines: list[str]) -> int | None:
    """How many sentences the lines hold in WAT's layout; None if they cannot be in it."""
    closed = sum(not line.strip() for line in lines)
    if any("\t" in line.strip() for line in lines):
        return None
    return closed + bool(lines and lines[-1].strip())


def read_terms(path: PathLike, sentences: int, text_name: PathLike) -> list[Terms]:
    """The terms for each of the `sentences` lines of `text_name`.

    The file's name gives its layout: `.jsonl`, `.dic` anywhere in it for WAT's, `.tsv` or
    `.rtv` for tabs. Under any other name, it is the layout that gives the right number.
    """
    lines = read_lines(path)
    suffixes = {suffix.lower() for suffix in Path(path).suffixes}
    but = f"but {text_name} has {counted(sentences, 'line')}."
    named_wat, named_tabs = ".dic" in suffixes, bool(suffixes & {".tsv", ".rtv"})

    if suffixes & {".jsonl", ".ndjson", ".json"} or (not named_tabs and _looks_like_json(lines)):
        terms = _parse_json_lines(lines, path)
        if len(terms) != sentences:
            raise RtvError(
                f"{path} has {counted(len(terms), 'record')} {but} "
                "Give one for each sentence, and [] for a sentence with no terms."
            )
        return terms

    as_wat = _wat_sentences(lines)
    # Both layouts fit only where they agree: a WAT file with a term has more lines than sentences,
    # unless its one term is on the last line.
    if len(lines) == sentences and not (named_wat and as_wat is not None):
        return _parse_tabs(lines, path)
    if as_wat == sentences and not named_tabs:
        return _parse_wat(lines, path)
    has = counted(len(lines), "line")
    if as_wat is not None and (named_wat or as_wat == sentences or (as_wat > 1 and not named_tabs)):
        has += f", or {counted(as_wat, 'sentence')} in WAT's layout (name it *.dic),"
    raise RtvError(
        f"{path} has {has} {but} Give one line for each sentence; "
        "leave it empty for a sentence with no terms."
    )
