"""`rtv aspec` and `rtv clean`."""

import random

import pytest
from made_up_aspec import held_out, training_pairs, write_aspec
from toy import assert_refused, pairs, rtv, write_split

from rtv_fairseq import RtvError
from rtv_fairseq.corpus.aspec import unpack_aspec
from rtv_fairseq.text.files import read_lines


def read_pairs(prefix):
    return list(zip(read_lines(f"{prefix}.ja"), read_lines(f"{prefix}.en"), strict=True))


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\n\n")]
)
def test_aspec_keeps_its_order_and_hyphens_and_loses_its_dates(tmp_path, encoding, newline):
    for path in write_aspec(tmp_path / "aspec").glob("*/*.txt"):
        path.write_bytes(path.read_text().replace("\n", newline).encode(encoding))
    unpack_aspec(tmp_path / "aspec", out := tmp_path / "out")
    assert read_pairs(out / "train") == training_pairs()
    assert read_pairs(out / "test") == [row[:2] for row in held_out("test")]
    assert read_lines(out / "dev-terms.tsv") == ["\t".join(row[2]) for row in held_out("dev")]


@pytest.mark.parametrize(
    ("name", "line", "words"),
    [
        ("train/train-1.txt", "high ||| A ||| 1 ||| 猫 ||| cat", "line 401: the score 'high'"),
        ("train/train-1.txt", "1 ||| A ||| 1 ||| 猫 ||| a ||| b", "line 401: .* has 6 fields"),
        ("dev/dev.txt", "0.5 ||| A ||| 1 ||| 猫 ||| cat", "line 25: there should be 4 fields"),
    ],
)
def test_a_misshapen_line_of_aspec_is_named(tmp_path, name, line, words):
    with (write_aspec(tmp_path / "aspec") / name).open("a") as file:
        file.write(line)
    with pytest.raises(RtvError, match=f"{name}, {words}"):
        unpack_aspec(tmp_path / "aspec", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_clean_leaves_out_unfit_pairs_and_says_so(tmp_path):
    rows = [("猫", " a\u2028b\tc\rd "), ("", "x"), ("犬" * 801, "long"), ("鳥", "bird")]
    flags = "-s", "ja", "-t", "en", "--out"
    result = rtv("clean", write_split(tmp_path / "raw", rows), *flags, tmp_path / "out")
    assert read_pairs(tmp_path / "out" / "train") == [("猫", "a b c d"), ("鳥", "bird")]
    assert "2 pairs" in result.stderr
    unfit = write_split(tmp_path / "unfit", rows[1:3])
    assert_refused(rtv("clean", unfit, *flags, tmp_path / "none", check=False), "unfit.ja")


def test_ranking_puts_mistranslations_last(tmp_path):
    good = pairs(900, seed=1)
    bad = [(a[0], b[1]) for a, b in zip(pairs(100, seed=2), pairs(100, seed=3), strict=True)]
    raw = write_split(tmp_path / "raw", random.Random(1).sample(good + bad, 1000))
    rtv("clean", raw, "-s", "ja", "-t", "en", "--out", tmp_path / "out", "--rank")
    ranked = read_pairs(tmp_path / "out" / "train")
    assert sorted(ranked) == sorted(good + bad)
    assert len(set(ranked[-100:]) & set(bad)) > 80
