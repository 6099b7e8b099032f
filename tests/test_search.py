import random

import numpy as np
import pytest
from guarantee import AWKWARD, assert_all, assert_guarantee
from hypothesis import given
from hypothesis import strategies as st
from toy import pairs

from rtv_fairseq import Translator
from rtv_fairseq.config import SearchSettings
from rtv_fairseq.engines.detokenizer import Detokenizer
from rtv_fairseq.engines.engine import SearchOptions
from rtv_fairseq.engines.request import Request
from rtv_fairseq.engines.term_aware.search import PointerSearch
from rtv_fairseq.terms.term import Term
from rtv_fairseq.text.vocabulary import DEL

TERM = st.text(st.characters(codec="utf-8", exclude_characters="\t\n\r"), min_size=1, max_size=12)
TERMS = st.lists(TERM.map(str.strip).filter(bool) | st.sampled_from(["cat", "a", "at"]), max_size=7)
SOURCE = st.text(max_size=6) | st.just("猫、犬")


def translate(engine, cases, **options):
    requests = [Request.of(source, terms, "case") for source, terms in cases]
    return [result.text for result in engine.translate(requests, SearchOptions(**options))]


@pytest.fixture(scope="module")
def engine(untrained, kind):
    return untrained(kind)


@given(SOURCE, TERMS, st.sampled_from([1, 3]), st.sampled_from([None, "given", "random", "sorted"]))
def test_an_untrained_model_keeps_any_terms(engine, source, terms, beam, order):
    (output,) = translate(engine, [(source, terms)], beam=beam, order=order)
    assert_guarantee(source, terms, output)


@pytest.mark.parametrize("beam", [1, 4])
def test_a_batch_equals_its_sentences_one_by_one(engine, beam):
    together = translate(engine, AWKWARD, beam=beam)
    assert_all(AWKWARD, together)
    assert together == [translate(engine, [case], beam=beam)[0] for case in AWKWARD]


def test_an_exported_model_encodes_an_uneven_batch_in_parts(models, kind):
    # The sentences with the most to read are not those with the longest sources.
    cases = [("猫", ["dog"] * 40)] * 12 + [("、".join("犬鳥" * n), []) for n in range(1, 10)] * 2
    engine = Translator(models[kind], threads=1).engine
    alone = [translate(engine, [case])[0] for case in cases]
    pairs_of_outputs = set(zip(translate(engine, cases), alone, strict=True))
    assert sum(a != b for a, b in pairs_of_outputs) <= 1  # rounding can change a close choice


def test_terms_at_the_limits(engine):
    terms = [f"{n:03}" + "x" * 1021 for n in range(500)]
    (output,) = translate(engine, [("猫", terms)])
    assert sorted(word.strip(",.") for word in output.split() if len(word) >= 1024) == terms


def test_the_given_order_is_kept(engine):
    terms = [f"<{n}>" for n in (5, 2, 9, 1, 7, 3, 8)]
    (output,) = translate(engine, [("猫、犬", terms)], order="given")
    assert sorted(terms, key=output.index) == terms


@pytest.mark.parametrize("order", [None, "sorted", "random"])
def test_the_order_in_the_file_does_not_matter(engine, order):
    terms = ["dog", "cat", "unknown", "strange", "cat", "sea bird"]
    shuffled = [("猫、犬、海", random.Random(i).sample(terms, 6)) for i in range(5)]
    assert len(set(translate(engine, shuffled, order=order))) == 1


def test_finished_sentences_leave_the_batch(models, kind, monkeypatch):
    engine, sizes = Translator(models[kind], threads=1).engine, []
    step = engine.runner.step

    def counting(inputs, *state):
        sizes.append(len(inputs[0]))
        return step(inputs, *state)

    monkeypatch.setattr(engine.runner, "step", counting)
    translate(engine, [("", []), *((source, []) for source, _ in pairs(3, seed=4))])
    assert sizes[0] == 4 > sizes[-1]


def test_a_beam_of_one_is_greedy(models, monkeypatch):
    engine = Translator(models["rtv_transformer"]).engine
    cases = [(source, target.split()[1:2]) for source, target in pairs(20, seed=5)] + AWKWARD
    greedy = translate(engine, cases)
    monkeypatch.setattr(PointerSearch, "greedy", lambda self, _: self.beam(1))
    assert translate(engine, cases) == greedy


def test_the_model_learns_the_toy_task(models, kind):
    sources, references = zip(*pairs(50, seed=6), strict=True)
    outputs = Translator(models[kind]).translate(sources)
    assert sum(map(str.__eq__, outputs, references)) >= 40


def test_the_learned_order_follows_the_source(models):
    sources, references = zip(*pairs(50, seed=7), strict=True)
    terms = [sorted(reference.split())[:2] for reference in references]
    outputs = Translator(models["rtv_transformer"]).translate(sources, terms)
    assert sum(map(str.__eq__, outputs, references)) >= 40


def test_recoversat_deletes_a_segment_that_repeats_another(models):
    # The same word opens two neighbouring segments.
    cases = [(source, target.split()[:1] * 2) for source, target in pairs(30, seed=8)]
    engine = Translator(models["recoversat"]).engine
    dropping, keeping = (translate(engine, cases, allow_drop=drop) for drop in (True, False))
    assert sum(o.split().count(t[0]) == 1 for o, (_, t) in zip(dropping, cases, strict=True)) >= 20
    assert_all(cases, keeping)


def test_del_cannot_remove_a_term_unless_dropping_is_allowed(untrained, monkeypatch):
    engine = untrained("recoversat")
    step = engine.runner.step

    def always_deleting(*arguments):
        (logits,), cache = step(*arguments)
        logits[:, DEL] = 1000
        return [logits], cache

    monkeypatch.setattr(engine.runner, "step", always_deleting)
    cases = [("猫", list("ABCDEF"))]
    assert translate(engine, cases, order="given") == ["A B C D E F"]
    assert translate(engine, cases, order="given", allow_drop=True) == [""]


def test_the_paper_cuts_terms_past_the_last_segment(untrained):
    cases = [("", list("ABCDEF"))]
    assert translate(untrained("recoversat"), cases, order="given", allow_drop=True) == ["A B C D"]


def test_penalties_stop_loops_and_echoes(untrained):
    engine = untrained("rtv_transformer")

    def repeats_a_phrase(words):
        phrases = list(zip(words, words[1:], words[2:], strict=False))
        return len(set(phrases)) < len(phrases)

    def words(*terms, **settings):
        engine.settings = SearchSettings(eos_penalty=999, **settings)
        return translate(engine, [("猫、犬、鳥、馬", terms)])[0].split()

    step = engine.runner.step
    liked = [engine.assets.target.encode(word)[0] for word in ["cat", "dog", "sea", "rain", "snow"]]

    def biased(*arguments):
        logits, cache = step(*arguments)
        logits[0][..., liked] = 50 - np.arange(5)
        return logits, cache

    engine.runner.step = biased
    assert repeats_a_phrase(words(repeat_penalty=0, echo_penalty=0))
    assert not repeats_a_phrase(words(repeat_penalty=99, echo_penalty=0))
    assert (
        words("cat", echo_penalty=0).count("cat") > 1 == words("cat", echo_penalty=99).count("cat")
    )


@pytest.mark.parametrize(
    ("spaced", "choices", "expected"),
    [
        (True, ["cat", (0, "joined"), "dog"], "cat X dog"),
        (True, [(1, "spaced"), (2, "joined")], "(Y)[Z]"),
        (True, [(0, "spaced"), (1, "joined")], "X (Y)"),
        (False, [(3, "spaced"), (3, "spaced"), (0, "spaced")], "寺寺X"),
        (False, ["cat", (0, "joined"), (3, "spaced"), "dog"], "cat X寺dog"),
    ],
)
def test_spacing_round_terms(assets, spaced, choices, expected):
    size, ids = len(assets.target), []
    for choice in choices:
        is_word = isinstance(choice, str)
        ids += (
            assets.target.encode(choice)
            if is_word
            else [size + 2 * choice[0] + (choice[1] == "joined")]
        )
    terms = list(map(Term, ["X", "(Y)", "[Z]", "寺"]))
    assert Detokenizer(assets.target, spaced).text(ids, [], terms)[0] == expected


def liking(engine, monkeypatch, logits):
    """Make the network give these logits to these words at every step, and 0 to all else."""
    step, shortlist, columns = engine.runner.step, engine._shortlist, []
    liked = [engine.assets.target.encode(word)[0] for word in logits]

    def listing(sources, needed):
        lists = shortlist(sources, [liked + pieces for pieces in needed])
        columns[:] = lists.columns[0, liked]
        return lists

    def biased(*arguments):
        (pieces, terms), cache = step(*arguments)
        pieces[:], terms[:] = 0, -9
        pieces[..., columns] = list(logits.values())
        return [pieces, terms], cache

    monkeypatch.setattr(engine, "_shortlist", listing)
    monkeypatch.setattr(engine.runner, "step", biased)


@pytest.mark.parametrize("beam", [1, 2])
def test_a_word_comes_as_often_as_the_source_accounts_for(beam, monkeypatch):
    engine = Translator().engine
    liking(engine, monkeypatch, {"garden": 30, "the": 29})

    def gardens(source, *terms, penalty=2):
        engine.settings = SearchSettings(0, 0, 1, 0, 0, 0, reuse_penalty=penalty, coverage_bonus=0)
        return translate(engine, [(source, terms)], beam=beam)[0].split().count("garden")

    assert gardens("山") == gardens("山", "stone garden") == 1
    assert 2 < gardens("庭園、庭園、庭園") < 8 < gardens("山", penalty=0)


def test_a_word_that_the_source_owes_is_favoured_once(monkeypatch):
    engine = Translator().engine
    liking(engine, monkeypatch, {"garden": 29.8, "the": 30})

    def gardens(source, bonus):
        engine.settings = SearchSettings(repeat_penalty=0, reuse_penalty=0, coverage_bonus=bonus)
        return translate(engine, [(source, [])])[0].split().count("garden")

    assert (gardens("庭園", 1), gardens("庭園", 0), gardens("山", 1)) == (1, 0, 0)


def test_the_word_share_weakens_the_penalty_for_a_beam_alone(monkeypatch):
    engine = Translator().engine
    liking(engine, monkeypatch, {"garden": 30, "the": 29})
    engine.settings = SearchSettings(repeat_penalty=0, reuse_penalty=2, beam_word_share=0.25)
    greedy, beam = (translate(engine, [("山", [])], beam=n)[0].split() for n in (1, 2))
    assert greedy.count("garden") == 1 < beam.count("garden")
