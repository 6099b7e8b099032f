"""RecoverSAT as an engine."""

from collections.abc import Callable
from functools import partial

from rtv_fairseq.engines.detokenizer import Bar, Found
from rtv_fairseq.engines.engine import SearchOptions
from rtv_fairseq.engines.piece_engine import PieceEngine
from rtv_fairseq.engines.recoversat.search import search_segments
from rtv_fairseq.errors import RtvError
from rtv_fairseq.terms.model_inputs import Sentence


class RecoverSatEngine(PieceEngine):
    default_order = "sorted"
    has_a_beam = False
    may_drop_terms = True

    def check(self, options: SearchOptions) -> None:
        super().check(options)
        if options.order == "learned":
            raise RtvError("recoversat learns no order. Use sorted, random, given or oracle.")

    def _begin_search(
        self, options: SearchOptions, batch: list[Sentence], bar: Bar | None
    ) -> Callable[[], list[Found]]:
        flags = options.allow_drop, options.scored
        return partial(search_segments, self.runner, self._detokenizer, batch, bar, *flags)
