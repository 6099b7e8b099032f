"""Whether a translation may be used, in the words of each kind of termbase."""

import functools
import re

from rtv_fairseq.text.words import fold

PREFERRED, ADMITTED, FORBIDDEN = "preferred", "admitted", "forbidden"

# In this order, since "not recommended" and 非推奨 have a word of the next kind in them.
_WORDS = {
    FORBIDDEN: "forbid|deprecat|supersed|obsolet|reject|prohibit|banned|blacklist|blocked|nonterm"
    "|avoid|incorrect|retired|(?:not|dont|dis)(?:recommend|allow|use|prefer)|^ng$|^[×✕✗]$"
    "|禁止|禁則|非推奨|不可|廃止|却下|不採用|使用しない|旧",
    ADMITTED: "admit|permit|allow|accept|provisional|propos|nonstandard|new|draft|pending|review"
    "|(?:un|not)(?:approved|processed)|candidate|suggest|alternat|synonym|variant"
    "|許容|使用可|^可$|未承認|未確認|未定|暫定|仮|候補|保留|新規|検討|確認中|承認待ち|提案|△",
    PREFERRED: "prefer|approv|recommend|standard|legal|regulated|official|final|validated|verified"
    "|confirmed|active|current|^ok$|^use$|承認|推奨|確定|採用|標準|優先|正式|確認済|有効|[○〇◎]",
}
_TRUE = {
    "true",
    "yes",
    "y",
    "1",
    "x",
    "wahr",
    "vrai",
    "verdadero",
    "はい",
    "○",
    "〇",
    "✓",
    "✔",
    "×",
    "禁止",
}
_FALSE = {"", "false", "no", "n", "0", "-", "falsch", "faux", "falso", "いいえ", "なし"}


@functools.lru_cache(maxsize=1 << 10)
def status_of(label: str) -> str | None:
    """None for a word that is not known."""
    squeezed = re.sub(r"[-\s_'’]", "", fold(label))
    if not squeezed:
        return ADMITTED
    return next((status for status, words in _WORDS.items() if re.search(words, squeezed)), None)


def truth_of(cell: str) -> bool | None:
    """None for a cell that is neither."""
    return True if (folded := fold(cell)) in _TRUE else False if folded in _FALSE else None


def strictest(statuses: list[str]) -> str:
    return next((status for status in (FORBIDDEN, PREFERRED) if status in statuses), ADMITTED)
