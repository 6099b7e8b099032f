"""`rtv terms`."""

from argparse import Namespace

from rtv_fairseq.cli.streams import output
from rtv_fairseq.documents.glossary_terms import confirmed
from rtv_fairseq.documents.plain_text import line_names, read_sources, write_lines
from rtv_fairseq.engines.request import Request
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


def run(args: Namespace) -> None:
    with output(args.output, [args.input, args.glossary, args.ref]) as file:
        translator = Translator(
            args.model, source_lang=args.source_lang, target_lang=args.target_lang, exact_terms=True
        )
        requests = [Request(source) for source in read_sources(args.input, translator.source_lang)]
        names = line_names(args.input, len(requests))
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
