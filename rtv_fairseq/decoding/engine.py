"""Sentences and their terms to text: ordering, encoding, batching and search."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain

from rtv_fairseq.assets import Assets
from rtv_fairseq.config import RECOVERSAT, SearchSettings
from rtv_fairseq.decoding.coverage import expected_words, owed_words
from rtv_fairseq.decoding.encoding import encode_requests
from rtv_fairseq.decoding.hypotheses import Hypotheses, Hypothesis
from rtv_fairseq.decoding.pointer_search import PointerSearch
from rtv_fairseq.decoding.repetition import Repetition
from rtv_fairseq.decoding.request import Request, Translation
from rtv_fairseq.decoding.runner import DecoderState, Runner
from rtv_fairseq.decoding.segment_search import search_segments
from rtv_fairseq.decoding.shortlist import Shortlister
from rtv_fairseq.decoding.spelling import Bar, Found, Speller
from rtv_fairseq.decoding.workers import in_two_stages
from rtv_fairseq.errors import RtvError
from rtv_fairseq.limits import MAX_BEAM
from rtv_fairseq.terms.model_inputs import InputBuilder, Sentence
from rtv_fairseq.terms.ordering import ORDERS, term_order
from rtv_fairseq.text.words import uses_spaces

_ATTENTION_CELLS = 1 << 20  # a batch's sentences times their length squared


@dataclass(frozen=True)
class SearchOptions:
    beam: int = 1
    order: str | None = None  # None for the model's default
    allow_drop: bool = False
    seed: int = 1
    scored: bool = False


def _length(sentence: Sentence) -> int:
    return len(sentence.source) + 1 + sum(len(term.pieces) for term in sentence.terms)


def _form_pieces(sentence: Sentence) -> list[int]:
    forms = (form for term in sentence.terms for form in (*term.forms, *term.opening_forms))
    return list(set(chain(*forms)))


class Engine:
    def __init__(self, runner: Runner, assets: Assets, settings: SearchSettings) -> None:
        self.runner = runner
        self.assets = assets
        self.settings = settings
        self._segmented = runner.config.kind == RECOVERSAT
        self._speller = Speller(assets.target, uses_spaces(assets.target_lang))

    @cached_property
    def _build_inputs(self) -> InputBuilder:
        return InputBuilder(self.assets.piece_table)

    @cached_property
    def _shortlist(self) -> Shortlister:
        return Shortlister(self.assets.piece_table, self.runner.config.common_pieces)

    def order_of(self, options: SearchOptions) -> str:
        return options.order or ("sorted" if self._segmented else "learned")

    def check(self, options: SearchOptions) -> None:
        """Refuse what this model cannot do."""
        if not isinstance(options.beam, int) or not 1 <= options.beam <= MAX_BEAM:
            raise RtvError(f"The beam must be from 1 to {MAX_BEAM}, not {options.beam!r}.")
        if self.order_of(options) not in ORDERS:
            raise RtvError(f"The order must be one of {', '.join(ORDERS)}, not {options.order!r}.")
        if self._segmented and options.order == "learned":
            raise RtvError("recoversat learns no order. Use sorted, random, given or oracle.")
        if options.allow_drop and not self._segmented:
            raise RtvError("--rtv-allow-drop is for recoversat. This model places every term.")

    def _batches(self, sentences: Sequence[Sentence], beam: int) -> Iterator[list[int]]:
        """Indices of sentences of like length, the longest first."""
        lengths = [_length(sentence) for sentence in sentences]
        order = sorted(range(len(lengths)), key=lambda i: -lengths[i])
        # A small job is shared out too, so that no worker idles.
        tokens = min(self.runner.batch_tokens, max(sum(lengths) // self.runner.workers, 64))
        start = 0
        while start < len(order):
            longest = max(lengths[order[start]], 8)
            size = min(tokens // longest, _ATTENTION_CELLS // longest**2)
            size = max(1, size // max(1, beam // 2))
            yield order[start : start + size]
            start += size

    def _begin_search(
        self, options: SearchOptions, batch: list[Sentence], bar: Bar | None
    ) -> Callable[[], list[Found]]:
        """Encode a batch. The search is left to the caller."""
        if self._segmented:
            flags = options.allow_drop, options.scored
            return partial(search_segments, self.runner, self._speller, batch, bar, *flags)
        inputs = self._build_inputs(batch)
        lists = self._shortlist(inputs.tokens, needed=list(map(_form_pieces, batch)))
        rare = [lists.rare] if self.runner.config.common_pieces else []
        state = DecoderState(self.runner, [*inputs.as_list(), *rare], options.beam)

        def search() -> list[Found]:
            settings = self.settings if options.beam == 1 else self.settings.for_beam()
            expected = expected_words(inputs, self._speller)
            owed = map(partial(owed_words, bonus=settings.coverage_bonus), batch, expected)
            in_order, ending = self.order_of(options) != "learned", -settings.eos_penalty
            live = Hypotheses(batch, lists, self._speller, in_order, list(owed), ending)
            repetition = Repetition(batch, expected, self._speller, settings)

            def or_barred(row: Hypothesis, piece: int) -> float:
                is_barred = bar and bar(row.sentence, (*row.choices, piece), row.forms)
                return math.inf if is_barred else repetition.penalty(row, piece)

            penalty = or_barred if bar else repetition.penalty
            begun = PointerSearch(state, live, penalty, self._speller, settings)
            return begun.greedy(options.scored) if options.beam == 1 else begun.beam(options.beam)

        return search

    def _search(
        self, requests: Sequence[Request], options: SearchOptions, strict: bool
    ) -> list[Translation]:
        """With `strict`, no piece may complete a barred form."""
        sentences = encode_requests(requests, self.assets)

        def begin(batch: list[int]) -> Callable[[], list[Translation]]:
            def bar(sentence: int, choices: Sequence[int], forms: Sequence[int]) -> bool:
                request = requests[batch[sentence]]
                return self._speller.ends_barred(choices, forms, request.terms, request.barred)

            def written(i: int, found: Found) -> Translation:
                text, places = self._speller.text(found.choices, found.forms, requests[i].terms)
                return Translation(text, found.score, places)

            encoded = [sentences[i] for i in batch]
            search = self._begin_search(options, encoded, bar if strict else None)
            return lambda: list(map(written, batch, search()))

        batches = list(self._batches(sentences, options.beam))
        results = in_two_stages(begin, batches, self.runner.workers)
        by_index = dict(zip(chain(*batches), chain(*results), strict=True))
        return [by_index[i] for i in range(len(sentences))]

    def _search_within_bars(
        self, requests: Sequence[Request], options: SearchOptions
    ) -> list[Translation]:
        """Search again, strictly, where a first search writes a barred form.

        A search cannot yet tell whether a word will go on, so to bar `ten` from the start would
        also cost every sentence its `tension`.
        """
        results = self._search(requests, options, strict=False)
        again = {
            i: request._replace(barred=request.barred.strictly(request.terms))
            for i, (request, result) in enumerate(zip(requests, results, strict=True))
            if request.barred.is_broken_by(result.text, result.places)
        }
        if again:
            retried = self._search(list(again.values()), options, strict=True)
            for i, result in zip(again, retried, strict=True):
                results[i] = result
        return results

    def translate(self, requests: Sequence[Request], options: SearchOptions) -> list[Translation]:
        order = self.order_of(options)
        orders = [
            term_order(order, r.source, r.terms, self.assets, r.reference, options.seed)
            for r in requests
        ]
        ordered = [
            Request(source, [terms[i] for i in numbers], reference, barred)
            for (source, terms, reference, barred), numbers in zip(requests, orders, strict=True)
        ]
        return [
            Translation(text, score, [at for _, at in sorted(zip(numbers, places, strict=True))])
            for (text, score, places), numbers in zip(
                self._search_within_bars(ordered, options), orders, strict=True
            )
        ]
