"""`Network.start` and `Network.step` as ONNX graphs with integer products."""

import logging
import warnings
from collections.abc import Callable, Container, Sequence
from typing import Any, NamedTuple

import onnx
import torch
from onnxscript import ir
from onnxscript.optimizer import remove_unused_nodes
from torch import Tensor, nn

from rtv_fairseq.exported.integer_layers import with_integer_layers
from rtv_fairseq.network.stacks import Network, TiedOutput
from rtv_fairseq.runtime.torch_runner import TorchRunner
from rtv_fairseq.runtime.weight_forms import (
    EMBEDDINGS,
    FLOAT,
    INTEGER,
    INTEGER_ROWS,
    with_output_layer,
)

_OPSET = 18
_IR_VERSION = 9
_INLINE_ELEMENTS = 16_384  # smaller weights stay in the graph


class Graph(NamedTuple):
    model: bytes
    needs: dict[str, tuple[str, str]]  # by initializer: a stored weight, and its form


class Recorder(TorchRunner):
    """A runner that notes the range of each linear layer's input, and the shapes of each call."""

    def __init__(self, network: Network) -> None:
        super().__init__(network, exact=True)
        self.ranges: dict[str, tuple[float, float]] = {}
        self.calls: dict[str, list[list[Tensor]]] = {}
        for name, module in self.network.named_modules():
            if isinstance(module, nn.Linear | TiedOutput):
                module.register_forward_pre_hook(
                    lambda _, args, name=name: self._see(name, args[0])
                )

    def _see(self, name: str, x: Tensor) -> None:
        if x.numel():
            low, high = self.ranges.get(name, (0.0, 1e-3))
            self.ranges[name] = min(low, x.min().item()), max(high, x.max().item())

    def _note(self, name: str, groups: list[list[Tensor]]) -> None:
        # The exporter would take an axis of size 0 or 1 for a fixed one.
        def telling(call: list[list[Tensor]]) -> int:
            return sum(size > 1 for group in call for x in group for size in x.shape)

        if telling(groups) > telling(self.calls.get(name, [])):
            self.calls[name] = [[x.clone() for x in group] for group in groups]

    def start(self, inputs: Sequence[Any]) -> list[Tensor]:
        self._started_from = self._tensors(inputs)
        self._note("start", [self._started_from])
        return super().start(inputs)

    def step(self, inputs: Sequence[Any], encoder_output: list[Tensor], past: list[Tensor]) -> Any:
        if len(encoder_output[0]) == len(self._started_from[0]):  # no sentence has left
            self._note("step", [self._tensors(inputs), self._started_from, past])
        return super().step(inputs, encoder_output, past)


class _Entry(nn.Module):
    def __init__(self, network: Network, call: Callable[..., list[Tensor]]) -> None:
        super().__init__()
        self.network = network
        self.call = call

    def forward(self, groups: list[list[Tensor]]) -> list[Tensor]:
        return self.call(self.network, *groups)


def _start(network: Network, inputs: list[Tensor]) -> list[Tensor]:
    return network.start(inputs)


def _step(network: Network, *groups: list[Tensor]) -> list[Tensor]:
    logits, cache = network.step(*groups)
    return [*logits, *cache]


def _fix_reshapes(model: ir.Model) -> None:
    """Give each Reshape a constant shape. Working shapes out takes half of a step's nodes."""
    for node in list(model.graph):
        if node.op_type != "Reshape":
            continue
        given, made = node.inputs[0], node.outputs[0]
        if given is None or (before := given.shape) is None or (after := made.shape) is None:
            continue
        if before == after and not made.is_graph_output():
            ir.convenience.replace_all_uses_with(made, given)
        # 0 keeps an axis of the input, and -1 takes what is left.
        sizes = [
            size if isinstance(size, int) else 0 if before[i : i + 1] == (size,) else -1
            for i, size in enumerate(after)
        ]
        if sizes.count(-1) <= 1:
            shape = ir.val(f"{node.name}_shape", const_value=ir.tensor(sizes, ir.DataType.INT64))
            model.graph.register_initializer(shape)
            node.replace_input_with(1, shape)
            node.attributes.pop("allowzero", None)
    remove_unused_nodes(model)


def _without_weights(model: onnx.ModelProto, stored: Container[str]) -> Graph:
    needs = {}
    for tensor in model.graph.initializer:
        name = tensor.name.removeprefix("network.")
        layer, _, form = name.rpartition(".")
        if form in (INTEGER, INTEGER_ROWS):
            name = EMBEDDINGS if (layer, form) == ("output", INTEGER_ROWS) else f"{layer}.weight"
        else:
            form = FLOAT
        if name in stored and torch.Size(tensor.dims).numel() > _INLINE_ELEMENTS:
            needs[tensor.name] = name, form
            onnx.external_data_helper.set_external_data(tensor, location="given-at-load")
            tensor.ClearField("raw_data")
    # The exporter's notes hold stack traces, with the paths of the machine that it ran on.
    graph = model.graph
    parts: list[Any] = [model, graph, *graph.node, *graph.initializer, *graph.input, *graph.output]
    for part in parts:
        part.ClearField("metadata_props")
    graph.ClearField("value_info")
    model.ir_version = _IR_VERSION
    return Graph(model.SerializeToString(), needs)


def _free_axes(x: Tensor) -> dict[int, Any]:
    """Of keys and values, the only inputs with four axes, heads and their width are fixed."""
    axes = (0, 2) if x.dim() == 4 and x.shape[2] > 1 else range(x.dim())
    return {axis: torch.export.Dim.AUTO for axis in axes if x.shape[axis] > 1}


def _export(entry: _Entry, groups: list[list[Tensor]]) -> onnx.ModelProto:
    free = [[_free_axes(x) for x in group] for group in groups]
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(), torch.no_grad():
            warnings.simplefilter("ignore")
            program = torch.onnx.export(
                entry.eval(),
                (groups,),
                dynamic_shapes=(free,),
                opset_version=_OPSET,
                dynamo=True,
                verbose=False,
            )
    finally:
        logging.disable(logging.NOTSET)
    assert program is not None
    _fix_reshapes(program.model)
    return program.model_proto


def export_graphs(network: Network, recorded: Recorder) -> dict[str, Graph]:
    stored = with_output_layer(network.state_dict(), network.config)
    network = with_integer_layers(network, recorded.ranges)
    (start,), (inputs, started_from, past) = recorded.calls["start"], recorded.calls["step"]
    with torch.no_grad():  # the integer layers have encoder_output of their own
        encoder_output = [x.contiguous() for x in network.start(started_from)]
    models = {
        "start": _export(_Entry(network, _start), [start]),
        "step": _export(_Entry(network, _step), [inputs, encoder_output, past]),
    }
    return {name: _without_weights(model, stored) for name, model in models.items()}
