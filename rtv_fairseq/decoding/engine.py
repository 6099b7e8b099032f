"""Sentences and their terms to text: ordering, encoding, batching and search."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from rtv_fairseq.arrays import Floats
from rtv_fairseq.assets import Assets
from rtv_fairseq.config import RECOVERSAT, SearchSettings
from rtv_fairseq.decoding.coverage import expected_words, owed_words
from rtv_fairseq.decoding.hypotheses import Hypotheses
from rtv_fairseq.decoding.likelihood import piece_log_probabilities
from rtv_fairseq.decoding.pointer_search import PointerSearch
from rtv_fairseq.decoding.repetition import Repetition
from rtv_fairseq.decoding.runner import DecoderState, Runner
from rtv_fairseq.decoding.segment_search import search_segments
from rtv_fairseq.decoding.shortlist import Shortlister, Shortlists
from rtv_fairseq.decoding.spelling import Found, Speller
from rtv_fairseq.decoding.workers import in_two_stages
from rtv_fairseq.errors import RtvError
from rtv_fairseq.limits import MAX_BEAM, check_source, clean_terms
from rtv_fairseq.terms.model_inputs import EncodedTerm, EncoderInputs, InputBuilder, Sentence
from rtv_fairseq.terms.ordering import ORDERS, order_terms
from rtv_fairseq.terms.term import Term
from rtv_fairseq.text.vocabulary import UNK
from rtv_fairseq.text.words import Span, uses_spaces

# The network sees the two ends of a term that is longer than this, or than its share of the total.
_PIECES_A_TERM = 48
_PIECES_OF_ALL_TERMS = 1_024
_ATTENTION_CELLS = 1 << 20  # a batch's sentences times their length squared
_RARITY_WEIGHT = 0.5  # fitted on dev

Result = TypeVar("Result")
Rest = Callable[[], list[Result]]  # the work that is left once a batch is encoded


class Request(NamedTuple):
    source: str
    terms: Sequence[Term] = ()
    reference: str = ""  # for the oracle order

    @classmethod
    def of(cls, source: str, terms: Sequence[str], where: str, reference: str = "") -> "Request":
        """From a user's input, checked against the limits."""
        check_source(source, where)
        return cls(source, [Term(text) for text in clean_terms(terms, where)], reference)


class Translation(NamedTuple):
    text: str
    score: float


@dataclass(frozen=True)
class SearchOptions:
    beam: int = 1
    order: str | None = None  # None for the model's default
    allow_drop: bool = False
    seed: int = 1
    scored: bool = False


def _length(sentence: Sentence) -> int:
    return len(sentence.source) + 1 + sum(len(term.pieces) for term in sentence.terms)


def _piece_span(place: Span, pieces: Sequence[tuple[int, Span]]) -> Span | None:
    inside = [
        i for i, (_, (start, end)) in enumerate(pieces) if start < place[1] and place[0] < end
    ]
    return (inside[0], inside[-1] + 1) if inside else None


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

    def _encode(self, sources: Sequence[str], terms: Sequence[Sequence[Term]]) -> list[Sentence]:
        encoded = iter(self.assets.target.encode_all([term.text for term in chain(*terms)]))
        sentences = []
        for source, ids, listed in zip(
            sources, self.assets.source.encode_all(sources), terms, strict=True
        ):
            spans = self.assets.source.spans(source) if any(term.place for term in listed) else []
            most = max(2, min(_PIECES_A_TERM, _PIECES_OF_ALL_TERMS // max(len(listed), 1)))
            shown = []
            for _, place in listed:
                pieces = next(encoded) or [UNK]
                if len(pieces) > most:
                    pieces = pieces[: most // 2] + pieces[-(most // 2) :]
                shown.append(EncodedTerm(pieces, place and _piece_span(place, spans)))
            sentences.append(Sentence(ids, shown))
        return sentences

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

    def _start(self, inputs: EncoderInputs[Any], lists: Shortlists, beam: int) -> DecoderState:
        rare = [lists.rare] if self.runner.config.common_pieces else []
        return DecoderState(self.runner, [*inputs.as_list(), *rare], beam)

    def _begin_search(self, options: SearchOptions, batch: list[Sentence]) -> Rest[Found]:
        if self._segmented:
            return partial(
                search_segments,
                self.runner,
                self._speller,
                batch,
                options.allow_drop,
                options.scored,
            )
        inputs = self._build_inputs(batch)
        lists = self._shortlist(inputs.tokens)
        state = self._start(inputs, lists, options.beam)

        def search() -> list[Found]:
            settings = self.settings if options.beam == 1 else self.settings.for_beam()
            expected = expected_words(inputs, self._speller)
            owed = map(partial(owed_words, bonus=settings.coverage_bonus), batch, expected)
            in_order, ending = self.order_of(options) != "learned", -settings.eos_penalty
            live = Hypotheses(batch, lists, self._speller, in_order, list(owed), ending)
            repetition = Repetition(batch, expected, self._speller, settings)
            begun = PointerSearch(state, live, repetition, self._speller, settings)
            return begun.greedy(options.scored) if options.beam == 1 else begun.beam(options.beam)

        return search

    def _in_batches(
        self, sentences: Sequence[Sentence], beam: int, begin: Callable[[list[int]], Rest[Result]]
    ) -> list[Result]:
        """`begin` takes the indices of a batch. The results are in the order of `sentences`."""
        batches = list(self._batches(sentences, beam))
        results = in_two_stages(begin, batches, self.runner.workers)
        by_index = dict(zip(chain(*batches), chain(*results), strict=True))
        return [by_index[i] for i in range(len(sentences))]

    def translate(self, requests: Sequence[Request], options: SearchOptions) -> list[Translation]:
        order = self.order_of(options)
        terms = [
            order_terms(order, r.source, r.terms, self.assets, r.reference, options.seed)
            for r in requests
        ]
        sentences = self._encode([request.source for request in requests], terms)

        def begin(batch: list[int]) -> Rest[Translation]:
            search = self._begin_search(options, [sentences[i] for i in batch])
            return lambda: [
                Translation(self._speller.text(choices, [term.text for term in terms[i]]), score)
                for i, (choices, score) in zip(batch, search(), strict=True)
            ]

        return self._in_batches(sentences, options.beam, begin)

    def suitability(self, requests: Sequence[Request]) -> list[float]:
        """How well the first term of each request suits its source, to compare terms by.

        A model that points will place any term, so its search's score says little. This is how
        likely it would be to spell the term there unasked, with an allowance for rare words.
        """
        translations = self.translate(requests, SearchOptions(scored=self._segmented))
        if self._segmented:
            return [translation.score for translation in translations]
        target = self.assets.target
        bare = self._encode([request.source for request in requests], [()] * len(requests))
        texts = [request.terms[0].text for request in requests]
        terms = [target.encode(text)[:_PIECES_A_TERM] or [UNK] for text in texts]
        spelt = [
            target.encode(translation.text.partition(text)[0])[:_PIECES_OF_ALL_TERMS] + pieces
            for translation, text, pieces in zip(translations, texts, terms, strict=True)
        ]

        def likelihoods(batch: list[int]) -> Rest[Floats]:
            sentences = [bare[i] for i in batch]
            inputs, targets = self._build_inputs(sentences), [spelt[i] for i in batch]
            lists = self._shortlist(inputs.tokens, needed=targets)
            live = Hypotheses(sentences, lists, self._speller, in_order=False)
            return partial(
                piece_log_probabilities, self._start(inputs, lists, beam=1), live, targets
            )

        return [
            float(scores[-len(pieces) :].sum()) + _RARITY_WEIGHT * target.surprisal(pieces)
            for scores, pieces in zip(self._in_batches(bare, 1, likelihoods), terms, strict=True)
        ]
