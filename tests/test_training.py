from argparse import Namespace

import pytest
import torch
from fairseq import options, tasks
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from toy import ROOT

from rtv_fairseq import BUNDLED, RtvError
from rtv_fairseq.assets import Assets
from rtv_fairseq.engines.engine import SearchOptions
from rtv_fairseq.engines.own import own_engine
from rtv_fairseq.engines.request import Request
from rtv_fairseq.models import recoversat
from rtv_fairseq.models.loading import model_of
from rtv_fairseq.runtime.torch_runner import TorchRunner
from rtv_fairseq.tasks.checkpoints import read_checkpoint
from rtv_fairseq.text.vocabulary import DEL


def training_setup(data, *flags):
    line = [str(data), "--task", "restricted_translation", "--optimizer", "adam", *flags]
    cfg = convert_namespace_to_omegaconf(
        options.parse_args_and_arch(options.get_training_parser(), line)
    )
    task = tasks.setup_task(cfg.task)
    model = task.build_model(cfg.model)
    criterion = task.build_criterion(cfg.criterion)
    task.load_dataset("train")
    return task, model, criterion


def test_the_papers_sizes(data):
    config = training_setup(data, "--arch", "recoversat")[1].network.config
    sizes = config.width, config.feed_forward, config.heads, config.decoder_key_heads
    assert sizes == (512, 512, 8, 8)
    assert (config.encoder_layers, config.decoder_layers, config.segments) == (6, 6, 10)
    assert (config.dropout, config.normalize_before) == (0.1, False)


def test_each_epoch_draws_afresh_whatever_the_batch(data, kind):
    task, model, _ = training_setup(data, "--arch", f"{kind}_tiny")
    dataset = task.dataset("train")

    def choices(epoch, indices):
        dataset.set_epoch(epoch)
        batch = dataset.collater([dataset[i] for i in indices])
        return model(**batch["net_input"]).target.tolist()

    first = choices(1, range(40))
    assert sorted(first) == sorted(choices(1, range(15)) + choices(1, range(15, 40)))
    assert first != choices(2, range(40))
    assert (DEL in first) == (kind == "recoversat")


@pytest.mark.parametrize(
    "length", [("--max-update", "40"), ("--max-epoch", "4"), ("--anneal-updates", "40")]
)
def test_random_cuts_give_way_to_even_ones_over_the_run(data, length, monkeypatch):
    task, model, criterion = training_setup(data, "--arch", "recoversat_tiny", *length)
    batches = task.get_batch_iterator(task.dataset("train"), max_sentences=150)  # ten an epoch
    shares, cut = [], recoversat.training_segments

    def recording(target, opens_word, count, share, seed):
        shares.append(share)
        return cut(target, opens_word, count, share, seed)

    monkeypatch.setattr(recoversat, "training_segments", recording)
    optimizer = Namespace(backward=lambda loss: None)
    for update in (0, 10, 40):
        task.train_step(batches.first_batch, model, criterion, optimizer, update)
    assert list(dict.fromkeys(shares)) == [1, 0.75, 0]


def test_a_checkpoint_cannot_run_code(tmp_path):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "made"), "w")

    torch.save({"model": Payload(), "cfg": {}}, tmp_path / "bad.pt")
    with pytest.raises(RtvError, match="more than weights"):
        read_checkpoint(tmp_path / "bad.pt")
    assert not (tmp_path / "made").exists()


def test_the_released_checkpoint_still_translates():
    path, assets = ROOT / "benchmarks" / "checkpoints" / "recoversat.pt", Assets(BUNDLED)
    model = model_of(read_checkpoint(path), path, assets)
    engine = own_engine(TorchRunner(model.network, exact=True), assets, model.search)
    (result,) = engine.translate([Request("門は江戸時代に再建された。")], SearchOptions())
    assert "Edo period" in result.text
