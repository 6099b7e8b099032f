"""A made-up corpus that a tiny model learns in seconds, and helpers to run the commands."""

import os
import random
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
WORDS = {
    "猫": "cat",
    "犬": "dog",
    "鳥": "bird",
    "馬": "horse",
    "山": "mountain",
    "川": "river",
    "海": "sea",
    "森": "forest",
    "寺": "temple",
    "橋": "bridge",
    "雨": "rain",
    "雪": "snow",
}


def pairs(count, seed):
    """Lists of three to six different nouns, translated word for word."""
    rng = random.Random(seed)
    drawn = [rng.sample(list(WORDS), rng.randint(3, 6)) for _ in range(count)]
    return [("、".join(nouns), " ".join(WORDS[noun] for noun in nouns)) for nouns in drawn]


def write(path, lines):
    Path(path).write_bytes("".join(f"{line}\n" for line in lines).encode())
    return path


def write_split(prefix, rows, terms=None):
    write(f"{prefix}.ja", [row[0] for row in rows])
    write(f"{prefix}.en", [row[1] for row in rows])
    if terms is not None:
        write(f"{prefix}.rtv", ["\t".join(listed) for listed in terms])
    return prefix


def command(name, *args):
    return [str(Path(sys.executable).with_name(name)), *map(str, args)]


def environment():
    # One thread: tiny models gain nothing from more.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {**os.environ, "PATH": path, "PYTHONPATH": str(ROOT), "OMP_NUM_THREADS": "1"}


def run(name, *args, stdin="", check=True):
    data = stdin.encode() if isinstance(stdin, str) else stdin
    result = subprocess.run(
        command(name, *args), input=data, capture_output=True, cwd=ROOT, env=environment()
    )
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    assert not check or result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result


def shell(*args, check=True, **settings):
    """Run a script, with these settings in its environment."""
    variables = environment() | {name: str(value) for name, value in settings.items()}
    result = subprocess.run([*map(str, args)], capture_output=True, encoding="utf-8", env=variables)
    assert not check or result.returncode == 0, result.stderr[-5000:]
    return result


def rtv(*args, **options):
    return run("rtv", *args, **options)


def fairseq(name, data, *args, **options):
    plugin = "--user-dir", "rtv_fairseq", "--task", "restricted_translation"
    return run(f"fairseq-{name}", data, *plugin, *args, **options)


def train(data, folder, arch, updates, *args):
    flags = (
        f"--arch {arch} --max-update {updates} --total-num-update {max(updates, 20)} "
        "--criterion label_smoothed_cross_entropy --label-smoothing 0.05 --optimizer muon "
        "--lr 0.01 --lr-scheduler polynomial_decay --warmup-updates 10 --max-tokens 600 "
        "--num-workers 0 --no-epoch-checkpoints --validate-interval 1000 --save-interval 1000"
    )
    return fairseq("train", data, "--save-dir", folder, *flags.split(), *args)


def lines(text):
    return text.split("\n")[:-1]


def translations(result):
    """The D- lines of a fairseq command, in the order of the input."""
    rows = [line.split("\t", 2) for line in lines(result.stdout) if line.startswith("D-")]
    return [text for _, _, text in sorted(rows, key=lambda row: int(row[0][2:]))]


def assert_refused(result, *words):
    """A clear error: a failing exit, no traceback, and these words on its line."""
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    assert not translations(result)
    message = lines(result.stderr)[-1]
    assert all(str(word) in message for word in words), message
