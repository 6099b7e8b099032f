"""Runs another maker's model in CTranslate2: it goes on from a prefix, or weighs a given target."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import ctranslate2
import numpy as np

from rtv_fairseq.arrays import Floats, log_normalizer
from rtv_fairseq.runtime.hardware import Hardware, usable_cores

Tokens = list[str]

_BATCH_TOKENS = 2_048
_BATCH_LOGITS = 1 << 25  # of a batch that returns them


class Prompt(NamedTuple):
    source: Tokens
    prefix: Tokens
    limit: int  # of the target's tokens, the prefix among them


class Continuation(NamedTuple):
    tokens: Tokens  # after the prefix
    score: float  # their log-probability, with that of the end


class Ct2Runner:
    def __init__(
        self, folder: Path, vocabulary: Sequence[str], start: Sequence[str], hardware: Hardware
    ) -> None:
        """`start` is the decoder's first input, for a model that has none of its own."""
        self._start = start
        self._numbers = {token: i for i, token in enumerate(vocabulary)}
        self._workers = hardware.threads or (usable_cores() if hardware.device == "cpu" else 1)
        self._translator = ctranslate2.Translator(
            str(folder),
            hardware.device,
            compute_type="float32" if hardware.exact else "int8_float32",  # fp16 overflows in T5
            inter_threads=self._workers,
            intra_threads=1,
        )

    def _run(
        self, prompts: Sequence[Prompt], most: int, **options: Any
    ) -> Iterator[tuple[int, Any]]:
        """Each prompt's number and result, from batches of like length and `most` tokens."""
        order = sorted(range(len(prompts)), key=lambda i: -prompts[i].limit)
        most = min(most, max(sum(prompt.limit for prompt in prompts) // self._workers, 256))
        running: list[tuple[list[int], list[Any]]] = []
        while order or running:
            while order and len(running) <= self._workers:
                limit = prompts[order[0]].limit
                batch, order = order[: (size := max(most // limit, 1))], order[size:]
                results = self._translator.translate_batch(
                    [prompts[i].source for i in batch],
                    [[*self._start, *prompts[i].prefix] for i in batch],
                    asynchronous=True,
                    max_input_length=0,
                    max_decoding_length=limit,
                    **options,
                )
                running.append((batch, results))
            yield from ((i, each.result()) for i, each in zip(*running.pop(0), strict=True))

    def continued(
        self, prompts: Sequence[Prompt], beam: int, barred: Sequence[Tokens], unrepeated: int = 0
    ) -> list[Continuation]:
        """No run of `unrepeated` tokens comes twice."""
        found = {}
        options = {"beam_size": beam, "length_penalty": float(beam > 1), "return_scores": True}
        options["no_repeat_ngram_size"] = unrepeated
        most = 3 * _BATCH_TOKENS // beam  # a limit is some three times a length
        for i, result in self._run(prompts, most, suppress_sequences=list(barred), **options):
            tokens, score = result.hypotheses[0], result.scores[0]
            total = score * (len(tokens) + 1) if beam > 1 else score
            found[i] = Continuation(tokens[len(prompts[i].prefix) : prompts[i].limit], total)
        return [found[i] for i in range(len(prompts))]

    def weighed(self, targets: Sequence[Prompt], asked: Sequence[Tokens]) -> list[Floats]:
        """Log-probabilities (steps, asked) at each token of a prefix, and at its end."""
        found, most = {}, min(_BATCH_TOKENS, _BATCH_LOGITS // len(self._numbers))
        for i, result in self._run(targets, most, beam_size=1, return_logits_vocab=True):
            steps = result.logits[0][: len(targets[i].prefix) + 1]
            logits = np.stack([np.asarray(step) for step in steps])
            columns = [self._numbers[token] for token in asked[i]]
            found[i] = logits[:, columns] - log_normalizer(logits)[:, None]
        return [found[i] for i in range(len(targets))]
