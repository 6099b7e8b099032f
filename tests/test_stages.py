"""The pieces that the recipes' stages are made of."""

import pytest
import torch
from toy import ROOT, assert_refused, environment, shell, write

from rtv_fairseq.tasks.checkpoints import read_checkpoint
from rtv_fairseq.text.files import read_lines

# Starts the tasks as Slurm does, with its variables.
SRUN = """#!/usr/bin/env bash
for ((i = 0; i < $2; i++)); do
  SLURM_NTASKS=$2 SLURM_PROCID=$i SLURM_LOCALID=$i "${@:4}" &
  tasks+=($!)
done
for task in "${tasks[@]}"; do wait "$task" || exit; done
"""


def stage(work, lines, *args, **settings):
    """Run these lines as a stage, which gets `args` as "$@"."""
    script = f'set -euo pipefail; source "$1"; open_work "$2"; shift 2; {lines}'
    commands = ROOT / "examples" / "stages" / "commands.sh"
    return shell("bash", "-c", script, "stage", commands, work, *args, SIZE="tiny", **settings)


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    (srun := tmp_path_factory.mktemp("slurm") / "srun").write_text(SRUN)
    srun.chmod(0o755)
    return {"LAUNCH": "srun", "RANKS": 2, "PATH": f"{srun.parent}:{environment()['PATH']}"}


def test_a_step_runs_again_only_if_its_arguments_input_or_code_change(tmp_path):
    def runs(word, flag=""):
        job = f'job() {{ cat {flag} "$1" >"$out/copy"; }}; step copy job "$@"'
        ran = bool(stage(tmp_path / "work", job, tmp_path / "input", word).stderr)
        return ran, read_lines(tmp_path / "work" / "steps" / "copy" / "copy")

    write(tmp_path / "input", ["a"])
    assert [runs("x"), runs("x"), runs("y")] == [(True, ["a"]), (False, ["a"]), (True, ["a"])]
    assert runs("x", flag="-E") == (True, ["a$"])
    write(tmp_path / "input", ["b"])
    assert runs("x") == (True, ["b"])
    write(tmp_path / "input", ["a"])
    assert runs("x") == (False, ["a"])


def test_a_step_that_failed_midway_leaves_no_result(tmp_path):
    job = 'job() { echo half >>"$out/file"; ${CRASH:-} ; echo rest >>"$out/file"; }; step it job'
    assert_refused(stage(tmp_path, job, CRASH="ls nothing", check=False), "nothing")
    assert not (tmp_path / "steps" / "it").exists()
    stage(tmp_path, job)
    assert read_lines(tmp_path / "steps" / "it" / "file") == ["half", "rest"]


def test_a_mended_last_checkpoint_is_a_file_of_its_own(tmp_path):
    # fairseq writes over it in place, which must not reach a checkpoint that will be averaged.
    numbered, last = tmp_path / "checkpoint_1_50.pt", tmp_path / "checkpoint_last.pt"
    torch.save({}, numbered)
    last.write_bytes(numbered.read_bytes()[:100])
    stage(tmp_path / "work", "saved=$1 mend_last_checkpoint", tmp_path)
    assert last.read_bytes() == numbered.read_bytes() and not last.samefile(numbered)


def test_two_ranks_train_as_one_does_with_two_batches_an_update(data, kind, slurm, tmp_path):
    # 40 updates take more than an epoch. Muon's bf16 would magnify the rounding.
    lines = """step model train "$1" "$2" 2 1 --arch "$3" --max-tokens 300 --rtv-precision fp32 \
        --criterion label_smoothed_cross_entropy --optimizer sgd --lr 0.1"""

    def weights(name, updates=40, **settings):
        stage(tmp_path / name, lines, data, updates, f"{kind}_tiny", **settings)
        state = read_checkpoint(tmp_path / name / "steps" / "model" / "model.pt")["model"]
        return torch.cat([w.flatten() for w in state.values() if w.is_floating_point()])

    launch = slurm if kind == "recoversat" else {"RANKS": 2}
    one, two, sooner = weights("one rank"), weights("two ranks", **launch), weights("short", 39)
    assert (one - two).abs().max() < 1e-4
    assert (one - sooner).abs().max() > 1e-3


def test_two_ranks_go_on_from_a_checkpoint_and_translate_shards_as_one_does(
    corpus, data, slurm, tmp_path
):
    lines = """train_transformer first "$1" 64; TRANSFORMER_FROM=$steps/first/model.pt
        train_transformer second "$1" 64"""
    stage(tmp_path / "model", lines, data, RANKS=2, UPDATES=40)
    model = tmp_path / "model" / "steps" / "second" / "model.pt"
    assert "Loaded checkpoint" in model.parent.resolve().with_name("log").read_text()

    def translated(name, **settings):
        lines = 'step it retranslate "$@" "${transformer_search[@]}" --buffer-size 250'
        stage(tmp_path / name, lines, corpus / "train", data, model, **settings)
        return read_lines(tmp_path / name / "steps" / "it" / "train.en")

    whole = translated("whole", SHARD_LINES=1500)
    assert len(whole) == 1500 and len(set(whole)) > 100
    assert translated("shards", SHARD_LINES=500, **slurm) == whole


def test_a_launcher_that_starts_too_few_ranks_is_refused(data, tmp_path):
    result = stage(tmp_path, 'step it train "$1" 1 2 1', data, RANKS=2, LAUNCH="env", check=False)
    assert_refused(result, "RANKS is 2", "started 1")
