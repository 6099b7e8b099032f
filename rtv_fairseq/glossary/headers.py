"""What a column's heading says that it holds."""

import re

from rtv_fairseq.glossary.status import FORBIDDEN, PREFERRED
from rtv_fairseq.text.words import base_language, fold

SOURCE, TARGET, PLAIN, STATUS, FLAGS, CONCEPT = "source", "target", "plain", "status", "flags", "id"

_LANGUAGE_NAMES = {
    "ja": "japanese 日本語 和文 和名 日 和",
    "en": "english 英語 英文 英名 英訳 英",
    "zh": "chinese 中国語 中文",
    "ko": "korean 韓国語 한국어",
    "de": "german ドイツ語 deutsch",
    "fr": "french フランス語 français",
    "es": "spanish スペイン語 español",
    "it": "italian イタリア語 italiano",
    "pt": "portuguese ポルトガル語 português",
    "ru": "russian ロシア語 русский",
    "nl": "dutch",
    "pl": "polish",
    "cs": "czech",
    "sv": "swedish",
    "da": "danish",
    "fi": "finnish",
    "tr": "turkish",
    "ar": "arabic",
    "hi": "hindi",
    "th": "thai",
    "vi": "vietnamese",
    "uk": "ukrainian",
    "ro": "romanian",
    "hu": "hungarian",
    "el": "greek",
}
_LANGUAGES = {name: code for code, names in _LANGUAGE_NAMES.items() for name in names.split()}
_SOURCE_NAMES = {"source", "src", "original", "原文", "原語"}
_TARGET_NAMES = {"target", "tgt", "translation", "訳語", "訳文", "訳", "対訳", "翻訳"}
_PLAIN_NAMES = {"term", "terms", "word", "text", "language", "用語", "単語", "名称", "名", "表記"}
_QUALIFIER = re.compile(
    r"\(.*\)|(?<=^[a-z]{2})[-_][a-z]{2,4}$|(?<=\S)(?:用語|名称|表記)$|(?<=語)名$"
)
_ATTRIBUTES = {
    STATUS: r"(?:(?:term|usage|administrative|approval) ?)?status(?::.*)?"
    "|ステータス|状態|使用可否|可否|承認状[態況]",
    FORBIDDEN: r"(?:is )?(?:forbidden|deprecated|prohibited|banned|avoid|do not use)"
    r"(?: (?:terms?|translations?))?|(?:使用)?禁止(?:用?語|訳語?|表現)?|ng(?:訳語?|ワード)?",
    PREFERRED: "preferred|推奨|優先",
    FLAGS: "term info|flags",  # memoQ's and Weblate's
    CONCEPT: "cid|concept id",  # Phrase gives each synonym a row
}


def _words(cell: str) -> set[str]:
    """`{"japanese"}` for `Japanese term`, `Term (Japanese)` and `Japanese (Japan)`."""
    for text in (_QUALIFIER.sub("", fold(cell)), fold(cell)):
        if words := set(re.findall(r"[^\W_]+", text)) - _PLAIN_NAMES:
            return words
    return set()


def language_named(cell: str, *expected: str) -> str | None:
    """The code of the one language that it names. A code must be in the table, or `expected`."""
    known = {*_LANGUAGE_NAMES, *map(base_language, expected)}
    words = _words(cell) - _SOURCE_NAMES - _TARGET_NAMES
    codes = {_LANGUAGES.get(word) or base_language(word) for word in words}
    return codes.pop() if len(codes) == 1 and codes <= known else None


def role_named(cell: str) -> str | None:
    plain = fold(cell).replace("_", " ")
    if role := next((r for r, names in _ATTRIBUTES.items() if re.fullmatch(names, plain)), None):
        return role
    if not (words := _words(cell)):
        return PLAIN if plain in _PLAIN_NAMES else None
    return SOURCE if words <= _SOURCE_NAMES else TARGET if words <= _TARGET_NAMES else None
