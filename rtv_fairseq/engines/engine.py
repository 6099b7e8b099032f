"""What every engine does: requests as text in, translations with the place of each term out."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rtv_fairseq.arrays import Floats
from rtv_fairseq.config import SearchSettings
from rtv_fairseq.engines.ordering import ORDERS, term_order
from rtv_fairseq.engines.request import Request, Translation
from rtv_fairseq.errors import RtvError
from rtv_fairseq.limits import MAX_BEAM
from rtv_fairseq.terms.barred import Barred
from rtv_fairseq.terms.term import locate
from rtv_fairseq.text.words import Span


@dataclass(frozen=True)
class SearchOptions:
    beam: int = 1
    order: str | None = None  # None for the engine's default
    allow_drop: bool = False
    seed: int = 1
    scored: bool = False


def _without_barred(translation: Translation, barred: Barred) -> Translation:
    """A model can still spell a barred form from rare pieces, or across two segments."""
    text, score, places = translation
    while span := next(barred.violations(text, places), None):
        ends = [at for place in places if place for at in place]
        # It may overlap a term, which stays.
        start = max([span[0], *(at for at in ends[1::2] if span[0] < at < span[1])])
        end = min([span[1], *(at for at in ends[::2] if start < at < span[1])])
        gap = "" if re.fullmatch(r"\W?", text[start - 1 : start]) else " "
        text, shift = text[:start] + gap + text[end:], len(gap) - (end - start)
        places = [p if not p or p[0] < start else (p[0] + shift, p[1] + shift) for p in places]
    return Translation(text, score, places)


class Engine(ABC):
    """The methods with a body here are those of a model that has no lexical table."""

    source_lang: str
    target_lang: str
    folder: Path  # where the model is stored
    settings: SearchSettings | None = None  # those that `rtv tune` fits, if it has any
    default_order = "learned"
    has_a_beam = True
    may_drop_terms = False

    @abstractmethod
    def search(
        self, requests: Sequence[Request], options: SearchOptions, strict: bool
    ) -> list[Translation]:
        """The terms are in order. With `strict`, no barred form may be written."""

    @abstractmethod
    def unknown_spans(self, source: str) -> list[Span]:
        """The characters that the model cannot read."""

    @abstractmethod
    def evidence(self, sentences: Sequence[str], terms: Sequence[str]) -> Floats:
        """(terms, sentences): the log-likelihood of each term's being there, up to a constant."""

    def word_evidence(self, texts: Sequence[str], words: Sequence[str]) -> Floats:
        """As `evidence`, but only as far as it can be had without translating."""
        return np.zeros((len(words), len(texts)), np.float32)

    def source_positions(self, source: str, terms: Sequence[str]) -> list[float]:
        """Where the words that each term translates start; infinity where that is not known."""
        return [span[0] if span else math.inf for span in locate(terms, source)]

    def fits(self, source: str) -> bool:
        """Whether the model has positions for so long a sentence."""
        return True

    def ranked(self, source_term: str, translations: Sequence[str]) -> list[str]:
        """The likeliest translation first."""
        return list(translations)

    def order_of(self, options: SearchOptions) -> str:
        return options.order or self.default_order

    def check(self, options: SearchOptions) -> None:
        """Refuse what this model cannot do."""
        if not isinstance(options.beam, int) or not 1 <= options.beam <= MAX_BEAM:
            raise RtvError(f"The beam must be from 1 to {MAX_BEAM}, not {options.beam!r}.")
        if self.order_of(options) not in ORDERS:
            raise RtvError(f"The order must be one of {', '.join(ORDERS)}, not {options.order!r}.")
        if options.allow_drop and not self.may_drop_terms:
            raise RtvError("--rtv-allow-drop is for recoversat. This model places every term.")

    def term_order(self, request: Request, options: SearchOptions) -> list[int]:
        return term_order(self.order_of(options), request, self.source_positions, options.seed)

    def _search_within_bars(
        self, requests: Sequence[Request], options: SearchOptions
    ) -> list[Translation]:
        """Search again, strictly, where a first search writes a barred form.

        A search cannot yet tell whether a word will go on, so to bar `ten` from the start would
        also cost every sentence its `tension`.
        """
        results = self.search(requests, options, strict=False)
        again = {
            i: request._replace(barred=request.barred.strictly(request.terms))
            for i, (request, result) in enumerate(zip(requests, results, strict=True))
            if any(request.barred.violations(result.text, result.places))
        }
        if again:
            retried = self.search(list(again.values()), options, strict=True)
            for i, result in zip(again, retried, strict=True):
                results[i] = _without_barred(result, requests[i].barred)
        return results

    def translate(self, requests: Sequence[Request], options: SearchOptions) -> list[Translation]:
        orders = [self.term_order(request, options) for request in requests]
        ordered = [
            Request(
                source, [terms[i] for i in numbers], reference, barred.in_language(self.target_lang)
            )
            for (source, terms, reference, barred), numbers in zip(requests, orders, strict=True)
        ]
        return [
            Translation(text, score, [at for _, at in sorted(zip(numbers, places, strict=True))])
            for (text, score, places), numbers in zip(
                self._search_within_bars(ordered, options), orders, strict=True
            )
        ]
