"""Text in, text out: what `rtv translate` and the Python API share."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from rtv_fairseq.documents.glossary_terms import GlossaryTerms
from rtv_fairseq.documents.inline import TagTranslator
from rtv_fairseq.documents.lines import Aligned, LineTranslator
from rtv_fairseq.documents.markup import tagged, written_pairs
from rtv_fairseq.documents.requests import checked_requests
from rtv_fairseq.documents.segment import Part, Tag, merged, opened, text_of
from rtv_fairseq.engines.engine import Engine, SearchOptions
from rtv_fairseq.engines.request import Request, Translation
from rtv_fairseq.errors import RtvError
from rtv_fairseq.file_job import FileJob, Summary
from rtv_fairseq.glossary.matching import Glossary, GlossaryLike
from rtv_fairseq.loading import open_engine
from rtv_fairseq.runtime.hardware import Hardware
from rtv_fairseq.text.files import PathLike, named_encoding, writing

LineTerms = Sequence[str | Sequence[str]] | Mapping[str, str | Sequence[str]]

_LINES_AT_ONCE = 4_096  # enough to batch well; memory does not grow past it


class Translator:
    """Translates with an exported model, one of Hugging Face, or the bundled one.

    Threads may share it. The languages are for a model that has several.

    `precision` "auto" is integer arithmetic on a CPU and bf16 on CUDA; "fp32" runs the network as
    it was trained. `threads` limits the cores that "auto" uses on a CPU. With `exact_terms`, a
    glossary's translations are never inflected or capitalised.
    """

    def __init__(
        self,
        model: PathLike | None = None,
        *,
        source_lang: str | None = None,
        target_lang: str | None = None,
        beam: int = 1,
        order: str | None = None,
        allow_drop: bool = False,
        seed: int = 1,
        device: str = "auto",
        precision: str = "auto",
        threads: int | None = None,
        exact_terms: bool = False,
    ) -> None:
        hardware = Hardware.of(device, precision, threads)
        self.engine: Engine = open_engine(model, (source_lang, target_lang), hardware)
        self.options = SearchOptions(beam, order, allow_drop, seed)
        self.engine.check(self.options)
        self.source_lang = self.engine.source_lang
        self.target_lang = self.engine.target_lang
        self._lines = LineTranslator(self.engine)
        languages = self.source_lang, self.target_lang
        self.glossary_terms = GlossaryTerms(*languages, self.engine.ranked, exact_terms)

    def glossary(
        self, given: GlossaryLike, columns: Sequence[str | int] = (), encoding: str | None = None
    ) -> Glossary:
        """Read a glossary once, to pass to many calls. The options are those of `rtv translate`."""
        with named_encoding(encoding):
            return Glossary.of(given, self.source_lang, self.target_lang, columns)

    def translate(
        self,
        sources: Iterable[str],
        terms: Iterable[LineTerms] | None = None,
        *,
        glossary: GlossaryLike | None = None,
        references: Iterable[str] | None = None,
        beam: int | None = None,
    ) -> list[str]:
        """One translation for each source, which may be a paragraph.

        `terms` has a list for each source, in which a term is a string or a list of alternatives.
        Or it has a mapping, as that source's own glossary. `references` are for the oracle order.
        """
        if self.options.order == "oracle" and references is None:
            raise RtvError("The oracle order needs references.")
        requests = checked_requests(sources, terms, references)
        read = None if glossary is None else self.glossary(glossary)
        places = [f"source {number}" for number in range(1, len(requests) + 1)] if read else []
        matches = self.glossary_terms.find(read, requests, places)
        if read is not None and read is not glossary:
            read.warn_if_unused()
        return self.translate_requests(
            list(map(self.glossary_terms.added, requests, matches)), beam
        )

    def translate_file(
        self,
        path: PathLike,
        output: PathLike,
        *,
        rtv_file: PathLike | None = None,
        glossary: GlossaryLike | None = None,
        references: PathLike | None = None,
        encoding: str | None = None,
        format: str | None = None,
    ) -> Summary:
        """Text or a document, as `rtv translate` does it. `output` changes once all is done."""
        named = glossary if isinstance(glossary, str | os.PathLike) else None
        inputs = [path, rtv_file, named, references, *self.engine.folder.iterdir()]
        with named_encoding(encoding), writing(output, inputs) as file:
            job = FileJob(self, None if glossary is None else self.glossary(glossary), file)
            job.translate(path, rtv_file, references, format)
        return job.finished()

    def translate_requests(self, requests: Sequence[Request], beam: int | None = None) -> list[str]:
        results = self.translate_segments([[line.source] for line in requests], requests, beam)
        return list(map(text_of, results))

    def translate_segments(
        self, segments: Sequence[Sequence[Part]], lines: Sequence[Request], beam: int | None = None
    ) -> list[list[Part]]:
        """Each line's source is what a model reads of its segment."""
        with_tags = {
            i: tagged(parts, line, pairs)
            for i, (parts, line) in enumerate(zip(segments, lines, strict=True))
            if (pairs := written_pairs(line)) or any(isinstance(part, Tag) for part in parts)
        }
        tags = TagTranslator(lambda some: list(self._aligned(some, beam)), self.engine)
        placed = iter(tags.translate(list(with_tags.values())))
        plain = self._aligned([line for i, line in enumerate(lines) if i not in with_tags], beam)
        return [
            merged(opened(next(placed))) if i in with_tags else [next(plain).translation.text]
            for i in range(len(lines))
        ]

    def translate_untagged(
        self, requests: Sequence[Request], beam: int | None = None
    ) -> list[Translation]:
        """With the place of each term. Tags keep their order, but are not taken as pairs."""
        return [line.translation for line in self._aligned(requests, beam)]

    def _aligned(self, requests: Sequence[Request], beam: int | None) -> Iterator[Aligned]:
        options = self.options if beam is None else replace(self.options, beam=beam)
        self.engine.check(options)
        chunks = (requests[i : i + _LINES_AT_ONCE] for i in range(0, len(requests), _LINES_AT_ONCE))
        return (line for chunk in chunks for line in self._lines.translate(chunk, options))
