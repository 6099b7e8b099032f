"""`rtv order`."""

from argparse import Namespace

from rtv_fairseq import BUNDLED
from rtv_fairseq.assets import Assets
from rtv_fairseq.cli.streams import output, read_sources, write_lines
from rtv_fairseq.terms.ordering import term_order
from rtv_fairseq.terms.term import Term
from rtv_fairseq.terms.term_file import format_terms, read_terms


def run(args: Namespace) -> None:
    with output(args.output, [args.input, args.rtv_file]) as file:
        assets, sources = Assets(args.data or BUNDLED), read_sources(args.input)
        terms = read_terms(args.rtv_file, len(sources), args.input)
        ordered = [
            [listed[i] for i in term_order(args.rtv_order, source, [*map(Term.of, listed)], assets)]
            for source, listed in zip(sources, terms, strict=True)
        ]
        write_lines(file, format_terms(ordered))
