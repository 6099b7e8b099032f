"""The ASPEC recipe at its default size, for a few updates."""

from guarantee import assert_all
from made_up_aspec import CASES, RUN, write_aspec
from toy import shell

from rtv_fairseq.tasks.checkpoints import read_checkpoint
from rtv_fairseq.text.files import read_lines


def test_the_papers_models_take_a_few_updates(tmp_path):
    budgets = {"UPDATES": 3, "MAX_TOKENS": 60, "BATCHES": 1, "REFINE_PAIRS": 8, "DISTIL_PAIRS": 30}
    shell(RUN, write_aspec(tmp_path / "aspec"), tmp_path, SEGMENTS=14, BEAM=1, **budgets)
    for step, feed_forward in {
        "first-half-transformer": 2048,
        "transformer": 2048,
        "encoder": 512,
        "recoversat-k14": 512,
        "rtv_transformer": 512,
    }.items():
        checkpoint = read_checkpoint(tmp_path / "steps" / step / "model.pt")
        shapes = [w.shape for name, w in checkpoint["model"].items() if "fc1.weight" in name]
        assert shapes == [(feed_forward, 512)] * 12
        assert checkpoint["optimizer_history"][-1]["num_updates"] == 3
    assert_all(CASES, read_lines(tmp_path / "submission.en"))
