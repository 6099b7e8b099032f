import re
from itertools import pairwise

import pytest
from guarantee import AWKWARD, assert_all, assert_guarantee, shared_cases
from hypothesis import given
from hypothesis import strategies as st
from toy import SHARED, pairs

from rtv_fairseq import RtvError, Translator
from rtv_fairseq.scoring.corpus import score_corpus
from rtv_fairseq.terms.term_file import read_terms
from rtv_fairseq.text.files import read_lines
from rtv_fairseq.text.sentences import split_line


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("ja", "雨が降った。|川が増えた！？|本当か。"),
        ("ja", "彼は「行く。待て。」と言った（注。略）。|次へ"),
        ("ja", "値は３．５である．|Ｅ．ｃｏｌｉを使った．"),
        ("ja", "値は3.5である.|次へ進む."),
        ("ja", "（詳細は後述する。）|門は再建された。"),
        ("ja", "「門は古い。」|「塔は新しい。」|寺を見た。"),
        ("en", "Dr. Sato came at 3.5 p.m. today. |J. Mori left! |See Fig. A too."),
        ("en", "It burnt down in 1582. |It was rebuilt. |(See below.) |The gate stands."),
        ("hi", "यह द्वार पुराना है। |मंदिर नया है।"),
        ("zh", "门很旧。|塔很新。"),
    ],
)
def test_sentence_ends(language, marked):
    text = marked.replace("|", "")
    assert "|".join(text[a:b] for a, b in split_line(text, language, 99, True)) == marked


@given(st.text("あ寺、。「」 A.\u2028", max_size=200), st.booleans())
def test_the_parts_of_a_line_are_short_and_cover_it(text, at_sentences):
    spans = split_line(text, "ja", 20, at_sentences)
    assert "".join(text[a:b] for a, b in spans) == text
    assert all(b - a <= 20 for a, b in spans)
    assert all(left[1] == right[0] for left, right in pairwise(spans))


@pytest.mark.parametrize("beam", [1, 4])
@pytest.mark.parametrize("cases", [lambda: AWKWARD, shared_cases])
def test_the_bundled_model_keeps_the_guarantee(bundled, cases, beam):
    sources, terms = zip(*(cases := cases()), strict=True)
    assert_all(cases, bundled.translate(sources, terms, beam=beam))


@given(
    st.text(st.characters(codec="utf-8") | st.sampled_from("寺を見た。"), max_size=30),
    st.lists(
        st.text(st.characters(codec="utf-8", exclude_characters="\t\n\r"), max_size=8), max_size=4
    ),
)
def test_any_line_keeps_any_terms(bundled, source, typed):
    (output,) = bundled.translate([source], [typed])
    assert_guarantee(source, [term.strip() for term in typed if term.strip()], output)


@pytest.mark.parametrize(
    "source",
    [
        "（門は古い。）塔は新しい。庭は広い。",
        "「門は古い。」「塔は新しい。」庭は広い。",
        "「門は古い。塔は新しい。庭は広い。」",
        "彼は「門は古い。塔は新しい。庭は広い。」と言った。",
        "寺（門は古い。塔は新しい。庭は広い。）を見た。",
    ],
)
def test_no_sentence_is_dropped(bundled, source):
    (output,) = bundled.translate([source])
    assert re.search("gate.*(pagoda|tower).*garden", output) and ".." not in output


@pytest.mark.parametrize(
    ("source", "pattern"),
    [
        ("\t  門を開ける。  ", r"\t  \w[^\t]*\.  "),
        ("門\t\t12.5\t塔\t", r"(?i)[a-z ]*gate\t\t12\.5\t[a-z -]+\t"),
        ("（１）門を開ける。", r"\(1\) \w.*gate.*"),
        ("3.2 門の歴史", r"3\.2 [A-Z].*"),
        ("- ■ 門", r"(?i)- ■ .*gate"),
        ("## 門", r"(?i)## .*gate"),
        ("門を見た。ABC。寺を見た。", r".*gate\. ABC\. .*temple\."),
        ("<li>門</li><li>寺</li>", r"(?i)<li>[^<]*gate</li><li>[^<]*temple</li>"),
    ],
)
def test_layout_stays_where_it_is(bundled, source, pattern):
    assert re.fullmatch(pattern, bundled.translate([source])[0])


@pytest.mark.parametrize("line", ["-10", "12.5 kg", "* * *", "  Done.  (See p. 3)", "%s: %d", "→"])
def test_a_line_with_nothing_to_translate_comes_out_as_it_is(babbling, line):
    assert babbling.translate([line]) == [line]


def test_each_term_goes_to_its_own_sentence(bundled):
    sentences = [
        "天皇は都に戻った。",
        "庭には大きな池がある。",
        "彼は和歌を詠んだ。",
        "池の水は冷たい。",
    ]
    terms = [["Emperor"], ["garden", "pond"], ["waka"], ["pond"]]
    (paragraph,) = bundled.translate(["".join(sentences)], [sum(terms, [])[::-1]])
    assert paragraph == " ".join(bundled.translate(sentences, terms))


def test_a_list_in_the_order_of_the_text_places_a_term_that_aligns_to_nothing(bundled):
    sentences = ["天皇は都に戻った。", "庭には池がある。", "彼は和歌を詠んだ。", "寺に塔を建てた。"]
    terms = [["Emperor", "capital"], ["garden", "Ψ", "pond"], ["waka"], ["temple", "pagoda"]]
    (paragraph,) = bundled.translate(["".join(sentences)], [sum(terms, [])])
    assert paragraph == " ".join(bundled.translate(sentences, terms))


def test_the_bundled_model_gives_the_same_in_a_batch_as_alone(bundled):
    sources = ["寺" + "の北の門" * n + "は古い。" for n in range(12)]
    assert bundled.translate(sources) == [bundled.translate([source])[0] for source in sources]


def test_a_very_long_sentence_is_not_cut_short(models, kind):
    source = "、".join(source for source, _ in pairs(100, seed=9))
    translator, seen = Translator(models[kind]), []
    translate = translator.engine.translate
    translator.engine.translate = lambda parts, options: translate(
        seen.extend(parts) or parts, options
    )
    (output,) = translator.translate([source])
    assert "".join(part.source for part in seen) == source
    assert len(output.split()) >= len(seen) > 5


def test_blank_lines_stay_blank(bundled):
    assert bundled.translate(["", " \u3000", "寺", ""])[::3] == ["", ""]
    assert bundled.translate([" \u3000", "\t"]) == [" \u3000", "\t"]
    assert bundled.translate([]) == []


@pytest.mark.parametrize(
    ("source", "terms", "kept"),
    [
        ("型番ＸＲ－２００Ｂの弁を開く。", [], "XR-200B"),
        ("型番XR-200Bの弁を開く。", ["XR-200B valve"], "XR-200B"),
        ("𩸽を焼いた。", [], "𩸽"),
        ("寺に行った🙂", [], "🙂"),
    ],
)
def test_what_the_model_does_not_know_leaves_a_trace(bundled, source, terms, kept):
    assert bundled.translate([source], [terms])[0].count(kept) == 1


def test_a_glossary_accounts_for_an_unknown_character(bundled):
    (output,) = bundled.translate(["𩸽を焼いた。"], glossary={"𩸽": "Atka mackerel"})
    assert "Atka mackerel" in output
    assert "𩸽" not in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sources": "寺"}, "list of strings"),
        ({"sources": ["寺", "門"], "terms": [["temple"]]}, "1 term list for 2 sources"),
        ({"sources": ["寺"], "terms": ["temple"]}, "source 1: the terms must be a list"),
        ({"sources": ["寺", None]}, "source 2: the source must be a string"),
        ({"sources": ["寺" * 20_001]}, "source 1: .* 20,001 characters"),
        (
            {"sources": ["寺、" * 501], "glossary": {"寺": "temple"}},
            "source 1: there are 501 terms",
        ),
        ({"sources": ["寺"], "beam": 0}, "beam"),
    ],
)
def test_bad_arguments(bundled, arguments, message):
    with pytest.raises(RtvError, match=message):
        bundled.translate(**arguments)


@pytest.mark.skipif(not (SHARED / "kyoto").exists(), reason="the Kyoto corpus is not here")
def test_paragraphs_keep_the_quality_of_single_sentences(bundled):
    dev = SHARED / "kyoto" / "kyoto-dev"
    sources, references = read_lines(f"{dev}.ja"), read_lines(f"{dev}.en")
    rows = zip(sources, references, read_terms(f"{dev}.dense.rtv", len(sources), dev), strict=True)
    # The other lines are headings and list items, which have no end once they are run together.
    sources, references, terms = zip(*(row for row in rows if row[0].endswith("。")), strict=True)

    def eights(items, join):
        return [join(items[i : i + 8]) for i in range(0, len(items), 8)]

    listed = eights(terms, lambda lists: sum(lists, []))
    alone = eights(bundled.translate(sources, terms), " ".join)
    together = bundled.translate(eights(sources, "".join), listed)
    scores = [score_corpus(o, eights(references, " ".join), listed) for o in (alone, together)]
    assert scores[1].consistency == 1
    assert scores[1].bleu >= 0.95 * scores[0].bleu
