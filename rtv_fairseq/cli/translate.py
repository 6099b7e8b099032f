"""`rtv translate`."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from tqdm import tqdm

from rtv_fairseq.cli.streams import (
    STDIN,
    arriving_lines,
    line_names,
    output,
    read_sources,
    write_lines,
)
from rtv_fairseq.engines.request import Request
from rtv_fairseq.errors import RtvError
from rtv_fairseq.glossary.matching import Glossary
from rtv_fairseq.terms.term import Term
from rtv_fairseq.terms.term_file import Terms, read_terms
from rtv_fairseq.text.files import read_lines, require_same_length
from rtv_fairseq.translator import Translator

_XLIFF_SUFFIXES = (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff")
_FIRST_CHUNK, _LARGEST_CHUNK = 16, 2_048

Item = TypeVar("Item")


def _chunks(items: Sequence[Item], progress: "tqdm[Any]", done: int) -> Iterator[Sequence[Item]]:
    """Small at first, so that results start at once; then large, which is faster."""
    start = 0
    while start < len(items):
        size = min(max(_FIRST_CHUNK, 3 * (done + start)), _LARGEST_CHUNK)
        yield (chunk := items[start : start + size])
        progress.update(len(chunk))
        start += size


def _progress(total: int | None, file: BinaryIO) -> "tqdm[Any]":
    # Results that appear on the terminal are their own progress.
    shown = sys.stderr.isatty() and not file.isatty()
    return tqdm(total=total, unit=" lines", delay=1, disable=not shown, leave=False)


class _Lines(Sequence[Request]):
    """Checked lines. A request is made when it is wanted: all at once, they double the memory."""

    def __init__(self, sources: list[str], terms: list[Terms], references: list[str]) -> None:
        self._sources, self._terms, self._references = sources, terms, references

    def __len__(self) -> int:
        return len(self._sources)

    def __getitem__(self, i: int) -> Request:  # type: ignore[override]
        return Request(self._sources[i], list(map(Term.of, self._terms[i])), self._references[i])


class _Job:
    def __init__(self, args: Namespace) -> None:
        if (args.rtv_order == "oracle") != bool(args.ref):
            raise RtvError("--rtv-order oracle needs a reference, and only it does: --ref FILE.")
        self.args = args
        self.lines_done = 0  # of a stream; a hidden progress bar does not count
        self.translator = Translator(
            args.model,
            source_lang=args.source_lang,
            target_lang=args.target_lang,
            beam=args.beam,
            order=args.rtv_order,
            allow_drop=args.rtv_allow_drop,
            seed=args.seed,
            device=args.device,
            precision=args.precision,
            threads=args.threads,
            exact_terms=args.exact_terms,
        )
        self.glossary: Glossary | None = None
        if args.glossary:
            self.glossary = self.translator.glossary(args.glossary)

    def _with_glossary(
        self, requests: Sequence[Request], names: list[str], progress: "tqdm[Any]"
    ) -> Iterator[Sequence[Request]]:
        """In chunks. All matches are found, and held to the limit, before the first."""
        terms = self.translator.glossary_terms
        matches = None if self.glossary is None else terms.find(self.glossary, requests, names)
        for lines in _chunks(range(len(requests)), progress, self.lines_done):
            chunk = [requests[i] for i in lines]
            if matches is not None:
                chunk = list(map(terms.added, chunk, (matches[i] for i in lines)))
            yield chunk

    def _write(
        self, requests: Sequence[Request], names: list[str], file: BinaryIO, progress: "tqdm[Any]"
    ) -> None:
        for chunk in self._with_glossary(requests, names, progress):
            write_lines(file, self.translator.translate_requests(chunk))

    def whole_file(self, file: BinaryIO) -> None:
        args, name = self.args, self.args.input or STDIN
        sources = read_sources(args.input)
        count = len(sources)
        terms = read_terms(args.rtv_file, count, name) if args.rtv_file else [[]] * count
        references = read_lines(args.ref) if args.ref else [""] * count
        require_same_length(args.ref, references, name, sources)
        with _progress(count, file) as progress:
            self._write(_Lines(sources, terms, references), line_names(name, count), file, progress)

    def as_lines_arrive(self, file: BinaryIO) -> None:
        with _progress(None, file) as progress:
            for lines in arriving_lines():
                names = line_names(STDIN, len(lines), self.lines_done + 1)
                requests = [Request.of(s, (), name) for s, name in zip(lines, names, strict=True)]
                self._write(requests, names, file, progress)
                self.lines_done += len(lines)

    def xliff(self, file: BinaryIO) -> None:
        from rtv_fairseq.documents.inline import translate_segments
        from rtv_fairseq.documents.xliff import Xliff

        if self.args.rtv_file or self.args.ref:
            raise RtvError("XLIFF has no lines for --rtv-file or --ref to follow. Use --glossary.")
        translator = self.translator
        document = Xliff(self.args.input, translator.source_lang, translator.target_lang)
        requests = [job.checked(at) for job, at in zip(document.jobs, document.places, strict=True)]
        jobs = iter(document.jobs)
        with _progress(len(requests), file) as progress:
            for chunk in self._with_glossary(requests, document.places, progress):
                segments = list(islice(jobs, len(chunk)))
                for job, request in zip(segments, chunk, strict=True):
                    for term in request.terms:
                        job.add(term, term.place or (0, len(job.source)))
                translate_segments(segments, translator.translate_untagged, translator.target_lang)
        file.write(document.serialized())


def run(args: Namespace) -> None:
    args.input = None if args.input == "-" else args.input
    job = _Job(args)
    model_files = job.translator.engine.folder.iterdir()
    inputs = [args.input or "/dev/stdin", args.rtv_file, args.glossary, args.ref, *model_files]
    with output(args.output, inputs) as file:
        if args.input and Path(args.input).suffix.lower() in _XLIFF_SUFFIXES:
            job.xliff(file)
        elif args.input or args.rtv_file or args.ref or sys.stdin.buffer.seekable():
            job.whole_file(file)
        else:
            job.as_lines_arrive(file)
