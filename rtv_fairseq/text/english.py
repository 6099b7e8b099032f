"""English grammar that a term needs: its inflections, its dictionary form, and "a" or "an"."""

import functools
import re
from collections.abc import Iterator

_PLURAL, _VERB_FORMS = ("NNS",), ("VBZ", "VBD", "VBN", "VBG", "VBP")
_PREPOSITION = re.compile(r" (?:of|for|in|on|to|with|at|by|from|per) ")
_SHORTEST_PART = 4  # of a compound that the dictionary lacks, such as "thermocouple"
# The dictionary has open word classes alone.
_FUNCTION_WORDS = re.compile(
    "a|an|the|i|me|my|we|us|our|you|he|him|his|she|her|it|its|they|them|who|what|how|why|and|or"
    "|but|if|as|so|no|not|at|by|for|from|in|of|off|on|to|up|with|all|any|this|that"
)
_VOWEL_SOUND = re.compile(
    r"""
    (?! (?i: eu | ewe | once\b | one\b | uni(?![mn]|den) | u[bcfgklrstv][aeiou] | ukr | u\b ))
    (?: (?i: [aeioāīūēōáéíóàèäöüαε] | hour | honest | honou?r | heir )
      | u | U[a-z]
      | (?: [FHLMNRSX][A-Z]{0,2} | [FHLMNRSX][B-DF-HJ-NP-TV-XZ][A-Z]* | [fhlmnrsx] ) (?![A-Za-z])
      | 8 | 1[18] (?: \d\d )? (?!\d) )
    """,
    re.VERBOSE,
)


def takes_an(text: str) -> bool:
    """A short acronym, or one that starts with two consonants, is read letter by letter."""
    return bool(_VOWEL_SOUND.match(text))


@functools.lru_cache(maxsize=1 << 16)
def _dictionary_forms(word: str) -> dict[str, tuple[str, ...]]:
    """By word class."""
    import lemminflect

    return dict(lemminflect.getAllLemmas(word))


def is_ordinary_word(word: str) -> bool:
    return bool(_FUNCTION_WORDS.fullmatch(word) or _dictionary_forms(word))


def is_a_verb(word: str) -> bool:
    """Whether it can be one in its dictionary form, as in a command."""
    return word in _dictionary_forms(word).get("VERB", ())


def is_a_noun_phrase(text: str) -> bool:
    """By its ends alone. A word that the dictionary lacks counts as a noun."""
    first, last = text.partition(" ")[0], text.rpartition(" ")[2]
    classes = _dictionary_forms(last.lower())
    return not _FUNCTION_WORDS.fullmatch(first) and ("NOUN" in classes or not classes)


def dictionary_forms(word: str) -> list[str]:
    """Those that a word in lower case is an inflection of.

    A noun in its own right has none: "housing" and "ground" are not forms of "house" and "grind".
    """
    found = _dictionary_forms(word)
    if found.get("NOUN", ("",))[0] == word:
        return []
    lemmas = (*found.get("NOUN", ()), *found.get("VERB", ()))
    return [lemma for lemma in dict.fromkeys(lemmas) if lemma != word]


def _inflected(word: str, tags: tuple[str, ...]) -> Iterator[str]:
    """Of a word in lower case. One that the dictionary lacks is inflected like its last part."""
    import lemminflect

    if not (word.isalpha() and word.islower()):
        return
    cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
    for cut in (0, *cuts):
        if _dictionary_forms(word[cut:]):
            table = lemminflect.getAllInflections(word[cut:])
            yield from (word[:cut] + form for tag in tags for form in table.get(tag, ())[:2])
            return
    if tags == _PLURAL and len(word) >= _SHORTEST_PART and not word.endswith("s"):
        # It may be a loan with no plural, so the word itself is one too.
        stem = re.sub("(?<=[^aeiou])y$", "ie", word)
        yield from (stem + ("es" if stem.endswith(("x", "z", "ch", "sh")) else "s"), word)


def plurals(term: str) -> list[str]:
    """The head of a noun phrase is its last word, or the one before its preposition."""
    end = found.start() if (found := _PREPOSITION.search(term)) else len(term)
    start = max(term.rfind(" ", 0, end), term.rfind("-", 0, end)) + 1
    return [term[:start] + form + term[end:] for form in _inflected(term[start:end], _PLURAL)]


def _conjugations(term: str) -> list[str]:
    """The head of a verb phrase is its first word."""
    end = len(term.partition(" ")[0])
    start = term.rfind("-", 0, end) + 1
    return [term[:start] + form + term[end:] for form in _inflected(term[start:end], _VERB_FORMS)]


@functools.lru_cache(maxsize=1 << 16)
def inflections(term: str, is_verb: bool | None = None) -> tuple[str, ...]:
    """The term, and then its other forms. A word with a capital is a name, and has no others.

    `is_verb` says how the source uses the term, where that is known.
    """
    if is_verb and term.startswith("to "):
        term = term.removeprefix("to ")
    as_noun, as_verb = plurals(term), _conjugations(term)
    if is_verb is None:
        forms = as_noun + as_verb
    else:
        forms = (as_verb or as_noun) if is_verb else (as_noun or as_verb)
    return tuple(dict.fromkeys([term, *forms]))


def entries_for(text: str, opens_a_sentence: bool) -> Iterator[str]:
    """Glossary entries that `text` may be a form of, the most basic first."""
    first, *rest = text.split(" ")
    if opens_a_sentence and first.istitle() and is_ordinary_word(first.lower()):
        first = first.lower()
    words = [first, *rest]
    for head in dict.fromkeys([len(rest), 0]):
        for lemma in dictionary_forms(words[head]) if words[head].islower() else ():
            yield " ".join([*words[:head], lemma, *words[head + 1 :]])
    yield " ".join(words)
