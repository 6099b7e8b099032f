"""Lexical tables and pairs' scores from eflomal (GPL-3), which is imported nowhere else."""

import itertools
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rtv_fairseq.arrays import Floats, Ints
from rtv_fairseq.terms.lexical_table import LexicalTable, WordTable
from rtv_fairseq.text.words import fold, split_words

_LINES_AT_ONCE = 50_000


@dataclass(frozen=True)
class NumberedText:
    """Sentences of numbered units, end to end: sentence i starts at `starts[i]`."""

    units: NDArray[np.int32]
    starts: Ints

    @classmethod
    def of(cls, sentences: Iterable[Sequence[int]]) -> "NumberedText":
        lengths = [0]

        def units() -> Iterator[Sequence[int]]:
            for sentence in sentences:
                lengths.append(len(sentence))
                yield sentence

        flat = np.fromiter(itertools.chain.from_iterable(units()), np.int32)
        return cls(flat, np.cumsum(lengths))

    def __iter__(self) -> Iterator[NDArray[np.int32]]:
        return (self.units[start:end] for start, end in itertools.pairwise(self.starts.tolist()))

    def lines(self) -> Iterator[str]:
        return (" ".join(map(str, sentence.tolist())) for sentence in self)


def _linked_pairs(source: NumberedText, target: NumberedText, sources: int) -> Ints:
    """Each link as `target unit * sources + source unit`."""
    import eflomal

    pairs = []
    with tempfile.TemporaryDirectory() as scratch:
        links_file = Path(scratch, "links")
        eflomal.Aligner(n_samplers=1).align(
            source.lines(), target.lines(), links_filename_fwd=str(links_file)
        )
        with links_file.open() as links:
            first = 0
            while lines := list(itertools.islice(links, _LINES_AT_ONCE)):
                sentence = first + np.repeat(range(len(lines)), [x.count("-") for x in lines])
                places = np.array("".join(lines).replace("-", " ").split(), np.int64)
                source_units = source.units[source.starts[sentence] + places[::2]]
                target_units = target.units[target.starts[sentence] + places[1::2]]
                pairs.append(target_units.astype(np.int64) * sources + source_units)
                first += len(lines)
    return np.concatenate(pairs)


def align_pieces(
    source: NumberedText, target: NumberedText, sources: int, targets: int
) -> LexicalTable:
    pairs = _linked_pairs(source, target, sources)
    return LexicalTable.from_links(pairs, sources, targets, least_count=2, least_share=0.001)


def _numbered_words(lines: Iterable[str], language: str) -> tuple[NumberedText, dict[str, int]]:
    numbers = {"": 0}
    text = NumberedText.of(
        [numbers.setdefault(word, len(numbers)) for word in split_words(fold(line), language)]
        for line in lines
    )
    # In alphabetical order the word list compresses to half the size.
    words = {word: i for i, word in enumerate(sorted(numbers))}
    renumbered = np.array([words[word] for word in numbers], np.int32)
    return NumberedText(renumbered[text.units], text.starts), words


def align_words(
    sources: Iterable[str], targets: Iterable[str], source_lang: str, target_lang: str
) -> WordTable:
    source, source_words = _numbered_words(sources, source_lang)
    target, target_words = _numbered_words(targets, target_lang)
    pairs = _linked_pairs(source, target, len(source_words))
    table = LexicalTable.from_links(
        pairs, len(source_words), len(target_words), least_count=1, least_share=0.02
    )
    return WordTable(table, source_words, target_words)


def alignment_costs(
    sources: Iterable[str], targets: Iterable[str], source_lang: str, target_lang: str
) -> Floats:
    """For each pair, eflomal's cost of a word, summed over both directions. Lower is better."""
    import eflomal

    source, _ = _numbered_words(sources, source_lang)
    target, _ = _numbered_words(targets, target_lang)
    with tempfile.TemporaryDirectory() as scratch:
        forward, back = str(Path(scratch, "forward")), str(Path(scratch, "back"))
        eflomal.Aligner(n_samplers=1).align(
            source.lines(), target.lines(), scores_filename_fwd=forward, scores_filename_rev=back
        )
        return np.loadtxt(forward, np.float32, ndmin=1) + np.loadtxt(back, np.float32, ndmin=1)
