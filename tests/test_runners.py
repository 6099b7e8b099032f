"""The fast arithmetic of each runner, against the plain."""

import numpy as np
import onnxruntime
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from rtv_fairseq import Translator
from rtv_fairseq.arrays import remaining_rows
from rtv_fairseq.exported.integer_layers import IntegerHidden, IntegerLinear
from rtv_fairseq.network.precision import has_bf16
from rtv_fairseq.runtime.bf16_layers import Bf16Linear
from rtv_fairseq.runtime.weight_forms import INTEGER_ROWS, in_form, weight_scales

needs_bf16 = pytest.mark.skipif(not has_bf16(torch.device("cpu")), reason="no bf16")
HALVES = st.floats(-8, 8, width=16)
ANY_ROWS = st.lists(st.integers(0, 7), min_size=1, max_size=8).map(np.array)
ROWS_THAT_STAY = st.lists(st.booleans(), min_size=8, max_size=8).map(np.array).map(remaining_rows)


@given(ANY_ROWS | ROWS_THAT_STAY)
def test_rows_taken_in_place_are_the_right_ones(bundled, rows):
    state = [np.arange(24).reshape(8, 3), np.arange(8.0)]
    expected = [array[rows].tolist() for array in state]
    assert [array.tolist() for array in bundled.engine.runner.take(state, rows)] == expected


@needs_bf16
@pytest.mark.parametrize("shape", [(0,), (1,), (3, 3), (2, 1, 67)])
def test_a_bf16_layer_gives_each_row_its_own_product(shape):
    torch.manual_seed(0)
    layer, x = torch.nn.Linear(48, 20), torch.randn(*shape, 48)
    fast = Bf16Linear(layer.weight, layer.bias, torch.float32)
    torch.testing.assert_close(fast(x), layer(x), atol=0.02, rtol=0)


@needs_bf16
def test_a_bf16_layer_needs_few_kernels(monkeypatch):
    multiply, counts = torch.ops.mkldnn._linear_pointwise, set()

    def counting(rows, *others):
        counts.add(len(rows))
        return multiply(rows, *others)

    monkeypatch.setattr(torch.ops.mkldnn, "_linear_pointwise", counting)
    layer = Bf16Linear(torch.ones(4, 4), None, torch.float32)
    for count in range(1, 1025):
        layer(torch.ones(count, 4))
    assert len(counts) < 40
    assert max(counts) == 1024


@pytest.mark.filterwarnings("ignore")
@torch.no_grad()
def test_the_integer_feed_forward_has_its_bias_and_its_relu():
    torch.manual_seed(0)
    first, second, x = torch.nn.Linear(32, 64), torch.nn.Linear(64, 32), torch.randn(3, 5, 32)
    first.bias.normal_()
    first.weight[0], first.bias[0] = 0, -3  # a bias far too large for the scale of its weights
    first.weight[1], first.bias[1] = 0, 3
    hidden = first(x).relu()
    following = IntegerLinear(second.weight, second.bias, 0, hidden.max().item())
    both = torch.nn.Sequential(
        IntegerHidden(first, following, x.min().item(), x.max().item()), following
    )
    graph = torch.onnx.export(both.eval(), (x,), opset_version=18, dynamo=True).model_proto
    graph.ir_version = 9
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    (result,) = session.run(None, {session.get_inputs()[0].name: x.numpy()})
    np.testing.assert_allclose(result, second(hidden), atol=0.04)


@given(arrays(np.float16, array_shapes(min_dims=2, max_dims=2), elements=HALVES))
def test_integer_weights_are_close_and_no_two_neighbours_overflow(stored):
    rows, weight = in_form(stored, INTEGER_ROWS).astype(int), stored.astype(np.float32)
    scales = weight_scales(weight)[:, None]
    assert (np.abs(rows * scales - weight) <= 0.501 * scales).all()
    assert 255 * np.abs(np.add.reduceat(rows, range(0, rows.shape[1], 2), 1)).max() < 1 << 15


@pytest.mark.parametrize(("cores", "threads", "workers"), [(2, None, 2), (64, None, 4), (2, 9, 9)])
def test_many_cores_get_no_more_threads_than_can_help(monkeypatch, cores, threads, workers):
    monkeypatch.setattr("rtv_fairseq.runtime.onnx_runner.usable_cores", lambda: cores)
    assert Translator(threads=threads, device="cpu").engine.runner.workers == workers
