"""The task's flags, on top of all those of `--task translation`."""

from dataclasses import dataclass, field
from typing import Optional

from fairseq.dataclass import ChoiceEnum
from fairseq.tasks.translation import TranslationConfig
from omegaconf import II

from rtv_fairseq.engines.ordering import ORDERS


# fairseq finds a flag's type by the text of its annotation, and knows `Optional` alone.
@dataclass
class RestrictedTranslationConfig(TranslationConfig):
    rtv_file: Optional[str] = field(
        default=None, metadata={"help": "the terms for each sentence of --gen-subset"}
    )
    rtv_order: Optional[ChoiceEnum(list(ORDERS))] = field(  # type: ignore[valid-type]
        default=None,
        metadata={"help": "default: learned for rtv_transformer, sorted for recoversat"},
    )
    rtv_allow_drop: bool = field(
        default=False,
        metadata={"help": "as in the paper: cut terms past the K-th, and let DEL remove a term"},
    )
    rtv_precision: ChoiceEnum(["auto", "fp32"]) = field(  # type: ignore[valid-type]
        default="auto", metadata={"help": "auto is bf16 where the processor or GPU has it"}
    )
    rtv_layers_from: Optional[str] = field(
        default=None,
        metadata={"help": "start from an exported model with other vocabularies, or fewer layers"},
    )
    rtv_target_sentencepiece_model: Optional[str] = field(
        default=None,
        metadata={"help": "a stock Transformer's, if --sentencepiece-model is the source's alone"},
    )
    constraints: Optional[str] = II("generation.constraints")
    seed: int = II("common.seed")
    checkpoint_paths: Optional[str] = II("common_eval.path")
    starting_model: Optional[str] = II("checkpoint.finetune_from_model")
    save_dir: str = II("checkpoint.save_dir")
    language_model: Optional[str] = II("generation.lm_path")
    planned_updates: int = II("optimization.max_update")
    planned_epochs: int = II("optimization.max_epoch")
    planned_update_freq: list[int] = II("optimization.update_freq")
