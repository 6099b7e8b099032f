"""Translating a file or a stream, in chunks, and counting the lines that the checks doubt."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from rtv_fairseq.checks.checker import Checker
from rtv_fairseq.documents.bilingual import XLIFF_SUFFIXES
from rtv_fairseq.documents.inline import translate_segments
from rtv_fairseq.documents.plain_text import STDIN, line_names, read_sources, write_lines
from rtv_fairseq.engines.request import Request
from rtv_fairseq.errors import RtvError, counted
from rtv_fairseq.glossary.matching import Glossary
from rtv_fairseq.terms.term_file import Terms, read_terms
from rtv_fairseq.text.files import PathLike, read_lines, require_same_length, suffix_of

if TYPE_CHECKING:
    from rtv_fairseq.translator import Translator

_FIRST_CHUNK, _LARGEST_CHUNK = 16, 2_048


class Summary(NamedTuple):
    translated: int
    doubted: int  # how many of them `rtv check` has findings for
    findings: dict[str, int]  # by kind

    def __str__(self) -> str:
        kinds = ", ".join(f"{kind} {count:,}" for kind, count in self.findings.items())
        lines = counted(self.translated, "line")
        return f"The checks doubt {self.doubted:,} of {lines} ({kinds}). `rtv check` shows which."


def chunks(count: int, done: int) -> Iterator[range]:
    """Small at first, so that results start at once; then large, which is faster."""
    start = 0
    while start < count:
        size = min(max(_FIRST_CHUNK, 3 * (done + start)), _LARGEST_CHUNK)
        yield range(start, min(start + size, count))
        start += size


class _Lines(Sequence[Request]):
    """Checked lines. A request is made when it is wanted: all at once, they double the memory."""

    def __init__(self, sources: list[str], terms: list[Terms], references: list[str]) -> None:
        self._sources, self._terms, self._references = sources, terms, references

    def __len__(self) -> int:
        return len(self._sources)

    def __getitem__(self, i: int) -> Request:  # type: ignore[override]
        return Request.listing(self._sources[i], self._terms[i], self._references[i])


class FileJob:
    def __init__(
        self,
        translator: "Translator",
        glossary: Glossary | None,
        file: BinaryIO,
        progress: Callable[[int, int], object] = lambda done, total: None,
    ) -> None:
        self._translator, self._glossary, self._file = translator, glossary, file
        self._progress, self._languages = progress, (translator.source_lang, translator.target_lang)
        self._check = Checker(*self._languages, remembers=False)
        self._done, self._doubted, self._findings = 0, 0, Counter[str]()

    def _with_glossary(
        self, requests: Sequence[Request], names: list[str]
    ) -> Iterator[Sequence[Request]]:
        """In chunks. All matches are found, and held to the limit, before the first."""
        terms, total = self._translator.glossary_terms, self._done + len(requests)
        matches = terms.find(self._glossary, requests, names)
        for chunk in chunks(len(requests), self._done):
            yield [terms.added(requests[i], matches[i]) for i in chunk]
            self._done += len(chunk)
            self._progress(self._done, total)

    def _count_doubts(self, requests: Sequence[Request], outputs: Sequence[str]) -> None:
        for request, output in zip(requests, outputs, strict=True):
            if kinds := {finding.kind for finding in self._check(request, output, 0).findings}:
                self._doubted += 1
                self._findings.update(sorted(kinds))

    def _write(self, requests: Sequence[Request], names: list[str]) -> None:
        for chunk in self._with_glossary(requests, names):
            write_lines(self._file, outputs := self._translator.translate_requests(chunk))
            self._count_doubts(chunk, outputs)

    def more_lines(self, lines: list[str]) -> None:
        """The next lines of standard input."""
        names = line_names(STDIN, len(lines), self._done + 1)
        self._write([Request.of(s, (), name) for s, name in zip(lines, names, strict=True)], names)

    def _text(self, path: PathLike | None, rtv_file: PathLike | None, ref: PathLike | None) -> None:
        sources, name = read_sources(path, self._languages[0]), path or STDIN
        count = len(sources)
        terms = read_terms(rtv_file, count, name, self._languages) if rtv_file else [[]] * count
        references = read_lines(ref, self._languages[1]) if ref else [""] * count
        require_same_length(ref or "", references, name, sources)
        self._write(_Lines(sources, terms, references), line_names(name, count))

    def _xliff(self, path: PathLike) -> None:
        from rtv_fairseq.documents.xliff import Xliff

        document, translator = Xliff(path, *self._languages), self._translator
        requests = [job.checked(at) for job, at in zip(document.jobs, document.places, strict=True)]
        jobs = iter(document.jobs)
        for chunk in self._with_glossary(requests, document.places):
            segments, texts = list(islice(jobs, len(chunk))), []
            for job, request in zip(segments, chunk, strict=True):
                job.forbid(request.barred)
                for term in request.terms:
                    job.add(term, term.place or (0, len(job.source)))
                texts.append(request._replace(source=job.node.text(), terms=()))
            translate_segments(segments, translator.translate_untagged, translator.target_lang)
            self._count_doubts(texts, [job.node.text() for job in segments])
        self._file.write(document.serialized())

    def translate(
        self, path: PathLike | None, rtv_file: PathLike | None, ref: PathLike | None
    ) -> None:
        """With no path, all of standard input."""
        if (self._translator.options.order == "oracle") != bool(ref):
            raise RtvError("--rtv-order oracle needs a reference, and only it does: --ref FILE.")
        if not path or suffix_of(path) not in XLIFF_SUFFIXES:
            self._text(path, rtv_file, ref)
        elif rtv_file or ref:
            raise RtvError("XLIFF has no lines for --rtv-file or --ref to follow. Use --glossary.")
        else:
            self._xliff(path)

    def finished(self) -> Summary:
        if self._glossary is not None:
            self._glossary.warn_if_unused()
        return Summary(self._done, self._doubted, dict(self._findings.most_common()))
