"""`--task restricted_translation`. Stock architectures train on it too, without terms."""

import json
import logging
import math
import os
from argparse import Namespace
from collections.abc import Callable, Sequence
from typing import Any

import torch
from fairseq import utils
from fairseq.models.transformer import TransformerModelBase
from fairseq.tasks import FairseqTask, register_task
from fairseq.tasks.translation import TranslationTask
from omegaconf import DictConfig
from torch import Tensor

from rtv_fairseq.assets import Assets
from rtv_fairseq.engines.engine import SearchOptions
from rtv_fairseq.errors import RtvError
from rtv_fairseq.scoring.corpus import tokenizer_for
from rtv_fairseq.tasks.config import RestrictedTranslationConfig
from rtv_fairseq.tasks.criterion import ScoredPositionsCriterion
from rtv_fairseq.tasks.data_folder import DataFolder
from rtv_fairseq.tasks.dataset import RestrictedDataset
from rtv_fairseq.tasks.dictionary import TextCodec, TextDictionary
from rtv_fairseq.tasks.finetuning import is_resuming, start_from, take_layers_from
from rtv_fairseq.tasks.generator import RestrictedGenerator, stock_engine
from rtv_fairseq.tasks.requests import Requests
from rtv_fairseq.tasks.validation_bleu import bleu_log, reduce_bleu
from rtv_fairseq.text.vocabulary import EOS
from rtv_fairseq.training.muon import mark_embeddings

logger = logging.getLogger(__name__)

Sample = dict[str, Any]


def _data_folder(cfg: RestrictedTranslationConfig) -> DataFolder:
    bpe = cfg._get_root().get("bpe") if isinstance(cfg, DictConfig) else None
    tokenizers = getattr(bpe, "sentencepiece_model", None), cfg.rtv_target_sentencepiece_model
    languages = cfg.source_lang, cfg.target_lang
    return DataFolder.open(
        utils.split_paths(cfg.data)[0], languages, list(filter(None, tokenizers))
    )


@register_task("restricted_translation", dataclass=RestrictedTranslationConfig)
class RestrictedTranslationTask(TranslationTask):
    cfg: RestrictedTranslationConfig

    def __init__(self, cfg: RestrictedTranslationConfig, src_dict: Any, tgt_dict: Any) -> None:
        super().__init__(cfg, src_dict, tgt_dict)
        self._data = _data_folder(cfg)
        self._requests = Requests(self._data, (src_dict, tgt_dict))
        self._model: Any = None
        self._computes_loss = False
        self._updates_an_epoch = 0

    @property
    def assets(self) -> Assets:
        """Our own models need them. For a stock data folder, this raises the error that says so."""
        return self._data.assets or Assets(self._data.path)

    def places_terms(self, model: Any) -> bool:
        """A stock Transformer keeps fairseq's search unless it is given terms."""
        has_terms = (self.cfg.rtv_file or self.cfg.constraints) and not self._computes_loss
        return hasattr(model, "network") or bool(has_terms)

    @classmethod
    def setup_task(cls, cfg: RestrictedTranslationConfig, **kwargs: Any) -> Any:
        cfg.source_lang, cfg.target_lang = _data_folder(cfg).languages
        for path in utils.split_paths(cfg.checkpoint_paths or ""):
            if path and not os.path.isfile(path):
                raise RtvError(f"There is no checkpoint {path}.")
        # Sent from rank to rank, a checkpoint would be refused by torch's safe loading.
        if isinstance(cfg, DictConfig) and "checkpoint" in (whole := cfg._get_root()):
            whole.checkpoint.load_checkpoint_on_all_dp_ranks = True
        return super().setup_task(cfg, **kwargs)

    @classmethod
    def load_dictionary(cls, filename: str) -> Any:
        return TextDictionary.load(filename)

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> Any:
        self._model = FairseqTask.build_model(self, cfg, from_checkpoint)
        mark_embeddings(self._model)
        starts = self.cfg.starting_model, self.cfg.rtv_layers_from
        if from_checkpoint or not any(starts) or is_resuming(self.cfg.save_dir):
            return self._model
        if all(starts):
            raise RtvError("Give --finetune-from-model or --rtv-layers-from, and not both.")
        if self.cfg.starting_model:
            start_from(self.cfg.starting_model, self._model)
        elif self.cfg.rtv_layers_from:
            take_layers_from(self.cfg.rtv_layers_from, self._model, self.assets)
        return self._model

    def build_criterion(self, cfg: Any, *args: Any, **kwargs: Any) -> Any:
        self._computes_loss = True
        stock = super().build_criterion(cfg, *args, **kwargs)
        plain = type(stock).__name__ in {
            "CrossEntropyCriterion",
            "LabelSmoothedCrossEntropyCriterion",
        } and not (getattr(stock, "report_accuracy", 0) or getattr(stock, "ignore_prefix_size", 0))
        if hasattr(self._model, "log_probabilities"):
            if not plain:
                raise RtvError(
                    "This model trains with --criterion label_smoothed_cross_entropy or "
                    "cross_entropy, without --report-accuracy and --ignore-prefix-size."
                )
        elif not plain or not isinstance(self._model, TransformerModelBase):
            return stock
        return ScoredPositionsCriterion(self, stock.sentence_avg, getattr(stock, "eps", 0.0))

    def load_dataset(self, split: str, epoch: int = 1, combine: bool = False, **_: Any) -> None:
        try:
            super().load_dataset(split, epoch, combine)
        except FileNotFoundError:
            raise RtvError(f"{self.cfg.data} has no split named {split!r}.") from None
        if self.cfg.language_model and self.places_terms(self._model):
            # fairseq would load it before it builds the generator, which refuses the other flags.
            raise RtvError("--lm-path is not supported by this model's search.")
        pairs, training = self.datasets[split], split == self.cfg.train_subset
        batcher = getattr(self._model, "batcher", None) if self._computes_loss else None
        self.datasets[split] = RestrictedDataset(pairs, split, batcher, self.cfg.seed, training)
        if not self._computes_loss or (self.cfg.eval_bleu and not training):
            oracle = self.cfg.rtv_order == "oracle"
            self._requests.load(split, pairs, self.cfg.rtv_file, self._computes_loss, oracle)

    def filter_indices_by_size(self, indices: Any, dataset: Any, *args: Any, **kwargs: Any) -> Any:
        if self.places_terms(self._model) and not self._computes_loss:
            return indices  # a long line is translated in parts
        return super().filter_indices_by_size(indices, dataset, *args, **kwargs)

    def get_batch_iterator(self, dataset: Any, *args: Any, **kwargs: Any) -> Any:
        # With any other value, fairseq-fixed drops the last sentences of a batch.
        kwargs["required_batch_size_multiple"] = 1
        iterator = super().get_batch_iterator(dataset, *args, **kwargs)
        if getattr(dataset, "training", False):
            self._updates_an_epoch = math.ceil(len(iterator) / self.cfg.planned_update_freq[0])
        return iterator

    def train_step(
        self, sample: Sample, model: Any, criterion: Any, optimizer: Any, update_num: int, **kw: Any
    ) -> Any:
        if hasattr(self._model, "prepare_update"):
            limits = self.cfg.planned_updates, self.cfg.planned_epochs * self._updates_an_epoch
            self._model.prepare_update(update_num, min(filter(None, limits), default=None))
        return super().train_step(sample, model, criterion, optimizer, update_num, **kw)

    def valid_step(self, sample: Sample, model: Any, criterion: Any) -> Any:
        loss, size, log = FairseqTask.valid_step(self, sample, model, criterion)
        if self.cfg.eval_bleu and sample["split"] in self._requests.by_split:
            args = Namespace(**json.loads(self.cfg.eval_bleu_args))
            results = self.inference_step(
                self.build_generator([self._model], args), [model], sample
            )
            codec = self._requests.target_codec
            outputs = [codec.text(result[0]["tokens"].tolist()) for result in results]
            references = [request.reference for request in self._requests.of(sample)]
            if self.cfg.eval_bleu_print_samples:
                logger.info("example: %s | reference: %s", outputs[0], references[0])
            language = self._data.languages[1]
            tokenize = "none" if self.cfg.eval_tokenized_bleu else tokenizer_for(language)
            log.update(bleu_log(outputs, references, tokenize))
        return loss, size, log

    def reduce_metrics(self, logging_outputs: Sequence[dict[str, Any]], criterion: Any) -> None:
        FairseqTask.reduce_metrics(self, logging_outputs, criterion)
        reduce_bleu(logging_outputs)

    def build_bpe(self, args: Any) -> TextCodec:
        if args is not None and self._data.assets:
            raise RtvError("Leave out --bpe: this task reads and writes finished text.")
        return self._requests.target_codec

    def build_tokenizer(self, args: Any) -> None:
        if args is not None:
            raise RtvError("Leave out --tokenizer: this task reads and writes finished text.")

    def build_generator(self, models: Sequence[Any], args: Any, **kwargs: Any) -> Any:
        if not self.places_terms(models[0]):
            return super().build_generator(models, args, **kwargs)
        if len(models) > 1:
            raise RtvError("Ensembles are not supported. Give one checkpoint as --path.")
        order = self.cfg.rtv_order and str(self.cfg.rtv_order)
        options = SearchOptions(order=order, allow_drop=self.cfg.rtv_allow_drop, seed=self.cfg.seed)
        exact, model = self.cfg.rtv_precision == "fp32", models[0]
        is_ours = hasattr(model, "network")
        engine = (
            model.engine(self.assets, exact) if is_ours else stock_engine(model, self._data, exact)
        )
        return RestrictedGenerator(engine, self._requests.target_codec, args, options)

    def get_interactive_tokens_and_lengths(
        self, lines: list[str], encode_fn: Callable[[str], str]
    ) -> tuple[list[Tensor], list[int]]:
        if self.cfg.rtv_order == "oracle":
            raise RtvError(
                "--rtv-order oracle needs a reference, and fairseq-interactive has none."
            )
        if self.cfg.rtv_file:
            raise RtvError("fairseq-interactive takes terms with --constraints, not --rtv-file.")
        codec = self._requests.source_codec
        encode = codec.ids if self.places_terms(self._model) else codec.piece_ids
        tokens = [torch.tensor([*encode(line), EOS]) for line in lines]
        return tokens, [len(line) for line in tokens]

    def build_dataset_for_inference(
        self, src_tokens: list[Tensor], src_lengths: list[int], constraints: Tensor | None = None
    ) -> Any:
        if self.places_terms(self._model):
            self._requests.check_typed(src_tokens, constraints)
        return super().build_dataset_for_inference(src_tokens, src_lengths, constraints)

    def inference_step(
        self,
        generator: Any,
        models: Sequence[Any],
        sample: Sample,
        prefix_tokens: Tensor | None = None,
        constraints: Tensor | None = None,
    ) -> Any:
        if not isinstance(generator, RestrictedGenerator):
            return super().inference_step(generator, models, sample, prefix_tokens, constraints)
        return generator.hypotheses(self._requests.of(sample, constraints))
