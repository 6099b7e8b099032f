"""Everything in a source that has to come out unchanged, each as a term."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from rtv_fairseq.protected import literals
from rtv_fairseq.protected.japanese_numbers import japanese_numbers
from rtv_fairseq.protected.japanese_numerals import values_within_words
from rtv_fairseq.protected.number_forms import NumberWriter
from rtv_fairseq.protected.number_words import NumberWords
from rtv_fairseq.protected.values import COUNT, Quantity, Value
from rtv_fairseq.terms.barred import Barred
from rtv_fairseq.terms.term import Term
from rtv_fairseq.text.languages import uses_latin_script
from rtv_fairseq.text.words import Span, base_language, uses_spaces

_NUMBER = r"[-−+±]?[0-9]+(?:[.,][0-9]+)*"
_MEASURE = re.compile(rf"({_NUMBER})({literals.UNIT})")
_SIGNED_MEASURE = re.compile(rf"([-−+±]?)([0-9][0-9.,]*)((?:\s?{literals.UNIT})?)")
_SIGNED_END = re.compile(rf"(?=[-−+]){_NUMBER}{literals.UNIT}").fullmatch
_IS_UNIT = re.compile(literals.UNIT).fullmatch
_IS_FIGURE = re.compile(r"[^A-Za-z]*[0-9⁰-⁹²³¹]").fullmatch
# The letters of "3rd" and "10-year" are words of the source's language.
_WITH_AN_ENDING = re.compile(
    rf"({_NUMBER})(?:st|nd|rd|th|'?s|e[nr]?|[-‐][^\W\d_]{{3}}\D*|[a-z]{{4,}})"
)
_BETWEEN_WORDS = re.compile(r"[,.:;!?]? | [-+*/=&|>×] ")
_RANGE_MARKS = ("〜", "～", " 〜 ", " ～ ")
_WAVE_DASH = re.compile(" ?[〜～] ?")
_BETWEEN_ENDS = re.compile(r" ?(?:[-−–―~〜～×]|から)? ?")
_READABLE = re.compile(r"[-\w ,.'’&:/+%°℃±−]{1,40}")
_UNREADABLE = re.compile(r"_|://|^[-/]\D|%[\w(]")
_PARTICLE_LANGUAGES = ("ko",)  # a particle joins even a number or an address


class Protected(NamedTuple):
    term: Term
    plain_source: str = ""  # the same in simpler words, for the model to read
    is_opaque: bool = False  # its letters would tell the model nothing
    value: Value | None = None  # of a Japanese number

    @property
    def span(self) -> Span:
        assert self.term.place
        return self.term.place


class Finder:
    def __init__(self, source_lang: str, target_lang: str) -> None:
        """Unless the source's language has the Latin script, Latin words are protected too."""
        self._japanese = base_language(source_lang) == "ja"
        self._any_alphabet, self._latin_source = (
            not uses_spaces(source_lang),
            uses_latin_script(source_lang),
        )
        self._takes_endings = base_language(target_lang) in _PARTICLE_LANGUAGES
        self._spaced_target, self._english = (
            uses_spaces(target_lang),
            base_language(target_lang) == "en",
        )
        self._writer = NumberWriter(target_lang)
        self._source_words, self._target_words = NumberWords(source_lang), NumberWords(target_lang)

    def _term(self, forms: Sequence[str], span: Span, ordered: bool = False) -> Term:
        text, variants = forms[0], tuple(forms[1:])
        endings = self._takes_endings
        return Term(text, span, variants, ordered=ordered, takes_endings=endings, verbatim=True)

    def _literal(self, text: str, span: Span) -> Protected:
        written = text[span[0] : span[1]]
        forms = [written]
        if self._spaced_target and written[0] not in "<`" and _WAVE_DASH.search(written):
            forms = [_WAVE_DASH.sub(mark, written) for mark in (" to ", "-") if self._english]
            forms = forms or [_WAVE_DASH.sub("–", written)]
            written = forms[0]
        if (measure := _MEASURE.fullmatch(written)) and measure[2][0].isalpha():
            forms.append(f"{measure[1]} {measure[2]}")
        is_opaque = not _READABLE.fullmatch(written) or bool(_UNREADABLE.search(written))
        return Protected(self._term(forms, span, literals.keeps_its_turn(written)), "", is_opaque)

    def _number(self, text: str, span: Span) -> Protected | None:
        """A token that is a plain number, outside Japanese, with any word such as "million"."""
        digits = text[span[0] : span[1]]
        if (amount := self._source_words.amount(digits)) is None:
            return None
        if scale := self._source_words.scale_at(text, span[1]):
            amount = Decimal(f"{(amount * scale[1]).normalize():f}")
            return Protected(
                self._term(self._writer.forms(Quantity((amount,))), (span[0], scale[0]))
            )
        forms = self._writer.forms(Quantity((amount,), (COUNT,), digits=digits))
        if digits.isdigit():
            forms = tuple(form for form in forms if form == digits or len(digits) != 4)
        elif digits == str(amount) and len(digits.partition(".")[2]) != 3:
            forms = (*forms, digits)  # it may be a version, or a section's number
        return Protected(self._term(list(dict.fromkeys(forms)), span))

    def _measure(self, text: str, span: Span) -> Protected | None:
        """A number with a sign or a unit, outside Japanese, with the target's separators."""
        found = _SIGNED_MEASURE.fullmatch(text, *span)
        number = found and self._number(found[2], (0, len(found[2])))
        if not (found and number) or found[2].isdigit():
            return None
        forms = (form for form in number.term.forms if form[0].isdigit())
        return Protected(self._term([found[1] + form + found[3] for form in forms], span))

    def _joins(self, text: str, left: Span, right: Span) -> bool:
        """Whether two tokens are one term, such as "default gateway" or "150 mL"."""
        first, second = text[left[0] : left[1]], text[right[0] : right[1]]
        between = text[left[1] : right[0]]
        if between in (" ", "\xa0", "\u202f") and _IS_FIGURE(first) and _IS_UNIT(second):
            return True
        if between in _RANGE_MARKS and _IS_FIGURE(first) and re.match(_NUMBER, second):
            return True
        if self._latin_source:
            return between == " " and "\\" in first and "\\" in second
        return bool(_BETWEEN_WORDS.fullmatch(between))

    def _tokens(self, text: str) -> Iterator[Protected]:
        spans: list[Span] = []
        last = (0, 0)
        for span in literals.tokens(text, self._any_alphabet):
            if spans and spans[-1][1] == last[1] and self._joins(text, last, span):
                spans[-1] = spans[-1][0], span[1]
            elif not self._latin_source or literals.is_code(text[span[0] : span[1]]):
                spans.append(span)
            last = span
        for start, end in spans:
            if self._japanese:
                yield self._literal(text, (start, end))
            elif not _MEASURE.fullmatch(text, start, end) and (
                number := _WITH_AN_ENDING.fullmatch(text, start, end)
            ):
                yield Protected(
                    self._term([number[1]], number.span(1))._replace(takes_endings=True)
                )
            else:
                span = start, end
                yield (
                    self._number(text, span)
                    or self._measure(text, span)
                    or self._literal(text, span)
                )

    def _japanese_numbers(self, text: str) -> Iterator[tuple[Protected, Span]]:
        """Each with its figures. Digits with nothing Japanese about them are left as tokens."""
        for span, figures, value, plain_source, _ in japanese_numbers(text):
            is_counted = "ぁ" <= text[span[1] : span[1] + 2].lstrip(" ")[:1] <= "鿿"
            if text[span[0] : span[1]].isascii() and not (is_counted and _is_a_count(text, span)):
                continue
            if text.endswith(_RANGE_MARKS, 0, span[0]) and _SIGNED_END(text, *span):
                continue  # -10～+40℃ is one token
            yield (
                Protected(self._term(self._writer.forms(value), span), plain_source, False, value),
                figures,
            )

    def find(self, source: str, taken: Sequence[Span] = ()) -> list[Protected]:
        """In the order of the source, and outside the spans that are `taken`."""
        text = literals.masked(literals.narrowed(source), list(taken))
        spans = literals.self_contained(text)
        # What is inside a tag or backticks stays at its own width.
        found = [self._literal(source if text[a] in "<`" else text, (a, b)) for a, b in spans]
        text = literals.masked(text, spans)
        if self._japanese:
            numbers = [number for number, _ in self._japanese_numbers(text)]
            text = literals.masked(text, [number.span for number in numbers])
            found += numbers
        found += self._tokens(text)
        found.sort(key=lambda item: item.span)
        for i, (left, right) in enumerate(pairwise(found[:])):
            if _BETWEEN_ENDS.fullmatch(source, left.span[1], right.span[0]):  # such as a range
                for at in (i, i + 1):
                    found[at] = found[at]._replace(term=found[at].term._replace(ordered=True))
        return found

    def unbreakable(self, source: str) -> list[Span]:
        """Spans of which a glossary entry may match all or nothing."""
        text = literals.narrowed(source)
        spans = literals.self_contained(text)
        text = literals.masked(text, spans)
        if self._japanese:
            spans += [figures for _, figures in self._japanese_numbers(text)]
        tokens = literals.tokens(text, self._any_alphabet)
        return spans + [(a, b) for a, b in tokens if literals.is_code(text[a:b])]

    def values_in_words(self, text: str) -> set[int]:
        """Generously: any number that words of the text may hold."""
        return values_within_words(text) if self._japanese else self._source_words.values_in(text)

    def barred(self, source: str, taken: Sequence[Span]) -> Barred:
        """The numbers that free text may not have. Those in `taken` are terms already."""
        values = self.values_in_words(literals.masked(source, list(taken)))
        return self._target_words.barred(frozenset(values), not self._japanese)


def _is_a_count(text: str, span: Span) -> bool:
    """Whether digits have a counter, and no name before them as in "Windows 10"."""
    following = text[span[1] : span[1] + 2].lstrip(" ")[0]
    is_named = bool(re.search(r"[A-Za-z] $", text[max(span[0] - 2, 0) : span[0]]))
    return following > "ー" and not is_named
