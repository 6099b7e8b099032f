"""`rtv order`."""

from argparse import Namespace

from rtv_fairseq import BUNDLED
from rtv_fairseq.assets import Assets
from rtv_fairseq.cli.streams import output, read_sources, write_lines
from rtv_fairseq.terms.ordering import order_terms
from rtv_fairseq.terms.term import Term
from rtv_fairseq.terms.term_file import format_tabs, read_terms


def run(args: Namespace) -> None:
    with output(args.output, [args.input, args.rtv_file]) as file:
        assets, sources = Assets(args.data or BUNDLED), read_sources(args.input)
        terms = read_terms(args.rtv_file, len(sources), args.input)
        ordered = (
            order_terms(args.rtv_order, source, [Term(text) for text in listed], assets)
            for source, listed in zip(sources, terms, strict=True)
        )
        write_lines(file, (format_tabs([term.text for term in line]) for line in ordered))
