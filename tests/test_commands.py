import gzip
import json
import os
import pty
import re
import shutil
import signal
import subprocess
from functools import partial

import pytest
from guarantee import AWKWARD, assert_all, shared_cases
from toy import assert_refused, command, environment, lines, rtv, shell, write, write_split

from rtv_fairseq import BUNDLED, Translator
from rtv_fairseq.file_job import chunks

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture
def long_job(tmp_path):
    return write(
        tmp_path / "long.ja", ["彼は山の上に小さな寺を建て、そこで一生を過ごした。"] * 100_000
    )


@pytest.mark.parametrize("cases", [lambda: AWKWARD, shared_cases])
def test_translate_keeps_the_guarantee(models, kind, cases, tmp_path):
    sources, terms = zip(*(cases := cases()), strict=True)
    source, listed = (
        write(tmp_path / "in", sources),
        write(tmp_path / "t.jsonl", map(json.dumps, terms)),
    )
    result = rtv("translate", source, "--rtv-file", listed, "--model", models[kind])
    assert_all(cases, lines(result.stdout))
    assert re.fullmatch("(The checks doubt .*\n)?", result.stderr)


def test_integer_arithmetic_agrees_with_the_trained_network(models, kind, corpus):
    sources = lines((corpus / "dev.ja").read_text("utf-8"))
    fast, exact = (
        Translator(models[kind], precision=p).translate(sources) for p in ("auto", "fp32")
    )
    assert sum(map(str.__eq__, fast, exact)) >= len(sources) - 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp932"])
def test_standard_input(bundled, encoding):
    result = rtv("translate", stdin="寺を見た。\r\n\r\n門は古い。".encode(encoding))
    assert lines(result.stdout) == bundled.translate(["寺を見た。", "", "門は古い。"])


def test_a_pipe_gets_each_result_as_it_is_ready(bundled):
    with subprocess.Popen(command("rtv", "translate"), env=environment(), **PIPES) as process:
        for source in ("寺を見た。", "門は古い。"):
            process.stdin.write(f"{source}\n".encode())
            process.stdin.flush()
            assert process.stdout.readline().decode() == bundled.translate([source])[0] + "\n"


def test_chunks_grow_without_a_progress_bar():
    assert list(map(len, chunks(5000, done=0))) == [16, 48, 192, 768, 2048, 1928]


def test_a_closed_pipe_ends_quietly(long_job):
    with subprocess.Popen(command("rtv", "translate", long_job), env=environment(), **PIPES) as job:
        job.stdout.readline()
        job.stdout.close()
        assert (job.stderr.read(), job.wait()) == (b"", 141)


def test_a_terminal_shows_progress_and_ctrl_c_leaves_the_old_output(long_job, tmp_path):
    kept = write(tmp_path / "out.en", ["old"])
    screen, terminal = pty.openpty()
    subprocess.run(["stty", "cols", "80", "rows", "24"], stdin=terminal, check=True)
    arguments = command("rtv", "translate", long_job, "-o", kept)
    # A test run in the background would hand down an ignored SIGINT.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(arguments, env=environment(), stderr=terminal, preexec_fn=heeding) as job:
        shown = b""
        while b"/100000" not in shown:
            shown += os.read(screen, 999)
        job.send_signal(signal.SIGINT)
        assert job.wait() == 130
    os.write(terminal, b"end")
    assert b"Traceback" not in os.read(screen, 99_999)
    assert kept.read_text() == "old\n"
    assert set(tmp_path.iterdir()) == {long_job, kept}


def test_translate_refuses(tmp_path):
    source = write(tmp_path / "in.ja", ["寺", "門"])
    short = write(tmp_path / "t.tsv", ["temple"])
    long = write(tmp_path / "long.ja", ["寺", "門" * 20_001])
    (link := tmp_path / "link").symlink_to(source)
    for flags, words in [
        ([source, "--rtv-file", short], ["t.tsv has 1 line ", "in.ja has 2"]),
        ([tmp_path / "absent.ja"], ["absent.ja", "No such file"]),
        ([source, "--rtv-order", "oracle"], ["oracle", "--ref"]),
        ([source, "--rtv-allow-drop"], ["recoversat"]),
        ([source, "--sampling"], ["--sampling"]),
        ([source, "-o", link], ["also an input"]),
        ([source, "-o", tmp_path / "no" / "out"], ["Cannot write"]),
        ([source, "--model", tmp_path], ["rtv.json"]),
        ([long], ["long.ja, line 2", "20,001"]),
    ]:
        result = rtv("translate", *flags, check=False)
        assert_refused(result, *words)
        assert result.stdout == ""
    assert source.read_text("utf-8") == "寺\n門\n"


def test_output_is_never_lost(tmp_path):
    source, kept = write(tmp_path / "in.ja", ["123"]), write(tmp_path / "all.txt", ["old"])
    with kept.open("ab") as file:
        line = command("rtv", "translate", source, "-o", "/dev/stdout")
        subprocess.run(line, stdout=file, env=environment(), check=True)
    assert kept.read_text() == "old\n123\n"
    Translator().translate_file(source, packed := tmp_path / "out.gz")
    assert gzip.decompress(packed.read_bytes()) == b"123\n"
    kept.chmod(0o444)
    (loop := tmp_path / "loop").symlink_to(loop)
    for path, cause in ((kept, "read-only"), (loop, "loop")):
        assert_refused(rtv("translate", source, "-o", path, check=False), cause)
    assert_refused(shell("sh", "-c", 'rtv translate "$0" >&-', source, check=False), "closed")


def test_a_damaged_or_later_model_says_so(models, tmp_path):
    for i, path in enumerate(sorted(models["rtv_transformer"].iterdir())):
        damaged = shutil.copytree(path.parent, tmp_path / str(i))
        (damaged / path.name).write_bytes(path.read_bytes()[:-20])
        assert_refused(rtv("translate", "--model", damaged, check=False), "damaged", path.name)
    (damaged / path.name).unlink()
    assert_refused(rtv("translate", "--model", damaged, check=False), path.name, "missing")
    (damaged / "rtv.json").write_text('{"format": 5}')
    assert_refused(rtv("translate", "--model", damaged, check=False), "format 5", "Upgrade")


def test_the_bundled_model_is_small_and_credited():
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) <= 25_000_000
    assert "CC BY-SA 3.0" in (BUNDLED / "README.md").read_text("utf-8")


def test_order(data, tmp_path):
    source = write(tmp_path / "in.ja", ["海、猫、山", ""])
    terms = write(tmp_path / "t.tsv", ["mountain\tsea\tcat", ""])
    result = rtv("order", source, "--rtv-file", terms, "--data", data)
    assert lines(result.stdout) == ["sea\tcat\tmountain", ""]


def prepare(train, valid, out, *flags):
    pair = "-s", "ja", "-t", "en"
    return rtv(
        "prepare", "--train", train, "--valid", valid, *pair, "--out", out, *flags, check=False
    )


def test_prepare_refuses_unequal_files_and_writes_nothing(corpus, tmp_path):
    write(tmp_path / "train.ja", ["猫\u2028", "犬\x85", "鳥"])
    write(tmp_path / "train.en", ["cat", "dog"])
    result = prepare(tmp_path / "train", corpus / "dev", tmp_path / "data")
    assert_refused(result, "train.ja has 3 lines", "train.en has 2")
    assert len(list(tmp_path.iterdir())) == 2


def test_prepare_keeps_every_dev_line_and_an_existing_folder(data, tmp_path):
    from fairseq.data import Dictionary
    from fairseq.data.data_utils import load_indexed_dataset

    rows = [("猫", "cat"), ("", "dog"), ("鳥" * 2000, "")]
    split = write_split(tmp_path / "text", rows)
    assert prepare(split, split, out := tmp_path / "data", "--reuse", data).returncode == 0
    dictionary = Dictionary.load(str(out / "dict.en.txt"))

    def stored(name):
        return [
            dictionary.string(ids) for ids in load_indexed_dataset(str(out / f"{name}.ja-en.en"))
        ]

    assert stored("valid") == ["▁cat", "▁dog", ""]
    assert stored("train") == ["▁cat"]
    assert (out / "spm.ja.model").read_bytes() == (data / "spm.ja.model").read_bytes()
    assert_refused(prepare(split, split, out), "already exists")


def test_prepare_names_the_vocabulary_size_that_the_characters_need(tmp_path):
    rows = [(chr(0x4E00 + i) + chr(0x5E00 + i), f"word {i}") for i in range(300)]
    split = write_split(tmp_path / "text", rows)
    assert_refused(prepare(split, split, tmp_path / "data", "--vocab-size", 500), "least 810")
    assert prepare(split, split, tmp_path / "data", "--vocab-size", 810).returncode == 0
