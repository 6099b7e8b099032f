"""Penalties that keep free text from looping, reusing words, and spelling out a term again.

A penalty can only lower a piece, so a search asks about those in the lead and no others.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from rtv_fairseq.config import SearchSettings
from rtv_fairseq.engines.detokenizer import Detokenizer
from rtv_fairseq.engines.term_aware.coverage import Counts, allowed_uses
from rtv_fairseq.engines.term_aware.hypotheses import Hypothesis
from rtv_fairseq.terms.model_inputs import Sentence

_REPEAT_FROM = 2  # a phrase counts as repeated once this many pieces match
_REPEAT_INSIDE_WORD = 6  # breaking off sooner would garble names and numbers
_LONGEST_MATCH = 32  # so that a model that loops costs little time

Pieces = tuple[int, ...]


def _spellings(
    terms: Iterable[Pieces], detokenizer: Detokenizer
) -> dict[Pieces, list[Sequence[int]]]:
    """Each term's pieces as they are, after a bracket, and in other letter cases."""
    others = {}
    for term in terms:
        text = detokenizer.vocabulary.text(term)
        others[term] = ["(" + text, *{text.lower(), text.title(), text.capitalize()} - {text}]
    encoded = iter(detokenizer.vocabulary.encode_all(list(chain(*others.values()))))
    return {
        term: [term, next(encoded)[1:], *islice(encoded, len(texts) - 1)]
        for term, texts in others.items()
    }


def _to_last_word(pieces: Sequence[int], detokenizer: Detokenizer) -> Sequence[int]:
    """The pieces up to the first of their last word.

    A penalty on that piece steers away from the phrase without garbling a word.
    """
    at = len(pieces) - 1
    while at and not detokenizer.starts_word[pieces[at]]:
        at -= 1
    return pieces[: at + 1]


def _echoes(
    terms: Sequence[Pieces], spellings: dict[Pieces, list[Sequence[int]]], detokenizer: Detokenizer
) -> Iterator[Sequence[int]]:
    """Ways to write each term without placing it."""
    numbers = {term: number for number, term in enumerate(terms)}
    for term in numbers:
        for pieces in filter(None, spellings[term]):
            yield _to_last_word(pieces, detokenizer)
        # Free text can also grow a shorter term into this one: "heat" and then "exchanger".
        for length in range(1, len(term)):
            if (shorter := numbers.get(term[:length])) is not None:
                rest = term[length : max(len(_to_last_word(term, detokenizer)), length + 1)]
                yield from ([detokenizer.size + 2 * shorter + joined, *rest] for joined in (0, 1))


def _repeated_lengths(choices: Pieces, piece: int) -> Iterator[int]:
    """For each earlier use of `piece`: how many choices before it equal the latest ones."""
    at = -1
    for _ in range(choices.count(piece)):
        at, length = choices.index(piece, at + 1), 0
        while length < min(at, _LONGEST_MATCH) and choices[at - length - 1] == choices[-length - 1]:
            length += 1
        yield length


class Repetition:
    def __init__(
        self,
        sentences: Sequence[Sentence],
        expected: Sequence[Counts],
        detokenizer: Detokenizer,
        settings: SearchSettings,
    ) -> None:
        self._detokenizer, self._settings, self._expected = detokenizer, settings, expected
        self._in_terms = [[p for term in s.terms for p in term.pieces] for s in sentences]
        self._echoes: list[dict[int, list[Pieces]]] = []  # by the last piece: what comes before
        listed = [[tuple(term.pieces) for term in sentence.terms] for sentence in sentences]
        spellings = _spellings(chain(*listed), detokenizer)
        for sentence, terms in zip(sentences, listed, strict=True):
            self._echoes.append({})
            variants = (_to_last_word(f, detokenizer) for t in sentence.terms for f in t.forms[1:])
            for echo in chain(_echoes(terms, spellings, detokenizer), variants):
                self._echoes[-1].setdefault(echo[-1], []).append(tuple(echo[:-1]))

    def penalty(self, row: Hypothesis, piece: int) -> float:
        """For writing `piece` next."""
        sentence, choices = row.sentence, row.choices
        uses = choices.count(piece) + self._in_terms[sentence].count(piece)
        if not uses and piece not in self._echoes[sentence]:
            return 0.0
        penalty, settings = 0.0, self._settings
        is_word = self._detokenizer.opens_content[piece]
        if is_word and uses >= allowed_uses(self._expected[sentence], piece):
            penalty = settings.reuse_penalty
        for before in self._echoes[sentence].get(piece, ()):
            if not before or choices[-len(before) :] == before:
                penalty = max(penalty, settings.echo_penalty)
        if settings.repeat_penalty and piece in choices and choices.count(choices[-1]) > 1:
            least = _REPEAT_INSIDE_WORD if self._detokenizer.grows_word[piece] else _REPEAT_FROM
            for length in _repeated_lengths(choices, piece):
                penalty += settings.repeat_penalty * max(length - least + 1, 0)
        return penalty
