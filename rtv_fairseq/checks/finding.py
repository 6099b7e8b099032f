"""One doubt about a translation."""

from typing import NamedTuple

KINDS = {
    "missing-term": "a missed term",
    "forbidden-term": "a forbidden term",
    "repeated-term": "a repeated term",
    "number": "a wrong number",
    "unit": "a wrong unit",
    "address": "a wrong address",
    "placeholder": "a wrong placeholder",
    "tag": "a wrong tag",
    "negation": "a negation lost or added",
    "empty": "no translation",
    "untranslated": "the source's words",
    "short": "a far too short translation",
    "inconsistent": "another translation elsewhere",
}


class Finding(NamedTuple):
    kind: str
    message: str
    in_source: tuple[str, ...] = ()  # the text that it is about, on each side
    in_target: tuple[str, ...] = ()
