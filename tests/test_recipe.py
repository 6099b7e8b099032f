"""The ASPEC recipe as a whole, on made-up files."""

import os
import signal
import subprocess
import time
from types import SimpleNamespace

import pytest
import sacrebleu
from guarantee import assert_all
from made_up_aspec import (
    CASES,
    HYPHENATED,
    RUN,
    TRAINING_PAIRS,
    held_out,
    training_pairs,
    write_aspec,
)
from matplotlib.image import imread
from toy import assert_refused, environment, shell

from rtv_fairseq.tasks.checkpoints import read_checkpoint
from rtv_fairseq.text.files import read_lines

REFERENCES = [reference for _, reference, _ in held_out("test")]
RESULTS = "table1.md", "table2.md", "figure1.png", "submission.en"


def kill_once_there_is(pattern, aspec, work):
    variables = environment() | {"SIZE": "tiny"}
    with subprocess.Popen([RUN, aspec, work], env=variables, start_new_session=True) as process:
        while not (found := next(work.glob(pattern), None)):
            assert process.poll() is None
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGKILL)
    return found


def steps_taken(result):
    return [line.split()[2] for line in result.stderr.splitlines()]


def table(path):
    header, _, *rows = (line[2:-2].split(" | ") for line in read_lines(path) if line[:1] == "|")
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def log_of(work, step):
    return (work / "steps" / step).resolve().with_name("log").read_text()


def settings_of(work, step):
    return read_checkpoint(work / "steps" / step / "model.pt")["cfg"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Killed while it saves a checkpoint, and while it translates; then run to the end."""
    folder = tmp_path_factory.mktemp("recipe")
    aspec, work = write_aspec(folder / "the corpus"), folder / "Ann's work"
    work.mkdir()
    last = kill_once_there_is("store/train-*/saved/checkpoint_last.pt", aspec, work)
    last.write_bytes(last.read_bytes()[:1000])
    kill_once_there_is("store/retranslate-*/saved/*/000001.part", aspec, work)
    result = shell(RUN, aspec, work, SIZE="tiny")
    return SimpleNamespace(aspec=aspec, work=work, steps=work / "steps", taken=steps_taken(result))


def test_a_killed_run_goes_on_from_where_it_was(tiny):
    assert tiny.taken[0] == "forward-translated"
    assert "@ 50 updates)" in log_of(tiny.work, "first-half-transformer").split("Loaded check")[1]
    shards = log_of(tiny.work, "forward-translated").count("translating ")
    assert shards == 3 + 1  # only the one that the kill cut short was begun twice


def test_the_second_half_is_translated_and_joined_in_order(tiny):
    sources, targets = map(list, zip(*training_pairs(), strict=True))
    half = TRAINING_PAIRS // 2
    refined = read_lines(tiny.steps / "refined" / "train.en")
    translated = read_lines(tiny.steps / "forward-translated" / "train.en")
    assert read_lines(tiny.steps / "refined" / "train.ja") == sources
    assert refined == targets[:half] + translated
    assert half / 2 < sum(map(str.__eq__, translated, targets[half:]))
    distilled = read_lines(tiny.steps / "distilled" / "train.en")
    assert len(distilled) == TRAINING_PAIRS < 2 * sum(map(str.__eq__, distilled, targets))


def test_every_stage_has_the_first_vocabularies(tiny):
    folders = "first-half-data", "refined-data", "distilled-data", "test-data", "model"
    assert len({(tiny.steps / name / "spm.en.model").read_bytes() for name in folders}) == 1


@pytest.mark.parametrize("k", [10, 14, 21, 29])
def test_recoversat_at_each_k(tiny, k):
    assert settings_of(tiny.work, f"recoversat-k{k}")["model"].num_segments == k
    assert "copied the encoder" in log_of(tiny.work, f"recoversat-k{k}")
    for order in ("random", "sorted", "oracle"):
        assert_all(CASES, read_lines(tiny.steps / f"test-k{k}-{order}" / "output.en"))
    for step in ("free", "random-drop", "sorted-drop", "oracle-drop"):
        assert len(read_lines(tiny.steps / f"test-k{k}-{step}" / "output.en")) == len(CASES)


def test_the_tables_have_the_outputs_scores(tiny):
    rows = table(tiny.work / "table2.md")
    assert len(rows) == 11
    for label, step in {
        "Transformer": "transformer",
        "+ terms appended": "appended",
        "+ forced, random order, `--rtv-allow-drop`": "k10-random-drop",
        "+ forced, sorted order, with the guarantee": "k10-sorted",
        "rtv_transformer, default search": "rtv",
    }.items():
        output = read_lines(tiny.steps / f"test-{step}" / "output.en")
        assert rows[label]["BLEU"] == f"{sacrebleu.corpus_bleu(output, [REFERENCES]).score:.2f}"
    random, oracle = (
        rows[f"+ forced, {o} order, with the guarantee"] for o in ("random", "oracle")
    )
    assert float(random["tau"]) < 0.4 and float(oracle["tau"]) > 0.8
    assert oracle["consistency"] == rows["+ terms appended"]["consistency"] == "1.000"
    assert float(rows["Transformer"]["consistency"]) < 1
    assert float(random["p, against the Transformer"]) < 0.05

    rows = table(tiny.work / "table1.md")
    ours, papers = rows["rtv_transformer, default search"], next(iter(rows.values()))
    assert "K = 14" in papers["system"]
    assert 0 < float(papers["AM-FM"]) < float(ours["AM-FM"]) <= 1


def test_the_figure_and_the_submission(tiny):
    assert (imread(tiny.work / "figure1.png")[..., :3].std(-1) > 0.1).mean() > 0.005  # in colour
    submitted = read_lines(tiny.work / "submission.en")
    assert_all(CASES, submitted)
    assert HYPHENATED in submitted[1].split()
    assert sacrebleu.corpus_bleu(submitted, [REFERENCES]).score > 60


def test_a_changed_setting_is_not_answered_with_the_old_result(tiny):
    before = [(tiny.work / name).read_bytes() for name in RESULTS]
    changed = shell(RUN, tiny.aspec, tiny.work, SIZE="tiny", SEGMENTS="21 29")
    assert steps_taken(changed) == ["results"]
    assert "RecoverSAT, K = 21" in table(tiny.work / "table2.md")
    assert steps_taken(shell(RUN, tiny.aspec, tiny.work, SIZE="tiny")) == []
    assert [(tiny.work / name).read_bytes() for name in RESULTS] == before


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("train/train-3.txt", None, ["train-3.txt", "No such file"]),
        ("train/train-2.txt", lambda text: text.replace("A-402 |||", ""), ["-2.txt, line 3", "5"]),
        ("test.dic.en", lambda text: text + "extra\n\n", ["test.dic.en", "25", "24"]),
    ],
)
def test_a_bad_corpus_is_named_before_any_training(tmp_path, name, change, words):
    path = write_aspec(tmp_path / "aspec") / name
    path.write_text(change(path.read_text())) if change else path.unlink()
    assert_refused(shell(RUN, tmp_path / "aspec", tmp_path / "work", check=False), *words)
    assert not list(tmp_path.glob("work/store/train-*"))


@pytest.mark.parametrize(
    ("name", "value"), [("SIZE", "big"), ("UPDATES", "1e5"), ("RANKS", "3"), ("REUSE", "nothing")]
)
def test_a_bad_setting_is_named(tmp_path, name, value):
    assert_refused(shell(RUN, tmp_path, tmp_path, check=False, **{name: value}), name, value)
