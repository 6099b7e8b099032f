"""A model's shape and search settings, as stored with it."""

from dataclasses import dataclass, replace

RECOVERSAT = "recoversat"
RTV_TRANSFORMER = "rtv_transformer"


@dataclass(frozen=True)
class NetworkConfig:
    kind: str
    source_vocabulary: int
    target_vocabulary: int
    width: int
    feed_forward: int
    heads: int
    encoder_layers: int
    decoder_layers: int
    decoder_key_heads: int
    normalize_before: bool
    dropout: float = 0.0
    segments: int = 1
    common_pieces: int | None = None  # where a search weighs these and a shortlist of the rest

    @property
    def padding_bias_index(self) -> int:
        """Among the arrays of `Network.start`. The term-aware network's terms come before it."""
        return 0 if self.kind == RECOVERSAT else 2


@dataclass(frozen=True)
class SearchSettings:
    """How `rtv_transformer` searches. `rtv tune` fits these on dev."""

    eos_penalty: float = 0.0  # nats against ending, in the default search
    term_bonus: float = 0.0  # nats for placing a term, in the default search
    length_penalty: float = 1.0  # with a beam, a score is divided by its steps to this power
    beam_term_bonus: float = 0.0
    repeat_penalty: float = 1.0  # nats for each piece by which a repeated phrase would grow
    echo_penalty: float = 2.0  # nats against spelling out a term in the free text
    # These two shorten the output, so they are off until the others are fitted with them.
    reuse_penalty: float = 0.0  # nats against a word that the source does not account for again
    coverage_bonus: float = 0.0  # nats, at most, for a word that the source still owes
    beam_word_share: float = 1.0  # how much of those two a beam gets

    def for_beam(self) -> "SearchSettings":
        return replace(
            self,
            eos_penalty=0.0,
            reuse_penalty=self.beam_word_share * self.reuse_penalty,
            coverage_bonus=self.beam_word_share * self.coverage_bonus,
        )
