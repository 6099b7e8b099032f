"""Text in, text out: what `rtv translate` and the Python API share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from rtv_fairseq.decoding.engine import Engine, Request, SearchOptions
from rtv_fairseq.documents.glossary_terms import find_matches, with_matches
from rtv_fairseq.documents.lines import translate_lines
from rtv_fairseq.documents.requests import checked_requests
from rtv_fairseq.errors import RtvError
from rtv_fairseq.exported.folder import load_engine, open_model
from rtv_fairseq.glossary.matching import Glossary, GlossaryLike
from rtv_fairseq.text.files import PathLike

_LINES_AT_ONCE = 4_096  # enough to batch well; memory does not grow past it


class Translator:
    """Translates with an exported model, or the bundled one. Threads may share it.

    `precision` "auto" is integer arithmetic on a CPU and bf16 on CUDA; "fp32" runs the network as
    it was trained. `threads` limits the cores that "auto" uses on a CPU.
    """

    def __init__(
        self,
        model: PathLike | None = None,
        *,
        beam: int = 1,
        order: str | None = None,
        allow_drop: bool = False,
        seed: int = 1,
        device: str = "auto",
        precision: str = "auto",
        threads: int | None = None,
    ) -> None:
        self.engine: Engine = load_engine(open_model(model), device, precision, threads)
        self.options = SearchOptions(beam, order, allow_drop, seed)
        self.engine.check(self.options)
        self.source_lang = self.engine.assets.source_lang
        self.target_lang = self.engine.assets.target_lang

    def glossary(self, given: GlossaryLike) -> Glossary:
        """Read a glossary once, to pass to many calls."""
        return Glossary.of(given, self.source_lang, self.target_lang)

    def translate(
        self,
        sources: Iterable[str],
        terms: Iterable[Sequence[str]] | None = None,
        *,
        glossary: GlossaryLike | None = None,
        references: Iterable[str] | None = None,
        beam: int | None = None,
    ) -> list[str]:
        """One translation for each source, which may be a paragraph.

        `terms` has a list for each source. `references` are for the oracle order alone.
        """
        if self.options.order == "oracle" and references is None:
            raise RtvError("The oracle order needs references.")
        requests = checked_requests(sources, terms, references)
        if glossary is not None:
            places = [f"source {number}" for number in range(1, len(requests) + 1)]
            matches = find_matches(self.glossary(glossary), requests, places)
            requests = with_matches(self.engine, requests, matches)
        return self.translate_requests(requests, beam)

    def translate_requests(self, requests: Sequence[Request], beam: int | None = None) -> list[str]:
        options = self.options if beam is None else replace(self.options, beam=beam)
        self.engine.check(options)
        return [
            translation.text
            for start in range(0, len(requests), _LINES_AT_ONCE)
            for translation in translate_lines(
                self.engine, requests[start : start + _LINES_AT_ONCE], options, as_documents=True
            )
        ]
