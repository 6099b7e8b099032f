"""Sentence pairs, batched as each model wants them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from fairseq.data import BaseWrapperDataset, FairseqDataset

from rtv_fairseq.training.examples import Example

Batcher = Callable[[list[Example]], dict[str, Any]]


class RestrictedDataset(BaseWrapperDataset):
    """Gives `batcher` a seed for each example and epoch, so draws do not depend on the batch."""

    def __init__(
        self, pairs: FairseqDataset, split: str, batcher: Batcher | None, seed: int, training: bool
    ) -> None:
        super().__init__(pairs)
        self.split = split
        self.batcher = batcher
        self.seed = seed
        self.training = training
        self.epoch = 0

    def set_epoch(self, epoch: int) -> None:
        super().set_epoch(epoch)
        self.epoch = epoch if self.training else 0

    def num_tokens_vec(self, indices: np.ndarray) -> np.ndarray:
        return np.asarray(self.dataset.num_tokens_vec(indices))

    def ordered_indices(self) -> np.ndarray:
        # fairseq sorts by source length, then target length. Batches are limited by the longer
        # side, so sorting by that first leaves less padding.
        indices = self.dataset.ordered_indices()
        return np.asarray(indices[np.argsort(self.num_tokens_vec(indices), kind="stable")])

    def batch_by_size(
        self, indices: np.ndarray, max_tokens: int | None = None, **options: Any
    ) -> list[np.ndarray]:
        # A sentence over the limit gets a batch of its own, where fairseq would stop.
        alone = self.num_tokens_vec(indices) > (max_tokens or np.inf)
        batches = self.dataset.batch_by_size(indices[~alone], max_tokens, **options)
        return [*batches, *indices[alone, None]]

    def collater(self, samples: list[dict[str, Any]]) -> dict[str, Any]:
        batch: dict[str, Any] = self.dataset.collater(samples)
        if samples:
            batch["split"] = self.split
        if samples and self.batcher:
            by_id = {sample["id"]: sample for sample in samples}
            examples = [
                Example(
                    by_id[i]["source"].tolist()[:-1],
                    by_id[i]["target"].tolist()[:-1],
                    seed=(self.seed << 64) + (self.epoch << 40) + i,
                )
                for i in batch["id"].tolist()
            ]
            batch["net_input"].update(self.batcher(examples))
        return batch
