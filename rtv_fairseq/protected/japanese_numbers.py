"""Japanese numerals read as quantities, fractions, dates and times."""

import re
from dataclasses import astuple, replace
from decimal import Decimal
from typing import NamedTuple

from rtv_fairseq.protected.japanese_counters import RANKS, UNITS
from rtv_fairseq.protected.japanese_numerals import Numeral, numerals
from rtv_fairseq.protected.values import (
    COUNT,
    MONTHS,
    NTH_DAY,
    NTH_YEAR,
    ORDINAL,
    YEARS,
    Date,
    Fraction,
    Quantity,
    Time,
    Value,
)
from rtv_fairseq.text.words import Span

_YEARS, _LONGEST_ERA = range(100, 2_500), 64
_OF_A_DURATION = re.compile(
    r"前(?![半後期])|後(?![半期])|以[上内]|余|近く|ぶり|ほど|もの|程|弱|強|にわた|おき|ごと"
)
_SAME_DATE_AGAIN = re.compile(r"_?(?:[（(]旧暦[）)])? ?[（(](?:西暦|ユリウス暦)?")
_CLOSING_BRACKET = re.compile(r"[）)]年?")
_TO_A_LATER_YEAR = re.compile(r"度? ?(?:[-−–~〜～、・]|から|と|および|及び) ?")
_LATEST_HOUR = 29  # timetables go on past midnight
_LAST_RANK = 1_000  # above this, a number before 番 or 号 is a name
_MOST_TIMES = 12  # above this, 度 is "degrees"


class Number(NamedTuple):
    span: Span
    figures: Span  # the part that no glossary entry may take
    value: Value
    plain_source: str = ""  # the same in simpler words, for the model to read
    is_in_an_era: bool = False


def _whole(numeral: Numeral, least: int, most: int) -> int | None:
    """Its one amount, if that is a whole number in this range."""
    amount = numeral.amounts[0]
    is_whole = len(numeral.amounts) == 1 and amount.as_tuple().exponent == 0
    return int(amount) if is_whole and least <= amount <= most else None


def _readings(numeral: Numeral, following: str) -> tuple[str, ...]:
    unit = numeral.unit
    if numeral.symbol:
        return (COUNT,)
    if numeral.prefix == "第" or following.startswith("目"):
        if unit in ("年", "日"):
            return (NTH_YEAR if unit == "年" else NTH_DAY,)
        return (ORDINAL, COUNT) if unit in ("", "つ", "回", "度") else UNITS[unit]
    if not unit:
        may_rank = following[:1] in RANKS or following[1:2] == "目"
        return (COUNT, ORDINAL) if may_rank and numeral.amounts[-1] < _LAST_RANK else (COUNT,)
    if unit == "度" and (numeral.sign or not _whole(numeral, 1, _MOST_TIMES)):
        return ("degree",)
    if unit in ("年", "日") and (_OF_A_DURATION.match(following) or not _whole(numeral, 1, 99)):
        return UNITS[unit][:1]
    return UNITS[unit]


def _alone(numeral: Numeral, text: str) -> Number:
    span, figures, amounts, digits, sign, prefix, unit, era_start, symbol = numeral
    following = text[span[1] : span[1] + 3]
    if era_start is not None or (
        unit == "年"
        and all(amount % 1 == 0 and int(amount) in _YEARS for amount in amounts)
        and not (_OF_A_DURATION.match(following) or "," in digits or following[:1] == "目")
    ):
        years = [int(amount) + (era_start or 1) - 1 for amount in amounts]
        span = span[0] + len(sign), span[1]
        value: Value = Date(years[0])
        if len(years) > 1:
            value = Quantity(tuple(map(Decimal, years)), (YEARS,))
        return Number(span, span, value, _in_digits(value) if era_start else "", bool(era_start))
    if unit == "月" and (month := _whole(numeral, 1, 12)):
        return Number((figures[0] + len(sign), span[1]), span, Date(month=month))
    if unit == "月" and all(amount in range(1, 13) for amount in amounts):
        return Number(span, span, Quantity(amounts, (MONTHS,)))
    if unit == "時" and (hour := _whole(numeral, 0, _LATEST_HOUR)) is not None:
        time = Time(hour, afternoon={"午前": False, "午後": True}.get(prefix))
        if following.startswith("半"):
            span, time = (span[0], span[1] + 1), replace(time, minute=30)
        return Number(span, span, time)

    readings = _readings(numeral, following)
    if prefix.startswith("午") or unit in ("月", "時"):  # the model has to translate these
        span = figures
    if unit == "割":
        amounts, digits = tuple(Decimal(f"{(a * 10).normalize():f}") for a in amounts), ""
    elif unit in ("時間", "年", "か月", "ヶ月") and following[:1] == "半" and len(amounts) == 1:
        amounts, digits, span = (amounts[0] + Decimal("0.5"),), "", (span[0], span[1] + 1)
    return Number(span, figures, Quantity(amounts, readings, sign, digits, symbol))


def _continued(number: Number, numeral: Numeral, text: str) -> Value | None:
    """What a number and the numeral straight after it say together, if anything."""
    value, unit = number.value, numeral.unit
    between = text[number.span[1] : numeral.span[0]].strip(" ")
    if isinstance(value, Quantity) and len(value.amounts) == 1:
        amount, written = value.amounts[0], text[slice(*number.span)]
        if between == "の" and written[-1] == "分" and (part := _whole(numeral, 1, 10**9)):
            return Fraction(part, int(amount)) if not unit and amount % 1 == 0 else None
        if not between and written[-1] == "割" and unit == "分":
            return replace(value, amounts=(amount + numeral.amounts[0],))
    if between:
        return None
    if isinstance(value, Date):
        if unit == "月" and value.month is None and (month := _whole(numeral, 1, 12)):
            return replace(value, month=month)
        if unit == "日" and value.month and not value.day and (day := _whole(numeral, 1, 31)):
            return replace(value, day=day)
    if isinstance(value, Time) and (count := _whole(numeral, 0, 59)) is not None:
        if unit == "分" and value.minute is None:
            return replace(value, minute=count)
        if unit == "秒" and value.minute is not None and value.second is None:
            return replace(value, second=count)
    return None


def _first_year(value: Value) -> int | None:
    if isinstance(value, Quantity) and {YEARS, NTH_YEAR} & set(value.readings):
        return int(value.amounts[0])
    return value.year if isinstance(value, Date) else None


def _restated(first: Number, second: Number, text: str) -> Number | None:
    """One date for 令和6年（2024年）, 2024年（令和6年） or 同6年4月（2024年）: the Western one."""
    closing = _CLOSING_BRACKET.match(text, second.span[1])
    if not (closing and _SAME_DATE_AGAIN.fullmatch(text, first.span[1], second.span[0])):
        return None
    western, other = (first, second) if second.is_in_an_era else (second, first)
    year, other_year = _first_year(western.value), _first_year(other.value)
    if isinstance(western.value, Quantity) and western.value.readings == (COUNT,):
        year = int(western.value.amounts[0])  # as in 令和6年（2024）
        western = western._replace(value=Date(year)) if len(western.value.amounts) == 1 else western
    if not (year and other_year and year in _YEARS) or western.is_in_an_era:
        return None
    # The last weeks of a lunar year fall in the next Gregorian one.
    if not (abs(year - other_year) <= 1 if other.is_in_an_era else other_year <= _LONGEST_ERA):
        return None
    span, value = (first.span[0], closing.end()), western.value
    if isinstance(value, Date) and isinstance(other.value, Date) and not value.month:
        value = replace(other.value, year=year)
    return Number(span, span, value, _in_digits(value) or text[slice(*western.span)])


def _in_digits(value: Value) -> str:
    parts = zip(astuple(value), "年月日", strict=True) if isinstance(value, Date) else ()
    return "".join(f"{part}{unit}" for part, unit in parts if part)


def _in_the_same_era(numeral: Numeral, earlier: Numeral | None, text: str) -> Numeral:
    """The 18年 of 平成15年から18年まで."""
    if not (earlier and earlier.era_start) or numeral.era_start or numeral.unit != "年":
        return numeral
    is_a_duration = _OF_A_DURATION.match(text, numeral.span[1])
    goes_on = _TO_A_LATER_YEAR.fullmatch(text, earlier.span[1], numeral.span[0])
    is_later = earlier.amounts[-1] < numeral.amounts[0] <= _LONGEST_ERA
    if goes_on and is_later and not is_a_duration:
        return numeral._replace(era_start=earlier.era_start)
    return numeral


def japanese_numbers(text: str) -> list[Number]:
    """Those of narrowed text, in its order."""
    numbers: list[Number] = []
    numeral = None
    for found in numerals(text):
        numeral = _in_the_same_era(found, numeral, text)
        if numbers and (value := _continued(last := numbers[-1], numeral, text)):
            span = last.span[0], numeral.span[1]
            plain_source = last.plain_source and _in_digits(value)
            numbers[-1] = Number(span, span, value, plain_source, last.is_in_an_era)
        else:
            numbers.append(_alone(numeral, text))
        # What follows the bracket may go on with the date, as in 2003年（平成15年）4月.
        if len(numbers) > 1 and (restated := _restated(numbers[-2], numbers[-1], text)):
            numbers[-2:] = [restated]
    return numbers
