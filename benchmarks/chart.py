"""Quality against speed, for the README."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure


class Point(NamedTuple):
    name: str
    speed: float
    bleu: float


def draw(points: Sequence[Point], processor: str, path: Path) -> None:
    figure = Figure(figsize=(7.4, 4.6), layout="constrained")
    axes = figure.subplots()
    for name, speed, bleu in points:
        axes.scatter(
            speed, bleu, s=50, color="#1769aa" if name.startswith(("rtv", "bundled")) else "#777"
        )
        label = name.replace(", ", ",\n")
        axes.annotate(
            label, (speed, bleu), (0, -8), textcoords="offset points", ha="center", va="top"
        )
    axes.set(xscale="log", xlabel=f"sentences a second, in bulk\n{processor}", ylabel="BLEU")
    axes.set_title("Kyoto test, dense terms. The bundled model has nine passes, the others one.")
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.margins(0.2, 0.15)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)
