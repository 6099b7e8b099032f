"""`rtv report`."""

from argparse import Namespace
from pathlib import Path

from rtv_fairseq import BUNDLED
from rtv_fairseq.assets import Assets
from rtv_fairseq.cli.streams import output, read_sources
from rtv_fairseq.glossary.matching import Glossary
from rtv_fairseq.report.page import SourceFinder, render
from rtv_fairseq.scoring.term_scores import as_written
from rtv_fairseq.terms.term_file import read_terms
from rtv_fairseq.text.files import read_lines, require_same_length


def run(args: Namespace) -> None:
    with output(
        args.output, [args.input, args.hyp, args.rtv_file, args.ref, args.glossary]
    ) as file:
        sources, outputs = read_sources(args.input), read_lines(args.hyp)
        require_same_length(args.hyp, outputs, args.input, sources)
        references = read_lines(args.ref) if args.ref else None
        if references is not None:
            require_same_length(args.ref, references, args.input, sources)
        terms = list(map(as_written, read_terms(args.rtv_file, len(sources), args.input), outputs))
        assets = Assets(args.model or BUNDLED)
        glossary = args.glossary and Glossary.of(
            args.glossary, assets.source_lang, assets.target_lang
        )
        finder = SourceFinder(assets, glossary)
        file.write(
            render(Path(args.hyp).name, sources, outputs, terms, references, finder).encode()
        )
