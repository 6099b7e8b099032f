"""`rtv report`."""

from argparse import Namespace
from pathlib import Path

from rtv_fairseq import BUNDLED
from rtv_fairseq.assets import Assets
from rtv_fairseq.cli.checking import checked_lines, read_bitext
from rtv_fairseq.cli.streams import output
from rtv_fairseq.report.page import Translated, render
from rtv_fairseq.text.files import read_lines, require_same_length
from rtv_fairseq.text.words import base_language


def run(args: Namespace) -> None:
    with output(
        args.output, [args.input, args.hyp, args.rtv_file, args.ref, args.glossary]
    ) as file:
        assets = Assets(args.model or BUNDLED)
        own = [assets.source_lang, assets.target_lang]
        if args.model:
            args.source_lang, args.target_lang = (
                args.source_lang or own[0],
                args.target_lang or own[1],
            )
        text = read_bitext(args, args.input, args.hyp)
        references = read_lines(args.ref, text.languages[1]) if args.ref else None
        if references is not None:
            require_same_length(args.ref, references, args.input, text.sources)
        checked = list(checked_lines(args, args.input, text))
        has_a_table = list(map(base_language, own)) == list(map(base_language, text.languages))
        job = Translated(
            text.languages, text.sources, text.targets, text.lines, checked, references
        )
        file.write(
            render(Path(args.hyp or args.input).name, job, assets if has_a_table else None).encode()
        )
