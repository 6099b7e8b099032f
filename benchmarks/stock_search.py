"""Translations by fairseq's own beam search, with the length penalty tuned on dev.

There the penalty only ranks the finished hypotheses, so one n-best list serves for every value.
"""

from collections import defaultdict
from typing import NamedTuple

from benchmarks.workspace import Workspace, run, with_constraints
from rtv_fairseq.scoring.corpus import bleu_counts, bleu_from_counts
from rtv_fairseq.text.files import read_lines, replacing_file

LENGTH_PENALTIES = [n / 10 for n in range(0, 31, 2)]


class Hypothesis(NamedTuple):
    text: str
    total: float
    length: int


def n_best(
    space: Workspace, name: str, beam: int, split: str, terms: str | None
) -> list[list[Hypothesis]]:
    version = int(space.checkpoint(name).stat().st_mtime)
    saved = space.folder / f"{name}-{version}.beam{beam}.{split}.{terms or 'free'}.txt"
    if not saved.exists():
        lines = "".join(f"{line}\n" for line in with_constraints(space.test_set(split, terms)))
        flags = *space.stock_flags(name, beam), "--nbest", beam, "--batch-size", 16
        printed = run("fairseq-interactive", *flags, "--buffer-size", 2000, stdin=lines)
        with replacing_file(saved) as staged:
            staged.write_text(printed, "utf-8")
    return read_n_best(read_lines(saved))


def read_n_best(printed: list[str]) -> list[list[Hypothesis]]:
    found, text = defaultdict(list), ""
    for line in printed:
        if line.startswith("D-"):
            text = line.split("\t", 2)[2]
        elif line.startswith("P-"):
            label, *scores = line.split()
            found[int(label[2:])].append(Hypothesis(text, sum(map(float, scores)), len(scores)))
    return [found[i] for i in range(len(found))]


def best(lists: list[list[Hypothesis]], penalty: float) -> list[str]:
    return [max(found, key=lambda h: h.total / h.length**penalty).text for found in lists]


def tuned_penalty(space: Workspace, name: str, beam: int, terms: str | None) -> float:
    if beam == 1:
        return 1.0
    lists, references = (
        n_best(space, name, beam, "dev", terms),
        space.test_set("dev", terms).references,
    )
    return max(
        LENGTH_PENALTIES,
        key=lambda penalty: bleu_from_counts(bleu_counts(best(lists, penalty), references, "13a")),
    )


def translations(
    space: Workspace, name: str, beam: int, terms: str | None
) -> tuple[list[str], float]:
    """Of the test set, with the penalty used. As ours is, it is tuned with the dense terms."""
    penalty = tuned_penalty(space, name, beam, terms and "dense")
    return best(n_best(space, name, beam, "test", terms), penalty), penalty
