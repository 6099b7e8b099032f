"""`rtv translate`."""

import sys
from argparse import Namespace

from tqdm import tqdm

from rtv_fairseq.cli.streams import arriving_lines, output
from rtv_fairseq.file_job import FileJob
from rtv_fairseq.formats.names import TEXT
from rtv_fairseq.translator import Translator


def run(args: Namespace) -> None:
    path = None if args.input == "-" else args.input
    translator = Translator(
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
    glossary = translator.glossary(args.glossary, args.columns) if args.glossary else None
    model_files = translator.engine.folder.iterdir()
    inputs = [path or "/dev/stdin", args.rtv_file, args.glossary, args.ref, *model_files]
    needs_all = (
        path
        or args.format not in (None, TEXT)
        or args.rtv_file
        or args.ref
        or args.rtv_order == "oracle"
    )
    is_whole = needs_all or sys.stdin.buffer.seekable()
    with output(args.output, inputs) as file:
        # Results that appear on the terminal are their own progress.
        shown = sys.stderr.isatty() and not file.isatty()
        with tqdm(unit=" lines", delay=1, disable=not shown, leave=False) as bar:

            def progress(done: int, total: int) -> None:
                bar.total = total if is_whole else None
                bar.update(done - bar.n)

            job = FileJob(translator, glossary, file, progress)
            if is_whole:
                job.translate(path, args.rtv_file, args.ref, args.format)
            else:
                for lines in arriving_lines(translator.source_lang, bool(args.format)):
                    job.more_lines(lines)
    if summary := str(job.finished()):
        print(summary, file=sys.stderr)
