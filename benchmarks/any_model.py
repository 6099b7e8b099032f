"""Terms on models that never saw one, against their own libraries' constrained beam search."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import sacrebleu

from benchmarks.stock_search import LENGTH_PENALTIES, best, read_n_best
from benchmarks.timing import medians, processor
from benchmarks.workspace import PLUGIN, Workspace, run
from rtv_fairseq import Translator
from rtv_fairseq.assets import Assets
from rtv_fairseq.documents.paragraphs import translate_test_lines
from rtv_fairseq.documents.requests import checked_requests
from rtv_fairseq.scoring.corpus import score_corpus
from rtv_fairseq.text.files import read_lines

PEER_BEAM = 10


def wmt25(path: Path, name: str, peer_packages: Path | None, rounds: int) -> None:
    records = [json.loads(line) for line in read_lines(path)]
    sources, references = ([record[code] for record in records] for code in ("en", "de"))
    glossaries = [record["proper"] for record in records]
    translator = Translator(name, source_lang="en", target_lang="de")
    outputs = {}

    def without_terms() -> None:
        outputs["no terms"] = translator.translate(sources)

    def with_terms() -> None:
        outputs["ours"] = translator.translate(sources, glossaries)

    seconds = medians({"no terms": without_terms, "ours": with_terms}, rounds=rounds)
    if peer_packages:
        peer = [sys.executable, Path(__file__).with_name("force_words_peer.py"), name, path]
        variables = os.environ | {"PYTHONPATH": str(peer_packages)}
        label = f"force_words_ids, beam {PEER_BEAM}"
        seconds[label], outputs[label] = json.loads(subprocess.check_output(peer, env=variables))
    print(f"\n| {name} | chrF++ | BLEU | terms | seconds |\n" + "| --- " * 5 + "|")
    for label, lines in outputs.items():
        kept = [
            t.lower() in o.lower()
            for g, o in zip(glossaries, lines, strict=True)
            for t in g.values()
        ]
        chrf = sacrebleu.corpus_chrf(lines, [references], word_order=2).score
        bleu = sacrebleu.corpus_bleu(lines, [references]).score
        cells = (
            f"{chrf:.1f}",
            f"{bleu:.1f}",
            f"{sum(kept) / len(kept):.3f}",
            f"{seconds[label]:.1f}",
        )
        print(f"| {label} | {' | '.join(cells)} |")


def stock_n_best(space: Workspace, split: str, stride: int) -> tuple[list, float]:
    """From `--task translation`, which takes pieces. The time leaves out the start."""
    test, assets = space.test_set(split, "dense")[::stride], Assets(space.data)

    def spelt(text: str, side: str) -> str:
        vocabulary = getattr(assets, side)
        return " ".join(vocabulary.pieces[piece] for piece in vocabulary.encode(text))

    lines = (
        "\t".join([spelt(source, "source"), *(spelt(term, "target") for term in terms)]) + "\n"
        for source, terms in zip(test.sources, test.terms, strict=True)
    )
    flags = [space.data, *PLUGIN[:2], "--task", "translation", "-sja", "-ten"]
    flags += ["--path", space.checkpoint("transformer"), "--constraints", "unordered"]
    flags += ["--beam", PEER_BEAM, "--nbest", PEER_BEAM, "--max-len-a", 2.5, "--max-len-b", 200]
    flags += ["--batch-size", 16, "--buffer-size", 2000, "--required-batch-size-multiple", 1]
    printed = run(
        "fairseq-interactive", *flags, "--post-process", "sentencepiece", stdin="".join(lines)
    )
    seconds = float(printed.rpartition("translation time: ")[2].split()[0])
    return read_n_best(printed.split("\n")), seconds


def kyoto(space: Workspace) -> None:
    if not (folder := space.folder / "transformer").exists():
        run("rtv", "export", space.checkpoint("transformer"), "--data", space.data, "--out", folder)
    dev, test = space.test_set("dev", "dense")[::4], space.test_set("test", "dense")
    on_dev, _ = stock_n_best(space, "dev", 4)
    penalty = max(
        LENGTH_PENALTIES,
        key=lambda p: sacrebleu.corpus_bleu(best(on_dev, p), [dev.references]).score,
    )
    lists, seconds = stock_n_best(space, "test", 1)
    rows = {
        f"--constraints unordered, beam {PEER_BEAM}, lenpen {penalty}": (
            best(lists, penalty),
            seconds,
        )
    }
    for beam in (1, 4):
        translator, start = Translator(folder, beam=beam), time.perf_counter()
        lines = translator.translate(test.sources, test.terms)
        rows[f"ours, beam {beam}"] = lines, time.perf_counter() - start
    # As `fairseq-generate --rtv-file` runs it: like the peer, with the listed terms alone.
    translator, start = Translator(folder), time.perf_counter()
    requests = checked_requests(test.sources, test.terms)
    results = translate_test_lines(translator.engine, requests, translator.options)
    rows["ours, no numbers kept"] = [r.text for r in results], time.perf_counter() - start
    print("\n| stock Transformer | BLEU | consistency | seconds |\n" + "| --- " * 4 + "|")
    for label, (lines, seconds) in rows.items():
        scores = score_corpus(lines, test.references, test.terms)
        print(f"| {label} | {scores.bleu:.2f} | {scores.consistency:.3f} | {seconds:.1f} |")


def main() -> None:
    parser = Workspace.parser(__doc__)
    parser.add_argument("--wmt25", type=Path, help="track 1's English to German, as JSON Lines")
    parser.add_argument("--name", default="google-t5/t5-small")
    parser.add_argument("--peer-packages", type=Path, help="a folder with transformers 4.56")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    print(processor())
    if args.wmt25:
        wmt25(args.wmt25, args.name, args.peer_packages, args.rounds)
    else:
        kyoto(Workspace(args))


if __name__ == "__main__":
    main()
