"""Training batches for the term-aware network: each sampled term is one step of its target."""

from typing import Any, NamedTuple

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
from rtv_fairseq.terms.sampling import NO_TERMS, SampledTerm
from rtv_fairseq.text.vocabulary import BOS, EOS, PAD, SPACE
from rtv_fairseq.training.examples import Example
from rtv_fairseq.training.term_drawing import TermDrawer


class _Step(NamedTuple):
    token: int  # the piece before it
    position: int  # how many pieces are written
    choice: int  # PAD in a side step
    spelt: int  # the next piece, for spelling a term's form; else PAD
    origin: int  # the last of the sentence's own steps that it sees
    time: int  # how many steps it sees before itself


def _encoded(term: SampledTerm) -> EncodedTerm:
    # A disguised term keeps its true alignment, as an unknown word does in a glossary match.
    return EncodedTerm(term.shown, term.place, None if term.shown is term.pieces else term.pieces)


def _side_steps(placing: _Step, form: list[int], following: int) -> list[_Step]:
    """Those in which the search spells a form, to see how likely it is."""
    return [
        _Step(piece, placing.position + n, PAD, after, placing.origin, placing.time + n)
        for n, (piece, after) in enumerate(zip(form, [*form[1:], following], strict=True), 1)
    ]


class PointerBatcher:
    def __init__(self, assets: Assets, no_terms: float = NO_TERMS) -> None:
        self._pieces = assets.target.pieces
        self._draw = TermDrawer(assets, no_terms)
        self._build = InputBuilder(assets.piece_table)

    def _steps(self, target: list[int], terms: list[SampledTerm]) -> list[_Step]:
        """The sentence's own steps, and then the side steps."""
        starts = {term.span[0]: i for i, term in enumerate(terms)}
        steps: list[_Step] = []
        side_steps, previous, written, at, target = [], BOS, 0, 0, [*target, EOS]
        while at < len(target):
            step = _Step(previous, written, target[at], PAD, len(steps), len(steps))
            pieces, end = target[at : at + 1], at + 1
            if at in starts:
                term = terms[starts[at]]
                joined = not self._pieces[target[at]].startswith(SPACE)
                step = step._replace(choice=len(self._pieces) + 2 * starts[at] + joined)
                pieces, end = term.form or term.shown, term.span[1]
                if term.form:
                    step = step._replace(spelt=term.form[0])
                    side_steps += _side_steps(step, term.form, target[end])
            steps.append(step)
            previous, written, at = pieces[-1], written + len(pieces), end
        return steps + side_steps

    def __call__(self, examples: list[Example]) -> dict[str, Any]:
        sources, drawn = zip(*map(self._draw, examples), strict=True)
        read = [e._replace(source=source) for e, source in zip(examples, sources, strict=True)]
        return {"arguments": self.batch(read, list(drawn))}

    def batch(self, examples: list[Example], drawn: list[list[SampledTerm]]) -> dict[str, Any]:
        """The arguments of `Pointer.forward`."""
        sentences, steps = [], []
        for example, shuffled in zip(examples, drawn, strict=True):
            # Terms have no position, so the network cannot see their order here; copies of a term
            # need to be in the order in which they are placed.
            terms = sorted(shuffled, key=lambda term: term.span)
            sentences.append(Sentence(example.source, [_encoded(term) for term in terms]))
            steps.append(list(zip(*self._steps(example.target, terms), strict=True)))
        tokens, positions, target, spelt, origins, times = (
            padded([columns[i] for columns in steps], fill)
            for i, fill in enumerate(_Step(PAD, 0, PAD, PAD, 0, 0))
        )
        earlier = padded([predecessors(s.terms, in_order=False) for s in sentences], -1)

        numbers = np.arange(earlier.shape[1])
        placing = (target[..., None] - len(self._pieces)) // 2 == numbers  # (batch, steps, terms)
        pending = placing[:, ::-1].cumsum(1)[:, ::-1] > 0
        pending = np.take_along_axis(pending, origins[..., None], 1)
        waiting = np.take_along_axis(pending, earlier[:, None], 2) & (earlier[:, None] >= 0)
        just_placed = np.pad(placing[:, :-1], ((0, 0), (1, 0), (0, 0)))
        weights = pending * pending_weight(pending.sum(2, keepdims=True))
        term_mix = np.concatenate([just_placed, weights], 2, dtype=np.float32)
        levels = [
            [progress(position, len(example.source)) for position in columns[1]]
            for example, columns in zip(examples, steps, strict=True)
        ]
        decoder = DecoderInputs(tokens, positions, padded(levels, 0), term_mix)
        arrays = {
            "available": pending & ~waiting,
            "target": target,
            "next_terms": np.where(pending.any(2), pending.argmax(2), -1),
            "spelt": spelt,
            "origins": origins,
            "times": times,
        }
        return {
            "encoder_inputs": list(map(torch.from_numpy, self._build(sentences).as_list())),
            "decoder_inputs": list(map(torch.from_numpy, decoder.as_list())),
            **{name: torch.from_numpy(array) for name, array in arrays.items()},
        }
