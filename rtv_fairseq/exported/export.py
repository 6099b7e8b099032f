"""Writing a network and its data folder's assets as an exported model."""

import copy
from dataclasses import asdict, replace
from pathlib import Path

from safetensors.torch import save

from rtv_fairseq.assets import MODEL_FORMAT, Assets, write_manifest
from rtv_fairseq.config import SearchSettings
from rtv_fairseq.engines.engine import SearchOptions
from rtv_fairseq.engines.own import own_engine
from rtv_fairseq.engines.request import Request
from rtv_fairseq.errors import RtvError
from rtv_fairseq.exported.folder import WEIGHTS, checksum, graph_file
from rtv_fairseq.exported.graphs import Recorder, export_graphs
from rtv_fairseq.exported.shortlisting import enough_common_pieces
from rtv_fairseq.network.stacks import Network
from rtv_fairseq.runtime.torch_runner import TorchRunner
from rtv_fairseq.terms.term import Term
from rtv_fairseq.text.words import split_words

_CALIBRATION_LINES = 200
_SHORTLIST_LINES = 1_200
_LONGEST_SOURCE = 300  # in characters


def _validation_pairs(assets: Assets, most: int) -> list[tuple[str, str]]:
    valid = assets.held_out("valid")
    if valid is None:
        raise RtvError(f"{assets.folder} has no validation text. Give the data folder as --data.")
    pairs = list(zip(valid.sources, valid.references, strict=True))[
        :: len(valid.sources) // most + 1
    ]
    return [(source[:_LONGEST_SOURCE], reference) for source, reference in pairs]


def _record(network: Network, assets: Assets, settings: SearchSettings) -> Recorder:
    """Translate some of the validation text, with and without terms, and watch the network."""
    requests = []
    for i, (source, reference) in enumerate(_validation_pairs(assets, _CALIBRATION_LINES)):
        words = sorted(split_words(reference, assets.target_lang), key=len, reverse=True)
        requests.append(Request(source, [*map(Term, words[: i % 6])]))
    recorder = Recorder(network)
    engine = own_engine(recorder, assets, settings)
    engine.translate(requests, SearchOptions(order="given"))
    # However small the validation set, one call has several sentences, terms and hypotheses.
    several = [Request("1 2 3", [Term("1"), Term("2"), Term("3")])] * 5
    engine.translate(several, SearchOptions(beam=2, order="given"))
    return recorder


def store_settings(settings: SearchSettings, folder: Path) -> None:
    manifest = Assets(folder).manifest
    manifest["search"] = asdict(settings)
    write_manifest(folder, **manifest)


def write_model(network: Network, settings: SearchSettings, assets: Assets, folder: Path) -> None:
    """Weights are stored in half precision; the graphs are made from those same values."""
    weights = {name: weight.half() for name, weight in network.state_dict().items()}
    if not all(weight.isfinite().all() for weight in weights.values()):
        raise RtvError("The checkpoint has weights that are infinite or NaN: training diverged.")
    network = copy.deepcopy(network).eval()
    network.load_state_dict(weights)
    engine = own_engine(TorchRunner(network, exact=False), assets, settings)
    common = enough_common_pieces(engine, _validation_pairs(assets, _SHORTLIST_LINES))
    network.config = replace(network.config, common_pieces=common)
    graphs = export_graphs(network, _record(network, assets, settings))

    assets.copy_to(folder)
    (folder / WEIGHTS).write_bytes(save(weights))
    for name, graph in graphs.items():
        (folder / graph_file(name)).write_bytes(graph.model)
    write_manifest(
        folder,
        assets.source_lang,
        assets.target_lang,
        format=MODEL_FORMAT,
        network=asdict(network.config),
        search=asdict(settings),
        checksums={path.name: checksum(path) for path in sorted(folder.iterdir())},
        graphs={name: graph.needs for name, graph in graphs.items()},
    )
