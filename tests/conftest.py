from unittest import mock

import pytest
import torch
from hypothesis import HealthCheck, settings
from toy import pairs, rtv, train, write_split

from rtv_fairseq import BUNDLED, Translator, translator
from rtv_fairseq.assets import Assets
from rtv_fairseq.config import NetworkConfig, SearchSettings
from rtv_fairseq.engines.own import own_engine
from rtv_fairseq.network import build_network
from rtv_fairseq.runtime.torch_runner import TorchRunner

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
torch.set_num_threads(1)

KINDS = ["recoversat", "rtv_transformer"]


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    write_split(folder / "train", pairs(1500, seed=1))
    for name, rows in (("dev", pairs(20, seed=2)), ("test", pairs(11, seed=3))):
        write_split(folder / name, rows, [row[1].split()[:0:-2] for row in rows])
    return folder


@pytest.fixture(scope="session")
def data(corpus):
    splits = "--train", corpus / "train", "--valid", corpus / "dev", "--test", corpus / "test"
    rtv("prepare", *splits, "-s", "ja", "-t", "en", "--out", corpus / "data")
    return corpus / "data"


@pytest.fixture(scope="session")
def assets(data):
    return Assets(data)


@pytest.fixture(scope="session")
def checkpoints(data, tmp_path_factory):
    """A tiny model of each kind that has learnt the toy task."""
    folder = tmp_path_factory.mktemp("checkpoints")
    train(data, folder / "recoversat", "recoversat_tiny", 300, "--num-segments", 3)
    train(data, folder / "rtv_transformer", "rtv_transformer_tiny", 200)
    return {kind: folder / kind / "checkpoint_last.pt" for kind in KINDS}


@pytest.fixture(scope="session")
def models(checkpoints, data):
    for path in checkpoints.values():
        rtv("export", path, "--data", data, "--out", path.with_name("model"))
    return {kind: path.with_name("model") for kind, path in checkpoints.items()}


@pytest.fixture(scope="session", params=KINDS)
def kind(request):
    return request.param


@pytest.fixture(scope="session")
def untrained(assets):
    """Makes an engine round a network with random weights."""

    def make(kind, assets=assets, normalize_before=True, seed=0):
        torch.manual_seed(seed)
        sizes = len(assets.source), len(assets.target)
        config = NetworkConfig(kind, *sizes, 32, 48, 4, 2, 2, 2, normalize_before, segments=4)
        network = build_network(config).eval()
        with torch.no_grad():
            for weight in network.parameters():  # so that no part starts out switched off
                weight += 0.1 * torch.randn_like(weight)
        return own_engine(TorchRunner(network, exact=True), assets, SearchSettings())

    return make


@pytest.fixture(scope="session")
def babbling(untrained, kind):
    """A `Translator` with the bundled vocabularies and random weights: it writes anything."""
    with mock.patch.object(translator, "open_engine", lambda *_: untrained(kind, Assets(BUNDLED))):
        return Translator()


@pytest.fixture(scope="session")
def bundled():
    return Translator()
