"""Finding a sheet's source and target columns: by its header, or else by what they hold."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rtv_fairseq.errors import RtvError
from rtv_fairseq.text.sheets import Row
from rtv_fairseq.text.words import base_language, fold, has_unspaced_letters, uses_spaces

_HEADER_ROWS = 30
_SAMPLE_ROWS = 500
_LANGUAGE_NAMES = {
    "ja": "japanese 日本語 和文 和名 日 和",
    "en": "english 英語 英文 英名 英訳 英",
    "zh": "chinese 中国語 中文",
    "ko": "korean 韓国語 한국어",
    "de": "german ドイツ語 deutsch",
    "fr": "french フランス語 français",
    "es": "spanish スペイン語 español",
    "it": "italian イタリア語 italiano",
    "pt": "portuguese ポルトガル語 português",
    "ru": "russian ロシア語 русский",
}
_SOURCE_NAMES = {"source", "src", "original", "原文", "原語"}
_TARGET_NAMES = {"target", "tgt", "translation", "訳語", "訳文", "訳", "対訳", "翻訳"}
_PLAIN_NAMES = {"term", "terms", "word", "text", "language", "用語", "単語", "名称", "名", "表記"}
_QUALIFIER = re.compile(r"\(.*\)|(?<=^[a-z]{2})[-_][a-z]{2,4}$|(?<=\S)(?:用語|名称|表記)$")


class Columns(NamedTuple):
    source: int
    target: int
    first_row: int  # 0 where there is no header


def _label(cell: str) -> set[str]:
    """`{"japanese"}` for `Japanese term`, `Term (Japanese)` and `Japanese (Japan)`."""
    for text in (_QUALIFIER.sub("", fold(cell)), fold(cell)):
        if words := set(re.findall(r"[^\W_]+", text)) - _PLAIN_NAMES:
            return words
    return set()


def _named(cells: Sequence[str], language: str, role_names: set[str]) -> list[int]:
    """The columns named for the language or, if there is none, for the role."""
    code = base_language(language)
    names = set(_LANGUAGE_NAMES.get(code, "").split())
    by_language, by_role = [], []
    for i, cell in enumerate(cells):
        label = _label(cell)
        languages = label - _SOURCE_NAMES - _TARGET_NAMES
        if languages and all(word in names or base_language(word) == code for word in languages):
            by_language.append(i)
        elif label and label <= role_names:
            by_role.append(i)
    return by_language or by_role


def _names_a_language(cell: str) -> bool:
    return any(_named([cell], code, set()) for code in _LANGUAGE_NAMES)


def _by_header(rows: Sequence[Row], source_lang: str, target_lang: str) -> Columns | None:
    for number, (where, cells) in enumerate(rows[:_HEADER_ROWS]):
        sources = _named(cells, source_lang, _SOURCE_NAMES)
        targets = _named(cells, target_lang, _TARGET_NAMES)
        plain = [i for i, cell in enumerate(cells) if fold(cell) in _PLAIN_NAMES]
        sources = [i for i in sources if i not in targets] or plain[:1]
        named = [cell for cell in cells if _names_a_language(cell)]
        if number == 0 and len(named) > 1 and bool(sources) != bool(targets):
            missing = target_lang if sources else source_lang
            raise RtvError(f"{where}: the header has no column for {missing}.")
        if sources and targets:
            if len(targets) > 1:
                names = " and ".join(repr(cells[i]) for i in targets)
                raise RtvError(
                    f"{where}: {names} could each be the translation. Rename all but one."
                )
            return Columns(sources[0], targets[0], number + 1)
    return None


def _by_content(rows: Sequence[Row], source_lang: str, target_lang: str) -> Columns | None:
    """The first two columns of words; where the scripts differ, the first in each script."""
    filled = [row.cells for row in rows if sum(map(bool, row.cells)) > 1][:_SAMPLE_ROWS]
    worded, unspaced = [], set()
    for i in range(max(map(len, filled), default=0)):
        cells = [row[i] for row in filled if i < len(row) and any(map(str.isalpha, row[i]))]
        identifiers = sum(bool(re.fullmatch(r"[A-Za-z]+[-_]?\d+", cell)) for cell in cells)
        if 2 * len(cells) >= len(filled) and not 1 < identifiers >= len(filled) - 1:
            worded.append(i)
            if 2 * sum(map(has_unspaced_letters, cells)) >= len(cells):
                unspaced.add(i)
    if len(worded) < 2:
        return None
    if uses_spaces(source_lang) != uses_spaces(target_lang) and set() < unspaced < set(worded):
        pair = min(unspaced), min(set(worded) - unspaced)
        return Columns(*(pair[::-1] if uses_spaces(source_lang) else pair), 0)
    return Columns(worded[0], worded[1], 0)


def find_columns(rows: Sequence[Row], source_lang: str, target_lang: str) -> Columns | None:
    return _by_header(rows, source_lang, target_lang) or _by_content(rows, source_lang, target_lang)
