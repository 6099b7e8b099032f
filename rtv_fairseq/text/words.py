"""Words: MeCab's in Japanese, ICU's in other scripts without spaces, and else runs of letters."""

import functools
import re
import threading
import unicodedata
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import regex

Span = tuple[int, int]

_UNSPACED_LANGUAGES = {"ja", "zh", "th", "lo", "km", "my", "bo", "yue"}
_ALIASES = {"jp": "ja", "jpn": "ja", "zho": "zh", "cmn": "zh", "tha": "th", "eng": "en"}
# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han.
UNSPACED_LETTERS = (
    "\u0e00-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff\u3400-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
_UNSPACED = re.compile(f"[{UNSPACED_LETTERS}]")
# A run of letters and digits with their marks and joiners, or else one grapheme.
_WORD = regex.compile(
    rf"(?:[[\p{{L}}\p{{N}}]--[{UNSPACED_LETTERS}]]+[\p{{M}}\u200c\u200d]*)+|(?![\s\x1c-\x1f])\X",
    regex.VERSION1,
)
# What MeCab prints: a word, its class and subclass, and its base form.
_MORPHEME = r"%m\t%f[0]\t%f[1]\t%f[6]\n"
ANY_SPACE = re.compile(r"\s")
_NOT_FOR_MECAB = re.compile("[\0\ud800-\udfff]")
_mecab_lock = threading.Lock()


@functools.lru_cache
def base_language(code: str) -> str:
    """`ja` for `ja`, `ja-JP`, `JA_jp` and `jpn`."""
    base = re.split("[-_]", code.lower())[0]
    return _ALIASES.get(base, base)


def uses_spaces(language: str) -> bool:
    return base_language(language) not in _UNSPACED_LANGUAGES


def is_letter(char: str) -> bool:
    """Whether `char` would extend a word: a letter, a digit, a combining mark or `_`."""
    return bool(char) and (unicodedata.category(char)[0] in "LNM" or char == "_")


def is_spaced_letter(char: str) -> bool:
    """Whether `char` is a letter of a script that puts spaces between its words."""
    return is_letter(char) and not _UNSPACED.match(char)


def has_unspaced_letters(text: str) -> bool:
    return bool(_UNSPACED.search(text))


def fold(text: str) -> str:
    """The form in which width and letter case no longer differ."""
    return unicodedata.normalize("NFKC", text).casefold()


@functools.cache
def _mecab(*options: str) -> Any:
    import ipadic
    import MeCab

    return MeCab.Tagger(" ".join([ipadic.MECAB_ARGS, *options]))


def _parsed(text: str, *options: str) -> str:
    with _mecab_lock:
        return str(_mecab(*options).parse(_NOT_FOR_MECAB.sub(" ", text)))


def split_words(text: str, language: str) -> list[str]:
    """The units of lexical tables and scores. Without spaces or MeCab, each is one grapheme."""
    if base_language(language) != "ja":
        return list(_WORD.findall(text))
    return _parsed(text, "-Owakati").split()


def _spans_of(words: list[str], text: str) -> list[Span]:
    spans, end = [], 0
    for word in words:
        start = text.index(word, end)
        end = start + len(word)
        spans.append((start, end))
    return spans


def word_spans(text: str, language: str) -> list[Span]:
    """Those of `split_words`."""
    return _spans_of(split_words(text, language), text)


def whole_word_spans(text: str, language: str) -> list[Span]:
    """The same, but with the words of ICU's dictionaries in Chinese, Thai and their like."""
    spans = word_spans(text, language)
    if base_language(language) == "ja" or not has_unspaced_letters(text):
        return spans
    from icu4py.breakers import WordBreaker

    breaks = set(accumulate(map(len, WordBreaker(text, "und"))))
    joined = spans[:1]
    for (_, end), span in pairwise(spans):
        if end not in breaks and _UNSPACED.match(text, end):
            joined[-1] = joined[-1][0], span[1]
        else:
            joined.append(span)
    return joined


class Morpheme(NamedTuple):
    """A Japanese word, with IPADIC's labels."""

    span: Span
    word_class: str
    subclass: str
    base_form: str  # empty for a word that the dictionary lacks


def morphemes(text: str) -> list[Morpheme]:
    # MeCab takes some kinds of space for words.
    output = _parsed(ANY_SPACE.sub(" ", text), '-O ""', f"-F'{_MORPHEME}'", f"-U'{_MORPHEME}'")
    rows = [line.split("\t") for line in output.split("\n")[:-2]]
    spans = _spans_of([row[0] for row in rows], text)
    return [Morpheme(span, *row[1:]) for span, row in zip(spans, rows, strict=True)]


def reading(text: str) -> str:
    """Japanese text in katakana, but for words that the dictionary lacks."""
    return _parsed(text, "-Oyomi").rstrip("\n")


def covered(length: int, spans: Sequence[Span]) -> bytearray:
    """Marks the gaps between characters that lie inside one of the spans."""
    inside = bytearray(length + 1)
    for start, end in spans:
        inside[start + 1 : end] = b"\1" * len(inside[start + 1 : end])
    return inside


def single_spaced(text: str) -> str:
    """Also with none of the characters that some programs take for the end of a line."""
    return " ".join(text.split())
