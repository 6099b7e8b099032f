"""The rows of CSV, TSV and xlsx files, as text."""

import csv
import io
import logging
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from rtv_fairseq.errors import RtvError, counted
from rtv_fairseq.text.cell_formats import as_shown
from rtv_fairseq.text.files import PathLike, read_text, suffix_of

logger = logging.getLogger(__name__)

_SEPARATORS = "\t;,|"  # on a tie the first wins: a comma is the likeliest to be part of a term
_SAMPLE_CHARACTERS = 20_000
_MOST_COLUMNS = 200

Row = tuple[int, list[str]]  # its number, and its cells


class Sheet(NamedTuple):
    name: str  # with a row's number after it, this names the row
    rows: Iterable[Row]  # they may be read only once
    separator: str = ""


def _separator(text: str) -> str:
    """Of those that split nearly the most rows, one that mostly has no space after it."""
    sample = text[:_SAMPLE_CHARACTERS]

    def rows_split(separator: str) -> list[int]:
        """The line on which each ends."""
        rows = csv.reader(
            io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True
        )
        return [rows.line_num for row in rows if sum(bool(cell.strip()) for cell in row) > 1]

    def tight(separator: str) -> bool:
        return 2 * len(re.findall(f"(?m)^.*[{separator}][^ \r\n]", sample)) > len(split[separator])

    split = {separator: rows_split(separator) for separator in _SEPARATORS}
    likely = [s for s, rows in split.items() if len(rows) >= 0.8 * max(map(len, split.values()))]
    likely.sort(key=lambda separator: split[separator][:1])  # a header has the right one alone
    return next(filter(tight, likely), likely[0])


def _rows(text: str, separator: str, quoting: Any, path: PathLike) -> Iterator[Row]:
    lines = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))
    reader = csv.reader(
        lines, delimiter=separator, skipinitialspace=True, strict=True, quoting=quoting
    )
    line = 1
    try:
        for cells in reader:
            yield line, list(map(str.strip, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise RtvError(
            f"{path}, line {line}: {error}. Close each quoted cell just before the separator, "
            "and double a quotation mark inside it."
        ) from None


def read_separated(path: PathLike, *languages: str) -> Sheet:
    text = read_text(path, *languages)
    separator, quoting = _separator(text), csv.QUOTE_MINIMAL
    if separator == "\t" and '"' in text:
        try:
            sum(1 for _ in _rows(text, separator, quoting, path))
        except RtvError:
            quoting = csv.QUOTE_NONE  # typed by hand: its quotation marks are text
    return Sheet(f"{path}, line", _rows(text, separator, quoting, path), separator)


def _shown_rows(sheet: Any, name: str) -> Iterator[Row]:
    from openpyxl.cell.read_only import EMPTY_CELL
    from openpyxl.utils.escape import unescape

    unread = []
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = []
        for cell in cells[:_MOST_COLUMNS]:
            if cell is EMPTY_CELL or cell.value is None:
                row.append("")
            elif isinstance(cell.value, str) and cell.data_type != "e":
                row.append(unescape(cell.value).strip())
            elif (shown := as_shown(cell.value, cell.number_format)) is not None:
                row.append(shown.strip())
            else:
                row.append("")
                unread.append(f"{name} {number}: {cell.value} is an error, or has a rare format.")
        yield number, row
    if unread:
        logger.warning("%s Left out %s like it.", unread[0], counted(len(unread), "cell"))


def read_workbook(path: PathLike) -> list[Sheet]:
    """The visible sheets. openpyxl refuses XML entities, since defusedxml is installed."""
    import openpyxl

    from rtv_fairseq.text.xml import checked_zip, read_limited

    sheets = []
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which do not matter here
            book = openpyxl.load_workbook(
                checked_zip(read_limited(path), path), read_only=True, data_only=True
            )
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs store wrong ones
                if sheet.sheet_state == "visible":
                    name = f"{path}, sheet {sheet.title!r}, row"
                    sheets.append(Sheet(name, list(_shown_rows(sheet, name))))
    except RtvError:
        raise
    except (zipfile.BadZipFile, zlib.error, LookupError, ValueError, SyntaxError, OSError) as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise RtvError(f"{path} is not a readable xlsx workbook ({cause}).") from None
    return sheets


def read_sheets(path: PathLike, *languages: str) -> list[Sheet]:
    if (suffix := suffix_of(path)) in (".xls", ".ods", ".numbers"):
        raise RtvError(f"{path}: this kind of workbook is not read. Save it as xlsx or CSV.")
    return (
        read_workbook(path) if suffix in (".xlsx", ".xlsm") else [read_separated(path, *languages)]
    )
