"""A glossary's entries, from a file of any kind that we read."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby

from rtv_fairseq.errors import RtvError, counted
from rtv_fairseq.glossary import headers
from rtv_fairseq.glossary.columns import Attribute, Columns, find_columns
from rtv_fairseq.glossary.entry import Entry, is_clean
from rtv_fairseq.glossary.status import ADMITTED, FORBIDDEN, status_of, strictest, truth_of
from rtv_fairseq.text.files import PathLike, read_lines, suffix_of
from rtv_fairseq.text.sheets import Row, Sheet, read_sheets
from rtv_fairseq.text.words import base_language

logger = logging.getLogger(__name__)

_FORBIDDING_FLAG = re.compile("(?i)nonterm|forbidden")
_BETWEEN_FORBIDDEN = re.compile(r"\s*[;；、|\n]\s*")


def _utx_sheet(path: PathLike, languages: tuple[str, str]) -> Sheet:
    """Its header is a comment that has the fields, such as `#src:ja` or `#term:ja`."""
    rows: list[Row] = []
    for number, line in enumerate(read_lines(path, *languages), 1):
        is_header = not rows and re.match(r"#\s*(?:src|term)\b[^\t]*\t", line)
        if is_header or not line.startswith("#"):
            cells = (re.sub(r"^(?:#\s*)?(?:src|tgt|term):", "", line) if is_header else line).split(
                "\t"
            )
            cells = (
                [re.sub("^(?:src|tgt|term):", "", cell) for cell in cells] if is_header else cells
            )
            rows.append((number, [cell.strip() for cell in cells]))
    return Sheet(f"{path}, line", rows)


def _statuses(cells: list[str], attributes: list[Attribute], where: str) -> tuple[str, list[str]]:
    """A translation's status, and any other translations that its row forbids."""
    statuses, forbidden = [], []
    for column, role in attributes:
        cell = cells[column]
        if role == headers.FLAGS:
            statuses += [FORBIDDEN] * bool(_FORBIDDING_FLAG.search(cell))
        elif role == headers.STATUS:
            if not (status := status_of(cell)):
                raise RtvError(
                    f"{where}: the status {cell!r} is not known. "
                    "Use approved, admitted or forbidden."
                )
            statuses.append(status)
        elif (is_so := truth_of(cell)) is None and role == FORBIDDEN:
            forbidden += _BETWEEN_FORBIDDEN.split(cell)
        elif is_so:
            statuses.append(role)
    return strictest(statuses), forbidden


def _in_our_direction(rows: Iterable[Row], at: int, languages: tuple[str, str]) -> Iterator[Row]:
    wanted = list(map(base_language, languages))
    return (row for row in rows if list(map(base_language, row[1][at : at + 2])) == wanted)


def _with_concepts_sources(rows: Iterable[Row], concept: int, source: int) -> Iterator[Row]:
    """A row for each source of an entry with each of its translations."""
    for identifier, group in groupby(rows, lambda row: row[1][concept]):
        same = list(group)
        sources = dict.fromkeys(cells[source] for _, cells in same if cells[source])
        for number, cells in same:
            for text in sources if identifier else [cells[source]]:
                yield number, [*cells[:source], text, *cells[source + 1 :]]


def _sheet_entries(
    sheet: Sheet, columns: Columns, rows: Iterable[Row], languages: tuple[str, str]
) -> Iterator[Entry]:
    attributes = (column for own in columns.targets.values() for column, _ in own)
    width = max(*columns.sources, *columns.targets, *attributes, columns.concept or 0) + 1
    rows = (row if len(row[1]) >= width else (row[0], row[1] + [""] * width) for row in rows)
    if columns.languages:
        rows = _in_our_direction(rows, columns.languages, languages)
    if columns.concept is not None:
        rows = _with_concepts_sources(rows, columns.concept, columns.sources[0])
    untranslated, has_begun = [], bool(columns.first_row)  # before any entry, it is a title
    pairs = [(s, t, own) for s in columns.sources for t, own in columns.targets.items()]
    for number, cells in rows:
        is_translated = False
        for source_column, target_column, own in pairs:
            source, target = cells[source_column], cells[target_column]
            if source and target and not own and is_clean(target) and "\n" not in source:
                yield Entry(source, target)
            elif source:
                where = f"{sheet.name} {number}"
                if any(
                    sheet.separator and "\n" in c and sheet.separator in c for c in (source, target)
                ):
                    raise RtvError(
                        f"{where}: a quotation mark opens here and runs over other rows."
                    )
                status, forbidden = _statuses(cells, own, where) if own else (ADMITTED, [])
                yield from [Entry.of(source, target, where, status)] * bool(target)
                yield from (Entry.of(source, text, where, FORBIDDEN) for text in forbidden)
            is_translated |= bool(source and target)
        has_begun |= is_translated
        if (
            has_begun
            and not is_translated
            and cells[columns.sources[0]]
            and columns.concept is None
        ):
            untranslated.append(number)
    if untranslated:
        left_out = counted(len(untranslated), "row")
        logger.warning(
            "%s %d: no translation. Left out %s like it.", sheet.name, untranslated[0], left_out
        )


def _from_sheets(
    path: PathLike, languages: tuple[str, str], names: Sequence[str | int]
) -> tuple[Iterator[Entry], str]:
    sheets = (
        [_utx_sheet(path, languages)]
        if suffix_of(path) == ".utx"
        else read_sheets(path, *languages)
    )
    found, doubts = [], []
    for sheet in sheets:
        try:
            found += [(sheet, *each) for each in [find_columns(sheet, languages, names)] if each]
        except RtvError as doubt:
            doubts.append(doubt)
    # Beside a sheet with a header, one without is more likely notes than terms.
    headed = [each for each in found if each[1].header]
    if doubts and (not headed or any("could each be the" in str(doubt) for doubt in doubts)):
        raise doubts[0]
    if not found and names:
        raise RtvError(f"{path} has no columns {', '.join(map(str, names))}.")
    if not found:
        raise RtvError(
            f"{path} has no two columns of terms. Give {' and '.join(languages)} side by "
            "side, separated by tabs, commas or semicolons."
        )
    entries = chain(*(_sheet_entries(*each, languages) for each in headed or found))
    if not (first := next(entries, None)):
        raise RtvError(f"{path} has no entries from {' to '.join(languages)}.")
    return chain([first], entries), (headed or found)[0][1].described()


def read_entries(
    path: PathLike, source_lang: str, target_lang: str, columns: Sequence[str | int] = ()
) -> tuple[Iterable[Entry], str]:
    """The entries, to be read once, and where in the file they come from."""
    by_language = f"its {source_lang} and {target_lang} terms"
    if (suffix := suffix_of(path)) in (".tbx", ".xml", ".tbxm"):
        from rtv_fairseq.glossary.termbases import read_termbase

        return read_termbase(path, source_lang, target_lang), by_language
    if suffix == ".tmx":
        from rtv_fairseq.documents.bilingual import read_pairs

        return [Entry.of(*pair) for pair in read_pairs(path, source_lang, target_lang)], by_language
    if suffix in (".sdltb", ".mtb"):
        raise RtvError(f"{path} is a tool's own database. Export it as XML, TBX, xlsx or CSV.")
    return _from_sheets(path, (source_lang, target_lang), columns)
