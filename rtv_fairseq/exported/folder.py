"""Opening an exported model. Nothing in it is unpickled."""

import zlib
from dataclasses import replace
from pathlib import Path

import safetensors.numpy

from rtv_fairseq import BUNDLED
from rtv_fairseq.assets import MANIFEST, MODEL_FORMAT, Assets, reading
from rtv_fairseq.config import NetworkConfig, SearchSettings
from rtv_fairseq.engines.engine import Engine
from rtv_fairseq.engines.own import own_engine
from rtv_fairseq.errors import RtvError
from rtv_fairseq.runtime.hardware import Hardware
from rtv_fairseq.runtime.runner import Runner
from rtv_fairseq.text.files import PathLike

WEIGHTS = "weights.safetensors"


def graph_file(name: str) -> str:
    return f"{name}.onnx"


def checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())


def open_model(folder: PathLike | None) -> Assets:
    """The bundled model, where no folder is given."""
    if folder is not None and Path(folder).is_file():
        raise RtvError(f"{folder} is a file. Make a model folder from a checkpoint: `rtv export`.")
    assets = Assets(BUNDLED if folder is None else folder)
    if "network" not in assets.manifest:
        raise RtvError(f"{folder} is a data folder. Make a model folder with `rtv export`.")
    if (version := assets.manifest["format"]) < MODEL_FORMAT:
        raise RtvError(f"{folder} has format {version}. Run `rtv export` on its checkpoint again.")
    return assets


def verify(assets: Assets) -> None:
    with reading(assets.folder / MANIFEST):
        checksums = dict(assets.manifest["checksums"])
    for name, expected in checksums.items():
        with reading(assets.folder / Path(name).name) as path:
            if checksum(path) != expected:
                raise ValueError("it has changed since it was exported")


def _torch_runner(assets: Assets, config: NetworkConfig, device: str, exact: bool) -> Runner:
    from safetensors.torch import load_file

    from rtv_fairseq.network import build_network
    from rtv_fairseq.runtime.torch_runner import TorchRunner

    with reading(assets.folder / MANIFEST):
        network = build_network(replace(config, common_pieces=None) if exact else config)
        network.load_state_dict(load_file(assets.folder / WEIGHTS))
    return TorchRunner(network.to(device).eval(), exact)


def _onnx_runner(assets: Assets, config: NetworkConfig, threads: int | None) -> Runner:
    from rtv_fairseq.runtime.onnx_runner import OnnxRunner

    with reading(assets.folder / MANIFEST):
        needs = assets.manifest["graphs"]
        graphs = {name: (assets.folder / graph_file(name)).read_bytes() for name in needs}
        weights = safetensors.numpy.load_file(assets.folder / WEIGHTS)
        return OnnxRunner(config, graphs, needs, weights, threads)


def load_engine(assets: Assets, hardware: Hardware) -> Engine:
    verify(assets)
    with reading(assets.folder / MANIFEST):
        config = NetworkConfig(**assets.manifest["network"])
        settings = SearchSettings(**assets.manifest["search"])
    if hardware.device == "cuda" or hardware.exact:
        runner = _torch_runner(assets, config, hardware.device, hardware.exact)
    else:
        runner = _onnx_runner(assets, config, hardware.threads)
    return own_engine(runner, assets, settings)
