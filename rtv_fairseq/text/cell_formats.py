"""A workbook's numbers and dates, as Excel shows them."""

import calendar
import datetime
import re
from decimal import ROUND_HALF_UP, Decimal

_TOKEN = re.compile(r'"[^"]*"|\\.|[_*].|\[[^]]*\]|[#0][#0,]*(?:\.[#0]*)?|(?i:am/pm|([ymdhs])\1*)|.')
_NOT_SHOWN = re.compile(r"(?i)[eg]|[?]|\[[<>=hms]")  # exponents, eras, fractions and conditions


def _literal(token: str) -> str:
    if token[0] == "[":  # a colour, or a currency with its locale
        return token[2:-1].partition("-")[0] if token[1] == "$" else ""
    return "" if token[0] in "_*" else token.strip('"').removeprefix("\\")


def _digits(value: Decimal, token: str) -> str:
    whole, _, decimals = token.partition(".")
    value = value.quantize(Decimal(10) ** -len(decimals), ROUND_HALF_UP)
    text, _, fraction = f"{value:{',' * (',' in whole)}f}".partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    return text.zfill(whole.count("0")) + ("." + fraction) * bool(fraction)


def _number(value: float, tokens: list[str]) -> str | None:
    if sum(token[0] in "#0" for token in tokens) != 1:
        return None
    amount = Decimal(f"{abs(value):.15g}") * (100 if "%" in tokens else 1)
    shown = (_digits(amount, token) if token[0] in "#0" else _literal(token) for token in tokens)
    return "-" * (value < 0) + "".join(shown)


def _moment(value: datetime.datetime, tokens: list[str]) -> str:
    kinds = "".join(token[0].lower() for token in tokens if token[0] in "ymdhsYMDHS")
    is_twelve, shown, seen = "am/pm" in map(str.lower, tokens), [], 0
    for token in tokens:
        kind, width = token[0].lower(), len(token)
        if token.lower() == "am/pm":
            shown.append("PM" if value.hour >= 12 else "AM")
        elif kind not in "ymdhs":
            shown.append(_literal(token))
        else:
            is_minute = kinds[seen - 1 : seen] == "h" or kinds[seen + 1 : seen + 2] == "s"
            hour, seen = (value.hour % 12 or 12) if is_twelve else value.hour, seen + 1
            numbers = {"y": value.year, "d": value.day, "h": hour, "s": value.second}
            number = numbers.get(kind, value.minute if is_minute else value.month)
            if width > 2 and kind in "md":
                names = calendar.month_name[number], calendar.day_name[value.weekday()]
                shown.append(names[kind == "d"][: 3 if width == 3 else None])
            else:
                shown.append(f"{number % 100 if width == 2 else number:0{width}}")
    return "".join(shown)


def as_shown(value: object, number_format: str) -> str | None:
    """None where the format is beyond these rules."""
    if isinstance(value, bool):
        return str(value).upper()
    first_section = number_format.split(";")[0]
    tokens = [token[0] for token in _TOKEN.finditer(first_section)]
    if isinstance(value, int | float) and first_section in ("General", "@"):
        return f"{value:.15g}"
    if any(_NOT_SHOWN.match(token) for token in tokens):
        return None
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value)
    if isinstance(value, datetime.datetime):
        return _moment(value, tokens)
    return _number(value, tokens) if isinstance(value, int | float) else None
