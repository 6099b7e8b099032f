"""Training batches for the term-aware network: each sampled term is one step of its target."""

import random
from typing import Any

import numpy as np
import torch

from rtv_fairseq.arrays import padded
from rtv_fairseq.assets import Assets
from rtv_fairseq.terms.model_inputs import (
    DecoderInputs,
    EncodedTerm,
    InputBuilder,
    Sentence,
    pending_weight,
    predecessors,
    progress,
)
from rtv_fairseq.terms.sampling import SampledTerm, TermSampler
from rtv_fairseq.text.vocabulary import BOS, EOS, PAD, SPACE
from rtv_fairseq.text.words import uses_spaces
from rtv_fairseq.training.examples import Example


def _encoded(term: SampledTerm) -> EncodedTerm:
    # A disguised term keeps its true alignment, as an unknown word does in a glossary match.
    return EncodedTerm(term.shown, aligned_as=None if term.shown is term.pieces else term.pieces)


class PointerBatcher:
    def __init__(self, assets: Assets) -> None:
        self._pieces = assets.target.pieces
        self._sampler = TermSampler(assets.target, uses_spaces(assets.target_lang))
        self._build = InputBuilder(assets.piece_table)

    def _steps(self, target: list[int], terms: list[SampledTerm]) -> list[tuple[int, int, int]]:
        """For each step: the piece before it, how many pieces are written, and the right choice."""
        starts = {term.span[0]: i for i, term in enumerate(terms)}
        steps, previous, written, at = [], BOS, 0, 0
        while at < len(target):
            if at in starts:
                term = terms[starts[at]]
                joined = not self._pieces[target[at]].startswith(SPACE)
                steps.append((previous, written, len(self._pieces) + 2 * starts[at] + joined))
                previous, written, at = term.shown[-1], written + len(term.shown), term.span[1]
            else:
                steps.append((previous, written, target[at]))
                previous, written, at = target[at], written + 1, at + 1
        return [*steps, (previous, written, EOS)]

    def __call__(self, examples: list[Example]) -> dict[str, Any]:
        drawn = [self._sampler.sample(e.target, random.Random(e.seed)) for e in examples]
        return {"arguments": self.batch(examples, drawn)}

    def batch(self, examples: list[Example], drawn: list[list[SampledTerm]]) -> dict[str, Any]:
        """The arguments of `Pointer.forward`."""
        sentences, steps = [], []
        for example, shuffled in zip(examples, drawn, strict=True):
            # Terms have no position, so the network cannot see their order here; copies of a term
            # need to be in the order in which they are placed.
            terms = sorted(shuffled)
            sentences.append(Sentence(example.source, [_encoded(term) for term in terms]))
            steps.append(list(zip(*self._steps(example.target, terms), strict=True)))
        tokens, positions, target = (
            padded([columns[i] for columns in steps], fill) for i, fill in enumerate((PAD, 0, PAD))
        )
        earlier = padded([predecessors(s.terms, in_order=False) for s in sentences], -1)

        numbers = np.arange(earlier.shape[1])
        placing = (target[..., None] - len(self._pieces)) // 2 == numbers  # (batch, steps, terms)
        pending = placing[:, ::-1].cumsum(1)[:, ::-1] > 0
        waiting = np.take_along_axis(pending, earlier[:, None], 2) & (earlier[:, None] >= 0)
        just_placed = np.pad(placing[:, :-1], ((0, 0), (1, 0), (0, 0)))
        weights = pending * pending_weight(pending.sum(2, keepdims=True))
        term_mix = np.concatenate([just_placed, weights], 2, dtype=np.float32)
        levels = [
            [progress(position, len(example.source)) for position in columns[1]]
            for example, columns in zip(examples, steps, strict=True)
        ]
        decoder = DecoderInputs(tokens, positions, padded(levels, 0), term_mix)
        return {
            "encoder_inputs": list(map(torch.from_numpy, self._build(sentences).as_list())),
            "decoder_inputs": list(map(torch.from_numpy, decoder.as_list())),
            "available": torch.from_numpy(pending & ~waiting),
            "target": torch.from_numpy(target),
            "next_terms": torch.from_numpy(np.where(pending.any(2), pending.argmax(2), -1)),
        }
