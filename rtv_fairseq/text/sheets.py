"""The rows of CSV, TSV and xlsx files, as text."""

import csv
import io
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import NamedTuple

from rtv_fairseq.errors import RtvError
from rtv_fairseq.text.files import PathLike, read_text

_SEPARATORS = "\t;,|"  # on a tie the first wins: a comma is the likeliest to be part of a term
_SAMPLE_CHARACTERS = 20_000
_MOST_COLUMNS = 200


class Row(NamedTuple):
    where: str
    cells: list[str]


def _separator(text: str) -> str:
    def rows_split(separator: str) -> int:
        sample = io.StringIO(text[:_SAMPLE_CHARACTERS], newline="")
        rows = csv.reader(sample, delimiter=separator, skipinitialspace=True)
        return sum(len([cell for cell in row if cell.strip()]) > 1 for row in rows)

    counts = {separator: rows_split(separator) for separator in _SEPARATORS}
    return next(s for s, count in counts.items() if count >= 0.8 * max(counts.values()))


def read_separated(path: PathLike) -> list[Row]:
    text = read_text(path)
    separator = _separator(text)

    def parse(quoting: int) -> list[Row]:
        lines = io.StringIO(text, newline="")
        reader = csv.reader(
            lines,
            delimiter=separator,
            skipinitialspace=True,
            strict=True,
            quoting=quoting,  # type: ignore[arg-type]
        )
        rows, line = [], 1
        try:
            for cells in reader:
                rows.append(Row(f"{path}, line {line}", [cell.strip() for cell in cells]))
                line = reader.line_num + 1
        except csv.Error as error:
            raise RtvError(
                f"{path}, line {line}: {error}. Close each quoted cell just before the separator, "
                "and double a quotation mark inside it."
            ) from None
        return rows

    try:
        return parse(csv.QUOTE_MINIMAL)
    except RtvError:
        if separator != "\t":
            raise
        return parse(csv.QUOTE_NONE)  # typed by hand: its quotation marks are text


def read_workbook(path: PathLike) -> list[list[Row]]:
    """The visible sheets. openpyxl refuses XML entities, since defusedxml is installed."""
    import openpyxl

    from rtv_fairseq.text.xml import read_zip

    def text(value: object) -> str:
        return "" if value is None else str(value).strip()

    sheets = []
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which do not matter here
            book = openpyxl.load_workbook(read_zip(path), read_only=True, data_only=True)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs store wrong ones
                rows = enumerate(sheet.iter_rows(values_only=True), 1)
                if sheet.sheet_state == "visible":
                    name = f"{path}, sheet {sheet.title!r}, row"
                    sheets.append(
                        [Row(f"{name} {n}", [*map(text, r[:_MOST_COLUMNS])]) for n, r in rows if r]
                    )
    except RtvError:
        raise
    except (zipfile.BadZipFile, zlib.error, LookupError, ValueError, SyntaxError, OSError) as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise RtvError(f"{path} is not a readable xlsx workbook ({cause}).") from None
    return sheets


def read_sheets(path: PathLike) -> list[list[Row]]:
    suffix = Path(path).suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise RtvError(f"{path}: this kind of workbook is not read. Save it as xlsx or CSV.")
    return read_workbook(path) if suffix in (".xlsx", ".xlsm") else [read_separated(path)]
