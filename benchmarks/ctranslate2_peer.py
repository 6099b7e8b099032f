"""CTranslate2 on a plain Transformer of 11M parameters with random weights: greedy, no terms."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import ctranslate2
import numpy as np
from ctranslate2.specs import TransformerSpec

from rtv_fairseq.assets import Assets

WIDTH, FEED_FORWARD, LAYERS, HEADS = 256, 1024, 4, 4


def write_model(assets: Assets, folder: Path) -> None:
    rng = np.random.default_rng(1)

    def random(rows: int, columns: int) -> np.ndarray:
        return rng.normal(0, columns**-0.5, (rows, columns)).astype(np.float32)

    def fill(block: object, layers: Sequence[object], shapes: Sequence[tuple[int, int]]) -> None:
        block.layer_norm.gamma = np.ones(WIDTH, np.float32)
        block.layer_norm.beta = np.zeros(WIDTH, np.float32)
        for layer, shape in zip(layers, shapes, strict=True):
            layer.weight, layer.bias = random(*shape), np.zeros(shape[0], np.float32)

    square = WIDTH, WIDTH
    spec = TransformerSpec.from_config(LAYERS, HEADS)
    for stack in (spec.encoder, spec.decoder):
        fill(stack, [], [])
        for layer in stack.layer:
            fill(layer.self_attention, layer.self_attention.linear, [(3 * WIDTH, WIDTH), square])
            shapes = [(FEED_FORWARD, WIDTH), (WIDTH, FEED_FORWARD)]
            fill(layer.ffn, [layer.ffn.linear_0, layer.ffn.linear_1], shapes)
    for layer in spec.decoder.layer:
        fill(layer.attention, layer.attention.linear, [square, (2 * WIDTH, WIDTH), square])
    spec.encoder.embeddings[0].weight = random(len(assets.source), WIDTH)
    spec.decoder.embeddings.weight = random(len(assets.target), WIDTH)
    spec.decoder.projection.weight = spec.decoder.embeddings.weight
    spec.register_source_vocabulary(assets.source.pieces)
    spec.register_target_vocabulary(assets.target.pieces)
    spec.validate()
    spec.optimize()
    folder.mkdir(exist_ok=True)
    spec.save(str(folder))


def compute_types() -> list[str]:
    return sorted(ctranslate2.get_supported_compute_types("cpu") - {"int8_float32"})


class CTranslate2:
    def __init__(
        self, assets: Assets, folder: Path, compute_type: str, workers: int, threads: int
    ) -> None:
        self._assets = assets
        self._translator = ctranslate2.Translator(
            str(folder), compute_type=compute_type, inter_threads=workers, intra_threads=threads
        )

    def translate(self, sources: Sequence[str], lengths: Sequence[int], batch: int) -> list[str]:
        """Batches go by output length and stop at their mean, so that no step is wasted."""
        vocabulary = self._assets.source
        tokens = [[vocabulary.pieces[i] for i in ids] for ids in vocabulary.encode_all(sources)]
        order = sorted(range(len(sources)), key=lambda i: -lengths[i])
        results = {}
        for start in range(0, len(order), batch):
            chosen = order[start : start + batch]
            length = round(fmean(lengths[i] for i in chosen))
            pending = self._translator.translate_batch(
                [[*tokens[i], "</s>"] for i in chosen],
                beam_size=1,
                min_decoding_length=length,
                max_decoding_length=length,
                asynchronous=len(order) > batch,
            )
            results.update(zip(chosen, pending, strict=True))
        finished = (
            results[i].result() if len(order) > batch else results[i] for i in sorted(order)
        )
        return ["".join(result.hypotheses[0]).replace("▁", " ").strip() for result in finished]
