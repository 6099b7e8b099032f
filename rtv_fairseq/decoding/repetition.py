"""Penalties that keep free text from looping, reusing words, and spelling out a term again.

They touch a few pieces a step, so they are kept in plain Python, a hypothesis at a time.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from rtv_fairseq.arrays import Floats, Ints
from rtv_fairseq.config import SearchSettings
from rtv_fairseq.decoding.coverage import Counts, allowed_uses
from rtv_fairseq.decoding.spelling import Speller
from rtv_fairseq.terms.model_inputs import Sentence

_REPEAT_FROM = 2  # a phrase counts as repeated once this many pieces match
_REPEAT_INSIDE_WORD = 6  # breaking off sooner would garble names and numbers

Pieces = tuple[int, ...]
Penalties = dict[int, float]  # by piece


def _spellings(terms: Iterable[Pieces], speller: Speller) -> dict[Pieces, list[Sequence[int]]]:
    """Each term's pieces as they are, after a bracket, and in other letter cases."""
    surfaces, others = speller.vocabulary.surfaces, {}
    for term in terms:
        text = "".join([surfaces[piece] for piece in term]).strip()
        others[term] = ["(" + text, *{text.lower(), text.title(), text.capitalize()} - {text}]
    encoded = iter(speller.vocabulary.encode_all(list(chain(*others.values()))))
    return {
        term: [term, next(encoded)[1:], *islice(encoded, len(texts) - 1)]
        for term, texts in others.items()
    }


def _echoes(
    terms: Sequence[Pieces], spellings: dict[Pieces, list[Sequence[int]]], speller: Speller
) -> Iterator[Sequence[int]]:
    """Ways to write each term without placing it, up to the first piece of its last word.

    A penalty on that piece steers away from the term without garbling a word.
    """

    def last_word(pieces: Sequence[int]) -> int:
        at = len(pieces) - 1
        while at and not speller.starts_word[pieces[at]]:
            at -= 1
        return at

    numbers = {term: number for number, term in enumerate(terms)}
    for term in numbers:
        for pieces in filter(None, spellings[term]):
            yield pieces[: last_word(pieces) + 1]
        # Free text can also grow a shorter term into this one: "heat" and then "exchanger".
        for length in range(1, len(term)):
            if (shorter := numbers.get(term[:length])) is not None:
                rest = term[length : max(last_word(term), length) + 1]
                yield from ([speller.size + 2 * shorter + joined, *rest] for joined in (0, 1))


def _stronger(penalties: Penalties, more: Penalties) -> Penalties:
    if not more:
        return penalties
    return penalties | {piece: max(x, penalties.get(piece, x)) for piece, x in more.items()}


class _Echo(NamedTuple):
    """A place in the tree of a sentence's echoes."""

    onward: dict[int, "_Echo"]
    penalties: Penalties


class _Row(NamedTuple):
    choices: tuple[int, ...]
    matched: dict[int, int]  # by a later index: how many choices before it equal the latest ones
    echoes: list[_Echo]  # the root, and where the latest choices lead from it
    allowed: dict[int, int]
    standing: Penalties  # whatever the latest choices are
    penalties: Penalties


class Repetition:
    def __init__(
        self,
        sentences: Sequence[Sentence],
        expected: Sequence[Counts],
        speller: Speller,
        settings: SearchSettings,
    ) -> None:
        self._speller, self._settings = speller, settings
        self._rows = []
        listed = [[tuple(term.pieces) for term in sentence.terms] for sentence in sentences]
        spellings = _spellings(chain(*listed), speller)
        for sentence, terms, counts in zip(sentences, listed, expected, strict=True):
            root = _Echo({}, {})
            for *before, last in _echoes(terms, spellings, speller):
                echo = root
                for piece in before:
                    echo = echo.onward.get(piece) or echo.onward.setdefault(piece, _Echo({}, {}))
                echo.penalties[last] = settings.echo_penalty
            allowed = allowed_uses(sentence, counts, speller)
            spent = {piece: settings.reuse_penalty for piece, uses in allowed.items() if uses < 1}
            standing = _stronger(spent, root.penalties)
            self._rows.append(_Row((), {}, [root], allowed, standing, standing))

    def keep(self, rows: Ints) -> None:
        self._rows = [self._rows[row] for row in rows.tolist()]

    def _advanced(self, row: _Row, choice: int) -> _Row:
        earlier, was_matched, echoes, allowed, standing, _ = row
        choices, matched = (*earlier, choice), {}
        echoes = [echoes[0], *[echo.onward[choice] for echo in echoes if choice in echo.onward]]
        uses = earlier.count(choice)
        is_word = choice < self._speller.size and self._speller.opens_content[choice]
        if is_word and uses + 1 == allowed.get(choice, 1):
            standing = _stronger(standing, {choice: self._settings.reuse_penalty})
        penalties, at = standing, 0
        for echo in echoes[1:]:
            penalties = _stronger(penalties, echo.penalties)
        for _ in range(uses):
            at = earlier.index(choice, at) + 1
            matched[at] = length = was_matched.get(at - 1, 0) + 1
            # A term cannot come again anyway.
            if length >= _REPEAT_FROM and (following := choices[at]) < self._speller.size:
                inside = self._speller.grows_word[following]
                excess = max(length - (_REPEAT_INSIDE_WORD if inside else _REPEAT_FROM) + 1, 0)
                total = penalties.get(following, 0) + self._settings.repeat_penalty * excess
                penalties = penalties | {following: total}
        return _Row(choices, matched, echoes, allowed, standing, penalties)

    def advance(self, choices: Sequence[int]) -> None:
        self._rows = list(map(self._advanced, self._rows, choices))

    def penalize(self, pieces: Floats) -> None:
        """Lower the logits (rows, vocabulary)."""
        penalties = [row.penalties for row in self._rows]
        rows = np.arange(len(penalties)).repeat(list(map(len, penalties)))
        columns = np.fromiter(chain.from_iterable(penalties), np.int64)
        amounts = np.fromiter(chain.from_iterable(map(dict.values, penalties)), np.float32)
        pieces[rows, columns] -= amounts

    def best(self, pieces: Floats) -> Ints:
        """The argmax after `penalize`. Only a row whose best piece has a penalty is lowered."""
        best: Ints = pieces.argmax(1)
        for i, piece in enumerate(best.tolist()):
            if piece in (penalties := self._rows[i].penalties):
                logits, amounts = pieces[i], np.fromiter(penalties.values(), np.float32)
                logits[np.fromiter(penalties, np.int64)] -= amounts
                best[i] = logits.argmax()
        return best
