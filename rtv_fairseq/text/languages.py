"""A language's script, and which language a text is in."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from datetime import date
from typing import Any

from icu4py.messageformat import MessageFormat

from rtv_fairseq.text.words import base_language

_SURE = 0.9
_LEAST_SAMPLE = 300  # in characters


@functools.cache
def _identifier(*languages: str) -> Any:
    """Among these languages, or among all. None if it does not know one of them."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    if not set(languages) <= set(identifier.labels):
        return None
    identifier.set_languages(languages or None)
    return identifier


@functools.cache
def uses_latin_script(language: str) -> bool:
    """By its word for a month. A language that ICU does not know is taken to use it."""
    month = MessageFormat("{n,date,::MMMM}", locale_of(language)).format({"n": date(2000, 6, 15)})
    return all(unicodedata.name(char).startswith("LATIN") for char in month if char.isalpha())


def locale_of(language: str) -> str:
    return "_".join([base_language(language), *re.split("[-_]", language)[1:]])


def language_of(text: str) -> str:
    return str(_identifier().classify(text)[0])


def guessed_language(lines: Sequence[str]) -> str | None:
    """None where there is too little text to tell."""
    sample = " ".join(line[:_LEAST_SAMPLE] for line in lines[:: len(lines) // 100 + 1])
    if 10 * len(re.findall("[ぁ-ヺ]", sample)) > len(sample):
        return "ja"
    return language_of(sample) if len(sample) >= _LEAST_SAMPLE else None


def can_tell(language: str) -> bool:
    return base_language(language) in _identifier().labels


def is_surely_in(language: str, text: str, rather_than: str) -> bool:
    pair = base_language(language), base_language(rather_than)
    if pair[0] == pair[1] or not (identifier := _identifier(*pair)):
        return False
    found, confidence = identifier.classify(text)
    return bool(found == pair[0] and confidence > _SURE)
