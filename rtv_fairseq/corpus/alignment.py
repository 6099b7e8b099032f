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
_PRIOR_LINKS = 20  # what a known table counts for, for each source unit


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


def _priors(known: LexicalTable, source: NumberedText, target: NumberedText) -> list[str]:
    """What a table says of these units, for eflomal: a few sentences alone would align badly."""
    targets, sources = np.divmod(known.pairs, len(known.source_totals))
    kept = np.isin(sources, source.units) & np.isin(targets, target.units)
    counts = known.counts * np.minimum(_PRIOR_LINKS / known.source_totals[sources], 1)
    links = zip(sources[kept].tolist(), targets[kept].tolist(), counts[kept].tolist(), strict=True)
    return ["LEX\t{}\t{}\t{}".format(*link) for link in links]


def _linked_pairs(
    source: NumberedText, target: NumberedText, sources: int, known: LexicalTable | None
) -> Ints:
    """Each link as `target unit * sources + source unit`."""
    import eflomal

    pairs, priors = [], _priors(known, source, target) if known else None
    with tempfile.TemporaryDirectory() as scratch:
        links_file = Path(scratch, "links")
        # On a memory's few sentences, one sampler sometimes settles on wrong links.
        eflomal.Aligner(n_samplers=3 if known else 1).align(
            source.lines(),
            target.lines(),
            links_filename_fwd=str(links_file),
            priors_input=priors or None,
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
    source: NumberedText,
    target: NumberedText,
    sources: int,
    targets: int,
    known: LexicalTable | None = None,
) -> LexicalTable:
    """The table of this text, added to a `known` one."""
    pairs = _linked_pairs(source, target, sources, known)
    table = LexicalTable.from_links(pairs, sources, targets, least_count=2, least_share=0.001)
    return known.extended(table, _PRIOR_LINKS) if known else table


def _numbered_words(
    lines: Iterable[str], language: str, known: Iterable[str] = ("",)
) -> tuple[NumberedText, dict[str, int]]:
    numbers = {word: i for i, word in enumerate(known)}
    text = NumberedText.of(
        [numbers.setdefault(word, len(numbers)) for word in split_words(fold(line), language)]
        for line in lines
    )
    # In alphabetical order the word list compresses to half the size.
    words = {word: i for i, word in enumerate(sorted(numbers))}
    renumbered = np.array([words[word] for word in numbers], np.int32)
    return NumberedText(renumbered[text.units], text.starts), words


def align_words(
    sources: Iterable[str],
    targets: Iterable[str],
    source_lang: str,
    target_lang: str,
    known: WordTable | None = None,
) -> WordTable:
    """The table of this text, added to a `known` one."""
    source, source_words = _numbered_words(
        sources, source_lang, known.source_words if known else [""]
    )
    target, target_words = _numbered_words(
        targets, target_lang, known.target_words if known else [""]
    )
    earlier = known.renumbered(source_words, target_words) if known else None
    pairs = _linked_pairs(source, target, len(source_words), earlier)
    table = LexicalTable.from_links(
        pairs, len(source_words), len(target_words), least_count=1, least_share=0.02
    )
    table = earlier.extended(table, _PRIOR_LINKS) if earlier else table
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
