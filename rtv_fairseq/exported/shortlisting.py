"""Choosing how many common pieces a model's shortlists need, on its validation text."""

from collections import Counter
from collections.abc import Sequence

from rtv_fairseq.arrays import padded
from rtv_fairseq.engines.engine import SearchOptions
from rtv_fairseq.engines.piece_engine import PieceEngine
from rtv_fairseq.engines.request import Request
from rtv_fairseq.engines.term_aware.engine import TermAwareEngine
from rtv_fairseq.engines.term_aware.shortlist import Shortlister
from rtv_fairseq.scoring.corpus import bleu_counts, bleu_from_counts, tokenizer_for
from rtv_fairseq.text.vocabulary import PAD

_SIZES = (1_024, 2_048, 4_096, 8_192)
_MOST_LOST, _MOST_BLEU_LOST = 0.01, 0.3
_BLEU_A_LOSS = 2  # losing 1% of the right pieces costs up to 2% of BLEU, on dev
_DOUBT = 3  # pieces counted as lost, so that a few lines prove nothing


def enough_common_pieces(engine: PieceEngine, pairs: Sequence[tuple[str, str]]) -> int | None:
    """The fewest with which the model can still write nearly all that it gets right.

    None where no shortlist will do, as for a model that went on to a field which its lexical
    table has not seen.
    """
    assets = engine.assets
    sizes = [size for size in _SIZES if 2 * size <= len(assets.target)]
    if not (sizes and pairs) or not isinstance(engine, TermAwareEngine):
        return None
    sources, references = zip(*pairs, strict=True)
    requests = [Request(source) for source in sources]
    outputs = [result.text for result in engine.translate(requests, SearchOptions())]
    right = [
        Counter(assets.target.encode(output)) & Counter(assets.target.encode(reference))
        for output, reference in zip(outputs, references, strict=True)
    ]
    bleu = bleu_from_counts(bleu_counts(outputs, references, tokenizer_for(assets.target_lang)))
    share = min(_MOST_LOST, _MOST_BLEU_LOST / (_BLEU_A_LOSS * max(bleu, 1)))
    for size in sizes:
        shortlist, lost = Shortlister(assets.piece_table, size), _DOUBT
        for source, pieces in zip(assets.source.encode_all(sources), right, strict=True):
            listed = set(shortlist(padded([source], PAD)).pieces[0].tolist())
            lost += sum(count for piece, count in pieces.items() if piece not in listed)
        if lost <= share * sum(pieces.total() for pieces in right):
            return size
    return None
