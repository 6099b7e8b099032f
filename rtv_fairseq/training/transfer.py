"""Starting a network from one that has other vocabularies, and perhaps fewer layers."""

import re
from collections.abc import Mapping

import torch
from torch import Tensor

from rtv_fairseq.assets import Assets
from rtv_fairseq.network.stacks import Network
from rtv_fairseq.text.vocabulary import SPACE, UNK, Vocabulary

_LAYER = re.compile(r"(encoder|decoder)\.layers\.(\d+)\.")
# With these at zero, a new layer passes its input on as it is.
_WRITES_OUTPUT = re.compile(r"\.(?:out_proj|fc2)\.")
_OWN_SHARE = 0.5  # of a new piece's random start, so that pieces of the same parts can part


def _embeddings(old: Tensor, theirs: Vocabulary, fresh: Tensor, ours: Vocabulary) -> Tensor:
    """A new piece starts from the old pieces that spelt it, the rarer ones counting more."""
    numbers = {piece: i for i, piece in enumerate(theirs.pieces)}
    table, noise = fresh.clone(), _OWN_SHARE * old.std() / fresh.std()
    for i, piece in enumerate(ours.pieces):
        if piece in numbers:
            table[i] = old[numbers[piece]]
            continue
        parts = theirs.encode(piece.replace(SPACE, " ")) or [UNK]
        weights = torch.tensor([theirs.surprisals[part] for part in parts]).square()
        table[i] = weights @ old[parts] / weights.sum() + noise * fresh[i]
    return table


def _old_layers(old: Mapping[str, Tensor], stack: str, depth: int) -> dict[int, int]:
    """By a layer of the new stack, the old one that it takes over. They are spread evenly."""
    count = len({m[2] for name in old if (m := _LAYER.match(name)) and m[1] == stack})
    return {i * depth // count: i for i in range(count)}


def carried_over(
    old: Mapping[str, Tensor], theirs: Assets, network: Network, ours: Assets
) -> dict[str, Tensor]:
    """Weights for `network`. One that the old network has no counterpart of is left out."""
    config, weights = network.config, {}
    depths = {"encoder": config.encoder_layers, "decoder": config.decoder_layers}
    layers = {stack: _old_layers(old, stack, depth) for stack, depth in depths.items()}
    for name, fresh in network.state_dict().items():
        layer, origin = _LAYER.match(name), name
        if layer and int(layer[2]) not in layers[layer[1]]:
            weights[name] = torch.zeros_like(fresh) if _WRITES_OUTPUT.search(name) else fresh
            continue
        if layer:
            origin = f"{layer[1]}.layers.{layers[layer[1]][int(layer[2])]}.{name[layer.end() :]}"
        if origin in old:
            weights[name] = old[origin].float()
    sides = {"encoder": (theirs.source, ours.source), "decoder": (theirs.target, ours.target)}
    for stack, (their_pieces, our_pieces) in sides.items():
        name, fresh = f"{stack}.embed_tokens.weight", getattr(network, stack).embed_tokens.weight
        if weights[name].shape[1] == fresh.shape[1]:
            weights[name] = _embeddings(weights[name], their_pieces, fresh.detach(), our_pieces)
    return weights
