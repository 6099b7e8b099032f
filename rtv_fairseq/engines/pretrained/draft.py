"""A translation on its way: the part that is settled, the model's continuation, and their terms.

Only a term with a place of its own in the draft counts as written, and what is settled never
changes. So a search that settles one more term in each round keeps the guarantee.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rtv_fairseq.engines.assembly import Placed, assembled
from rtv_fairseq.engines.pretrained.subwords import surface
from rtv_fairseq.engines.pretrained.switching import Wanted
from rtv_fairseq.terms.term import lower, standing_alone
from rtv_fairseq.text.words import Span, is_letter, is_spaced_letter

_LONGEST_ENDING = 4
_OPENERS = tuple("([{\"'„“«‘/")


class Landing(NamedTuple):
    span: Span  # in the draft's text
    form: str


def _landings(wanted: Wanted, text: str, start: int) -> Iterator[Landing]:
    """The longest spelling first. One in another letter case will do: its form replaces it."""
    spellings = sorted(wanted.spellings.items(), key=lambda item: -len(item[0]))
    ending = _LONGEST_ENDING * wanted.term.takes_endings
    for spelling, form in spellings:
        yield from (Landing(span, form) for span in standing_alone(spelling, text, start, ending))
    if not (wanted.is_a_stand_in or wanted.term.verbatim):
        lowered = lower(text)
        for spelling, form in spellings:
            found = standing_alone(lower(spelling), lowered, start, ending)
            yield from (Landing(span, form) for span in found)


class Draft:
    def __init__(
        self,
        wanted: Sequence[Wanted],
        chain: Sequence[int],
        tokens: list[str],
        settled: int = 0,
        landed: dict[int, Landing] | None = None,
    ) -> None:
        """The terms of `chain` keep its order. `landed` are those in the `settled` tokens."""
        self.wanted, self.chain, self.tokens, self.settled = wanted, chain, tokens, settled
        self.text = surface(tokens)
        self.offsets = list(accumulate(map(len, tokens), initial=0))
        self.landed = dict(landed or {})
        self._taken = bytearray(len(self.text) + 1)
        # Each term that could be forced next, with the character from which it may stand.
        self.missing: dict[int, int] = {}
        self._find_terms()

    def _land(self, number: int, start: int) -> bool:
        for landing in _landings(self.wanted[number], self.text, start):
            first, last = landing.span
            if not any(self._taken[first:last]):
                self._taken[first:last] = b"\1" * (last - first)
                self.landed[number] = landing
                return True
        self.missing[number] = start
        return False

    def _find_terms(self) -> None:
        start = after = self.offsets[self.settled]
        for number in self.chain:
            if number not in self.landed and not self._land(number, after):
                break
            after = max(after, self.landed[number].span[1])

        def precedence(number: int) -> tuple[int, Span]:
            term, spellings, _ = self.wanted[number]
            return -max(map(len, spellings)), term.place or (0, 0)

        free = set(range(len(self.wanted))) - self.landed.keys() - set(self.chain)
        for number in sorted(sorted(free), key=precedence):
            self._land(number, start)

    def cuts(self, spaced: bool) -> list[int]:
        """The tokens before which a term may go: not inside a word, or inside another term."""
        inside = {at for (a, b), _ in self.landed.values() for at in range(a + 1, b)}

        def parts_words(at: int) -> bool:
            before, after = self.text[at - 1 : at], self.text[at : at + 1]
            if spaced:
                return not before or after in ("", " ", ".") or before.endswith(_OPENERS)
            return not (is_spaced_letter(before) and is_spaced_letter(after))

        return [
            cut
            for cut, at in enumerate(self.offsets)
            if cut >= self.settled and at not in inside and parts_words(at)
        ]

    def joins(self, cut: int, spaced: bool) -> bool:
        """Whether a term there has no space before it."""
        at = self.offsets[cut]
        return bool(at) and (not spaced or self.text[at : at + 1] not in ("", " ", "."))

    def forced(self, cut: int, number: int, form: str, term: list[str], rest: list[str]) -> "Draft":
        """The draft with this term at the cut, all up to its end settled, and then `rest`."""
        at, written = self.offsets[cut], surface(term)
        landed = {i: each for i, each in self.landed.items() if each.span[1] <= at}
        landed[number] = Landing((at + written.startswith(" "), at + len(written)), form)
        tokens = [*self.tokens[:cut], *term, *rest]
        return Draft(self.wanted, self.chain, tokens, cut + len(term), landed)

    def _free_text(self, start: int, end: int, last: int | None, strays: re.Pattern[str]) -> str:
        """Without the letters that the model has joined to a term which takes no endings."""
        if last is not None and not self.wanted[last].term.takes_endings:
            while (
                start < end
                and is_spaced_letter(self.text[start])
                and is_letter(self.text[start - 1])
            ):
                start += 1
        return strays.sub("", self.text[start:end])

    def finished(self, inserted: dict[int, int], spaced: bool) -> tuple[str, list[Span | None]]:
        """Its text and its terms' places. Those `inserted` go at their characters as they are."""
        landed = self.landed | {
            number: Landing((at, at), self.wanted[number].term.text)
            for number, at in inserted.items()
        }
        names = {name for each in self.wanted if each.is_a_stand_in for name in each.spellings}
        strays = re.compile(rf"(?a) ?\b(?:{'|'.join(map(re.escape, names)) or '(?!)'})\b")
        placed, done, last = [], 0, None
        for number, ((start, end), form) in sorted(landed.items(), key=lambda item: item[1].span):
            before = self._free_text(done, start, last, strays)
            placed.append(Placed(before, number, form, is_joined=start < end))
            done, last = end, number
        rest = self._free_text(done, len(self.text), last, strays)
        return assembled(placed, rest, [each.term for each in self.wanted], spaced)

    def unplaced(self) -> list[int]:
        """The missing terms, and those of the chain that wait for one, in the chain's order."""
        waiting = [number for number in self.chain if number not in self.landed]
        return waiting + sorted(self.missing.keys() - set(waiting))
