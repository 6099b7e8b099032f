from types import SimpleNamespace

from rtv_fairseq import tuning
from rtv_fairseq.assets import HeldOut
from rtv_fairseq.config import SearchSettings


def test_tuning_goes_back_to_a_setting_when_another_has_moved(monkeypatch):
    engine = SimpleNamespace(settings=SearchSettings(), target_lang="en")

    def scores(*_):
        # The best term bonus is 0.5 at the first echo penalty, and 0 at the best one.
        bonus, echo = engine.settings.term_bonus, engine.settings.echo_penalty
        bleu = -abs(echo - 6) - 2 * abs(bonus - (6 - echo) / 8)
        return SimpleNamespace(bleu=bleu, length=1, repeated=0)

    monkeypatch.setattr(tuning, "translate_test_lines", lambda *_, **__: [])
    monkeypatch.setattr(tuning, "score_corpus", scores)
    best = tuning.tune(engine, [HeldOut([], [], [])], beam=1)
    assert (best.term_bonus, best.echo_penalty, best.reuse_penalty) == (0, 6, 2)


def test_tuning_weighs_every_term_list(monkeypatch):
    engine = SimpleNamespace(settings=SearchSettings(), target_lang="en")
    best_for = {"dense": 0, "sparse": 2}

    def scores(_, references, terms, tokenize):
        bleu = -((engine.settings.eos_penalty - best_for[terms[0][0]]) ** 2)
        return SimpleNamespace(bleu=bleu, length=1, repeated=0)

    monkeypatch.setattr(tuning, "translate_test_lines", lambda *_, **__: [])
    monkeypatch.setattr(tuning, "score_corpus", scores)
    sets = [HeldOut(["山"], ["hill"], [[name]]) for name in best_for]
    assert tuning.tune(engine, sets, beam=1).eos_penalty == 1
