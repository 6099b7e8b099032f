"""The term-aware network as an engine."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from itertools import chain

from rtv_fairseq.assets import Assets
from rtv_fairseq.config import SearchSettings
from rtv_fairseq.engines.detokenizer import Bar, Found
from rtv_fairseq.engines.engine import SearchOptions
from rtv_fairseq.engines.piece_engine import PieceEngine
from rtv_fairseq.engines.term_aware.coverage import expected_words, owed_words
from rtv_fairseq.engines.term_aware.hypotheses import Hypotheses, Hypothesis
from rtv_fairseq.engines.term_aware.repetition import Repetition
from rtv_fairseq.engines.term_aware.search import PointerSearch
from rtv_fairseq.engines.term_aware.shortlist import Shortlister
from rtv_fairseq.runtime.runner import DecoderState, Runner
from rtv_fairseq.terms.model_inputs import InputBuilder, Sentence


def _form_pieces(sentence: Sentence) -> list[int]:
    forms = (form for term in sentence.terms for form in (*term.forms, *term.opening_forms))
    return list(set(chain(*forms)))


class TermAwareEngine(PieceEngine):
    settings: SearchSettings

    def __init__(self, runner: Runner, assets: Assets, settings: SearchSettings) -> None:
        super().__init__(runner, assets)
        self.settings = settings

    @cached_property
    def _build_inputs(self) -> InputBuilder:
        return InputBuilder(self.assets.piece_table)

    @cached_property
    def _shortlist(self) -> Shortlister:
        return Shortlister(self.assets.piece_table, self.runner.config.common_pieces)

    def _begin_search(
        self, options: SearchOptions, batch: list[Sentence], bar: Bar | None
    ) -> Callable[[], list[Found]]:
        inputs, detokenizer = self._build_inputs(batch), self._detokenizer
        lists = self._shortlist(inputs.tokens, needed=list(map(_form_pieces, batch)))
        rare = [lists.rare] if self.runner.config.common_pieces else []
        state = DecoderState(self.runner, [*inputs.as_list(), *rare], options.beam)

        def search() -> list[Found]:
            settings = self.settings if options.beam == 1 else self.settings.for_beam()
            expected = expected_words(inputs, detokenizer)
            owed = map(partial(owed_words, bonus=settings.coverage_bonus), batch, expected)
            in_order, ending = self.order_of(options) != "learned", -settings.eos_penalty
            live = Hypotheses(batch, lists, detokenizer, in_order, list(owed), ending)
            repetition = Repetition(batch, expected, detokenizer, settings)

            def or_barred(row: Hypothesis, piece: int) -> float:
                is_barred = bar and bar(row.sentence, (*row.choices, piece), row.forms)
                return math.inf if is_barred else repetition.penalty(row, piece)

            penalty = or_barred if bar else repetition.penalty
            begun = PointerSearch(state, live, penalty, detokenizer, settings)
            return begun.greedy(options.scored) if options.beam == 1 else begun.beam(options.beam)

        return search
