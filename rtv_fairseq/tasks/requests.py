"""The exact text and terms behind fairseq's batches of ids."""

from collections.abc import Sequence
from typing import Any

from fairseq.token_generation_constraints import unpack_constraints
from torch import Tensor

from rtv_fairseq.assets import HeldOut
from rtv_fairseq.engines.request import Request
from rtv_fairseq.errors import RtvError
from rtv_fairseq.tasks.data_folder import DataFolder
from rtv_fairseq.tasks.dictionary import TextCodec
from rtv_fairseq.terms.term_file import read_terms


class Requests:
    """A split's lines are looked up by id. Typed lines have none, and are spelt by their tokens."""

    def __init__(self, data: DataFolder, dictionaries: Sequence[Any]) -> None:
        self.source_codec, self.target_codec = (
            TextCodec(data.vocabulary(side), dictionary)
            for side, dictionary in enumerate(dictionaries)
        )
        self.by_split: dict[str, list[Request]] = {}
        self._data = data
        self._lines_typed = 0

    def _text(self, split: str, pairs: Any) -> HeldOut:
        """The raw text, or where there is none, what its ids spell."""
        if self._data.assets and (held_out := self._data.assets.held_out(split)):
            return held_out
        sources = [self.source_codec.text(ids.tolist()) for ids in pairs.src]
        references = [self.target_codec.text(ids.tolist()) for ids in pairs.tgt or ()]
        return HeldOut(sources, references or [""] * len(sources), [[] for _ in sources])

    def load(
        self, split: str, pairs: Any, term_file: str | None, validating: bool, oracle: bool
    ) -> None:
        """Validation uses its split's own terms, and generation those of `term_file` alone."""
        sources, references, terms = self._text(split, pairs)
        name = f"the {split} split of {self._data.path}"
        if not validating:
            terms = (
                read_terms(term_file, len(sources), name, self._data.languages)
                if term_file
                else [[]] * len(sources)
            )
        if oracle and not any(references):
            raise RtvError(f"--rtv-order oracle needs a reference, and {name} has none.")
        self.by_split[split] = [
            Request.of(sources[i], terms[i], f"{name}, line {i + 1}", references[i])
            for i in range(len(sources))
        ]

    def _typed(self, sources: Sequence[Tensor], constraints: Tensor | None) -> list[Request]:
        requests = []
        for i, source in enumerate(sources):
            packed = [] if constraints is None else unpack_constraints(constraints[i])
            terms = [self.target_codec.text(term.tolist()) for term in packed]
            where = f"the input, line {self._lines_typed + i + 1}"
            requests.append(Request.of(self.source_codec.text(source.tolist()), terms, where))
        return requests

    def check_typed(self, sources: Sequence[Tensor], constraints: Tensor | None) -> None:
        """Before batching, while the lines are still in order and can be numbered."""
        self._lines_typed += len(self._typed(sources, constraints))

    def of(self, sample: dict[str, Any], constraints: Tensor | None = None) -> list[Request]:
        if "split" in sample:
            return [self.by_split[sample["split"]][i] for i in sample["id"].tolist()]
        return self._typed(sample["net_input"]["src_tokens"], constraints)
