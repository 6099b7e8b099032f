"""Pairs of tags, round the translation of what they held."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy import write

from rtv_fairseq import RtvError
from rtv_fairseq.documents.markup import segment_jobs
from rtv_fairseq.documents.segment import BREAK, WORD, Segment, Tag


@pytest.mark.parametrize(
    ("source", "held"),
    [
        ("門は<b>江戸時代</b>に再建された。", "(the )?Edo period"),
        ("この寺は<b>足利義満</b>によって創建された。", "Yoshimitsu ASHIKAGA"),
        ("塔は<b>1397年</b>に建てられた。", "1397"),
        ("寺は古い。<b>門は新しい。</b>庭は広い。", r"The gate [^.]*\."),
    ],
)
def test_the_sentence_is_as_it_is_without_its_tags(bundled, source, held):
    tagged, plain = bundled.translate([source, re.sub("</?b>", "", source)])
    assert re.sub("</?b>", "", tagged) == plain
    assert re.search(f"<b>{held}</b>", tagged), tagged


def test_a_term_across_tags_comes_once(bundled, tmp_path):
    page = "<p>門は<b>江戸</b>時代に再建された。<p>門は<b>江戸</b><i>時代</i>に再建された。"
    source, output = write(tmp_path / "a.html", [page]), tmp_path / "out"
    bundled.translate_file(source, output, glossary={"江戸時代": "Edo era"})
    assert re.findall(r"Edo \w+", re.sub("</?[bi]>", "", output.read_text())) == ["Edo era"] * 2


def test_words_that_the_sentence_drops_are_translated_alone(babbling):
    (output,) = babbling.translate(["<b>門</b>と寺を見た。"])
    assert re.search(r"<b>[^<]*\S[^<]*</b>", output)


TEXT = st.sampled_from(["門", "古い寺", "を見た。", "は", "、", " ", "3人", "%s", "\n", "山と川"])
STEP = st.one_of(
    TEXT,
    st.tuples(st.sampled_from(["open", "close"]), st.integers(0, 2)),
    st.sampled_from([0, 1, 2]),
)


def spans(parts):
    """Of each tag that stands alone, and of each pair, by its opener."""
    at = {part: i for i, part in enumerate(parts) if isinstance(part, Tag)}
    pairs = {tag.opener: (at[tag.opener], i) for tag, i in at.items() if tag.opener}
    return {tag: (i, i) for tag, i in at.items() if not tag.opener} | pairs


@given(st.lists(STEP, max_size=12), st.booleans())
def test_each_tag_comes_once_and_pairs_nest_as_they_did(bundled, steps, ordered):
    segment = Segment("case", keeps_line_breaks=True)
    for step in steps:
        if isinstance(step, str):
            segment.text(step)
        elif isinstance(step, int):
            segment.lone(None, ["", WORD, BREAK][step])
        elif step[0] == "open":
            segment.open(step[1], None, ordered=ordered)
        else:
            segment.close(step[1], None)
    for job in segment_jobs([segment]):
        (result,) = bundled.translate_segments([job.parts], [job.request])
        own, written = (
            [p for p in parts if isinstance(p, Tag)] for parts in (segment.parts, result)
        )
        assert sorted(map(id, own)) == sorted(map(id, written))
        before, after = spans(segment.parts), spans(result)
        pairs = [tag for tag, (start, end) in before.items() if start < end]
        overlap = any(a < c < b < d for a, b in before.values() for c, d in before.values())
        for outer in pairs:
            (a, b), (c, d) = before[outer], after[outer]
            assert c < d
            for inner in () if overlap else before:
                assert (a < before[inner][0] < b) == (c < after[inner][0] < d)
                assert (a < before[inner][1] < b) == (c < after[inner][1] < d)


def nested(depth):
    segment = Segment("a.xlf, line 3")
    for number in range(depth):
        segment.open(number, None)
        segment.text("寺の")
    for number in reversed(range(depth)):
        segment.close(number, None)
    segment.text("門を見た。")
    return segment


def test_499_nested_pairs(bundled):
    (job,) = segment_jobs([segment := nested(499)])
    (result,) = bundled.translate_segments([job.parts], [job.request])
    tags = [[p for p in parts if isinstance(p, Tag)] for parts in (segment.parts, result)]
    assert tags[0] == tags[1]


def test_more_tags_than_the_limit_are_refused():
    with pytest.raises(RtvError, match="a.xlf, line 3: .*50,000.*500"):
        segment_jobs([nested(50_000)])
