"""A negation on one side, with nothing on the other that could stand for it."""

import re
from collections.abc import Iterator

from rtv_fairseq.checks.finding import Finding
from rtv_fairseq.text.words import base_language, morphemes

# By language: what is plainly a negation, and what else a translation may use for one.
_WORDS = {
    "en": (
        r"\b(?:(?<!or )not|cannot|never|no|none|nothing|nobody|neither)\b(?! only|\.|\s?\d)"
        r"|n['’]t\b",
        r"\b(?:un(?!it|der|ion|iq|iver|load|lock|pack|do|install)|non|im(?=poss|mut|prop)|irre|ille"
        r"|in(?:activ|valid|compl|correct|consist|suffic|depend|direct|visib|eff|elig|compat|acc"
        r"|adequ|appropr|abil|finit)|dis(?:ab|al|reg)|de(?:act|sel)|mis(?:s|match))|less\b|free\b"
        r"|\b(?:whether|not only|without|except|exclud|prevent|avoid|fail|lack|prohibit|forbid"
        r"|instead|other than|rather than|hardly|empty|blank|absen|hidden|refus|omit|outside"
        r"|nowhere|regardless|irrespective|sorry)",
    ),
    "de": (
        r"\b(?:nicht|kein\w*|nie|niemals|nichts|niemand|weder)\b(?! nur)",
        r"\b(?:un(?!d\b|ter|s)|ohne|nur|außer|erst|verhinder|vermeid|fehl|verbot|deaktiv|in(?=akt))|los",
    ),
    "fr": (
        r"\b(?:ne|pas|jamais|aucun\w*|rien|ni)\b|\bn['’]",
        r"\b(?:sans|non|i[mn]\w{5}|dés|seul|sauf|évit|interd|échec)",
    ),
    "es": (
        r"\b(?:no|nunca|jamás|ning[uú]n\w*|nada|nadie|ni)\b",
        r"\b(?:sin|i[mn]\w{5}|des\w{4}|s[oó]lo|excepto|evit|prohib)",
    ),
    "zh": ("[不没沒别勿]", "[无無未非否禁免仅只]"),
    "ko": ("않|없|못|아니|[지하] 마", "안 |불|비|미|무|금지|만 "),
}
_PATTERNS = {code: [re.compile(p, re.IGNORECASE) for p in pair] for code, pair in _WORDS.items()}
_MAY_BE_JAPANESE = re.compile("な[いかくけしさ]|無[いかく]|ません|ず|ぬ|まい")
# These are built on a negative, and say "must", "only", "perhaps" or "regardless".
_JAPANESE_IDIOM = re.compile(
    "なければ(?:なり|なら|いけ)(?:ません|ない|ず)?|なくては(?:なり|なら|いけ)(?:ません|ない)|ないといけ(?:ません|ない)"
    "|かも[し知]れ(?:ません|ない)|しか.{0,30}?(?:ません|ない)|だけで[はも]?なく|のみならず|ではなく(?!な)|[かに]?(?:かか|関)わらず"
    "|に(?:すぎ|過ぎ|ほかなら|他なら)(?:ません|ない)|を問わず|ざるを[え得](?:ません|ない)|(?:すみ|申し訳あり|申し訳ござい)ません|ませんか|ないでしょうか"
    "|(?:かまい|構い|差し支えあり)ません|関係なく|違いない|[まもこ]なく"
)
_JAPANESE_MUST = re.compile("な(?:ければ|くては)(?:なり|なら|いけ)|ないといけ")
_JAPANESE_OTHER = re.compile(
    "[不無非未否欠]|禁止|以外|除[くき外い]|防[ぐぎ止]|回避|避け|失敗|困難|にくい|いいえ|なし|かどうか|空[白でのに]|範囲外"
)


def _negations(text: str, language: str) -> tuple[list[str], int] | None:
    """The plain negations, and how many other words could stand for one."""
    if language == "ja":
        plain, idioms = _JAPANESE_IDIOM.subn("、", text)
        words = morphemes(plain) if _MAY_BE_JAPANESE.search(plain) else []
        found = [
            plain[slice(*span)]
            for span, word_class, _, base in words
            if word_class in ("助動詞", "形容詞") and base in ("ない", "無い", "ん", "ぬ", "まい")
        ]
        # "Must" is built on a negative, but no translation of it has one.
        others = idioms - len(_JAPANESE_MUST.findall(text)) + len(_JAPANESE_OTHER.findall(plain))
        return found, others
    if language not in _PATTERNS:
        return None
    plainly, otherwise = _PATTERNS[language]
    found = [match[0] for match in plainly.finditer(text)]
    # French has two words for one negation.
    return found[::2] if language == "fr" else found, len(otherwise.findall(text))


def negation_findings(source: str, target: str, languages: tuple[str, str]) -> Iterator[Finding]:
    own, other = map(_negations, (source, target), map(base_language, languages))
    if not (own and other):
        return
    # A word such as "prevent" stands for a plain negation only if the other side lacks its like.
    plainly, otherwise = len(own[0]) - len(other[0]), own[1] - other[1]
    if plainly > max(-otherwise, 0):
        yield Finding(
            "negation", f"The source's negation ({', '.join(own[0])}) is lost.", (*own[0],)
        )
    elif -plainly > max(otherwise, 0):
        yield Finding("negation", f"A negation ({', '.join(other[0])}) is added.", (), (*other[0],))
