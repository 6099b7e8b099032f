"""Numerals in Japanese text, each with its counter."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from rtv_fairseq.protected.japanese_counters import COUNTERS, IDIOMS_OF_ONE, UNITS, era_starts
from rtv_fairseq.protected.literals import SIGN, UNIT
from rtv_fairseq.text.words import Span, morphemes

_KANJI = "〇一二三四五六七八九十百千"
_MYRIADS = {"": 1, "万": 10**4, "億": 10**8, "兆": 10**12}
_DIGITS = r"[0-9]{1,24}(?:,[0-9]{3}){0,7}(?:\.[0-9]{1,24})?"
_NUMBER = (
    rf"(?:{_DIGITS}(?: ?[十百千万億兆])?|[{_KANJI}][万億兆]?)"
    rf"(?:(?<![0-9])[{_KANJI}]|[万億兆]|(?<=[十百千万億兆]){_DIGITS}){{0,24}}"
)
_UNIT = "|".join(sorted(UNITS, key=len, reverse=True))
_NUMERAL = re.compile(
    rf"(?=[-−+±0-9{_KANJI}元第午マ])(?<![A-Za-z0-9_$#¥€£{{{_KANJI}万億兆])"
    r"(?:(?<![A-Za-z0-9%}][-‐./:,+=×])|(?![0-9]))(?<![^0-9]%)"
    rf"(?P<prefix>第|午[前後])? ?(?P<sign>{SIGN}|マイナス)?"
    rf"(?P<low>{_NUMBER}|元(?=年))(?: ?[-−–~〜～] ?(?P<high>{_NUMBER}))?"
    rf"(?: ?(?P<symbol>{UNIT}))?"
    rf"(?![-‐./:,+=×]?[A-Za-z0-9_%°℃]|[{_KANJI}万億兆](?<![0-9].))(?: ?(?P<unit>{_UNIT}))?"
)
_IN_MYRIADS = re.compile("([^万億兆]+)([万億兆]?)")
_KANJI_RUN = re.compile(f"[{_KANJI}万億兆]+")
# Such as 二三 "two or three", 数十 "dozens" and 十数 "ten-odd".
_VAGUE = re.compile("一二|二三|三四|四五|五六|六七|七八|八九")
_CONTEXT = 8  # characters on each side that MeCab is given
_OTHER_NUMBER_WORDS = re.compile("[両双対倍]|ふた|ダブル|ツイン|ペア")


class Numeral(NamedTuple):
    span: Span  # with its prefix, era and unit
    figures: Span  # its sign and its amounts alone
    amounts: tuple[Decimal, ...]
    digits: str  # the one amount as typed, if that is in plain digits
    sign: str
    prefix: str
    unit: str
    era_start: int | None
    symbol: str  # a unit in Latin letters, as in 3万km


def _coefficient(text: str) -> Decimal:
    if text.isascii():
        return Decimal(text)
    import kanjize

    return Decimal(kanjize.kanji2number(text))


def _amount(text: str) -> Decimal:
    """Raises ValueError if it is no number. kanjize would take 1.15億 through a float."""
    if text == "元":
        return Decimal(1)
    parts = _IN_MYRIADS.findall(text.replace(",", "").replace(" ", ""))
    scales = [_MYRIADS[myriad] for _, myriad in parts]
    if scales != sorted(set(scales), reverse=True):
        raise ValueError(text)
    if scales == [1]:
        return _coefficient(parts[0][0])
    total = sum(_coefficient(part) * scale for (part, _), scale in zip(parts, scales, strict=True))
    return Decimal(f"{Decimal(total).normalize():f}")


def _amounts(low: str, high: str | None) -> tuple[Decimal, ...]:
    if high is None:
        return (_amount(low),)
    # In 3〜5万, the myriad holds for both ends.
    if high[-1] in _MYRIADS and low[-1] not in _MYRIADS and _amount(low + high[-1]) < _amount(high):
        low += high[-1]
    return _amount(low), _amount(high)


def _era_before(text: str, start: int) -> tuple[int, int] | None:
    """Where the name of an era starts, and its first year."""
    end = start - (text[start - 1 : start] == " ")
    if end >= 2 and "一" <= text[end - 1] <= "鿿":
        for length in (4, 2):
            if (first_year := era_starts().get(text[max(end - length, 0) : end])) is not None:
                return max(end - length, 0), first_year
    return None


def _words_at(text: str, start: int, end: int) -> list[tuple[Span, str]]:
    """The spans and subclasses of the words that overlap a span, and of the next one."""
    offset = max(start - _CONTEXT, 0)
    words = morphemes(text[offset : end + _CONTEXT])
    placed = (((a + offset, b + offset), subclass) for (a, b), _, subclass, _ in words)
    return [(span, subclass) for span, subclass in placed if span[1] > start and span[0] <= end]


def _is_a_unit(text: str, unit: str, end: int) -> bool:
    """Whether the unit before `end` is not the start of a longer word, as in 3分割."""
    following = text[end : end + 1]
    if "ァ" <= unit[-1] <= "ー":
        return not ("ァ" <= following <= "ヺ" or following == "ー")
    if unit in "年月つ" or not ("一" <= following <= "鿿" or following == "り"):
        return True
    return following in "間目半引" or any(b == end for (_, b), _ in _words_at(text, end - 1, end))


def _counts(text: str, match: re.Match[str], unit: str) -> bool:
    """Whether kanji are a number here, and not part of a word such as 九州 or 一般."""
    start, end = match.start("low"), max(match.end("low"), match.end("high"))
    kanji = text[start:end]
    if text[start - 1 : start] in ("数", "何", "幾") or text[end : end + 1] == "数":
        return False
    if kanji == "一" and not match["prefix"] and (not unit or unit in IDIOMS_OF_ONE):
        return False
    if _VAGUE.search(kanji) and not ("〇" in kanji or len(kanji) > 3):
        return False
    words = _words_at(text, start, end)
    if all(subclass == "数" for (first, _), subclass in words if first < end):
        has_a_suffix = any(first == end and subclass == "接尾" for (first, _), subclass in words)
        is_counted = has_a_suffix and text.startswith(COUNTERS, end)
        return bool(unit or match["prefix"] or is_counted or len(kanji) > 1)
    # IPADIC has some numbers with their counters as words of their own, such as 三つ and 七月.
    return bool(unit) and words[0] in (((start, match.end()), s) for s in ("一般", "副詞可能"))


def _follows_a_date(text: str, start: int) -> bool:
    return bool(re.search(f"[0-9{_KANJI}元][年月時]$", text[max(start - 2, 0) : start]))


def numerals(text: str) -> Iterator[Numeral]:
    """Those of narrowed text, but for digits that belong to a longer token, such as 1.2.3."""
    for match in _NUMERAL.finditer(text):
        (start, end), low, unit = match.span(), match["low"], match["unit"] or ""
        symbol = match["symbol"] or ""
        figures_end = max(map(match.end, ("low", "high", "symbol")))
        if unit and (symbol or not _is_a_unit(text, unit, end)):
            unit, end = "", figures_end
        try:
            amounts = _amounts(low, match["high"])
        except ValueError:
            continue
        may_be_in_era = amounts[-1] < 100 and (
            unit in ("年", "年間") or text[end : end + 1] == "（"
        )
        era = _era_before(text, start) if may_be_in_era else None
        if not (
            era
            or any(map(str.isdigit, low))
            or (unit in ("月", "日", "分") and _follows_a_date(text, start))
            or (low != "元" and _counts(text, match, unit or symbol))
        ):
            continue
        yield Numeral(
            (era[0] if era else start, end),
            (match.start("sign") if match["sign"] else match.start("low"), figures_end),
            amounts,
            low if low.isascii() and not match["high"] else "",
            (match["sign"] or "").replace("マイナス", "-"),
            match["prefix"] or "",
            unit,
            era[1] if era else None,
            symbol,
        )


def values_within_words(text: str) -> set[int]:
    """Numbers that a translation may spell for words such as 九州, 四季 or 両手."""
    values = {2} if _OTHER_NUMBER_WORDS.search(text) else set()
    for run in _KANJI_RUN.findall(text):
        for part in {run[:_CONTEXT], *run}:
            try:
                values.add(int(_amount(f"一{part}" if part[0] in _MYRIADS else part)))
            except ValueError:
                continue
    return values | ({0} if "ゼロ" in text or "零" in text else set())
