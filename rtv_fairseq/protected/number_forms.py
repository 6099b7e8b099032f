"""The ways in which a language writes a number, from the CLDR data in ICU."""

import datetime
import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from decimal import Decimal
from typing import Any

from icu4py.messageformat import MessageFormat

from rtv_fairseq.protected.values import (
    COUNT,
    DECADE,
    MONTHS,
    NTH_CENTURY,
    NTH_DAY,
    NTH_YEAR,
    ORDINAL,
    TIMES,
    YEARS,
    Date,
    Fraction,
    Quantity,
    Time,
    Value,
)
from rtv_fairseq.text.languages import locale_of
from rtv_fairseq.text.words import base_language

SPELT = (*range(21), *range(30, 100, 10))  # the numbers that may be written as one word
SCALES = (10**2, 10**3, 10**6, 10**9, 10**12)
_COMPACT_FROM, _COMPACT_DIGITS = 10**6, 4
_NO_SYMBOL = ("second", "minute", "hour", "day", "week", "month", "year", "tonne", "degree")
_LONGEST_UNGROUPED = 7  # more digits with no separator are a code, and not an amount
_LEAP_YEAR = 2000
_ENGLISH_NOUNS = {NTH_CENTURY: "century", NTH_YEAR: "year", NTH_DAY: "day"}
_ENGLISH_ADVERBS: dict[tuple[Decimal, ...], str] = {(Decimal(1),): "once", (Decimal(2),): "twice"}
# The source does not say whose yen, dollars or tons they are.
_ENGLISH_QUALIFIER = re.compile("Japanese |US |metric ")
_PLAIN_SPACES = str.maketrans({"\xad": None, "\xa0": " ", "\u202f": " "})


class NumberWriter:
    def __init__(self, language: str) -> None:
        self._locale = locale_of(language)
        self._english = base_language(language) == "en"
        self._message = functools.cache(self._message_format)
        self._cached = functools.lru_cache(maxsize=1 << 14)(self._forms)

    def _message_format(self, style: str) -> MessageFormat:
        return MessageFormat(f"{{n,{style}}}", self._locale)

    def _formatted(self, style: str, value: Any) -> str:
        return self._message(style).format({"n": value}).translate(_PLAIN_SPACES)

    def decimal(self, amount: Decimal, unit: str = "") -> str:
        """With its digits grouped, and as many decimals as it has. `unit` is an ICU skeleton."""
        places = max(-int(amount.as_tuple().exponent), 0)
        return self._formatted(f"number,::{unit} .{'0' * places}", amount)

    def compact(self, amount: Decimal) -> str:
        return self._formatted("number,::compact-long .########", amount)

    def spelt(self, number: int) -> str:
        return self._formatted("spellout", number)

    def spelt_ordinal(self, number: int) -> str:
        return self._formatted("spellout,%spellout-ordinal", number)

    def month(self, month: int) -> str:
        return self._date(Date(month=month))

    def _date(self, date: Date) -> str:
        """ICU would take an early year as Julian, and refuse a lunar February 30."""
        year, month, day = astuple(date)
        if month is None:
            return str(year)
        skeleton = "y" * (year is not None) + "MMMM" + "d" * (day is not None)
        text = self._formatted(f"date,::{skeleton}", datetime.date(_LEAP_YEAR, month, 28))
        return re.sub(f"{_LEAP_YEAR}|28", lambda n: str(day if n[0] == "28" else year), text)

    def _time(self, time: Time) -> Iterator[str]:
        hour, minute, second, afternoon = astuple(time)
        rest = "".join(f":{part:02}" for part in (minute, second) if part is not None)
        if self._english and afternoon is not None and hour <= 12:
            period = "p.m." if afternoon else "a.m."
            yield from (f"{hour or 12}{clock} {period}" for clock in (rest, rest or ":00"))
            return
        yield f"{hour + 12 * (bool(afternoon) and hour < 12)}{rest or ':00'}"
        if self._english and not rest and 0 < hour <= 12:
            yield from (f"{number} o'clock" for number in (hour, self.spelt(hour)))

    def _cardinals(self, amount: Decimal, digits: str) -> list[str]:
        """`digits` are the amount as it was typed, if it was in digits."""
        is_a_code = digits[:1] == "0" and amount or len(digits) > _LONGEST_UNGROUPED
        if digits.isdigit() and is_a_code:
            return [digits]
        forms = [self.decimal(amount)]
        if digits.isdigit():
            forms.insert(0, digits)
        elif amount >= _COMPACT_FROM and not digits:
            is_round = len(amount.normalize().as_tuple().digits) <= _COMPACT_DIGITS
            forms[:0] = [self.compact(amount)] * is_round
        if amount in SPELT and amount.as_tuple().exponent == 0:
            forms.insert(len(forms) if digits else 0, self.spelt(int(amount)))
        return forms

    def _ordinals(self, amount: Decimal) -> list[str]:
        if amount % 1 or amount >= _COMPACT_FROM:
            return [self.decimal(amount)]
        words = [self.spelt_ordinal(int(amount))] if amount in SPELT else []
        forms = [self._formatted("ordinal", int(amount)), *words]
        return forms[::-1] if amount < 10 else forms

    def _ranges(self, low: str, high: str) -> list[str]:
        return [f"{low} to {high}", f"{low}-{high}"] if self._english else [f"{low}–{high}"]

    def unit_names(self, unit: str) -> list[str]:
        """In the singular and in the plural, and last its symbol."""
        full, short = self._unit_styles(unit)
        written = (
            self.decimal(Decimal(1), full),
            *(self.decimal(Decimal(2), s) for s in (full, short)),
        )
        return [_ENGLISH_QUALIFIER.sub("", text).strip("12 ") for text in written]

    def _unit_styles(self, unit: str) -> list[str]:
        kind, symbol = ("currency", "narrow") if unit.isupper() else ("unit", "short")
        return [f"{kind}/{unit} unit-width-{width}" for width in ("full-name", symbol)]

    def _with_unit(self, numbers: Iterable[str], amount: Decimal, unit: str) -> Iterator[str]:
        kind, styles = "currency" if unit.isupper() else "unit", self._unit_styles(unit)
        name, short = (self.decimal(amount, style) for style in styles)
        digits = self.decimal(amount)
        singular = _ENGLISH_QUALIFIER.sub("", self.decimal(Decimal(1), styles[0])[2:])
        for number in numbers:
            in_digits = number[-1].isdigit()
            if unit == "percent" and in_digits:
                yield short.replace(digits, number)
                continue
            yield _ENGLISH_QUALIFIER.sub("", name).replace(digits, number)
            if unit not in _NO_SYMBOL and (in_digits or number[0].isdigit() and kind == "currency"):
                yield short.replace(digits, number)
            if self._english and kind == "unit" and " " not in number:
                yield f"{number}-{singular}"

    def _reading(self, quantity: Quantity, reading: str) -> Iterable[str]:
        amounts, sign, digits = quantity.amounts, quantity.sign, quantity.digits
        if reading in (YEARS, MONTHS):
            name = self.month if reading == MONTHS else str
            return self._ranges(*(name(int(amount)) for amount in amounts))
        if reading == DECADE:
            return ["-".join(f"{amount}{'s' * self._english}" for amount in amounts)]
        is_ordinal = reading == ORDINAL or reading in _ENGLISH_NOUNS
        ends = [self._ordinals(a) if is_ordinal else self._cardinals(a, digits) for a in amounts]
        if sign or quantity.symbol or len(ends) > 1:
            ends = [[form for form in forms if form[0].isdigit()] or forms for forms in ends]
        numbers = ends[0] if len(ends) == 1 else self._ranges(ends[0][0], ends[1][0])
        numbers = [sign + number for number in numbers]
        if symbol := quantity.symbol:
            return [f"{number}{' ' * symbol[0].isalpha()}{symbol}" for number in numbers]
        if reading in (COUNT, ORDINAL) or (not self._english and (is_ordinal or reading == TIMES)):
            return numbers
        if reading == TIMES:
            adverb = _ENGLISH_ADVERBS.get(amounts)
            return [adverb] if adverb else [f"{number} times" for number in numbers]
        if is_ordinal:
            return [f"{number} {_ENGLISH_NOUNS[reading]}" for number in numbers]
        return self._with_unit(numbers, amounts[-1], reading)

    def _fraction(self, fraction: Fraction) -> Iterator[str]:
        numerator, denominator = astuple(fraction)
        if self._english and numerator < denominator <= 10:
            part = "half" if denominator == 2 else self.spelt_ordinal(denominator)
            yield f"{self.spelt(numerator)}-{part}{'s' * (numerator > 1)}"
        yield f"{numerator}/{denominator}"

    def forms(self, value: Value) -> tuple[str, ...]:
        """The likeliest first."""
        # 1.5 equals 1.50, but they are written differently.
        return self._cached(value, str(getattr(value, "amounts", "")))

    def _forms(self, value: Value, _: str) -> tuple[str, ...]:
        forms: Iterable[str]
        if isinstance(value, Quantity):
            forms = (form for reading in value.readings for form in self._reading(value, reading))
        elif isinstance(value, Date):
            forms = [self._date(value)]
        else:
            forms = self._time(value) if isinstance(value, Time) else self._fraction(value)
        return tuple(dict.fromkeys(forms))
