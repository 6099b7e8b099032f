"""Numbers in languages other than Japanese, and the number words that a translation may not add."""

import functools
import re
from decimal import Decimal

from rtv_fairseq.protected.number_forms import SCALES, SPELT, NumberWriter
from rtv_fairseq.terms.barred import Barred
from rtv_fairseq.text.words import base_language, fold, has_unspaced_letters

# "One", "first" and "second" do too many other jobs to be barred.
_CARDINALS = tuple(number for number in (*SPELT, *SCALES) if number != 1)
_ORDINALS = tuple(number for number in SPELT if number > 2)
_MONTHS = range(1, 13)
_OTHER_ENGLISH_WORDS = {"once": 1, "twice": 2, "both": 2, "double": 2, "pair": 2, "dozen": 12}
_ALSO_A_VERB = "May"


class NumberWords:
    """Of one language."""

    def __init__(self, language: str) -> None:
        self._writer = NumberWriter(language)
        self._is_english = base_language(language) == "en"
        self.barred = functools.lru_cache(maxsize=1 << 12)(self._barred)

    def _last_word(self, number: int) -> str:
        return self._writer.spelt(number).rpartition(" ")[2]

    @functools.cached_property
    def _values(self) -> dict[str, int]:
        words = {self._writer.month(month): month for month in _MONTHS}
        words |= {self._writer.spelt_ordinal(number): number for number in _ORDINALS}
        words |= {self._last_word(number): number for number in _CARDINALS}
        return {word: value for word, value in words.items() if not re.search(r"\d", word)}

    @functools.cached_property
    def _other_words(self) -> dict[str, int]:
        words = {self._writer.spelt(1): 1} | {self._writer.spelt_ordinal(n): n for n in (1, 2)}
        return words | (_OTHER_ENGLISH_WORDS if self._is_english else {})

    def values_in(self, text: str) -> set[int]:
        """Generously, since words such as "twenty-five" and "dreifach" hold numbers too."""
        text = fold(text)
        values = {value for word, value in self._values.items() if fold(word) in text}
        values |= {value for word, value in self._other_words.items() if word in text}
        return values | {tens + n for tens in values if 20 <= tens < 100 for n in values if n < 10}

    def _barred(self, allowed: frozenset[int], digits: bool) -> Barred:
        """All numbers but these. Without `digits`, even these may only be words."""
        spelt = " ".join(self._writer.spelt(value) for value in allowed if value < 10**15)
        parts = set(re.split("[- ]", spelt))
        forms = frozenset(
            word
            for word, value in self._values.items()
            if value not in allowed and self._last_word(value) not in parts
            # In a script without spaces a numeral cannot be told from part of a word, nor can a
            # syllable of Korean.
            if len(word) > 2 and word != _ALSO_A_VERB and not has_unspaced_letters(word)
        )
        return Barred(forms, frozenset(map(str, allowed if digits else ())))

    @functools.cached_property
    def _separators(self) -> tuple[str, str]:
        """Of groups, and of decimals."""
        marks = re.findall(r"\D", self._writer.decimal(Decimal("1234567.5")))
        return marks[0] if len(marks) > 1 else ",", marks[-1]

    @functools.cached_property
    def _numeral(self) -> re.Pattern[str]:
        group, point = map(re.escape, self._separators)
        return re.compile(
            rf"(?:[0-9]{{1,24}}|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}}){{1,7}})(?:{point}[0-9]{{1,24}})?"
        )

    def amount(self, token: str) -> Decimal | None:
        """If the token is a number as this language writes one."""
        if not self._numeral.fullmatch(token):
            return None
        group, point = self._separators
        return Decimal(token.replace(group, "").replace(point, "."))

    @functools.cached_property
    def _scales(self) -> list[tuple[str, int]]:
        """Words such as " million", the longest first."""
        written = (
            (self._writer.compact(Decimal(n * 10**e)), n, e) for e in range(3, 13) for n in (1, 2)
        )
        scales = {text[1:]: 10**e for text, n, e in written if re.fullmatch(rf"{n}\D+", text)}
        return sorted(scales.items(), key=lambda scale: -len(scale[0]))

    def scale_at(self, text: str, start: int) -> tuple[int, int] | None:
        """The end and the value of a word such as "million" that follows a number."""
        for word, value in self._scales:
            end = start + len(word)
            if text.startswith(word, start) and not (
                word[0] == " " and text[end : end + 1].isalpha()
            ):
                return end, value
        return None
