import random
import subprocess
import sys
import tracemalloc
from collections import Counter
from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy import WORDS, environment

from rtv_fairseq import BUNDLED
from rtv_fairseq.assets import Assets
from rtv_fairseq.engines.ordering import term_order
from rtv_fairseq.engines.request import Request
from rtv_fairseq.engines.word_alignment import source_positions
from rtv_fairseq.terms.lexical_table import LexicalTable
from rtv_fairseq.terms.model_inputs import EncodedTerm, InputBuilder, Sentence
from rtv_fairseq.terms.sampling import TermSampler
from rtv_fairseq.terms.segments import assign_terms, training_segments
from rtv_fairseq.text.vocabulary import UNK

OPENS_WORD = [piece % 2 == 0 for piece in range(20)]
SHARE = st.sampled_from([0.0, 1.0])


@given(st.lists(st.integers(5, 19), max_size=40), st.integers(1, 12), SHARE, st.integers())
def test_segments_join_to_the_target(target, count, random_share, seed):
    segments = training_segments(target, OPENS_WORD, count, random_share, seed)
    kept = [segment.pieces for segment in segments if not segment.repeat]
    assert len(segments) == count
    assert len(kept) >= count - 1
    assert sum(kept, []) == target
    assert all(OPENS_WORD[pieces[0]] for pieces in kept[1:] if pieces)
    assert all(earlier or not later for earlier, later in pairwise(kept))
    for earlier, later in pairwise(segments):
        assert not later.repeat or [] != later.pieces == earlier.pieces[: len(later.pieces)]


def test_cuts_are_even_or_random_and_half_have_a_repeat():
    def draws(share):
        return [training_segments([6] * 12, OPENS_WORD, 4, share, seed) for seed in range(400)]

    def shapes(drawn):
        return {tuple(len(s.pieces) for s in segments if not s.repeat) for segments in drawn}

    assert shapes(draws(0)) == {(3, 3, 3, 3), (4, 4, 4)}
    assert len(shapes(draws(1))) > 100
    assert 160 < sum(s.repeat for segments in draws(0.5) for s in segments) < 240


def test_terms_open_the_papers_segments():
    assert [k for k, terms in enumerate(assign_terms(3, 10, False)) if terms] == [0, 3, 6]
    assert [k for k, terms in enumerate(assign_terms(6, 10, False)) if terms] == [0, 1, 2, 3, 4, 5]
    assert assign_terms(5, 3, allow_drop=True) == [[0], [1], [2]]


@given(st.integers(0, 60), st.integers(1, 30))
def test_every_term_gets_a_segment_in_order(terms, segments):
    assigned = assign_terms(terms, segments, allow_drop=False)
    assert sum(assigned, []) == list(range(terms))
    assert max(map(len, assigned)) == -(-terms // segments)


def ordered(order, source, terms, assets, reference="", seed=1):
    request = Request.of(source, terms, "case", reference)
    return [terms[i] for i in term_order(order, request, partial(source_positions, assets), seed)]


@given(st.permutations(list(WORDS)))
def test_sorting_follows_the_source(assets, nouns):
    expected = [WORDS[noun] for noun in nouns[:5]]
    given_terms = ["unheard of", *sorted(expected)]
    assert ordered("sorted", "、".join(nouns), given_terms, assets) == [*expected, "unheard of"]


def test_a_phrase_sorts_by_its_best_word_and_a_tie_goes_to_the_earliest(assets):
    assert ordered("sorted", "犬、猫、犬", ["cat", "Odd DOG"], assets) == ["Odd DOG", "cat"]


def test_the_oracle_gives_each_term_its_own_place(assets):
    terms, reference = ["absent", "cell", "cell wall", "in"], "Cell wall thinning in a cell"
    expected = ["cell wall", "in", "cell", "absent"]
    assert ordered("oracle", "", terms, assets, reference=reference) == expected


def test_the_random_order_is_seeded(assets):
    orders = [ordered("random", "猫", list("abcdefgh"), assets, seed=seed) for seed in (1, 1, 2)]
    assert orders[0] == orders[1] != orders[2]


def test_hints_point_at_the_aligned_word_or_at_a_known_place(assets):
    source, cat = assets.source.encode("犬、猫、鳥"), assets.target.encode("cat")
    build = InputBuilder(assets.piece_table)

    def linked(term):
        return assets.source.surfaces[
            source[build([Sentence(source, [term])]).links[0, -1].argmax()]
        ]

    assert "猫" in linked(EncodedTerm(cat))
    assert "鳥" in linked(EncodedTerm(cat, place=(len(source) - 1, len(source))))
    assert not np.any(build([Sentence(source, [EncodedTerm([UNK])])]).links)


def test_sampled_terms_are_a_broad_mix_of_whole_words():
    vocabulary = Assets(BUNDLED).target
    clause = 'the {0}th abbot of Myokaku-ji (Lotus Hall) repaired a "vermilion gate" near Kurama{0}'
    text = ", and ".join(clause.format(n) for n in range(11, 17)) + "."
    target, sampler = vocabulary.encode(text), TermSampler(vocabulary, spaced=True)
    draws = [sampler.sample(target, random.Random(seed)) for seed in range(400)]

    def spelt(pieces):
        return "".join(vocabulary.surfaces[piece] for piece in pieces)

    kinds = Counter()
    for terms in draws:
        spans = [term.span for term in terms]
        assert all(a[1] <= b[0] for a, b in pairwise(sorted(spans)))
        kinds["shuffled"] += spans != sorted(spans)
        for (start, end), pieces, shown, *_ in terms:
            before, inside, after = (
                spelt(target[:start]),
                spelt(target[start:end]),
                spelt(target[end:]),
            )
            assert spelt(pieces).strip() == inside.strip()
            assert not (before[-1:].isalpha() and inside[0].isalpha()) and not after[:1].isalpha()
            kinds.update(
                word=" " not in inside.strip(),
                phrase=len(inside.split()) > 4,
                common=inside.strip() in ("near", "and", "the", "a", "of"),
                after_punctuation=before.endswith(("(", '"')),
                unknown=UNK in shown,
            )
    assert min(kinds.values()) > 0, kinds
    assert min(map(len, draws)) == 0
    assert max(map(len, draws)) >= 24


@pytest.mark.parametrize(
    "code",
    [
        "import rtv_fairseq.scoring.corpus, rtv_fairseq.engines.own, rtv_fairseq.terms.sampling",
        "from rtv_fairseq import Translator; Translator(device='cpu').translate(['寺'], [['x']])",
    ],
)
def test_what_needs_no_torch_imports_none(code):
    check = "; import sys; assert not {'torch', 'fairseq', 'eflomal'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code + check], check=True, env=environment())


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 5))))
def test_only_linked_units_have_a_strength(links):
    # With so many source units, the pairs of all targets have the same low bits.
    sources = 1 << 21
    pairs = np.array([target * sources + source for target, source in links], np.int64)
    table = LexicalTable.from_links(pairs, sources, 4, least_count=1, least_share=0)
    strengths = table.strength(np.arange(4)[:, None], np.arange(6))
    assert set(zip(*strengths.nonzero(), strict=True)) == set(links)
    for (target, source), count in Counter(links).items():
        totals = (table.source_totals[source] + 2) * (table.target_totals[target] + 2)
        assert strengths[target, source] == pytest.approx(count / totals**0.5)


def test_ordering_many_long_terms_in_a_long_line_takes_little_memory():
    assets, source = Assets(BUNDLED), "猫が" + "山と川、" * 500 + "犬を見た。"
    terms = ["dog", *(f"zq{n} " * 100 for n in range(300)), "cat"]
    ordered("sorted", "猫", terms[:2], assets)  # loads the table
    tracemalloc.start()
    in_order = ordered("sorted", source, terms, assets)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert in_order[:2] == ["cat", "dog"]
    assert peak < 50 << 20  # all of its links are 240 MB
