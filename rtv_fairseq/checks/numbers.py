"""Numbers and units that are lost, changed or added, read as translation reads them."""

import functools
import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from rtv_fairseq.checks.finding import Finding
from rtv_fairseq.checks.literals import difference
from rtv_fairseq.protected.finder import Finder
from rtv_fairseq.protected.japanese_counters import UNITS
from rtv_fairseq.protected.literals import UNIT
from rtv_fairseq.protected.number_forms import NumberWriter
from rtv_fairseq.protected.values import COUNT, READINGS, Date, Quantity
from rtv_fairseq.text.words import base_language, uses_spaces

_AMOUNT = re.compile(
    r"((?<![\w)%])[-−](?=\d))?(\d+(?:,\d{3})*(?:\.\d+)?)(?: (million|billion|trillion))?"
)
_SCALES = {None: 1, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SYMBOL = re.compile(rf"\d[- ]?({UNIT})(?![A-Za-z0-9])")
_MINUS = re.compile(r"(?i)\b(?:minus|negative) (?=\d)")
_UNIT_IDS = sorted({unit for readings in UNITS.values() for unit in readings} - set(READINGS))
_OTHER_NAMES = {
    "°C": ["celsius", "centigrade"],
    "°F": ["fahrenheit"],
    "°": ["degree"],
    "%": ["percent", "per cent"],
}


class Number(NamedTuple):
    text: str
    readings: list[frozenset[Decimal]]  # each way to write it has these amounts
    units: frozenset[str]


def _amounts(english: str) -> frozenset[Decimal]:
    found = _AMOUNT.finditer(english)
    return frozenset(
        Decimal(m[2].replace(",", "")) * _SCALES[m[3]] * (-1 if m[1] else 1) for m in found
    )


@functools.cache
def _unit_names(language: str) -> dict[str, set[str]]:
    """By unit or by its symbol, the ways in which a language writes it."""
    writer, symbols, names = NumberWriter(language), NumberWriter("en"), {}
    for unit in _UNIT_IDS:
        symbol = symbols.unit_names(unit)[-1]
        own = {name for name in (*writer.unit_names(unit), symbol) if name}
        own |= {word for word, readings in UNITS.items() if unit in readings and language == "ja"}
        own |= {name.replace("meter", "metre").replace("liter", "litre") for name in own}
        names[unit] = names[symbol] = own | {unit} if unit.isupper() else own
    return names


class NumberReader:
    """Of one language."""

    def __init__(self, language: str) -> None:
        self._finder, self._language = Finder(language, "en"), base_language(language)

    def read(self, text: str) -> list[Number]:
        numbers: list[Number] = []
        if not re.search(r"\d", text) and self._language != "ja":
            return numbers
        text = _MINUS.sub("-", text)
        for item in self._finder.find(text):
            written, value = text[slice(*item.span)], item.value
            readings = [amounts for form in item.term.forms if (amounts := _amounts(form))]
            units = set(_SYMBOL.findall(unicodedata.normalize("NFKC", item.term.forms[-1])))
            if isinstance(value, Quantity):
                readings = readings or [frozenset(value.amounts)]
                units = units if value.symbol else set(value.readings)
            elif isinstance(value, Date):
                readings = [
                    frozenset(Decimal(n) for n in (value.year, value.month, value.day) if n)
                ]
            if readings:
                own = _amounts(written)  # an era's year may be kept as it is
                numbers.append(
                    Number(
                        written,
                        [*readings, *[own] * bool(own and item.plain_source)],
                        frozenset(units),
                    )
                )
        return numbers

    def amounts(self, text: str, numbers: list[Number]) -> set[Decimal]:
        """All that the text may be said to have, in digits or in words."""
        in_digits = {amount for number in numbers for each in number.readings for amount in each}
        return in_digits | set(map(Decimal, self._finder.values_in_words(text)))

    def has_unit(self, text: str, unit: str) -> bool:
        text = unicodedata.normalize("NFKC", text)
        names = {unit, *_unit_names(self._language).get(unit, ()), *_OTHER_NAMES.get(unit, ())}
        for name in (unicodedata.normalize("NFKC", name) for name in names):
            is_a_word = len(name) > 3 and name.isalpha() and uses_spaces(self._language)
            pattern = f"(?i:{name})" if is_a_word else rf"{re.escape(name)}s?(?![A-Za-z])"
            if re.search("(?<![A-Za-z])" * name[0].isalpha() + pattern, text):
                return True
        return False


def number_findings(
    source: str, target: str, readers: tuple[NumberReader, NumberReader]
) -> Iterator[Finding]:
    own, other = readers[0].read(source), readers[1].read(target)
    if not (own or other):
        return

    def lacking(numbers: list[Number], amounts: set[Decimal]) -> list[Number]:
        # A count of one is also "a", "each" and "single".
        kept = (n for n in numbers if n.readings[0] != {1} or not n.units & {COUNT, "year", "day"})
        return [n for n in kept if not any(each <= amounts for each in n.readings)]

    lost = lacking(own, readers[1].amounts(target, other))
    added = lacking(other, readers[0].amounts(source, own))
    ones = [n for n in own if n.readings[0] == {1}] if added else []
    yield from difference("number", [n.text for n in lost or ones], [n.text for n in added])
    for number in own:
        is_certain = number.units and number.units.isdisjoint(READINGS) and number not in lost
        if is_certain and not any(readers[1].has_unit(target, unit) for unit in number.units):
            yield Finding("unit", f"The unit of {number.text} is lost or changed.", (number.text,))
