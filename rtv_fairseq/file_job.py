"""Translating a file or a stream, in chunks, and counting the lines that the checks doubt."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from rtv_fairseq.checks.checker import Checker
from rtv_fairseq.documents.markup import segment_jobs
from rtv_fairseq.documents.segment import merged, opened, text_of
from rtv_fairseq.engines.request import Request
from rtv_fairseq.errors import RtvError, counted
from rtv_fairseq.formats.choosing import format_of, open_document
from rtv_fairseq.formats.document import Document
from rtv_fairseq.formats.names import TEXT
from rtv_fairseq.formats.plain_text import line_names, read_sources, write_lines
from rtv_fairseq.glossary.matching import Glossary
from rtv_fairseq.terms.term_file import Terms, read_terms
from rtv_fairseq.text.files import STDIN, PathLike, read_lines, require_same_length

if TYPE_CHECKING:
    from rtv_fairseq.translator import Translator

_FIRST_CHUNK, _LARGEST_CHUNK = 16, 2_048
_NOTHING_TO_TRANSLATE = "with nothing to translate"


class Summary(NamedTuple):
    translated: int
    doubted: int  # how many of them `rtv check` has findings for
    findings: dict[str, int]  # by kind
    left: dict[str, int] | None = None  # a document's other segments, by the reason

    def __str__(self) -> str:
        """Empty for plain text in which nothing is doubted."""
        count = counted(self.translated, "line" if self.left is None else "segment")
        said = []
        if self.left is not None:
            reasons = ", ".join(f"{number:,} {reason}" for reason, number in self.left.items())
            left = f"{sum(self.left.values()):,} ({reasons})" if reasons else "none"
            said.append(f"Translated {count}, and left {left}.")
        if self.doubted:
            kinds = ", ".join(f"{kind} {number:,}" for kind, number in self.findings.items())
            said.append(f"The checks doubt {self.doubted:,} of {count} ({kinds}).")
            said += ["`rtv check` shows which."] * (self.left is None)
        return " ".join(said)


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
        self._left: Counter[str] | None = None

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

    def _text(
        self, sources: list[str], name: PathLike, rtv_file: PathLike | None, ref: PathLike | None
    ) -> None:
        count = len(sources)
        terms = read_terms(rtv_file, count, name, self._languages) if rtv_file else [[]] * count
        references = read_lines(ref, self._languages[1]) if ref else [""] * count
        require_same_length(ref or "", references, name, sources)
        self._write(_Lines(sources, terms, references), line_names(name, count))

    def _document(self, document: Document) -> None:
        jobs, self._left = segment_jobs(document.segments), document.left
        requests, waiting = [job.request for job in jobs], iter(jobs)
        for chunk in self._with_glossary(requests, [job.segment.where for job in jobs]):
            some = list(islice(waiting, len(chunk)))
            results = self._translator.translate_segments([job.parts for job in some], chunk)
            for job, request, result in zip(some, chunk, results, strict=True):
                read = merged(opened(job.parts))
                if result == read:
                    self._left[_NOTHING_TO_TRANSLATE] += 1
                else:
                    job.segment.translation = result
                    plain = request._replace(source=text_of(read), terms=())
                    self._count_doubts([plain], [text_of(result)])
        self._file.write(document.serialized())

    def translate(
        self,
        path: PathLike | None,
        rtv_file: PathLike | None,
        ref: PathLike | None,
        format: str | None,
    ) -> None:
        """With no path, all of standard input."""
        if (self._translator.options.order == "oracle") != bool(ref):
            raise RtvError("--rtv-order oracle needs a reference, and only it does: --ref FILE.")
        if (kind := format_of(path, format)) == TEXT:
            sources = read_sources(path, self._languages[0], is_surely_text=bool(format))
            self._text(sources, path or STDIN, rtv_file, ref)
        elif rtv_file or ref:
            raise RtvError(
                f"{path or STDIN} is a document, with no lines for --rtv-file or --ref to follow. "
                "Use --glossary."
            )
        elif kind == "docx" and self._file.isatty():
            raise RtvError("A docx file cannot be shown in a terminal. Give -o FILE.")
        else:
            self._document(open_document(path, kind, self._languages))

    def finished(self) -> Summary:
        if self._glossary is not None:
            self._glossary.warn_if_unused()
        left = None if self._left is None else dict((+self._left).most_common())
        findings = dict(self._findings.most_common())
        copied = left.get(_NOTHING_TO_TRANSLATE, 0) if left else 0
        return Summary(self._done - copied, self._doubted, findings, left)
