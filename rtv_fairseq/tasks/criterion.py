"""fairseq's label-smoothed cross-entropy, computed at the scored positions alone."""

from typing import Any

from fairseq.criterions.label_smoothed_cross_entropy import LabelSmoothedCrossEntropyCriterion
from torch import Tensor

from rtv_fairseq.network.precision import mixed_precision
from rtv_fairseq.training.loss import log_probabilities


class ScoredPositionsCriterion(LabelSmoothedCrossEntropyCriterion):
    """For stock Transformers, and for models with a `log_probabilities` method."""

    def forward(
        self, model: Any, sample: dict[str, Any], reduce: bool = True
    ) -> tuple[Tensor, int, dict[str, Any]]:
        target = sample["target"]
        with mixed_precision(target.device, self.task.cfg.rtv_precision == "auto"):
            output = model(**sample["net_input"], features_only=True)
            if hasattr(model, "log_probabilities"):
                scores = model.log_probabilities(output, sample)
            else:
                scored = target != self.padding_idx
                weight = model.decoder.output_projection.weight
                scores = log_probabilities(output[0][scored], weight, target[scored])
        loss, nll = scores.losses(self.eps, len(self.task.target_dictionary))
        size = len(target) if self.sentence_avg else sample["ntokens"]
        log = {
            "loss": loss.detach(),
            "nll_loss": nll.detach(),
            "ntokens": sample["ntokens"],
            "nsentences": len(target),
            "sample_size": size,
        }
        return loss, size, log
