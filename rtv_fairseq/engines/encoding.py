"""Requests as pieces."""

from collections.abc import Mapping, Sequence

from rtv_fairseq.assets import Assets
from rtv_fairseq.engines.request import Request
from rtv_fairseq.terms.model_inputs import EncodedTerm, Sentence, piece_span
from rtv_fairseq.terms.term import Term, capitalized
from rtv_fairseq.text.vocabulary import UNK

# The network sees the two ends of a term that is longer than this, or than its share of the total.
_PIECES_A_TERM = 48
_PIECES_OF_ALL_TERMS = 1_024


def _texts(term: Term) -> Sequence[str]:
    """What the network reads, and then any forms that it has to choose among."""
    if not term.variants:
        return (term.stand_in or term.text,)
    return *term.forms, *(map(capitalized, term.forms) if term.capitalizes else ())


def _ends(pieces: list[int], most: int) -> list[int]:
    return pieces[: most // 2] + pieces[-(most // 2) :] if len(pieces) > most else pieces or [UNK]


def _encoded(
    term: Term, pieces: Mapping[str, list[int]], bounds: Sequence[int], most: int
) -> EncodedTerm:
    place = term.place and piece_span(term.place, bounds)
    texts = [_ends(pieces[text], most) for text in _texts(term)] if term.variants else []
    count = len(term.variants) + 1
    shown = texts[0] if texts else _ends(pieces[term.stand_in or term.text], most)
    return EncodedTerm(
        shown, place, None, texts[:count], texts[-count:], term.ordered, term.takes_endings
    )


def encode_requests(requests: Sequence[Request], assets: Assets) -> list[Sentence]:
    texts = list(dict.fromkeys(text for r in requests for t in r.terms for text in _texts(t)))
    pieces = dict(zip(texts, assets.target.encode_all(texts), strict=True))
    sources = assets.source.encode_all([request.source for request in requests])
    sentences = []
    for (source, listed, _, barred), ids in zip(requests, sources, strict=True):
        bounds = assets.source.bounds(source) if any(term.place for term in listed) else []
        most = max(2, min(_PIECES_A_TERM, _PIECES_OF_ALL_TERMS // max(len(listed), 1)))
        terms = [_encoded(term, pieces, bounds, most) for term in listed]
        sentences.append(Sentence(ids, terms, digits=barred.numerals != frozenset()))
    return sentences
