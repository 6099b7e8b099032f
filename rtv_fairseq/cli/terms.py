"""`rtv terms`."""

from argparse import Namespace

from rtv_fairseq.cli.streams import output
from rtv_fairseq.documents.glossary_terms import confirmed
from rtv_fairseq.documents.markup import segment_jobs
from rtv_fairseq.engines.request import Request
from rtv_fairseq.formats.choosing import format_of, open_document
from rtv_fairseq.formats.names import TEXT
from rtv_fairseq.formats.plain_text import line_names, read_sources, write_lines
from rtv_fairseq.terms.term_file import format_terms
from rtv_fairseq.text.files import read_lines, require_same_length
from rtv_fairseq.translator import Translator


def _chosen(translator: Translator, requests: list[Request]) -> list[list[str]]:
    """Each line's terms. Where there are several translations, the model writes one."""
    terms = [[term.text for term in request.terms] for request in requests]
    doubtful = [i for i, r in enumerate(requests) if any(term.variants for term in r.terms)]
    results = translator.translate_untagged([requests[i] for i in doubtful])
    for i, (text, _, places) in zip(doubtful, results, strict=True):
        terms[i] = [text[start:end] for start, end in filter(None, places)]
    return terms


def _sources(args: Namespace, languages: tuple[str, str]) -> tuple[list[Request], list[str]]:
    """Each line or segment, and its place."""
    if (format := format_of(args.input, args.format)) == TEXT:
        lines = read_sources(args.input, languages[0], is_surely_text=bool(args.format))
        return list(map(Request, lines)), line_names(args.input, len(lines))
    jobs = segment_jobs(open_document(args.input, format, languages).segments)
    return [job.request for job in jobs], [job.segment.where for job in jobs]


def run(args: Namespace) -> None:
    with output(args.output, [args.input, args.glossary, args.ref]) as file:
        translator = Translator(
            args.model, source_lang=args.source_lang, target_lang=args.target_lang, exact_terms=True
        )
        requests, names = _sources(args, (translator.source_lang, translator.target_lang))
        glossary = translator.glossary(args.glossary, args.columns)
        matches = translator.glossary_terms.find(glossary, requests, names)
        glossary.warn_if_unused()
        if args.ref:
            references = read_lines(args.ref, translator.target_lang)
            require_same_length(args.ref, references, args.input, requests)
            terms = [[term.text for term in line] for line in map(confirmed, matches, references)]
        else:
            terms = _chosen(
                translator, list(map(translator.glossary_terms.added, requests, matches))
            )
        write_lines(file, format_terms(terms))
