"""When a source's words count as a glossary entry, though they are not spelt like it."""

import functools
import re
from typing import NamedTuple

from rtv_fairseq.text import english
from rtv_fairseq.text.words import Span, base_language, morphemes, reading, whole_word_spans

_AS_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}
_SOUND_ALIKE = _AS_KATAKANA | str.maketrans("ァィゥェォヵヶ", "アイウエオカケ", "・")
_V_SOUNDS = {"ヴァ": "バ", "ヴィ": "ビ", "ヴェ": "ベ", "ヴォ": "ボ", "ヴ": "ブ", "ェイ": "ェー"}
_V_SOUND = re.compile("|".join(_V_SOUNDS))
# Short words differ by this mark alone: ビル and ビール, カバ and カバー.
_OPTIONAL_LONG_VOWEL = re.compile("(?<=[ァ-ー]{3})ー")
_KANA_AFTER_KANJI = re.compile("(?<=[一-鿿々])[ァ-ー]+")
_FUNCTION_WORDS = ("助詞", "助動詞")
_DOING = ("する", "できる", "出来る", "いたす", "致す")
_SEVERAL = r"(?<![.．])[2-9２-９二三四五六七八九十百千]|\d\d"
_COUNTER = "[つ個本台枚名人件冊基社]|種類|[かヶ箇]所"
_COUNTED = re.compile(f"(?:(?:{_SEVERAL}) ?(?:{_COUNTER})|複数)の ?$")
_ENDS_A_NOUN = re.compile("[ぁ-ん、。]|$")
_LONGEST_ACRONYM, _LONGEST_AMBIGUOUS = 5, 3


class Word(NamedTuple):
    span: Span
    dictionary_forms: tuple[str, ...] = ()  # where it is inflected
    is_function_word: bool = False
    is_verb: bool | None = None  # None where that is not known


def _pronounced(text: str) -> str:
    text = _V_SOUND.sub(lambda sound: _V_SOUNDS[sound[0]], text)
    return _OPTIONAL_LONG_VOWEL.sub("", text).translate(_SOUND_ALIKE)


def skeleton(text: str) -> str:
    """What all spellings of a Japanese word share. That of a prefix is a prefix of it."""
    if text.isascii():
        return text
    bare = _pronounced(text).replace("ー", "")
    return _KANA_AFTER_KANJI.sub("", bare)


@functools.lru_cache(maxsize=1 << 16)
def pronunciation(text: str) -> str:
    """Spellings with one skeleton are one word if this is the same too: 取付け and 取り付け."""
    return _pronounced(
        reading(text) if _KANA_AFTER_KANJI.search(_pronounced(text) + "ー") else text
    )


def _japanese_words(text: str) -> list[Word]:
    found, words = morphemes(text), []
    for i, (span, word_class, subclass, base) in enumerate(found):
        is_verb = word_class == "動詞" and subclass == "自立"
        forms: tuple[str, ...] = ()
        if is_verb or (word_class == "形容詞" and subclass == "自立"):
            forms = (base, "する") if base in _DOING[1:] else (base,)
        elif subclass == "サ変接続" and i + 1 < len(found):
            is_verb = found[i + 1].base_form in _DOING
        inflected = tuple(form for form in forms if form and form != text[span[0] : span[1]])
        words.append(Word(span, inflected, word_class in _FUNCTION_WORDS, is_verb))
    return words


@functools.lru_cache(maxsize=1 << 16)
def _dictionary_forms(word: str, language: str) -> tuple[str, ...]:
    if not word.isalpha():
        return ()
    if language == "en":
        return tuple(english.dictionary_forms(word))
    import simplemma

    try:
        lemma = simplemma.lemmatize(word, lang=language).casefold()
    except ValueError:  # it has no dictionary of this language
        return ()
    return (lemma,) if lemma != word else ()


def source_words(folded: str, language: str) -> list[Word]:
    language = base_language(language)
    if language == "ja":
        return _japanese_words(folded)
    spans = whole_word_spans(folded, language)
    return [Word((a, b), _dictionary_forms(folded[a:b], language)) for a, b in spans]


def is_counted(source: str, place: Span) -> bool:
    """Whether Japanese says that there are several of this noun, as in 3つのバルブ."""
    start, end = place
    return bool(
        _COUNTED.search(source, max(start - 8, 0), start) and _ENDS_A_NOUN.match(source, end)
    )


def _is_ordinary(word: str, language: str) -> bool:
    if base_language(language) in ("en", "ja"):
        return english.is_ordinary_word(word)
    import simplemma

    try:
        return simplemma.is_known(word, lang=base_language(language))
    except ValueError:
        return english.is_ordinary_word(word)


def is_acronym(typed: str) -> bool:
    return 1 < len(typed) <= _LONGEST_ACRONYM and typed.isalpha() and typed.isupper()


def differ_as_acronyms(entry: str, found: str, line: str, language: str) -> bool:
    """Whether one is an acronym and the other an ordinary word, as WHO and "who" are."""
    if is_acronym(entry):
        differ = not is_acronym(found.removesuffix("s"))
    else:  # WARNING is still the word, and so is any word of a line in capitals
        differ = (
            is_acronym(found)
            and len(found) <= _LONGEST_AMBIGUOUS
            and not (line.isupper() and line.isascii() and line.strip() != found)
        )
    return differ and _is_ordinary(found.casefold(), language)
