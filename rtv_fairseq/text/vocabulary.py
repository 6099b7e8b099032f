"""A SentencePiece model whose ids are also those of its fairseq dictionary."""

import io
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import sentencepiece as spm

from rtv_fairseq.errors import RtvError
from rtv_fairseq.text.words import ANY_SPACE, Span, single_spaced

BOS, PAD, EOS, UNK, DEL = range(5)
FIRST_PIECE = 5
SPACE = "▁"

_TRAINING_LINES, _LINES_A_PIECE = 200_000, 50
_COVERAGE = 0.9999
_LEAST_COVERAGE = 0.98  # SentencePiece accepts no less
_BATCHED_FROM = 64  # below this many lines, starting a thread costs more than it saves
_LINES_A_THREAD, _MOST_THREADS = 1_000, 4


def _character_coverage(lines: Sequence[str], size: int, name: str) -> float:
    """The share of the text to cover, leaving a quarter of the pieces for longer strings."""
    counts = sorted(Counter("".join(lines)).values(), reverse=True)
    total = sum(counts)
    coverage = min(_COVERAGE, sum(counts[: (size - FIRST_PIECE) * 3 // 4]) / total)
    if coverage < _LEAST_COVERAGE:
        raise RtvError(
            f"{name} has {len(counts):,} different characters, too many for --vocab-size {size}. "
            f"Give at least {len(counts) * 4 // 3 + 2 * FIRST_PIECE}."
        )
    return 1.0 if counts[-1] > total * (1 - coverage) else coverage


def _with_other_characters(sample: list[str], lines: Sequence[str]) -> list[str]:
    """The lines that give the sample each character that it lacks."""
    seen, added = set("".join(sample)), []
    for line in lines:
        if not seen.issuperset(line):
            seen.update(line)
            added.append(single_spaced(line))
    return added


class Vocabulary:
    def __init__(self, model: bytes) -> None:
        self.model = model
        self._processor = spm.SentencePieceProcessor(model_proto=model)

    @classmethod
    def train(
        cls, lines: Sequence[str], size: int, name: str, source: Sequence[str] | None = None
    ) -> "Vocabulary":
        """At most `size` pieces. Target text is not normalised, so `℃` can be written.

        A source's vocabulary has every character of `source`, if they take under half of it.
        """
        stride = len(lines) // max(_TRAINING_LINES, _LINES_A_PIECE * size) + 1
        sample = [single_spaced(line) for line in lines[::stride]]
        whole = sample + _with_other_characters(sample, source or ())
        keeps_all = bool(source) and 2 * len(set("".join(whole))) < size
        model = io.BytesIO()
        spm.SentencePieceTrainer.train(
            sentence_iterator=iter(whole if keeps_all else sample),
            model_writer=model,
            vocab_size=size,
            hard_vocab_limit=False,
            character_coverage=1.0 if keeps_all else _character_coverage(sample, size, name),
            normalization_rule_name="nmt_nfkc" if source else "identity",
            bos_id=BOS,
            pad_id=PAD,
            eos_id=EOS,
            unk_id=UNK,
            control_symbols=["<del>"],
            max_sentence_length=1 << 16,
            minloglevel=2,
        )
        return cls(model.getvalue())

    def __len__(self) -> int:
        return len(self._processor)

    @cached_property
    def pieces(self) -> list[str]:
        return list(self._processor.id_to_piece(list(range(len(self)))))

    @cached_property
    def surfaces(self) -> list[str]:
        """The text that each id writes; none for the inner symbols."""
        return [""] * FIRST_PIECE + [p.replace(SPACE, " ") for p in self.pieces[FIRST_PIECE:]]

    @cached_property
    def surprisals(self) -> list[float]:
        """Minus the log of each piece's frequency in the training text."""
        scores = [-score for score in self._processor.get_score(list(range(len(self))))]
        scores[UNK] = max(scores)
        return scores

    def text(self, pieces: Sequence[int]) -> str:
        return "".join([self.surfaces[piece] for piece in pieces]).strip()

    def encode(self, text: str) -> list[int]:
        return list(self._processor.encode(single_spaced(text)))

    def encode_all(self, texts: Sequence[str]) -> list[list[int]]:
        if len(texts) < _BATCHED_FROM:
            return [self.encode(text) for text in texts]
        threads = min(len(texts) // _LINES_A_THREAD + 1, _MOST_THREADS)
        return list(self._processor.encode(list(map(single_spaced, texts)), num_threads=threads))

    def bounds(self, text: str) -> list[int]:
        """Where in `text` each piece of `encode` starts, and where the last one ends."""
        spaced = ANY_SPACE.sub(" ", text)
        _, origins = self._processor.normalize(spaced, with_offsets=True)
        ends = accumulate(map(len, self._processor.encode_as_pieces(spaced)), initial=0)
        return [origins[end] for end in ends] if origins else [0]

    def spans(self, text: str) -> list[tuple[int, Span]]:
        """The ids of `encode`, each with the characters of `text` that it stands for."""
        ids = self._processor.encode(ANY_SPACE.sub(" ", text))
        return list(zip(ids, pairwise(self.bounds(text)), strict=True))
