"""Write one of the paper's tables, or its figure, to standard output."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

from rtv_fairseq.scoring.corpus import Scores, score_corpus
from rtv_fairseq.scoring.significance import paired_bootstrap
from rtv_fairseq.terms.term_file import read_terms
from rtv_fairseq.text.files import read_lines

MARKERS = {"free": "o", "random": "^", "sorted": "s", "oracle": "x"}  # the paper's
ORDERS = ("random", "sorted", "oracle")
MODES = {"-drop": "`--rtv-allow-drop`", "": "with the guarantee"}
SUBMITTED_SEGMENTS = 14


class Experiment:
    def __init__(self, args: Namespace) -> None:
        self.segments: list[int] = args.segments
        self.training_text: Path = args.training_text
        self.references = read_lines(args.ref)
        self.terms = read_terms(args.rtv_file, len(self.references), args.ref)
        self.outputs = {
            folder.name.removeprefix("test-"): read_lines(folder / "output.en")
            for folder in args.systems
        }
        ours = {
            "rtv": "rtv_transformer, default search",
            "rtv-beam": f"rtv_transformer, beam {args.beam}",
        }
        self.ours = {name: label for name, label in ours.items() if name in self.outputs}

    def scores(self, name: str) -> Scores:
        return score_corpus(self.outputs[name], self.references, self.terms)

    def p(self, name: str, other: str | None) -> str:
        if other in (None, name):
            return "-"
        _, p = paired_bootstrap(self.outputs[name], self.outputs[str(other)], self.references)
        return f"{p:.3f}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], note: str) -> None:
    for cells in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(cells)} |")
    print(f"\n{note}")


def table1(run: Experiment) -> None:
    from rtv_fairseq.scoring.amfm import AmFm

    k = min(run.segments, key=lambda k: abs(k - SUBMITTED_SEGMENTS))
    labels = {f"k{k}-sorted{x}": f"RecoverSAT, K = {k}, sorted order, {MODES[x]}" for x in MODES}
    amfm, rows = AmFm(run.training_text), []
    for name, label in (labels | run.ours).items():
        s, mean = run.scores(name), amfm(run.outputs[name], run.references).amfm
        rows.append((label, f"{s.bleu:.2f}", f"{s.ribes:.3f}", f"{mean:.3f}"))
    note = "AM-FM's models are fitted on the training text, so it is not comparable with WAT's."
    print_table(("system", "BLEU", "RIBES", "AM-FM"), rows, note)


def table2(run: Experiment) -> None:
    k = run.segments[0]
    labels = {
        "transformer": "Transformer",
        "appended": "+ terms appended",
        f"k{k}-free": f"RecoverSAT, K = {k}",
        **{f"k{k}-{o}{x}": f"+ forced, {o} order, {MODES[x]}" for x in MODES for o in ORDERS},
        **run.ours,
    }
    rows = []
    for above, (name, label) in zip((None, *labels), labels.items(), strict=False):
        s = run.scores(name)
        tau = "-" if s.tau is None else f"{s.tau:.2f}"
        figures = f"{s.bleu:.2f}", f"{s.consistency:.3f}", f"{s.final:.2f}", tau, f"{s.length:.2f}"
        rows.append((label, *figures, run.p(name, "transformer"), run.p(name, above)))
    header = "system", "BLEU", "consistency", "final", "tau", "length"
    note = (
        "Each p is for the difference in BLEU, by sacreBLEU's paired bootstrap. "
        f"Without forced terms, tau covers those that the output happens to have. `{s.signature}`"
    )
    print_table((*header, "p, against the Transformer", "p, against the row above"), rows, note)


def figure1(run: Experiment) -> None:
    from matplotlib.figure import Figure

    figure, ks = Figure((10, 4.4), layout="constrained"), sorted(run.segments)
    bleu, consistency = figure.subplots(1, 2)
    for number, (order, marker) in enumerate(MARKERS.items()):
        lines = {"": ("no terms", "-")}
        if order in ORDERS:
            lines = {"-drop": (f"{order} order", "-"), "": (f"{order}, with the guarantee", ":")}
        for mode, (label, dashes) in lines.items():
            scores = [run.scores(f"k{k}-{order}{mode}") for k in ks]
            style = f"C{number}{marker}{dashes}"
            bleu.plot(ks, [s.bleu for s in scores], style, label=label, fillstyle="none")
            consistency.plot(ks, [s.consistency for s in scores], style, fillstyle="none")
    for (name, label), dashes in zip(run.ours.items(), ("--", "-."), strict=False):
        ours = run.scores(name)
        bleu.axhline(ours.bleu, color="black", linestyle=dashes, linewidth=1, label=label)
        consistency.axhline(ours.consistency, color="black", linestyle=dashes, linewidth=1)
    for axes, name in ((bleu, "BLEU"), (consistency, "consistency")):
        axes.set(xlabel="K, RecoverSAT's segments", ylabel=name, xticks=ks)
        axes.grid(alpha=0.3)
    consistency.set_ylim(0, 1.04)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(sys.stdout.buffer, format="png", dpi=120)


def main() -> None:
    parts = {part.__name__: part for part in (table1, table2, figure1)}
    parser = ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("part", choices=parts)
    add("--ref", required=True)
    add("--rtv-file", required=True)
    add("--training-text", type=Path, help="for AM-FM")
    add("--beam", help="for the label of rtv_transformer's wider search")
    add("--segments", type=int, nargs="+", required=True)
    add("--systems", type=Path, nargs="+", required=True, help="folders with an output.en")
    args = parser.parse_args()
    parts[args.part](Experiment(args))


if __name__ == "__main__":
    main()
