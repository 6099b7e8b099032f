"""`rtv terms`."""

from argparse import Namespace

from rtv_fairseq.cli.streams import line_names, output, read_sources, write_lines
from rtv_fairseq.decoding.engine import Request
from rtv_fairseq.documents.glossary_terms import confirmed, find_matches, with_matches
from rtv_fairseq.exported.folder import load_engine, open_model
from rtv_fairseq.glossary.matching import Glossary
from rtv_fairseq.terms.term_file import format_tabs
from rtv_fairseq.text.files import read_lines, require_same_length


def run(args: Namespace) -> None:
    with output(args.output, [args.input, args.glossary, args.ref]) as file:
        model = open_model(args.model)
        glossary = Glossary.of(args.glossary, model.source_lang, model.target_lang)
        requests = [Request(source) for source in read_sources(args.input)]
        matches = find_matches(glossary, requests, line_names(args.input, len(requests)))
        if args.ref:
            references = read_lines(args.ref)
            require_same_length(args.ref, references, args.input, requests)
            terms = list(map(confirmed, matches, references))
        else:
            engine = load_engine(model, "auto", "auto", None)
            terms = [list(request.terms) for request in with_matches(engine, requests, matches)]
        write_lines(file, (format_tabs([term.text for term in line]) for line in terms))
