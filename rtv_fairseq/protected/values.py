"""What a number says, apart from how a language writes it."""

from dataclasses import dataclass
from decimal import Decimal

# Readings of a quantity that are not units. Those that are have CLDR's names.
COUNT, ORDINAL, TIMES, DECADE = "count", "ordinal", "times", "decade"
NTH_CENTURY, NTH_YEAR, NTH_DAY = "nth century", "nth year", "nth day"
YEARS, MONTHS = "calendar years", "calendar months"  # the ends of a range
READINGS = (COUNT, ORDINAL, TIMES, DECADE, NTH_CENTURY, NTH_YEAR, NTH_DAY, YEARS, MONTHS)


@dataclass(frozen=True)
class Quantity:
    amounts: tuple[Decimal, ...]  # one, or the two ends of a range
    readings: tuple[str, ...] = (COUNT,)  # the likeliest first
    sign: str = ""
    digits: str = ""  # as they were typed, where that may matter, as in 007 or 5242
    symbol: str = ""  # a unit that stays as it is, such as km


@dataclass(frozen=True)
class Fraction:
    numerator: int
    denominator: int


@dataclass(frozen=True)
class Date:
    year: int | None = None
    month: int | None = None
    day: int | None = None


@dataclass(frozen=True)
class Time:
    hour: int
    minute: int | None = None
    second: int | None = None
    afternoon: bool | None = None  # None where the source does not say


Value = Quantity | Fraction | Date | Time
