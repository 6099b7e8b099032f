"""Text as another maker's model spells it."""

import functools
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from rtv_fairseq.text.vocabulary import SPACE
from rtv_fairseq.text.words import single_spaced

UNKNOWN = "<unk>"
# Inner symbols, bytes, and the language tags of each family.
_SPECIAL = re.compile(r"<.+>|>>.+<<|__.+__|[a-z]{2,3}_(?:[A-Z]{2}|[A-Z][a-z]{3})|madeupword\d+")


def _splitter(path: Path) -> Callable[[str], list[str]]:
    if path.suffix == ".json":
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(path))
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a user's "</s>" is text
        return lambda text: list(tokenizer.encode(text, add_special_tokens=False).tokens)
    from sentencepiece import SentencePieceProcessor

    processor = SentencePieceProcessor(model_proto=path.read_bytes())
    return lambda text: list(processor.encode_as_pieces(text))


class Subwords:
    """One side of a model: its tokeniser, and the tokens that it has."""

    def __init__(self, tokenizer: Path, vocabulary: Sequence[str]) -> None:
        self._split = _splitter(tokenizer)
        self.special = [token for token in vocabulary if _SPECIAL.fullmatch(token)]
        self.ordinary = frozenset(vocabulary) - set(self.special)
        self.can_spell = functools.lru_cache(maxsize=1 << 16)(self._can_spell)

    def tokens(self, text: str) -> list[str]:
        return [t if t in self.ordinary else UNKNOWN for t in self._split(single_spaced(text))]

    def joined_tokens(self, text: str) -> list[str]:
        """With no space before them."""
        first, *rest = self.tokens(text)
        bare = first.removeprefix(SPACE)
        return (
            [bare, *rest]
            if bare in self.ordinary
            else [c for c in bare if c in self.ordinary] + rest
        )

    def _can_spell(self, text: str) -> bool:
        tokens = self.tokens(text)
        return UNKNOWN not in tokens and bool(surface(tokens).strip())


def surface(tokens: Sequence[str]) -> str:
    return "".join(tokens).replace(SPACE, " ")
