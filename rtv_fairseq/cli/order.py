"""`rtv order`."""

from argparse import Namespace
from functools import partial

from rtv_fairseq import BUNDLED
from rtv_fairseq.assets import Assets
from rtv_fairseq.cli.streams import output, read_sources, write_lines
from rtv_fairseq.engines.ordering import term_order
from rtv_fairseq.engines.request import Request
from rtv_fairseq.engines.word_alignment import source_positions
from rtv_fairseq.terms.term import Term
from rtv_fairseq.terms.term_file import format_terms, read_terms


def run(args: Namespace) -> None:
    with output(args.output, [args.input, args.rtv_file]) as file:
        assets, sources = Assets(args.data or BUNDLED), read_sources(args.input)
        terms = read_terms(args.rtv_file, len(sources), args.input)
        positions = partial(source_positions, assets)
        requests = (Request(s, [*map(Term.of, t)]) for s, t in zip(sources, terms, strict=True))
        ordered = [
            [listed[i] for i in term_order(args.rtv_order, request, positions)]
            for request, listed in zip(requests, terms, strict=True)
        ]
        write_lines(file, format_terms(ordered))
