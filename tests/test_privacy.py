"""Nothing leaves the machine, and nothing is left in the user's home."""

import subprocess
import sys

import pytest
from toy import ROOT, environment

# Notes the setting as ONNX Runtime starts to load, and stops at any use of the network.
WATCH = """
import os, sys
settings = []
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        settings.append(os.environ.get("ORT_DISABLE_TELEMETRY"))
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        print(event, arguments, file=sys.stderr, flush=True)
        os._exit(9)
sys.addaudithook(watch)
"""
COMMAND = "from rtv_fairseq.cli.main import main; assert main(sys.argv[1:]) == 0"
LIBRARY = """
from rtv_fairseq import Translator
Translator().translate(["令和6年に三つの門を建てた。"], glossary={"門": "gate"})
"""


def settings_at_loading(program, home, *arguments):
    variables = {k: v for k, v in environment().items() if not k.startswith(("ORT_", "XDG_"))}
    variables.pop("CI", None)  # ONNX Runtime is quiet in CI by itself
    home.mkdir()
    result = subprocess.run(
        [sys.executable, "-c", f"{WATCH}\n{program}\nprint(*settings)", *map(str, arguments)],
        env=variables | {"HOME": str(home)},
        input="門を見た。\n",
        capture_output=True,
        encoding="utf-8",
        cwd=ROOT,
    )
    assert result.returncode == 0, result.stderr[-2000:]
    assert [path for path in home.rglob("*") if path.is_file()] == []
    return set(result.stdout.splitlines()[-1].split())


@pytest.mark.parametrize(("program", "arguments"), [(LIBRARY, []), (COMMAND, ["translate"])])
def test_translating_sends_and_stores_nothing(program, arguments, tmp_path):
    assert settings_at_loading(program, tmp_path / "home", *arguments) == {"1"}


def test_exporting_sends_and_stores_nothing(checkpoints, data, tmp_path):
    arguments = "export", checkpoints["rtv_transformer"], "--data", data, "--out", tmp_path / "m"
    program = f"{COMMAND}\nimport onnxruntime"  # whether or not the exporter has loaded it
    assert settings_at_loading(program, tmp_path / "home", *arguments) == {"1"}
