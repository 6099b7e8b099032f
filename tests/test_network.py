import numpy as np
import pytest
import torch
from fairseq.criterions.label_smoothed_cross_entropy import label_smoothed_nll_loss

from rtv_fairseq.engines.detokenizer import Detokenizer
from rtv_fairseq.engines.term_aware.hypotheses import Hypotheses
from rtv_fairseq.engines.term_aware.shortlist import Shortlister
from rtv_fairseq.network.layers import Dropout
from rtv_fairseq.network.precision import has_bf16, mixed_precision
from rtv_fairseq.runtime.runner import DecoderState
from rtv_fairseq.terms.model_inputs import EncodedTerm, InputBuilder, Sentence
from rtv_fairseq.terms.sampling import SampledTerm
from rtv_fairseq.terms.segments import Segment
from rtv_fairseq.text.vocabulary import BOS, PAD
from rtv_fairseq.training.examples import Example
from rtv_fairseq.training.loss import log_probabilities
from rtv_fairseq.training.muon import Muon, orthogonalize
from rtv_fairseq.training.pointer_batches import PointerBatcher
from rtv_fairseq.training.segment_batches import segment_batch

SOURCE = [6, 7, 8, 9]
SEGMENTS = [[6, 7, 8], [9], [], [10, 11]]
TARGET = [6, 7, 8, 9, 10, 11, 12]
TERMS = [SampledTerm((1, 3), *[[7, 8]] * 2), SampledTerm((5, 6), *[[11]] * 2)]


@torch.no_grad()
def segment_logits(network, segments):
    """By (segment, step), from the full pass. A longer neighbour makes for padding."""
    targets = [[Segment(p) for p in segments], [Segment([6] * 5)] * 4]
    logits = network.piece_logits(network(**segment_batch([SOURCE, [7] * 9], targets)).features)
    places = [(k, t) for k, pieces in enumerate(segments) for t in range(len(pieces) + 1)]
    return dict(zip(places, logits.numpy(), strict=False))


@torch.no_grad()
def pointer_pass(network, assets, target):
    examples = [Example(SOURCE, target, 0), Example([7] * 9, [6] * 12, 0)]
    output = network(**PointerBatcher(assets).batch(examples, [TERMS, []]))
    logits = torch.cat([network.piece_logits(output.features), output.term_logits], 1)
    return logits.numpy()[:7], output.target.numpy()[:7]


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("normalize_before", [False, True])
def test_cached_segments_equal_the_full_pass(untrained, normalize_before, training):
    runner = untrained("recoversat", normalize_before=normalize_before).runner
    full = segment_logits(runner.network.train(training), SEGMENTS)
    runner.network.eval()
    state, written = DecoderState(runner, [np.array([[*SOURCE, 2]])]), []
    for t in range(4):
        live = [k for k, pieces in enumerate(SEGMENTS) if t <= len(pieces)]
        tokens = [[BOS, *pieces][t] if k in live else PAD for k, pieces in enumerate(SEGMENTS)]
        written += [k in live for k in range(4)]
        (logits,) = state.step([*map(np.array, ([tokens], [[t] * 4], [written], live))])
        np.testing.assert_allclose(logits, [full[k, t] for k in live], atol=1e-4)


@pytest.mark.parametrize("training", [False, True])
def test_cached_pointing_equals_the_full_pass(untrained, assets, training):
    runner = untrained("rtv_transformer").runner
    full, choices = pointer_pass(runner.network.train(training), assets, TARGET)
    runner.network.eval()
    sentences = [Sentence(SOURCE, [EncodedTerm(term.pieces) for term in TERMS])]
    inputs = InputBuilder(assets.piece_table)(sentences)
    state = DecoderState(runner, inputs.as_list())
    lists = Shortlister(assets.piece_table, None)(inputs.tokens)
    live = Hypotheses(sentences, lists, Detokenizer(assets.target, spaced=True), in_order=False)
    assert (choices >= len(assets.target)).sum() == 2
    for expected, choice in zip(full, choices, strict=True):
        logits = np.concatenate(state.step(live.network_inputs(1)), -1)[0, 0]
        allowed = expected > -1000
        np.testing.assert_allclose(logits[allowed], expected[allowed], atol=1e-4)
        live.advance([choice])


@torch.no_grad()
def test_a_search_spells_a_form_as_training_does(untrained, assets):
    runner, form = untrained("rtv_transformer").runner, [7, 8, 13]
    term = TERMS[0]._replace(form=form)
    batch = PointerBatcher(assets).batch([Example(SOURCE, TARGET, 0)], [[term]])
    seen = []
    hook = runner.network.output.register_forward_hook(lambda *call: seen.append(call[2].numpy()))
    runner.network(**batch)
    hook.remove()

    sentences = [Sentence(SOURCE, [EncodedTerm(term.pieces)])]
    inputs = InputBuilder(assets.piece_table)(sentences)
    state, row = DecoderState(runner, inputs.as_list()), np.array([0])
    lists = Shortlister(assets.piece_table, None)(inputs.tokens)
    live = Hypotheses(sentences, lists, Detokenizer(assets.target, spaced=True), in_order=False)
    state.step(live.network_inputs(1))
    live.advance([TARGET[0]])
    steps, side = [state.step(live.network_inputs(1))[0]], state.fork(row)
    steps += [side.step(live.side_inputs(row, np.array([p]), n))[0] for n, p in enumerate(form, 1)]
    np.testing.assert_allclose(np.concatenate(steps)[:, 0], seen[0], atol=1e-4)


def test_no_segment_sees_a_later_step(untrained):
    network = untrained("recoversat").runner.network
    before = segment_logits(network, SEGMENTS)
    after = segment_logits(network, [[6, 12, 8], *SEGMENTS[1:]])  # the input of step 2
    for (k, t), logits in before.items():
        assert np.allclose(logits, after[k, t], atol=1e-6) == (t < 2)


def test_no_pointing_step_sees_a_later_one(untrained, assets):
    network = untrained("rtv_transformer").runner.network
    before, _ = pointer_pass(network, assets, TARGET)
    after, _ = pointer_pass(network, assets, [6, 7, 8, 13, 10, 11, 12])  # the input of step 3
    same = [np.allclose(a, b, atol=1e-6) for a, b in zip(before, after, strict=True)]
    assert same == [True] * 3 + [False] * 4


def test_the_loss_and_its_gradients_are_fairseqs():
    torch.manual_seed(0)
    inputs = torch.randn(700, 8, requires_grad=True), torch.randn(30, 8, requires_grad=True)
    target = torch.randint(30, (700,))
    ours = log_probabilities(*inputs, target).losses(0.15, 30)
    theirs = label_smoothed_nll_loss((inputs[0] @ inputs[1].T).log_softmax(1), target, 0.15)
    torch.testing.assert_close(ours, theirs)
    gradients = (torch.autograd.grad(losses[0], inputs) for losses in (ours, theirs))
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-4)


def test_a_barred_term_leaves_the_loss_finite():
    terms = torch.tensor([[0.5, -torch.inf]])
    scores = log_probabilities(torch.zeros(1, 4), torch.ones(3, 4), torch.tensor([3]), terms)
    assert scores.gold.item() == pytest.approx(0.5 - np.log(3 + np.exp(0.5)))
    assert scores.losses(0.1, 3)[0].isfinite()


@pytest.mark.parametrize("supported", [False, True])
def test_bf16_only_where_the_processor_has_it(monkeypatch, supported):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: supported)
    has_bf16.cache_clear()
    with mixed_precision(torch.device("cpu"), enabled=True):
        dtype = (torch.ones(2, 2) @ torch.ones(2, 2)).dtype
    has_bf16.cache_clear()
    assert dtype == (torch.bfloat16 if supported else torch.float32)


def test_dropout_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.1)(torch.ones(333, 301))
    assert (dropped == 0).float().mean().item() == pytest.approx(0.1, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("shape", [(16, 48), (48, 16)])
def test_muon_evens_out_singular_values(shape):
    torch.manual_seed(0)
    values = torch.linalg.svdvals(orthogonalize(torch.randn(3, *shape) * 100).float())
    assert 0.6 < values.min() < values.max() < 1.25


def test_muon_resumes_from_its_state():
    def trained(reload):
        torch.manual_seed(0)
        layer = torch.nn.Linear(6, 4)
        optimizer = Muon(list(layer.parameters()), 0.01, 0.1)
        for _ in range(3):
            layer.zero_grad()
            layer(torch.randn(5, 6)).square().sum().backward()
            optimizer.step()
            if reload:
                state, optimizer = optimizer.state_dict(), Muon(list(layer.parameters()), 0.01, 0.1)
                optimizer.load_state_dict(state)
        return list(layer.parameters())

    torch.testing.assert_close(trained(reload=True), trained(reload=False))
