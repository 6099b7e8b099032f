"""A glossary's entries, from a file of any kind that we read."""

import logging
from pathlib import Path

from rtv_fairseq.errors import RtvError, counted
from rtv_fairseq.glossary.columns import Columns, find_columns
from rtv_fairseq.glossary.entry import Entry
from rtv_fairseq.text.files import PathLike
from rtv_fairseq.text.sheets import Row, read_sheets

logger = logging.getLogger(__name__)


def _sheet_entries(rows: list[Row], columns: Columns) -> list[Entry]:
    entries, untranslated = [], []
    for where, cells in rows[columns.first_row :]:
        source, target = (cells[i] if i < len(cells) else "" for i in columns[:2])
        if source and target:
            entries.append(Entry.of(source, target, where))
        elif source and (entries or columns.first_row):  # before any entry, it is a title
            untranslated.append(where)
    if untranslated:
        rows_left_out = counted(len(untranslated), "row")
        logger.warning("%s: no translation. Left out %s like it.", untranslated[0], rows_left_out)
    return entries


def read_entries(path: PathLike, source_lang: str, target_lang: str) -> list[Entry]:
    if {suffix.lower() for suffix in Path(path).suffixes} & {".tbx", ".xml"}:
        from rtv_fairseq.glossary.tbx import read_tbx

        return read_tbx(path, source_lang, target_lang)
    sheets = [[row for row in sheet if any(row.cells)] for sheet in read_sheets(path)]
    found = [(rows, c) for rows in sheets if (c := find_columns(rows, source_lang, target_lang))]
    if not found:
        raise RtvError(
            f"{path} has no two columns of terms. Give {source_lang} and {target_lang} side by "
            "side, separated by tabs, commas or semicolons."
        )
    # Beside a sheet with a header, one without is more likely notes than terms.
    found = [(rows, columns) for rows, columns in found if columns.first_row] or found
    entries = [entry for rows, columns in found for entry in _sheet_entries(rows, columns)]
    if not entries:
        raise RtvError(f"{path} has a header but no entries.")
    return entries
