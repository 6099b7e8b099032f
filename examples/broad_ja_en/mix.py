"""One training corpus from a folder of Japanese-English pairs, and perhaps Kyoto's."""

import random
import re
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from made_up import Pair, negated, with_do_not, with_other_nouns

from rtv_fairseq.corpus.cleaning import LONGEST_SIDE
from rtv_fairseq.corpus.parallel_text import read_split, save_lines
from rtv_fairseq.errors import RtvError
from rtv_fairseq.text.files import read_lines
from rtv_fairseq.text.words import has_unspaced_letters, single_spaced

_LETTERS_A_CHARACTER = (0.5, 7)  # English letters for each Japanese character, in a true pair
_SLACK = 12
_LONGEST_HEADING = 20
_DICTIONARY_TIMES, _SAMPLE_FACTOR = 4, 40
_WORD = re.compile("[a-z]+")


def read_pairs(path: Path) -> list[Pair]:
    pairs = []
    for number, line in enumerate(read_lines(path), 1):
        sides = line.split("\t")
        if line.strip() and len(sides) != 2:
            raise RtvError(f"{path}, line {number}: a pair is Japanese, a tab, and English.")
        if line.strip():
            pairs.append((sides[0], sides[1]))
    return pairs


def fit_to_train_on(pairs: Sequence[Pair]) -> list[Pair]:
    """A pair whose sides differ far in length would teach leaving out, or inventing."""
    least, most = _LETTERS_A_CHARACTER
    tidied = ((single_spaced(source), single_spaced(target)) for source, target in pairs)
    return [
        with_do_not((source, target))
        for source, target in dict.fromkeys(tidied)
        if has_unspaced_letters(source) and 0 < len(target) <= LONGEST_SIDE
        if least * len(source) - _SLACK <= len(target) <= most * len(source) + _SLACK
    ]


def without_romanised_headings(kyoto: Sequence[Pair], others: Sequence[Pair]) -> list[Pair]:
    """From these a model learns to spell out any short label: "Torebiki-type" for 取引タイプ."""
    known = {word for _, target in others for word in _WORD.findall(target.lower())}
    return [
        (source, target)
        for source, target in kyoto
        if len(source) > _LONGEST_HEADING
        or source.endswith("。")
        or known.issuperset(_WORD.findall(target.lower()))
    ]


def read_sources(
    folder: Path, kyoto: str | None, dictionary: str, rng: random.Random
) -> dict[str, list[Pair]]:
    files = {path.name.partition(".")[0]: path for path in sorted(folder.glob("*.tsv*"))}
    if not files:
        raise RtvError(f"{folder} has no file of pairs: NAME.tsv, plain or with .xz or .gz.")
    sources = {name: fit_to_train_on(read_pairs(path)) for name, path in files.items()}
    sentences = [pair for name, pairs in sources.items() if name != dictionary for pair in pairs]
    entries = sources.get(dictionary, [])
    sources["negated"] = list(negated(sentences, rng))
    sources["other-nouns"] = list(with_other_nouns(sentences, entries, rng))
    if kyoto:
        pairs = list(zip(*read_split(kyoto, ("ja", "en")).lines.values(), strict=True))
        sources["kyoto"] = without_romanised_headings(fit_to_train_on(pairs), sentences + entries)
    return sources


def for_vocabularies(
    sources: dict[str, list[Pair]], dictionary: str, rng: random.Random
) -> list[Pair]:
    """So that pieces go to the words of many fields, and not to the names of the largest source."""
    text = sources.get(dictionary, []) * _DICTIONARY_TIMES
    for pairs in sources.values():
        text += rng.sample(pairs, min(len(pairs), int(_SAMPLE_FACTOR * len(pairs) ** 0.5)))
    return text


def save(pairs: list[Pair], prefix: Path, rng: random.Random) -> None:
    rng.shuffle(pairs)
    for side, language in enumerate(("ja", "en")):
        save_lines(Path(f"{prefix}.{language}"), (pair[side] for pair in pairs))


def _weight(text: str) -> tuple[str, int]:
    name, _, times = text.partition("=")
    return name, int(times)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path, help="a folder, for train.* and vocabulary.*")
    parser.add_argument("--kyoto", metavar="PREFIX")
    parser.add_argument("--weights", nargs="*", type=_weight, default=[], metavar="NAME=TIMES")
    parser.add_argument("--dictionary", default="", help="the NAME of the file that is one")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng, weights, corpus = random.Random(args.seed), dict(args.weights), []
    try:
        sources = read_sources(args.folder, args.kyoto, args.dictionary, rng)
    except RtvError as error:
        sys.exit(str(error))
    for name, pairs in sources.items():
        print(f"{name}\t{len(pairs)} pairs, {weights.get(name, 1)} times")
        corpus += pairs * weights.get(name, 1)
    save(corpus, args.out / "train", rng)
    save(for_vocabularies(sources, args.dictionary, rng), args.out / "vocabulary", rng)


if __name__ == "__main__":
    main()
