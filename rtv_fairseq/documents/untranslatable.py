"""Source text that the model cannot translate goes into the output as a term of its own."""

import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence

from rtv_fairseq.assets import Assets
from rtv_fairseq.terms.term import Term
from rtv_fairseq.text.vocabulary import UNK
from rtv_fairseq.text.words import Span, fold, uses_spaces

_LATIN = "A-Za-z0-9Ａ-Ｚａ-ｚ０-９"
_TOKEN = re.compile(f"[{_LATIN}]+(?:[-‐－_＿./．／][{_LATIN}]+)*")
_CAPITAL = re.compile("[A-ZＡ-Ｚ]")


def _codes(source: str, language: str) -> Iterator[Span]:
    """Such as XR-200B. Within a script without spaces, an acronym or a name counts too."""
    if _CAPITAL.search(source):
        for token in _TOKEN.finditer(source):
            foreign = len(token[0]) > 1 and not uses_spaces(language)
            if _CAPITAL.search(token[0]) and (foreign or any(map(str.isdigit, token[0]))):
                yield token.span()


def _visible(char: str) -> bool:
    return not char.isspace() and unicodedata.category(char) not in ("Cc", "Cf")


def carried_over(source: str, ids: list[int], terms: Sequence[Term], assets: Assets) -> list[Term]:
    """Product codes and unknown characters that no term accounts for. `ids` are the source's."""
    spans = list(_codes(source, assets.source_lang))
    if UNK in ids:
        spans += [span for piece, span in assets.source.spans(source) if piece == UNK]
    if not spans:
        return []
    wanted = [False] * len(source)
    for marking, marked in ((spans, True), ([term.place for term in terms if term.place], False)):
        for start, end in marking:
            for i in range(max(start, 0), min(end, len(source))):
                wanted[i] = marked and _visible(source[i])

    carried = []
    listed = "\t".join(fold(term.text).replace(" ", "") for term in terms if not term.place)
    for is_wanted, run in itertools.groupby(range(len(source)), wanted.__getitem__):
        indices = list(run)
        text = source[indices[0] : indices[-1] + 1]
        if is_wanted and fold(text) not in listed:
            # Full-width letters are a habit of the source's script.
            text = _TOKEN.sub(lambda token: unicodedata.normalize("NFKC", token[0]), text)
            carried.append(Term(text, (indices[0], indices[-1] + 1)))
    return carried
