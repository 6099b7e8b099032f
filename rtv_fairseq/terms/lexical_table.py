"""How often each source unit was aligned with each target unit in the training text."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rtv_fairseq.arrays import Bools, Floats, Ints

_SMOOTHING = 2  # added to each unit's total, so that one link is no certainty
_FILTER_MASK = (1 << 21) - 1


@dataclass(frozen=True)
class LexicalTable:
    """Links between numbered units. `pairs` is sorted, each `target * sources + source`."""

    pairs: Ints
    counts: Ints
    source_totals: Ints
    target_totals: Ints

    @classmethod
    def from_links(
        cls, pairs: Ints, sources: int, targets: int, *, least_count: int, least_share: float
    ) -> "LexicalTable":
        """Count the links, and drop the pairs that are rare for both of their units."""
        pairs, counts = np.unique(pairs, return_counts=True)
        target, source = np.divmod(pairs, sources)
        source_totals = np.bincount(source, counts, sources).astype(np.int64)
        target_totals = np.bincount(target, counts, targets).astype(np.int64)
        smaller_total = np.minimum(source_totals[source], target_totals[target])
        kept = (counts >= least_count) & (counts >= least_share * smaller_total)
        return cls(pairs[kept], counts[kept], source_totals, target_totals)

    def extended(self, other: "LexicalTable", worth: int) -> "LexicalTable":
        """With another's links. Against them, a source unit's own count as `worth` at most."""
        scale = np.maximum(self.source_totals // worth, 1)
        target, source = np.divmod(other.pairs, len(scale))
        added = other.counts * scale[source]
        pairs, where = np.unique(np.concatenate([self.pairs, other.pairs]), return_inverse=True)

        def summed(units: Ints, counts: Ints, size: int) -> Ints:
            return np.bincount(units, counts, size).astype(np.int64)

        return LexicalTable(
            pairs,
            summed(where, np.concatenate([self.counts, added]), len(pairs)),
            self.source_totals + summed(source, added, len(scale)),
            self.target_totals + summed(target, added, len(self.target_totals)),
        )

    def arrays(self) -> dict[str, NDArray[np.generic]]:
        # Sorted pairs compress well as differences.
        return {
            "pair_steps": np.diff(self.pairs, prepend=0),
            "counts": self.counts.astype(np.uint32),
            "source_totals": self.source_totals.astype(np.uint32),
            "target_totals": self.target_totals.astype(np.uint32),
        }

    def save(self, path: Path, **extra: NDArray[np.generic]) -> None:
        np.savez_compressed(path, allow_pickle=False, **self.arrays(), **extra)

    @classmethod
    def load(cls, path: Path) -> "LexicalTable":
        with np.load(path) as stored:
            counts = (stored[name] for name in ("counts", "source_totals", "target_totals"))
            return cls(stored["pair_steps"].cumsum(), *(c.astype(np.int64) for c in counts))

    @cached_property
    def _strengths(self) -> Floats:
        target, source = np.divmod(self.pairs, len(self.source_totals))
        totals = (self.source_totals[source] + _SMOOTHING) * (
            self.target_totals[target] + _SMOOTHING
        )
        return np.asarray(self.counts / np.sqrt(totals), dtype=np.float32)

    @cached_property
    def _bloom_filter(self) -> Bools:
        """With one hash, a pair's low bits. Most pairs have no link, and this spares a search."""
        bits = np.zeros(_FILTER_MASK + 1, bool)
        bits[self.pairs & _FILTER_MASK] = True
        return bits

    def strength(self, target: Ints, source: Ints) -> Floats:
        """The geometric mean of p(source | target) and p(target | source). Shapes broadcast."""
        wanted = target * len(self.source_totals) + source
        strengths = np.zeros(wanted.shape, np.float32)
        possible = self._bloom_filter.take(wanted & _FILTER_MASK)
        wanted = wanted[possible]
        found = self.pairs.searchsorted(wanted)
        is_pair = self.pairs.take(found, mode="clip") == wanted
        strengths[possible] = self._strengths.take(found, mode="clip") * is_pair
        return strengths

    def likely_targets(self, count: int) -> tuple[Ints, Floats]:
        """For each source unit, its `count` likeliest targets and p(target | source)."""
        target, source = np.divmod(self.pairs, len(self.source_totals))
        order = np.lexsort((-self.counts, source))
        target, source, counts = target[order], source[order], self.counts[order]
        rank = np.arange(len(source)) - np.searchsorted(source, source)
        kept = rank < count
        targets = np.zeros((len(self.source_totals), count), np.int64)
        shares = np.zeros(targets.shape, np.float32)
        targets[source[kept], rank[kept]] = target[kept]
        shares[source[kept], rank[kept]] = (counts / (self.source_totals[source] + _SMOOTHING))[
            kept
        ]
        return targets, shares


@dataclass(frozen=True)
class WordTable:
    """A lexical table of folded words. Number 0 is the unknown word on both sides."""

    table: LexicalTable
    source_words: dict[str, int]
    target_words: dict[str, int]

    def save(self, path: Path) -> None:
        def packed(words: dict[str, int]) -> NDArray[np.uint8]:
            return np.frombuffer("\n".join(words).encode(), np.uint8)

        self.table.save(
            path, source_words=packed(self.source_words), target_words=packed(self.target_words)
        )

    @classmethod
    def load(cls, path: Path) -> "WordTable":
        def numbered(packed: NDArray[np.uint8]) -> dict[str, int]:
            return {word: i for i, word in enumerate(packed.tobytes().decode().split("\n"))}

        with np.load(path) as stored:
            words = numbered(stored["source_words"]), numbered(stored["target_words"])
        return cls(LexicalTable.load(path), *words)

    def renumbered(self, sources: dict[str, int], targets: dict[str, int]) -> LexicalTable:
        """Its links, by the numbers of longer word lists that have its words in the same order."""
        old, totals, numbers = self.table, [], []
        sides = (
            (self.source_words, sources, old.source_totals),
            (self.target_words, targets, old.target_totals),
        )
        for own, longer, own_totals in sides:
            numbers.append(np.array([longer[word] for word in own]))
            totals.append(np.bincount(numbers[-1], own_totals, len(longer)).astype(np.int64))
        target, source = np.divmod(old.pairs, len(self.source_words))
        return LexicalTable(
            numbers[1][target] * len(sources) + numbers[0][source], old.counts, *totals
        )

    def source_numbers(self, words: list[str]) -> Ints:
        return np.array([self.source_words.get(word, 0) for word in words], np.int64)

    def strength(self, target_words: list[str], source_numbers: Ints) -> Floats:
        """Shape (target words, source words)."""
        target = np.array([self.target_words.get(word, 0) for word in target_words], np.int64)
        return self.table.strength(target[:, None], source_numbers)
