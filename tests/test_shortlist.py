import copy
import json
from types import SimpleNamespace

import numpy as np
import pytest
from guarantee import AWKWARD, assert_all
from toy import pairs

from rtv_fairseq import BUNDLED, RtvError, Translator
from rtv_fairseq.arrays import padded
from rtv_fairseq.cli.main import main
from rtv_fairseq.engines.detokenizer import Detokenizer
from rtv_fairseq.engines.request import Translation
from rtv_fairseq.engines.term_aware.hypotheses import Hypotheses
from rtv_fairseq.engines.term_aware.shortlist import Shortlister
from rtv_fairseq.exported import export
from rtv_fairseq.exported.folder import _torch_runner
from rtv_fairseq.exported.shortlisting import enough_common_pieces
from rtv_fairseq.runtime.runner import DecoderState
from rtv_fairseq.terms.model_inputs import InputBuilder, Sentence
from rtv_fairseq.text.vocabulary import FIRST_PIECE, PAD

SOURCES = ["猫が橋を渡った。", "雪", "馬に乗った僧が、雨の中を港へ向かった。"]


def shortlists(assets, sources, common=1024, **more):
    return Shortlister(assets.piece_table, common)(
        padded(assets.source.encode_all(sources), PAD), **more
    )


def test_a_source_lists_its_own_rare_words_whatever_its_batch(bundled):
    assets = bundled.engine.assets
    (snow,), (horse,) = assets.target.encode_all(["snow", "horse"])
    together = shortlists(assets, SOURCES)
    assert [snow in row for row in together.rare] == [False, True, False]
    assert [horse in row for row in together.pieces] == [False, False, True]
    for source, pieces, columns in zip(SOURCES, together.pieces, together.columns, strict=True):
        listed = pieces[pieces != PAD]
        assert set(listed) == set(shortlists(assets, [source]).pieces[0]) - {PAD}
        assert (pieces[columns[listed]] == listed).all()
        assert (pieces[np.delete(columns, listed)] == PAD).all()
    assert horse in shortlists(assets, ["雪"], needed=[[horse]]).rare


def first_logits(engine):
    """By piece, with NaN for those that are not listed."""
    assets, common = engine.assets, engine.runner.config.common_pieces
    sentences = [Sentence(ids, []) for ids in assets.source.encode_all(SOURCES)]
    inputs, lists = InputBuilder(assets.piece_table)(sentences), shortlists(assets, SOURCES, common)
    state = DecoderState(engine.runner, inputs.as_list() + [lists.rare] * bool(common))
    live = Hypotheses(sentences, lists, Detokenizer(assets.target, spaced=True), in_order=False)
    logits = state.step(live.network_inputs(1))[0][:, 0]
    if common:
        assert np.isneginf(logits[:, common:][lists.rare == PAD]).all()
    by_piece = np.take_along_axis(logits, lists.columns, 1)
    return np.where(np.take_along_axis(lists.pieces, lists.columns, 1) == PAD, np.nan, by_piece)


def test_a_listed_piece_has_the_logit_of_the_whole_layer(bundled):
    exact = Translator(precision="fp32", device="cpu").engine
    assert exact.runner.config.common_pieces is None
    whole, listed = first_logits(exact), first_logits(bundled.engine)
    rare = slice(bundled.engine.runner.config.common_pieces, None)
    errors = np.abs(listed - whole)[:, rare]
    assert np.isfinite(errors).sum(1).min() > 0
    assert np.nanmean(errors) < 0.15 < 1 < np.nanstd(whole[:, rare][np.isfinite(errors)])


def test_a_model_of_an_earlier_format_is_refused_with_the_upgrade_step(tmp_path):
    manifest = json.loads((BUNDLED / "rtv.json").read_text())
    (tmp_path / "rtv.json").write_text(json.dumps(manifest | {"format": 2}))
    with pytest.raises(RtvError, match="format 2. Run `rtv export` on its checkpoint"):
        Translator(tmp_path)


def test_torch_and_onnx_runtime_take_the_same_shortlist(bundled):
    engine = bundled.engine
    runner = _torch_runner(engine.assets, engine.runner.config, "cpu", exact=False)
    in_torch = first_logits(SimpleNamespace(assets=engine.assets, runner=runner))
    np.testing.assert_allclose(in_torch, first_logits(engine), atol=1)


@pytest.mark.parametrize("beam", [1, 3])
def test_a_large_uneven_batch_equals_its_sentences_one_by_one(beam):
    cases = [
        (source * (1 + i % 4), ["Zx gate", "ink"][: i % 3]) for i, source in enumerate(SOURCES * 8)
    ]
    cases = [(source.replace("。", "、"), terms) for source, terms in cases] + AWKWARD
    translator = Translator(beam=beam, threads=2)
    together = translator.translate(*zip(*cases, strict=True))
    assert_all(cases, together)
    alone = [translator.translate([source], [terms])[0] for source, terms in cases]
    # Rounding changes about one sentence in 400.
    assert sum(a != b for a, b in set(zip(together, alone, strict=True))) <= 1


@pytest.mark.parametrize(
    ("pair", "lines", "expected"),
    [
        (("雪の寺", "the temple in the snow"), 500, 1024),
        (("雪の寺", "the temple in the snow"), 5, None),  # too few to tell
        (("鉄の板", "the electric machine"), 500, None),  # the table has no such words
    ],
)
def test_export_keeps_a_shortlist_only_if_it_holds_what_the_model_gets_right(
    bundled, pair, lines, expected
):
    perfect = copy.copy(bundled.engine)
    perfect.translate = lambda requests, _: [Translation(pair[1], 0)] * len(requests)
    assert enough_common_pieces(perfect, [pair] * lines) == expected


def test_a_model_exported_with_a_shortlist_writes_its_rare_pieces(
    checkpoints, data, tmp_path, monkeypatch
):
    monkeypatch.setattr(export, "enough_common_pieces", lambda *_: FIRST_PIECE + 3)
    model = tmp_path / "model"
    flags = "--data", str(data), "--out", str(model)
    assert main(["export", str(checkpoints["rtv_transformer"]), *flags]) == 0
    translator = Translator(model)
    assert translator.engine.runner.config.common_pieces == FIRST_PIECE + 3
    sources, references = zip(*pairs(50, seed=6), strict=True)
    for beam in (1, 3):
        assert sum(map(str.__eq__, translator.translate(sources, beam=beam), references)) >= 40
        assert_all(AWKWARD, translator.translate(*zip(*AWKWARD, strict=True), beam=beam))
