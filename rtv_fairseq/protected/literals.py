"""Text that is the same in any language: addresses, code, placeholders, tags, figures and emoji."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from rtv_fairseq.text.words import Span

# Full-width letters, digits and signs are a habit of the script. Its punctuation is left alone.
_NARROW = {
    ord(wide): ord(wide) - 0xFEE0
    for wide in map(chr, range(0xFF01, 0xFF5F))
    if wide.isalnum() or wide in "－＿．／％＋＠＃＆＝＄｛｝"
} | {ord("￥"): ord("¥")}
_WIDE = re.compile("[！-～￥]")
_WIDE_SEPARATOR = re.compile(r"(?<=[0-9])(?:，(?=[0-9]{3}(?![0-9]))|：(?=[0-9]))")

LATIN = "A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ"
_OTHER_ALPHABETS = "Ͱ-ϿЀ-ԯ\u0590-\u0dff가-힣"
_FIGURES = "0-9_\u0300-\u036f²³¹⁰-⁻₀-₉¼-¾⅐-ⅿ①-⑳°℃℉ÅΩµμℓ‰㍱-㍺㎀-㏟"
_JAPANESE_NAME = "ァ-ヺー々㐀-鿿"

_PRINTF = r"%[-+#0']?(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh|ll|[hlLqjzt])?[A-Za-z@]"
PLACEHOLDER = (
    rf"%[A-Z_]{{2,40}}%|%(?:\d+\$|\(\w+\)){_PRINTF[1:]}|{_PRINTF}|%\d+|%%|&#?[A-Za-z0-9]{{1,10}};"
    r"|\$?\{\{[^{}\t]{0,80}\}\}|[$#%]?\{(?:[ -z|~]{0,80}|\w{1,40})\}|\$\([\w.]{1,40}\)"
)
_UNNUMBERED = re.compile(rf"{_PRINTF}|\{{(?:[:!][^{{}}]*)?\}}")
TAG = r"</?[A-Za-z0-9][-\w:.]{0,40}(?:\s[^<>\t]{0,1000})?/?>"

_IN_URL = r"[-A-Za-z0-9._~:/?#@!$&'*+,;=%{}|]"
URL = (
    rf"(?:(?<![A-Za-z])[A-Za-z][-+A-Za-z0-9]{{1,15}}://|www\.|mailto:)"
    rf"(?:{_IN_URL}|\({_IN_URL}{{0,99}}\)|\[{_IN_URL}{{0,99}}\]|(?<=[/=#_])[{_JAPANESE_NAME}]+"
    rf"|[{LATIN}])+(?<![.,;:!?'*])"
)
_NAME = rf"[-A-Za-z0-9_{_JAPANESE_NAME}]"
EXTENSION = r"\.(?:txt|csv|tsv|pdf|docx?|xlsx?|pptx?|html?|xml|json|md|zip|png|jpe?g|gif|exe|log)"
# A path or a file's name may have Japanese in it, but then ends before the first hiragana.
_JAPANESE_PATH = (
    rf"(?:[A-Z]:|\\|(?<![\w./])[~.]?(?=/[A-Za-z]+/))(?:[/\\¥]{_NAME}+(?:\.{_NAME}+)*)+[/\\¥]?"
    rf"|(?<!{_NAME})(?<![./\\])[{_JAPANESE_NAME}]{_NAME}{{0,80}}{EXTENSION}(?![A-Za-z0-9])"
)
_SELF_CONTAINED = re.compile(rf"{TAG}|`[^`\t]{{1,200}}`|{URL}|{_JAPANESE_PATH}")
_MAY_BE_SELF_CONTAINED = re.compile(r"[<`./\\:]")

# After a number and its counter, or the name of a figure, a hyphen is a dash.
_MINUS = r"(?<![0-9)）?？図表])(?<![0-9][^\0-~ぁ-ん、：（])[-−]"
SIGN = rf"(?:{_MINUS}|[+±])"
_OPENING = (
    rf"(?:--|{SIGN}(?=[$¥€£]?\.?[0-9])[$¥€£]?\.?|[<>≤≥≦≧~](?=[0-9])|[$#@¥€£№§]+|\\+"
    rf"|(?<![{_JAPANESE_NAME}])(?:-(?![0-9])|~?/+|\.\.?/|\*\.)|\.(?=[a-z]|NET)|(?<!\w)\.)"
)
_JOINER = r"[-‐–./\\:@=+&#?~'’|*^,;$%!<>×·]{1,3}|・(?=m\b)"
_CLOSING = r"(?:\+\+|(?<=[A-Z])#|%|(?<=[0-9]) %(?![-+#.*(%A-Za-z0-9@])|/(?!\w)|[™®])"

UNIT = (
    r"(?:(?:[kMGTcmnµμ]?(?:m|g|L|Pa|W|Wh|V|A|Ah|Hz|N|J|Ω|s)|[kKMGT](?:i?B|bps)|ml|dB|rpm|psi|bar|ppm"
    r"|px|pt|dpi|ft|lbs?|oz|mph|ha|mol|k?cal|min|°[CF]?|[%‰℃℉ℓ])[²³23]?(?:[/·](?:[hsmL]|min)[²³]?)?)"
)
_CODE = re.compile(r"[0-9_\\@=#$%{`]|^[-./~<]|/.*/|::|\w\.\w\w|[a-z][A-Z]|\(\)|\+\+")
_MAY_BE_EMOJI = re.compile("[©®\u203c-\u2bff\ufe0f\U0001f000-\U0001faff]")
MASK = "\0"


def narrowed(text: str) -> str:
    """Every character stays at its place."""
    if not _WIDE.search(text):
        return text
    return _WIDE_SEPARATOR.sub(lambda mark: chr(ord(mark[0]) - 0xFEE0), text.translate(_NARROW))


def masked(text: str, spans: list[Span]) -> str:
    """The text with nothing left to find in these spans."""
    if not spans:
        return text
    characters = list(text)
    for start, end in spans:
        characters[start:end] = MASK * (end - start)
    return "".join(characters)


@functools.cache
def _emoji() -> Any:
    import regex

    return regex.compile(r"(?:(?=[\p{Extended_Pictographic}\p{RI}--[©®™]]|.\ufe0f)\X)+", regex.V1)


def self_contained(text: str) -> list[Span]:
    """Tags, code in backticks, URLs, paths and emoji. What is inside them means nothing else."""
    spans = []
    if _MAY_BE_SELF_CONTAINED.search(text):
        spans = [match.span() for match in _SELF_CONTAINED.finditer(text)]
    if _MAY_BE_EMOJI.search(text):
        spans += [match.span() for match in _emoji().finditer(masked(text, spans))]
    return spans


@functools.cache
def _token(any_alphabet: bool) -> re.Pattern[str]:
    atom = rf"(?:{PLACEHOLDER}|[{LATIN}{_OTHER_ALPHABETS * any_alphabet}{_FIGURES}]+)"
    brackets = r"(?<![0-9])\([!-'*-~]{0,40}\)|\[[!-Z^-~]{0,40}\]"
    return re.compile(rf"{_OPENING}?{atom}(?:(?:{_JOINER})?{atom}|{brackets})*{_CLOSING}?")


def tokens(text: str, any_alphabet: bool) -> Iterator[Span]:
    """Runs of Latin letters, figures and placeholders, with the punctuation that binds them."""
    return (match.span() for match in _token(any_alphabet).finditer(text) if match[0] != "_")


def is_code(token: str) -> bool:
    """Whether a token is more than a word."""
    return bool(_CODE.search(token))


def is_tag(text: str) -> bool:
    return bool(re.fullmatch(TAG, text))


def keeps_its_turn(text: str) -> bool:
    """Whether it has a tag, or a placeholder that is filled by its position."""
    return bool(_UNNUMBERED.search(text)) or is_tag(text)
