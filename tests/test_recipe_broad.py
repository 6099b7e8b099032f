"""The recipe for a broad model, and starting from a model with other vocabularies."""

import random
import sys

import torch
from toy import ROOT, WORDS, pairs, shell, write

from rtv_fairseq import BUNDLED, Translator
from rtv_fairseq.assets import Assets
from rtv_fairseq.engines.engine import SearchOptions
from rtv_fairseq.engines.request import Request
from rtv_fairseq.network import build_network
from rtv_fairseq.text.files import read_lines
from rtv_fairseq.text.vocabulary import UNK
from rtv_fairseq.training.transfer import carried_over

RECIPE = ROOT / "examples" / "broad_ja_en"
sys.path.insert(0, str(RECIPE))
import made_up  # noqa: E402


def test_made_up_pairs_change_both_sides_alike():
    real = [
        ("扉を開けてください。", "Please open the door."),
        ("値を入力します。", "Enter the value."),
        ("設定を変更できます。", "You can change the settings."),
        ("扉を開けて、中を見てください。", "Open the door and look inside."),
    ]
    negated = list(made_up.negated(real, random.Random(1)))
    assert [target for _, target in negated] == [
        "Do not open the door.",
        "Do not enter the value.",
        "You cannot change the settings.",
    ]
    starts = "扉を開けない", "値を入力しない", "設定を変更できません。"
    assert all(source.startswith(start) for (source, _), start in zip(negated, starts, strict=True))
    dictionary = [("扉", "door"), ("入口", "inlet")]
    swapped = made_up.with_other_nouns(
        [("扉がある。", "There is a door.")], dictionary, random.Random(1)
    )
    assert ("入口がある。", "There is an inlet.") in swapped


def test_a_deeper_network_starts_out_as_the_old_one_and_keeps_its_pieces(assets):
    old = Translator(precision="fp32").engine.runner.network
    own = Assets(BUNDLED)
    sizes = {"source_vocabulary": len(assets.source), "target_vocabulary": len(assets.target)}
    for ours, changes in ((own, {"encoder_layers": 6}), (assets, sizes)):
        new = build_network(type(old.config)(**vars(old.config) | changes)).eval()
        new.load_state_dict(carried_over(old.state_dict(), own, new, ours))
        tables = old.decoder.embed_tokens.weight, new.decoder.embed_tokens.weight
        rows = (
            table[a.target.pieces.index("▁temple")]
            for table, a in zip(tables, (own, ours), strict=True)
        )
        assert torch.equal(*rows)
        if ours is own:
            engine = Translator(precision="fp32").engine
            engine.runner.network, expected = (
                new,
                Translator(precision="fp32").translate(["寺を見た。"]),
            )
            assert [
                r.text for r in engine.translate([Request("寺を見た。")], SearchOptions())
            ] == expected


def test_the_recipe_stops_when_dev_stops_rising(corpus, models, tmp_path):
    (folder := tmp_path / "pairs").mkdir()
    write(folder / "lists.tsv", map("\t".join, pairs(1500, seed=1)))
    write(folder / "edict.tsv", map("\t".join, [*WORDS.items(), ("鯨", "whale")]))
    sizes = {"SIZE": "tiny", "MAX_TOKENS": 600, "ENCODER_LAYERS": 3, "WARMUP": 10, "LR": 0.005}
    budget = {"UPDATES": 60, "LEAST_GAIN": 101, "MOST_PASSES": 9, "BEAM": 1}
    start = {"RTV_FROM": models["rtv_transformer"]}
    result = shell(
        RECIPE / "run.sh", folder, tmp_path / "work", corpus / "dev", **sizes, **budget, **start
    )
    assert result.stdout.count("Dev BLEU after pass") <= 2
    translator = Translator(model := tmp_path / "work" / "steps" / "model")
    outputs = translator.translate(read_lines(corpus / "test.ja"))
    assert sum(map(str.__eq__, outputs, read_lines(corpus / "test.en"))) >= 8
    assert UNK not in Assets(model).source.encode("鯨")
