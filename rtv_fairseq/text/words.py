"""Words: MeCab's in Japanese, runs of letters and digits elsewhere."""

import functools
import re
import threading
import unicodedata
from typing import Any

Span = tuple[int, int]

_UNSPACED_LANGUAGES = {"ja", "zh", "th", "lo", "km", "my", "bo", "yue"}
_ALIASES = {"jp": "ja", "jpn": "ja", "zho": "zh", "cmn": "zh", "tha": "th", "eng": "en"}
# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han.
_UNSPACED_LETTERS = (
    "\u0e00-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff\u3400-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
_UNSPACED = re.compile(f"[{_UNSPACED_LETTERS}]")
_WORD = re.compile(rf"[^\W_{_UNSPACED_LETTERS}]+|\S")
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
def _mecab() -> Any:
    import ipadic
    import MeCab

    return MeCab.Tagger(f"{ipadic.MECAB_ARGS} -Owakati")


def split_words(text: str, language: str) -> list[str]:
    if base_language(language) != "ja":
        return _WORD.findall(text)
    with _mecab_lock:
        return str(_mecab().parse(_NOT_FOR_MECAB.sub(" ", text))).split()


def word_spans(text: str, language: str) -> list[Span]:
    spans, end = [], 0
    for word in split_words(text, language):
        start = text.index(word, end)
        end = start + len(word)
        spans.append((start, end))
    return spans


def single_spaced(text: str) -> str:
    """Also with none of the characters that some programs take for the end of a line."""
    return " ".join(text.split())
