"""The corpus, the models and the stock commands that both benchmarks use."""

import os
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rtv_fairseq import BUNDLED
from rtv_fairseq.terms.term_file import read_terms
from rtv_fairseq.text.files import read_lines

ROOT = Path(__file__).parents[1]
PLUGIN = ["--user-dir", ROOT / "rtv_fairseq", "--task", "restricted_translation"]
PLAIN = "-plain"  # after "leca": its terms go to the encoder, and not to the search
TERM_LISTS = {"dense": "dense.rtv", "lexicon": "rtv"}


@dataclass(frozen=True)
class TestSet:
    sources: list[str]
    references: list[str]
    terms: list[list[str]]

    def __getitem__(self, part: slice) -> "TestSet":
        return TestSet(self.sources[part], self.references[part], self.terms[part])

    def __len__(self) -> int:
        return len(self.sources)


def command(name: str, *args: object) -> list[str]:
    return [str(Path(sys.executable).with_name(name)), *map(str, args)]


def run(name: str, *args: object, stdin: str = "") -> str:
    result = subprocess.run(
        command(name, *args), input=stdin, capture_output=True, encoding="utf-8"
    )
    if result.returncode:
        sys.exit(f"{name} failed:\n{result.stderr[-3000:]}")
    return result.stdout + result.stderr


class Interactive:
    """A running `fairseq-interactive`, which answers once it has read `lines` lines."""

    def __init__(self, lines: int, *args: object) -> None:
        self._process = subprocess.Popen(
            command("fairseq-interactive", *args, "--buffer-size", lines),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
            env={**os.environ, "PYTHONUNBUFFERED": "1"},
        )
        self._lines = lines

    def __enter__(self) -> "Interactive":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def translate(self, lines: Sequence[str]) -> list[str]:
        outputs: list[str] = []
        for start in range(0, len(lines), self._lines):
            self._process.stdin.writelines(f"{line}\n" for line in lines[start:][: self._lines])
            self._process.stdin.flush()
            while len(outputs) < start + self._lines:
                if not (line := self._process.stdout.readline()):
                    sys.exit(f"This command failed: {' '.join(self._process.args)}")
                if line.startswith("D-"):
                    outputs.append(line.rstrip("\n").split("\t", 2)[2])
        return outputs


def with_constraints(test: TestSet) -> list[str]:
    return [
        "\t".join([source, *terms]) for source, terms in zip(test.sources, test.terms, strict=True)
    ]


class Workspace:
    """Makes what it lacks in `--work`, once, and keeps it."""

    def __init__(self, args: Namespace) -> None:
        self.kyoto, self.folder, self.model = args.kyoto, args.work, args.model
        self._checkpoints = args.checkpoints
        self.data = self.folder / "data"
        if not self.data.exists():
            splits = {"train": "train", "valid": "dev", "test": "test"}
            flags = [f"--{split}={self.kyoto}/kyoto-{name}" for split, name in splits.items()]
            run("rtv", "prepare", *flags, "-sja", "-ten", "--out", self.data, "--reuse", self.model)

    @staticmethod
    def parser(description: str) -> ArgumentParser:
        parser = ArgumentParser(description=description)
        add = parser.add_argument
        add("kyoto", type=Path, help="the folder with kyoto-test.ja and the rest")
        add("--work", type=Path, default=ROOT / "work" / "benchmarks")
        add("--checkpoints", type=Path, default=ROOT / "benchmarks" / "checkpoints")
        add("--model", type=Path, default=BUNDLED, help="the exported rtv_transformer")
        return parser

    def checkpoint(self, name: str) -> Path:
        return self._checkpoints / f"{name.removesuffix(PLAIN)}.pt"

    def one_pass(self) -> Path:
        """The rtv_transformer that has had as much training as its rivals."""
        return self._checkpoints / "rtv_transformer"

    def recoversat(self) -> Path:
        if not (folder := self.folder / "recoversat").exists():
            run(
                "rtv", "export", self.checkpoint("recoversat"), "--data", self.data, "--out", folder
            )
        return folder

    def test_set(self, split: str, terms: str | None) -> TestSet:
        prefix = self.kyoto / f"kyoto-{split}"
        sources = read_lines(f"{prefix}.ja")
        listed = [[] for _ in sources]
        if terms:
            listed = read_terms(f"{prefix}.{TERM_LISTS[terms]}", len(sources), prefix)
        return TestSet(sources, read_lines(f"{prefix}.en"), listed)

    def stock_flags(self, name: str, beam: int) -> list[object]:
        """For `fairseq-interactive`, with the model `leca` or `transformer`."""
        flags = [self.data, "--path", self.checkpoint(name), "--beam", beam, "--max-len-a", 2.5]
        if name == "transformer":
            return [*flags, *PLUGIN, "--max-len-b", 15]
        # fairseq's constrained search dies if it reaches the length limit with a term unmet.
        plugin = "--user-dir", ROOT / "benchmarks" / "leca", "--task", "leca"
        flags += ["--plain-search"] * name.endswith(PLAIN)
        return [*flags, *plugin, "--constraints", "unordered", "--max-len-b", 200]
