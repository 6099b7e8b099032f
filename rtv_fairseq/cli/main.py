"""The `rtv` command: its arguments, and how it ends."""

import logging
import os
import re
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from rtv_fairseq.errors import RtvError
from rtv_fairseq.formats.names import FORMATS
from rtv_fairseq.text.files import named_encoding

_TERM_FILE = "the terms for each line: tab-separated, in WAT's layout, or JSON Lines"
_GLOSSARY = "source terms and their translations: CSV, TSV, xlsx, TBX, UTX, TMX or MultiTerm XML"
_MODEL = "a folder from `rtv export` (default: the bundled Japanese-English model)"
_ANY_MODEL = f"a Hugging Face name or folder, or {_MODEL}"
_OUTPUT = "write here, once the job is complete (default: standard output)"


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"needs a whole number from 1, not {text!r}")
    return int(text)


def _minutes(text: str) -> float:
    if not (re.fullmatch(r"\d*\.?\d+", text) and float(text) > 0):
        raise ArgumentTypeError(f"needs a number above 0, not {text!r}")
    return float(text)


def _add_glossary(add: Any, required: bool = False) -> None:
    add("--glossary", required=required, help=_GLOSSARY)
    about = "the glossary's SOURCE,TARGET[,STATUS] columns, by heading or by number from 1"
    add("--columns", type=lambda names: names.split(","), default=(), help=about)


def _add_languages(add: Any) -> None:
    add("-s", "--source-lang", help="a code such as ja, where the model or file does not say")
    add("-t", "--target-lang")


def _add_translating(command: Any) -> None:
    add = command("translate", "translate text or a document, with every term in the output")
    add("input", nargs="?", help="a document, or a sentence or paragraph a line (default: stdin)")
    add("--format", choices=FORMATS, help="default: by the input's name")
    add("--rtv-file", help=_TERM_FILE)
    _add_glossary(add)
    add("--exact-terms", action="store_true", help="glossary terms as typed, never inflected")
    add("--model", help=_ANY_MODEL)
    _add_languages(add)
    add("--beam", type=_positive, default=1, help="wider is better and slower (default: 1)")
    add("-o", "--output", help=_OUTPUT)
    add(
        "--rtv-order",
        choices=("learned", "sorted", "random", "given", "oracle"),
        help="default: learned for rtv_transformer, sorted for recoversat",
    )
    add("--ref", help="the references, for --rtv-order oracle")
    add("--rtv-allow-drop", action="store_true", help="let recoversat drop terms, as in the paper")
    add("--seed", type=int, default=1, help="for --rtv-order random")
    add("--device", choices=("auto", "cpu", "cuda"), default="auto")
    add("--precision", choices=("auto", "fp32"), default="auto", help="auto is the fastest")
    add("--threads", type=_positive, help="default: one for each core, up to 4")

    add = command("terms", "print the term file that a glossary implies")
    add("input", help="text, or a document, which gives a line for each segment")
    add("--format", choices=FORMATS, help="default: by the input's name")
    _add_glossary(add, required=True)
    add("--ref", help="keep only the terms that these references have, spelt as they are there")
    add("--model", help=f"gives the languages and picks among translations: {_ANY_MODEL}")
    _add_languages(add)
    add("-o", "--output", help=_OUTPUT)

    add = command("order", "sort each line's terms by word alignment, as in the paper")
    add("input")
    add("--rtv-file", required=True, help=_TERM_FILE)
    add("--data", help="a data or model folder (default: the bundled model)")
    add("--rtv-order", choices=("sorted", "random", "given"), default="sorted")
    add("-o", "--output", help=_OUTPUT)


def _add_judging(command: Any) -> None:
    add = command("score", "BLEU, consistency, final score and RIBES")
    add("hyp", help="the system's output")
    add("--ref", required=True, help="the references")
    add("--rtv-file", help=_TERM_FILE)
    add("--amfm", metavar="TEXT", help="add AM-FM, with models fitted on this target-side text")
    add("--json", action="store_true", help="print one JSON object")
    add("--tokenize", choices=("13a", "none", "intl", "char", "zh", "ja-mecab"), default="13a")

    add = command("check", "find lost terms, numbers, tags and negations in any translation")
    add("source", help="one segment a line; or TMX, XLIFF, PO or two columns, with no TARGET")
    add("target", nargs="?")
    add("--rtv-file", help=_TERM_FILE)
    _add_glossary(add)
    _add_languages(add)
    add("--json", action="store_true", help="print one JSON list")

    add = command("report", "write an HTML page of what `rtv check` finds, with scores")
    add("input", help="one segment a line; or a bilingual file, with no HYP")
    add("hyp", nargs="?", help="the system's output")
    add("--rtv-file", help=_TERM_FILE)
    add("--ref", help="the references, for BLEU and RIBES")
    _add_glossary(add)
    _add_languages(add)
    add("--model", help=f"its lexical table finds listed terms in the source: {_MODEL}")
    add("-o", "--output", help=_OUTPUT)


def _add_corpora(command: Any) -> None:
    add = command("aspec", "turn ASPEC's files and WAT's term lists into plain text")
    add("aspec", type=Path, metavar="ASPEC_DIR")
    add("--out", required=True, type=Path, metavar="FOLDER")

    add = command("clean", "leave out the training pairs with an empty or overlong side")
    add("prefix", help="PREFIX.ja and PREFIX.en; .xz and .gz too")
    add("-s", "--source-lang", required=True)
    add("-t", "--target-lang", required=True)
    add("--out", required=True, type=Path, metavar="FOLDER", help="gets train.ja and train.en")
    add("--rank", action="store_true", help="put the best aligned pairs first")

    add = command("prepare", "make a data folder from raw parallel text")
    add("--train", required=True, metavar="PREFIX", help="PREFIX.ja and PREFIX.en; .xz and .gz too")
    add("--valid", required=True, metavar="PREFIX", help="with PREFIX.rtv, if it exists")
    add("--test", metavar="PREFIX", help="with PREFIX.rtv, if it exists")
    add("-s", "--source-lang", required=True)
    add("-t", "--target-lang", required=True)
    add("--out", required=True, type=Path, metavar="DATA")
    add("--vocab-size", type=_positive, default=4000, help="for each language (default: 4000)")
    add("--source-vocab-size", type=_positive, help="where the source's is to differ")
    add("--vocab-text", metavar="PREFIX", help="fit the pieces to this text (default: --train)")
    add("--reuse", type=Path, metavar="OTHER", help="take the vocabularies and tables from here")
    add("--extend-tables", action="store_true", help="add the training text to reused tables")


def _add_checkpoints(command: Any) -> None:
    add = command("adapt", "make a model for your own field from translation memories")
    add("memories", nargs="+", metavar="MEMORY", help="TMX, bilingual XLIFF, PO or two columns")
    add("--out", required=True, metavar="MODEL")
    add("--model", metavar="START", help=f"the model to start from: {_MODEL}")
    add("--minutes", type=_minutes, default=10.0, help="of training, at most (default: 10)")

    add = command("average", "average the weights of checkpoints of one run")
    add("checkpoints", nargs="+", metavar="checkpoint")
    add("-o", "--output", required=True)

    add = command("tune", "fit rtv_transformer's search on dev, and store it in the checkpoint")
    add("checkpoint")
    add("--data", required=True)
    add(
        "--rtv-file",
        action="append",
        help="the validation set's terms, once for each list (default: its own)",
    )
    add("--beam", type=_positive, default=10, help="the wide beam to tune for (default: 10)")

    add = command("export", "make a model folder from a checkpoint")
    add("checkpoint")
    add("--data", required=True, help="the data folder that it was trained on")
    add(
        "--sentencepiece-model",
        nargs="+",
        type=Path,
        metavar="SPM",
        help="a stock Transformer's: one for both languages, or the source's and the target's",
    )
    _add_languages(add)
    add("--out", required=True, metavar="MODEL")


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="rtv", description="Translation that keeps every given term.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> Any:
        add = commands.add_parser(name, help=summary, description=summary).add_argument
        add("--encoding", help="of text files that are not Unicode (default: by their language)")
        return add

    for add_commands in (_add_translating, _add_judging, _add_corpora, _add_checkpoints):
        add_commands(command)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    logging.getLogger("rtv_fairseq").setLevel(logging.INFO)
    # Like Ctrl-C, so that unfinished files are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        if sys.stdout is None:
            raise RtvError("Standard output is closed.")
        with named_encoding(args.encoding):
            status = import_module(f"rtv_fairseq.cli.{args.command}").run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        return 128 + signal.SIGPIPE
    except (RtvError, OSError) as error:
        print(f"rtv {args.command}: {error}", file=sys.stderr)
        return 1
    return status or 0
