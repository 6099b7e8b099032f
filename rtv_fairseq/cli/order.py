"""`rtv order`."""

from argparse import Namespace
from functools import partial

from rtv_fairseq import BUNDLED
from rtv_fairseq.assets import Assets
from rtv_fairseq.cli.streams import output
from rtv_fairseq.engines.ordering import term_order
from rtv_fairseq.engines.request import Request
from rtv_fairseq.engines.word_alignment import source_positions
from rtv_fairseq.formats.plain_text import read_sources, write_lines
from rtv_fairseq.limits import Avoided
from rtv_fairseq.terms.term_file import format_terms, read_terms


def run(args: Namespace) -> None:
    with output(args.output, [args.input, args.rtv_file]) as file:
        assets = Assets(args.data or BUNDLED)
        sources, languages = (
            read_sources(args.input, assets.source_lang),
            (assets.source_lang, assets.target_lang),
        )
        terms = read_terms(args.rtv_file, len(sources), args.input, languages)
        terms = [[t for t in listed if not isinstance(t, Avoided)] for listed in terms]
        positions = partial(source_positions, assets)
        requests = map(Request.listing, sources, terms)
        ordered = [
            [listed[i] for i in term_order(args.rtv_order, request, positions)]
            for request, listed in zip(requests, terms, strict=True)
        ]
        write_lines(file, format_terms(ordered))
