"""Time and peak memory of each interface, by the number of lines and of terms on each."""

import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from benchmarks.timing import processor
from benchmarks.workspace import PLUGIN, Workspace, command
from rtv_fairseq.text.files import read_lines

PYTHON_API = """
import sys
from rtv_fairseq import Translator
sources, terms = (open(name, encoding="utf-8").read().split("\\n")[:-1] for name in sys.argv[2:])
Translator(sys.argv[1]).translate(sources, [line.split("\\t") for line in terms])
"""
# From a process of its own: a child's peak memory starts from that of its parent.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10
print(f"{time.perf_counter() - start:.1f} s, {peak:,} MB", end="")
"""


def measure(arguments: list[str]) -> str:
    return subprocess.check_output([sys.executable, "-c", MEASURE, *arguments], text=True)


def write_input(prefix: Path, pairs: list[tuple[str, str]], lines: int, terms: int) -> None:
    """Training pairs, which nothing was tuned on. Terms are words of the references."""
    rng = random.Random(1)
    chosen = rng.choices(pairs, k=lines)

    def drawn(reference: str) -> list[str]:
        words = reference.split()
        while len(words) < terms:
            words += rng.choice(pairs)[1].split()
        return rng.sample(words, terms)

    columns = {
        "ja": (source for source, _ in chosen),
        "en": (reference for _, reference in chosen),
        "rtv": ("\t".join(drawn(reference)) for _, reference in chosen),
    }
    for suffix, column in columns.items():
        Path(f"{prefix}.{suffix}").write_text("".join(f"{line}\n" for line in column), "utf-8")


def commands(space: Workspace, prefix: Path) -> Iterator[tuple[str, list[str]]]:
    source, reference, terms = (f"{prefix}.{suffix}" for suffix in ("ja", "en", "rtv"))
    splits = "--train", prefix, "--valid", space.kyoto / "kyoto-dev"
    prepare, listed = ("prepare", *splits, "-sja", "-ten"), ("--rtv-file", terms)
    yield "prepare", command("rtv", *prepare, "--out", f"{prefix}.new")
    yield "order", command("rtv", "order", source, *listed)
    yield "score", command("rtv", "score", reference, "--ref", reference, *listed)
    yield "translate", command("rtv", "translate", source, *listed, "--model", space.model)
    yield "Translator", [sys.executable, "-c", PYTHON_API, str(space.model), source, terms]
    reusing = "--test", prefix, "--reuse", space.model
    yield "reuse", command("rtv", *prepare, "--out", f"{prefix}.data", *reusing)
    flags = *PLUGIN, "--path", space.checkpoint("recoversat"), *listed
    yield "generate", command("fairseq-generate", f"{prefix}.data", *flags)


def main() -> None:
    parser = Workspace.parser(__doc__)
    parser.add_argument("--lines", type=int, nargs="+", default=[10, 1_000, 100_000])
    parser.add_argument("--terms", type=int, nargs="+", default=[0, 3, 40])
    parser.add_argument("--only", nargs="+", help="such as: translate score; generate needs reuse")
    space = Workspace(args := parser.parse_args())
    sides = (read_lines(next(space.kyoto.glob(f"kyoto-train.{side}*"))) for side in ("ja", "en"))
    pairs = list(zip(*sides, strict=True))
    print(
        f"{processor()}\n\n| interface | lines | terms a line | cost |\n| --- | --- | --- | --- |"
    )
    for lines, terms in product(args.lines, args.terms):
        with tempfile.TemporaryDirectory() as scratch:
            write_input(prefix := Path(scratch, "input"), pairs, lines, terms)
            for name, arguments in commands(space, prefix):
                if not args.only or name in args.only:
                    print(f"| {name} | {lines:,} | {terms} | {measure(arguments)} |", flush=True)


if __name__ == "__main__":
    main()
