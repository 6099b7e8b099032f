"""Speed against fairseq's searches, CTranslate2 and stock training, on Kyoto test with dense terms.

Every system gets all the cores, is warm, and is timed from text in to text out.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks import ctranslate2_peer, stock_search
from benchmarks.chart import Point, draw
from benchmarks.timing import fastest, medians, processor
from benchmarks.workspace import (
    PLUGIN,
    ROOT,
    Interactive,
    TestSet,
    Workspace,
    run,
    with_constraints,
)
from rtv_fairseq import Translator
from rtv_fairseq.runtime.hardware import usable_cores
from rtv_fairseq.scoring.corpus import score_corpus

RATE = "sentences/s"
TRANSFORMER_SMALL = (
    "--task translation --arch transformer --required-batch-size-multiple 1 "
    "--encoder-embed-dim 256 --encoder-ffn-embed-dim 1024 --encoder-layers 4 --decoder-layers 2 "
    "--encoder-attention-heads 4 --decoder-attention-heads 4 --share-decoder-input-output-embed "
    "--encoder-normalize-before --decoder-normalize-before"
)
TRAINING = (
    "--criterion label_smoothed_cross_entropy --label-smoothing 0.1 --dropout 0.1 --optimizer adam "
    "--lr 0.0005 --max-tokens 4096 --no-save --disable-validation --log-format json "
    "--log-interval 4 --max-update 16"
)


class Row(NamedTuple):
    ours: str
    peer: str
    our_figure: float
    peer_figure: float
    unit: str
    target: str

    def __str__(self) -> str:
        figures = (f"{figure:,.{2 if figure < 100 else 0}f}" for figure in self[2:4])
        ratio = f"{self.our_figure / self.peer_figure:.2f}"
        return f"| {' | '.join((*self[:2], *figures, self.unit, ratio, self.target))} |"


def in_bulk(translator: Translator, test: TestSet, **options: int) -> list[str]:
    return translator.translate(test.sources, test.terms, **options)


def one_by_one(translator: Translator, test: TestSet) -> None:
    for source, terms in zip(test.sources, test.terms, strict=True):
        translator.translate([source], [terms])


def rates(ours: partial, peer: partial, count: int, rounds: int) -> list[float]:
    return [count / time for time in medians({"ours": ours, "peer": peer}, rounds).values()]


def against_leca(space: Workspace, ours: Translator, test: TestSet, rounds: int) -> Iterator[Row]:
    sample, flags = test[::24], space.stock_flags("leca", 10)  # it is too slow for all of them
    lines, speeds = with_constraints(sample), {}
    for batch in (1, 4, 16):
        with Interactive(1 if batch == 1 else len(lines), *flags, "--batch-size", batch) as leca:
            leca.translate(lines[:1] if batch == 1 else lines[:1] * len(lines))
            our_job = partial(one_by_one if batch == 1 else in_bulk, ours, sample)
            speeds[batch] = rates(our_job, partial(leca.translate, lines), len(lines), rounds)
    peer, batch = "LeCA, constrained beam 10", max((4, 16), key=lambda size: speeds[size][1])
    yield Row("default search, in bulk", f"{peer}, batch {batch}", *speeds[batch], RATE, "20")
    yield Row("default search, one at a time", peer, *speeds[1], RATE, "20")


def against_ctranslate2(
    space: Workspace, ours: Translator, test: TestSet, rounds: int
) -> Iterator[Row]:
    assets, cores = ours.engine.assets, usable_cores()
    ctranslate2_peer.write_model(assets, folder := space.folder / "ctranslate2")
    lengths = [len(pieces) + 1 for pieces in assets.target.encode_all(test.references)]

    def job(step: int, kind: str, workers: int, threads: int, batch: int) -> partial:
        peer = ctranslate2_peer.CTranslate2(assets, folder, kind, workers, threads)
        sources, forced = test.sources[::step], lengths[::step]
        peer.translate(sources[:8], forced[:8], batch)
        if batch > 1:
            return partial(peer.translate, sources, forced, batch)
        pairs = list(zip(sources, forced, strict=True))
        return partial(lambda: [peer.translate([source], [length], 1) for source, length in pairs])

    kind = fastest({k: job(8, k, cores, 1, 16) for k in ctranslate2_peer.compute_types()}, rounds)
    shapes = [(cores, 1, 8), (cores, 1, 16), (cores, 1, 32), (cores, 1, 128), (1, cores, 64)]
    shape = fastest({shape: job(2, kind, *shape) for shape in shapes}, rounds)
    speeds = rates(partial(in_bulk, ours, test), job(1, kind, *shape), len(test), rounds)
    yield Row(
        "default search, in bulk", f"CTranslate2, {kind}, batch {shape[2]}", *speeds, RATE, "2"
    )

    settings = [(k, 1, n) for k in ctranslate2_peer.compute_types() for n in {1, cores}]
    single = fastest({setting: job(24, *setting, 1) for setting in settings}, rounds)
    speeds = rates(partial(one_by_one, ours, test[::6]), job(6, *single, 1), len(test[::6]), rounds)
    peer = f"CTranslate2, {single[0]}, threads {single[2]}"
    yield Row("default search, one at a time", peer, *speeds, RATE, "2")


def against_the_transformer(space: Workspace, test: TestSet, rounds: int) -> Iterator[Row]:
    sample, ours = test[::24], Translator(space.recoversat())
    with Interactive(1, *space.stock_flags("transformer", 4)) as stock:
        stock.translate(sample.sources[:1])
        one_by_one(ours, sample)
        jobs = partial(one_by_one, ours, sample), partial(stock.translate, sample.sources)
        speeds = rates(*jobs, len(sample), rounds)
    yield Row("recoversat, one at a time", "fairseq's Transformer, beam 4", *speeds, RATE, "4")


def against_stock_training(space: Workspace) -> Iterator[Row]:
    def tokens_a_second(*flags: object) -> float:
        with tempfile.TemporaryDirectory() as scratch:
            log = run("fairseq-train", space.data, *flags, *TRAINING.split(), "--save-dir", scratch)
        records = [json.loads(x[x.index("{") :]) for x in log.splitlines() if "train_inner" in x]
        return median(float(record["wps"]) for record in records[1:])  # the first is cold

    stock = tokens_a_second(*TRANSFORMER_SMALL.split())
    for arch in ("rtv_transformer_small", "recoversat_small"):
        ours = tokens_a_second(*PLUGIN, "--arch", arch)
        yield Row(f"training {arch}", "stock Transformer", ours, stock, "target tokens/s", "2")


def cold_start(space: Workspace, test: TestSet, rounds: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        (terms := Path(scratch, "terms.tsv")).write_text("\t".join(test.terms[1]) + "\n", "utf-8")
        flags = "--model", space.model, "--rtv-file", terms
        jobs = {
            "ours": partial(run, "rtv", "translate", *flags, stdin=test.sources[1]),
            "peer": partial(subprocess.run, [sys.executable, "-c", "import torch"], check=True),
        }
        times = medians(jobs, rounds).values()
    yield Row("`rtv translate`, one sentence, cold", "`import torch`", *times, "s", "at most 2")


def quality_and_speed(
    space: Workspace, ours: Translator, test: TestSet, leca_rate: float, rounds: int
) -> list[Point]:
    jobs = {
        "bundled model, default search": partial(in_bulk, ours, test),
        "bundled model, beam 10": partial(in_bulk, ours, test, beam=10),
        "rtv_transformer, one pass": partial(in_bulk, Translator(space.one_pass()), test),
        "recoversat (the paper)": partial(in_bulk, Translator(space.recoversat()), test),
    }
    outputs = {name: job() for name, job in jobs.items()}
    speeds = {name: len(test) / time for name, time in medians(jobs, rounds).items()}
    name = "LeCA, constrained beam 10"
    outputs[name], speeds[name] = (
        stock_search.translations(space, "leca", 10, "dense")[0],
        leca_rate,
    )
    return [
        Point(name, speeds[name], score_corpus(lines, test.references, test.terms).bleu)
        for name, lines in outputs.items()
    ]


def main() -> None:
    parser = Workspace.parser(__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--chart", type=Path, default=ROOT / "docs" / "quality-and-speed.png")
    space, rounds = Workspace(args := parser.parse_args()), args.rounds
    ours, test = Translator(space.model), space.test_set("test", "dense")
    in_bulk(ours, test)

    print(f"{processor()}\n\n| ours | peer | our figure | its figure | unit | ratio | target |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    rows = []
    for comparison in (
        against_leca(space, ours, test, rounds),
        against_ctranslate2(space, ours, test, 3 * rounds),  # the closest ratios, and quick
        against_the_transformer(space, test, rounds),
        against_stock_training(space),
        cold_start(space, test, rounds),
    ):
        for row in comparison:
            rows.append(row)
            print(row, flush=True)

    points = quality_and_speed(space, ours, test, rows[0].peer_figure, rounds)
    print(f"\n| system | BLEU | {RATE} in bulk |\n| --- | --- | --- |")
    for name, speed, bleu in points:
        print(f"| {name} | {bleu:.2f} | {speed:,.1f} |")
    draw(points, processor(), args.chart)


if __name__ == "__main__":
    main()
