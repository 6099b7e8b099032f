"""Label-smoothed cross-entropy that never holds an fp32 row of logits for each token."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

_CPU_ROWS = 512  # a block of logits this tall stays in the processor's cache


class _LogNormalizer(torch.autograd.Function):
    """`logsumexp(features @ weight.T)`, keeping only the exponentials for the way back."""

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor) -> Tensor:
        peaks, powers = [], []
        for block in features.split(_CPU_ROWS if features.is_cpu else max(len(features), 1)):
            logits = block @ weight.T
            peaks.append(logits.amax(-1, keepdim=True))
            powers.append(logits.sub_(peaks[-1]).exp_())
        totals = torch.cat([block.sum(-1) for block in powers]).float()
        ctx.save_for_backward(features, weight, totals, *powers)
        return torch.cat(peaks)[:, 0] + totals.log()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        features, weight, totals, *powers = ctx.saved_tensors
        scale = (grad / totals)[:, None]
        scaled = (features * scale).to(weight.dtype).split(list(map(len, powers)))
        weight_grad = torch.zeros_like(weight.T, memory_format=torch.contiguous_format)
        for block, block_powers in zip(scaled, powers, strict=True):
            weight_grad.addmm_(block.T, block_powers)
        feature_grad = torch.cat([block @ weight for block in powers]) * scale
        return feature_grad.to(features.dtype), weight_grad.T


class VocabularyScores(NamedTuple):
    """For each of N predictions: the right piece's logit, the mean logit, and their logsumexp."""

    gold: Tensor
    mean: Tensor
    normalizer: Tensor


def vocabulary_scores(features: Tensor, weight: Tensor, target: Tensor) -> VocabularyScores:
    """features (N, width), weight (vocabulary, width), target (N)."""
    device = features.device.type
    dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else weight.dtype
    features = features.to(dtype)
    with torch.autocast(device, enabled=False):
        normalizer = _LogNormalizer.apply(features, weight.to(dtype))
        features = features.float()
        gold = (features * weight.index_select(0, target)).sum(-1)
        return VocabularyScores(gold, features @ weight.float().mean(0), normalizer)


class LogProbabilities(NamedTuple):
    """For each of N predictions: that of the right choice, and the mean over the vocabulary."""

    gold: Tensor
    mean: Tensor
    side_loss: Tensor | float = 0.0  # of anything else that the model is trained to predict

    def losses(self, smoothing: float, vocabulary_size: int) -> tuple[Tensor, Tensor]:
        """The summed loss and negative log-likelihood, as fairseq's criterion defines them."""
        nll, share = -self.gold.sum(), smoothing / (vocabulary_size - 1)
        smoothed = (1 - smoothing - share) * nll - share * vocabulary_size * self.mean.sum()
        return smoothed + self.side_loss, nll


def log_probabilities(
    features: Tensor, weight: Tensor, target: Tensor, more_logits: Tensor | None = None
) -> LogProbabilities:
    """`more_logits` (N, M) are choices numbered after the vocabulary; none is smoothed."""
    size = len(weight)
    gold, mean, normalizer = vocabulary_scores(features, weight, target.clamp(max=size - 1))
    if more_logits is not None:
        more_logits = more_logits.float()
        more_gold = more_logits.gather(1, (target - size).clamp(min=0)[:, None])[:, 0]
        gold = torch.where(target < size, gold, more_gold)
        normalizer = torch.logaddexp(normalizer, more_logits.logsumexp(-1))
    return LogProbabilities(gold - normalizer, mean - normalizer)
