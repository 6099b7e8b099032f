import json
import math

import pytest
import sacrebleu
from toy import SHARED, assert_refused, rtv, write

from rtv_fairseq.scoring.amfm import AmFm
from rtv_fairseq.scoring.corpus import score_corpus
from rtv_fairseq.scoring.ribes import sentence_ribes
from rtv_fairseq.scoring.significance import paired_bootstrap
from rtv_fairseq.scoring.term_scores import kendall_tau, repeated_terms


@pytest.mark.parametrize(
    ("output", "reference", "expected"),
    [
        ("a b c d", "a b c d", 1),
        ("c d a b", "a b c d", 2 / 6),
        ("a x b", "a b c d", (2 / 3) ** 0.25 * math.exp(1 - 4 / 3) ** 0.1),
        ("the b x the a", "the a y the b", (4 / 5) ** 0.25 * 2 / 6),  # "the" by its neighbour
        ("a x", "a b", 0),
        ("a", "a", 1),
        ("", "a", 0),
    ],
)
def test_ribes(output, reference, expected):
    assert sentence_ribes(output.split(), reference.split()) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("output", "expected"),
    [("A b c", 1), ("c b a", -1), ("b a c a", 1 / 3), ("c a", -1), ("only b", None)],
)
def test_tau(output, expected):
    assert kendall_tau(output, "a b c", ["c", "a", "b", "a"]) == expected


def test_repeats_are_counted_in_whole_words_against_the_reference():
    assert repeated_terms("Cell cell cells", ["cell"], "a cell") == ["cell"]
    assert repeated_terms("cell cell cells", ["cell"], "cell by cell") == []
    assert repeated_terms("cell, cell wall", ["cell", "cell wall"], None) == []


def test_the_final_score_empties_failing_sentences():
    references = ["The old bridge was rebuilt in stone.", "A long path leads to the north gate."]
    outputs = ["The old Bridges was rebuilt in stone.", "A long road leads to the north gate."]
    scores = score_corpus(outputs, references, [["bridge"], ["path", "gate"]])
    assert scores.consistency == 0.5
    assert scores.bleu == pytest.approx(sacrebleu.corpus_bleu(outputs, [references]).score)
    assert scores.final == pytest.approx(
        sacrebleu.corpus_bleu([outputs[0], ""], [references]).score
    )


@pytest.mark.skipif(not (SHARED / "scoring").exists(), reason="the shared scores are not here")
@pytest.mark.parametrize(
    ("tokenize", "expected"),
    [
        ("13a", {"bleu": "13.44", "consistency": "0.2526", "final": "0.0588", "ribes": "0.584143"}),
        ("none", {"bleu": "8.54", "consistency": "0.2526", "ribes": "0.431100"}),
    ],
)
def test_the_reference_tools_values(tokenize, expected):
    test = SHARED / "kyoto" / "kyoto-test"
    flags = "--ref", f"{test}.en", "--rtv-file", f"{test}.dense.rtv", "--tokenize", tokenize
    scores = json.loads(rtv("score", SHARED / "scoring" / "hyp.en", *flags, "--json").stdout)
    for name, value in expected.items():
        assert f"{scores[name]:.{len(value.partition('.')[2])}f}" == value
    assert f"tok:{tokenize}" in scores["signature"]


def test_score_prints_a_table_and_refuses_unequal_files(tmp_path):
    one, two = write(tmp_path / "one", ["a b c d"]), write(tmp_path / "two", ["a", "b"])
    assert "bleu         100.00" in rtv("score", one, "--ref", one).stdout
    assert_refused(rtv("score", one, "--ref", two, check=False), "1 line ", "has 2")


@pytest.fixture(scope="module")
def training_text(tmp_path_factory):
    sentences = [f"the {a} saw the {b}" for a in ("cat", "dog", "bird") for b in ("sea", "rain")]
    return write(tmp_path_factory.mktemp("amfm") / "train.en", sentences * 2 + ["snow fell"] * 2)


def test_adequacy_follows_the_words_and_fluency_their_order(training_text):
    amfm, reference = AmFm(training_text), ["The cat saw the sea"]
    assert amfm(["the cat saw the sea"], reference) == pytest.approx((1, 1, 1))
    assert amfm([""], reference) == (0, 0, 0)
    shuffled, other = amfm(["sea the the saw cat"], reference), amfm(["snow fell"], reference)
    assert shuffled.am == pytest.approx(1) and shuffled.fm < 0.2
    assert other.am == pytest.approx(0, abs=1e-6) and other.fm > 0.5
    assert shuffled.amfm == pytest.approx((shuffled.am + shuffled.fm) / 2)
    assert amfm(reference, ["sea the the saw cat"]).fm == pytest.approx(shuffled.fm)
    assert 0 < amfm(["the zebra saw the sea"], reference).fm < 1


def test_score_adds_amfm_when_asked(training_text, tmp_path):
    text = write(tmp_path / "text", ["the dog saw the rain"])
    scores = json.loads(rtv("score", text, "--ref", text, "--json", "--amfm", training_text).stdout)
    assert scores["amfm"] == pytest.approx(1)
    assert_refused(rtv("score", text, "--ref", text, "--amfm", text, check=False), "too little")


def test_the_paired_bootstrap_tells_a_real_difference_from_none():
    references = [f"line {n} has these words" for n in range(30)]
    worse = [f"line {n} has other words" for n in range(30)]
    difference, p = paired_bootstrap(references, worse, references)
    assert difference > 50 and p < 0.01
    assert paired_bootstrap(worse, worse, references) == (0, 1)
