"""Running `fairseq-train` from an exported model, for a given time."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from rtv_fairseq.config import NetworkConfig
from rtv_fairseq.errors import RtvError

_MOST_PASSES = 20  # a small memory has been learnt by then
# The rate is level, since the number of updates is not known. The mean with the starting weights
# does the work of its decay.
_FLAGS = (
    "--task restricted_translation --criterion label_smoothed_cross_entropy --label-smoothing 0.1 "
    "--optimizer muon --lr 0.001 --lr-scheduler fixed --warmup-updates 10 --clip-norm 1 "
    "--dropout 0.1 --max-tokens 2048 --num-workers 0 --disable-validation --no-epoch-checkpoints "
    f"--save-interval {_MOST_PASSES} --no-save-optimizer-state --distributed-world-size 1"
)


def _size_flags(config: NetworkConfig) -> list[str]:
    sizes = {
        "arch": config.kind,
        "encoder-embed-dim": config.width,
        "encoder-ffn-embed-dim": config.feed_forward,
        "encoder-attention-heads": config.heads,
        "encoder-layers": config.encoder_layers,
        "decoder-layers": config.decoder_layers,
        "decoder-key-heads": config.decoder_key_heads,
        **({"num-segments": config.segments} if config.segments > 1 else {}),
    }
    flags = [f"--{name}={size}" for name, size in sizes.items()]
    return flags + ["--encoder-normalize-before"] * config.normalize_before


def fine_tune(start: Path, config: NetworkConfig, data: Path, work: Path, minutes: float) -> Path:
    """The checkpoint."""
    command = [sys.executable, "-m", "fairseq_cli.train", str(data), *_FLAGS.split()]
    command += [*_size_flags(config), f"--user-dir={Path(__file__).parents[1]}"]
    command += [f"--finetune-from-model={start}", f"--save-dir={work}"]
    command += [f"--stop-time-hours={minutes / 60}", f"--max-epoch={_MOST_PASSES}"]
    log, begun, seconds = work / "train.log", time.monotonic(), round(60 * minutes)
    with (
        log.open("wb") as file,
        tqdm(total=seconds, desc="Training", unit="s", disable=None, leave=False) as progress,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file) as process,
    ):
        try:
            while process.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
                progress.update(min(int(time.monotonic() - begun), seconds) - progress.n)
        finally:
            process.kill()
    if process.returncode:
        last_line = log.read_text(errors="replace").strip().rpartition("\n")[2]
        raise RtvError(f"fairseq-train failed, with status {process.returncode}: {last_line}")
    return work / "checkpoint_last.pt"
