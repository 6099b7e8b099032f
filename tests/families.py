"""An untrained model of each Hugging Face family, made with transformers' own classes."""

import io
import json

import sentencepiece as spm
import torch
import transformers

SENTENCES = [
    "The valve opens at 3.5 bar, and (item 12) closes again: X, Y or Z.",
    "Das Ventil öffnet bei 4.067 bar und schließt wieder; V oder W?",
    'Please check the quick brown fox jumps over 89% of the lazy dog\'s "cat-food"!',
    "translate English to German: 猫と犬が山と川を見た。",
]
_SIZES = {
    "d_model": 16,
    "encoder_layers": 1,
    "decoder_layers": 1,
    "max_position_embeddings": 128,
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 2,
    "encoder_ffn_dim": 32,
    "decoder_ffn_dim": 32,
    "init_std": 0.5,
}


def _pieces(path, **ids):
    model = io.BytesIO()
    spm.SentencePieceTrainer.train(
        sentence_iterator=iter(SENTENCES * 20),
        model_writer=model,
        vocab_size=150,
        hard_vocab_limit=False,
        character_coverage=1,
        minloglevel=2,
        **ids,
    )
    path.write_bytes(model.getvalue())
    processor = spm.SentencePieceProcessor(model_proto=model.getvalue())
    return processor.id_to_piece(list(range(len(processor))))


def _vocabulary(path, tokens):
    path.write_text(json.dumps({token: i for i, token in enumerate(tokens)}))
    return str(path)


def _marian(folder):
    pieces = _pieces(spm_file := folder / "pieces.spm")[3:]
    tokens = ["</s>", "<unk>", ">>deu<<", ">>jpn<<", *pieces, "<pad>"]
    files = str(spm_file), str(spm_file), _vocabulary(folder / "vocab.json", tokens)
    tokenizer = transformers.MarianTokenizer(*files, source_lang="en", target_lang="mul")
    pad = len(tokens) - 1
    ids = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0}
    config = transformers.MarianConfig(vocab_size=pad + 1, forced_eos_token_id=0, **ids, **_SIZES)
    model = transformers.MarianMTModel(config)
    model.model.shared.weight.data[pad] = 0  # as in Marian's own models
    return tokenizer, model


def _m2m100(folder):
    pieces = _pieces(spm_file := folder / "pieces.spm")[3:]
    vocabulary = _vocabulary(folder / "vocab.json", ["<s>", "<pad>", "</s>", "<unk>", *pieces])
    tokenizer = transformers.M2M100Tokenizer(vocabulary, str(spm_file))
    size = len(pieces) + 4 + len(tokenizer.lang_code_to_id) + tokenizer.num_madeup_words
    config = transformers.M2M100Config(vocab_size=size, **_SIZES)
    return tokenizer, transformers.M2M100ForConditionalGeneration(config)


def _of_sentencepiece(folder, tokenizer_class, model_class, **options):
    _pieces(folder / "sentencepiece.bpe.model", **options)
    tokenizer = tokenizer_class.from_pretrained(folder)
    if "Nllb" in tokenizer_class.__name__:
        tokenizer.add_tokens(["eng_Latn", "deu_Latn", "jpn_Jpan"], special_tokens=True)
    config = model_class.config_class(vocab_size=len(tokenizer), decoder_start_token_id=2, **_SIZES)
    config.normalize_before = True
    return tokenizer, model_class(config)


def _t5(folder):
    _pieces(folder / "spiece.model", pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
    tokenizer = transformers.T5Tokenizer.from_pretrained(folder)
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 2}
    config = transformers.T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0, **sizes)
    return tokenizer, transformers.T5ForConditionalGeneration(config)


def build(family, folder):
    """The model's folder."""
    torch.manual_seed(0)
    (parts := folder / "parts").mkdir()
    m2m, mbart = (
        transformers.M2M100ForConditionalGeneration,
        transformers.MBartForConditionalGeneration,
    )
    builders = {
        "marian": _marian,
        "m2m100": _m2m100,
        "nllb": lambda f: _of_sentencepiece(f, transformers.NllbTokenizer, m2m, model_type="bpe"),
        "mbart": lambda f: _of_sentencepiece(f, transformers.MBartTokenizer, mbart),
        "mbart50": lambda f: _of_sentencepiece(f, transformers.MBart50Tokenizer, mbart),
        "t5": _t5,
    }
    for part in builders[family](parts):
        part.save_pretrained(folder / family)
    return folder / family
