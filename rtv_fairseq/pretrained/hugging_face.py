"""Converting a Hugging Face model. No code of its own is run, and only safetensors are read."""

import json
import shutil
from pathlib import Path
from typing import Any

from rtv_fairseq.errors import RtvError
from rtv_fairseq.pretrained.folder import Converted, write_manifest
from rtv_fairseq.pretrained.languages import standard_code

_MODEL_TYPES = ("marian", "m2m_100", "mbart", "t5", "mt5")
_T5_POSITIONS = 512  # it has no limit, but was trained on no more


def _family(model_type: str, tokenizer: Any) -> str:
    kind = type(tokenizer).__name__
    if model_type == "m2m_100":
        return "nllb" if "Nllb" in kind else "m2m100"
    return "mbart50" if "MBart50" in kind else model_type.replace("mt5", "t5")


def _pairs(family: str, config: dict[str, Any], tokenizer: Any) -> list[list[str]]:
    if family == "marian":
        return [
            [standard_code(code or "") for code in (tokenizer.source_lang, tokenizer.target_lang)]
        ]
    # The first T5 knows only the tasks that it lists. Its successors list the same, and know more.
    tasks = config.get("task_specific_params") or ()
    is_the_first = "gated" not in config.get("feed_forward_proj", "")
    return [t.split("_")[1::2] for t in tasks if is_the_first and t.startswith("translation_")]


def _save_tokenizers(tokenizer: Any, source: Path, folder: Path) -> list[str]:
    if backend := getattr(tokenizer, "backend_tokenizer", None):
        backend.save(str(folder / "tokenizer.json"))
        return ["tokenizer.json"] * 2
    is_marian = (source / "source.spm").exists()
    names = ["source.spm", "target.spm"] if is_marian else ["sentencepiece.bpe.model"] * 2
    for name in names:
        shutil.copyfile(source / name, folder / name)
    return names


def read_config(source: Path, name: str) -> dict[str, Any]:
    try:
        config: dict[str, Any] = json.loads((source / "config.json").read_bytes())
        model_type = config["model_type"]
    except (OSError, ValueError, LookupError, TypeError):
        raise RtvError(f"{name} has no config.json that names a model_type.") from None
    if model_type not in _MODEL_TYPES:
        raise RtvError(f"{name} is a {model_type} model, not Marian, M2M100, NLLB, mBART or T5.")
    return config


def convert(source: Path, name: str, folder: Path, exact: bool) -> None:
    """Fill `folder` from the files in `source`."""
    config = read_config(source, name)
    if not any(source.glob("model*.safetensors")):
        raise RtvError(
            f"{name} has no model.safetensors, and pickled weights are not read. If you trust it, "
            "load it in transformers and give the folder that `save_pretrained` makes."
        )
    import transformers
    from ctranslate2.converters import TransformersConverter

    class Converter(TransformersConverter):
        def load_model(self, model_class: Any, path: str, **options: Any) -> Any:
            safely = {"use_safetensors": True, "local_files_only": True, "dtype": "float32"}
            return model_class.from_pretrained(path, **options | safely)

        def load_tokenizer(self, *_: Any, **__: Any) -> Any:
            return tokenizer

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
            source, local_files_only=True, trust_remote_code=False
        )
        if tags := getattr(tokenizer, "lang_token_to_id", None):  # M2M100 may not list its own
            vocabulary = tokenizer.get_vocab() | tags
            tokenizer.get_vocab = lambda: vocabulary
        Converter(str(source)).convert(str(folder), None, None if exact else "int8", force=True)
        tokenizers = _save_tokenizers(tokenizer, source, folder)
    except Exception as error:  # these libraries have no common kind of error
        cause = str(error).strip().partition("\n")[0]
        raise RtvError(f"Cannot convert {name}: {cause}") from None
    family = _family(config["model_type"], tokenizer)
    if family.startswith("mbart"):  # CTranslate2 tells the two kinds by a setting that most lack
        own = json.loads((folder / "config.json").read_bytes())
        own["decoder_start_token"] = None if family == "mbart" else tokenizer.eos_token
        own["bos_token"] = own["bos_token"] or "<s>"
        (folder / "config.json").write_text(json.dumps(own))
    longest = config.get("max_position_embeddings", _T5_POSITIONS)
    write_manifest(
        folder, Converted(family, tokenizers, longest, _pairs(family, config, tokenizer))
    )
