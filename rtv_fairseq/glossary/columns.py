"""Finding a sheet's columns: as the user names them, by its header, or else by what they hold."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, dropwhile, islice
from typing import NamedTuple

from rtv_fairseq.errors import RtvError
from rtv_fairseq.glossary import headers
from rtv_fairseq.glossary.headers import language_named, role_named
from rtv_fairseq.glossary.status import FORBIDDEN, PREFERRED, status_of
from rtv_fairseq.text.sheets import Row, Sheet
from rtv_fairseq.text.words import base_language, fold, has_unspaced_letters, uses_spaces

_HEADER_ROWS, _SAMPLE_ROWS = 30, 500
_REMEDY = "Head two columns with their languages, or give --columns SOURCE,TARGET."
_IDENTIFIER = re.compile(r"[A-Za-z]+[-_]?\d+")
_LANGUAGE_CODE = re.compile(r"(?i)[a-z]{2}(?:[-_][a-z]{2,4})?")
_WORD_CLASS = re.compile(r"(?i)(?:proper )?noun|verb|adj(?:ective)?|adv(?:erb)?|[nv]\.?|.{1,4}詞")
_ATTRIBUTE_ROLES = (headers.STATUS, headers.FLAGS, FORBIDDEN, PREFERRED)

Attribute = tuple[int, str]  # a column that says how a translation may be used, and its role


class Columns(NamedTuple):
    sources: list[int]  # several hold synonyms
    targets: dict[int, list[Attribute]]
    header: Sequence[str] = ()
    first_row: int = 0  # the number of the first that may hold an entry
    languages: int | None = None  # the first of two that name each row's languages, as in DeepL's
    concept: int | None = None  # rows with the same value here are one entry

    def described(self) -> str:
        def named(columns: Iterable[int]) -> str:
            return ", ".join(repr(self.header[i]) if self.header else str(i + 1) for i in columns)

        return f"column {named(self.sources)} as the source and {named(self.targets)} as the target"


def _with_attributes(
    sources: list[int], targets: list[int], row: Row, named: Sequence[int]
) -> Columns:
    """Where each language has attributes of its own, they follow its column."""
    number, header = row
    roles = list(map(role_named, header))
    attributes = [(i, role) for i, role in enumerate(roles) if role and role in _ATTRIBUTE_ROLES]
    own: dict[int, list[Attribute]] = {}
    for target in targets:
        end = min((i for i in named if i > target), default=len(header))
        own[target] = [
            (i, role) for i, role in attributes if target < i < end or roles.count(role) == 1
        ]
    concept = roles.index(headers.CONCEPT) if headers.CONCEPT in roles else None
    return Columns(sources, own, header, number + 1, concept=concept)


def _synonyms(columns: list[int], header: Sequence[str], language: str) -> list[int]:
    """Of `en-US` and `en-GB`, only the one that was asked for."""
    exact = [i for i in columns if fold(header[i]).replace("_", "-") == fold(language)]
    return exact or columns


def _by_header(sheet: str, rows: Sequence[Row], languages: tuple[str, str]) -> Columns | None:
    for number, cells in rows[:_HEADER_ROWS]:
        roles = list(map(role_named, cells))
        # memoQ adds a region to a language's name, and follows each term with its flags.
        names = [
            cell.partition("_")[0] if following == headers.FLAGS else cell
            for cell, following in zip(cells, [*roles[1:], None], strict=True)
        ]
        codes = [language_named(name, *languages) for name in names]
        sources, targets = (
            [i for i, code in enumerate(codes) if code == base_language(language)]
            or [i for i, role in enumerate(roles) if role == wanted]
            for language, wanted in zip(languages, (headers.SOURCE, headers.TARGET), strict=True)
        )
        plain = [i for i, role in enumerate(roles) if role == headers.PLAIN]
        sources = [i for i in sources if i not in targets] or plain[:1]
        known = len(set(codes) - {None}) + (bool(sources) and FORBIDDEN in roles)
        if number == rows[0][0] and known > 1 and not (sources and targets):
            missing = languages[1] if sources else languages[0]
            raise RtvError(f"{sheet} {number}: the header has no column for {missing}.")
        if sources and targets:
            pair = sources[0], targets[0]
            below = [row for at, row in rows if at > number and len(row) > max(pair)]
            if below and all(row[i] == cells[i] for row in below for i in pair):
                raise RtvError(f"{sheet} {number}: every row names its languages. {_REMEDY}")
            targets = _synonyms(targets, cells, languages[1])
            if len({cells[i] for i in targets}) > 1:
                either = " and ".join(repr(cells[i]) for i in targets)
                raise RtvError(
                    f"{sheet} {number}: {either} could each be the translation. {_REMEDY}"
                )
            sources = [i for i in sources if cells[i] == cells[sources[0]]]
            named = [i for i, code in enumerate(codes) if code]
            return _with_attributes(sources, targets, (number, cells), named + sources + targets)
    return None


def _by_row_languages(rows: Sequence[Row]) -> Columns | None:
    """DeepL's layout, which has no header, though a title may stand above it."""

    def has_codes(row: Row) -> bool:
        return len(row[1]) > 3 and all(map(_LANGUAGE_CODE.fullmatch, row[1][2:4]))

    entries = [row for row in dropwhile(lambda row: not has_codes(row), rows) if any(row[1][1:])]
    is_most = 2 * len(entries) >= sum(any(cells[1:]) for _, cells in rows)
    if entries and is_most and all(map(has_codes, entries)) and not role_named(entries[0][1][0]):
        return Columns([0], {1: []}, first_row=entries[0][0], languages=2)
    return None


def _holds_terms(cells: list[str], rows: int) -> bool:
    worded = [cell for cell in cells if any(map(str.isalpha, cell))]
    identifiers = sum(map(bool, map(_IDENTIFIER.fullmatch, worded)))
    numbers_the_rows = identifiers > 1 and identifiers >= rows - 1  # a heading may be among them
    return 2 * len(worded) >= rows and not numbers_the_rows


def _by_content(sheet: str, rows: Sequence[Row], languages: tuple[str, str]) -> Columns | None:
    """The one column of terms for each language. Sparse ones are notes, beside full ones."""
    filled = [cells for _, cells in rows if sum(map(bool, cells)) > 1]
    width = max(map(len, filled), default=0)
    columns = {i: [row[i] for row in filled if i < len(row) and row[i]] for i in range(width)}
    worded = [i for i, cells in columns.items() if _holds_terms(cells, len(filled))]
    statuses = [i for i in columns if i > 1 and columns[i] and all(map(status_of, columns[i]))]
    extra = [
        i
        for i in worded[2:]
        if i in statuses
        or len(columns[i]) < 0.8 * len(filled)
        or all(map(_WORD_CLASS.fullmatch, columns[i]))
    ]
    if len(worded := [i for i in worded if i not in extra]) < 2:
        return None
    sides = [worded[:1], worded[1:]] if len(worded) == 2 else [worded, worded]
    unspaced = [
        i for i in worded if 2 * sum(map(has_unspaced_letters, columns[i])) >= len(columns[i])
    ]
    spaced = [i for i in worded if i not in unspaced]
    if uses_spaces(languages[0]) != uses_spaces(languages[1]) and unspaced and spaced:
        sides = [spaced if uses_spaces(language) else unspaced for language in languages]
    for language, side in zip(languages, sides, strict=True):
        if len(side) > 1:
            either = " and ".join(f"{i + 1} ({columns[i][0]!r})" for i in side)
            raise RtvError(
                f"{sheet} {rows[0][0]}: columns {either} could each be {language}. {_REMEDY}"
            )
    return Columns(
        sides[0], {sides[1][0]: [(i, headers.STATUS) for i in statuses if i not in worded]}
    )


def _as_named(
    sheet: str, rows: Sequence[Row], names: Sequence[str | int], languages: tuple[str, str]
) -> Columns | None:
    """Each name is a heading, or a number from 1. A third is the status."""
    if not 2 <= len(names) <= 3:
        raise RtvError("--columns takes SOURCE,TARGET or SOURCE,TARGET,STATUS.")
    for row in rows[:_HEADER_ROWS]:
        headings = {fold(cell): i for i, cell in reversed(list(enumerate(row[1])))}
        wanted = [fold(str(name)).strip() for name in names]
        found = [int(n) - 1 if n.isdecimal() and int(n) else headings.get(n, -1) for n in wanted]
        if min(found) < 0 or max(found) >= len(row[1]):
            continue
        cell = row[1][found[1]]
        is_header = (
            not all(map(str.isdecimal, wanted))
            or language_named(cell, *languages)
            or role_named(cell)
        )
        named = [i for i, cell in enumerate(row[1]) if language_named(cell, *languages)]
        columns = Columns(found[:1], {found[1]: []})
        columns = _with_attributes(found[:1], found[1:2], row, named) if is_header else columns
        return (
            columns._replace(targets={found[1]: [(found[2], headers.STATUS)]})
            if found[2:]
            else columns
        )
    return None


def find_columns(
    sheet: Sheet, languages: tuple[str, str], names: Sequence[str | int] = ()
) -> tuple[Columns, Iterable[Row]] | None:
    """With the rows that have anything in them, from the first that may hold an entry."""
    rows = (row for row in sheet.rows if any(row[1]))
    sample = list(islice(rows, _SAMPLE_ROWS))
    if names:
        columns = _as_named(sheet.name, sample, names, languages)
    else:
        unheaded = _by_row_languages(sample)
        above = [row for row in sample if not unheaded or row[0] < unheaded.first_row]
        columns = _by_header(sheet.name, above, languages) or unheaded
        columns = columns or _by_content(sheet.name, sample, languages)
    if not columns:
        return None
    return columns, chain((row for row in sample if row[0] >= columns.first_row), rows)
