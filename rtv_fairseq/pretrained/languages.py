"""From the language codes that users type to each family's tags and prompts."""

import re
from collections.abc import Sequence

import langcodes

from rtv_fairseq.engines.pretrained.engine import Framing
from rtv_fairseq.errors import RtvError
from rtv_fairseq.text.words import base_language

Languages = tuple[str | None, str | None]  # as the user gave them

_TAGS = {
    "marian": r">>(.+)<<",
    "m2m100": r"__(.+)__",
    "nllb": r"([a-z]{3}_[A-Z][a-z]{3})",
    "mbart": r"([a-z]{2})_[A-Z]{2}",
    "mbart50": r"([a-z]{2})_[A-Z]{2}",
    "t5": r"<2(.+)>",  # MADLAD's
}
_SAME_LANGUAGE = 9  # the distance that a region makes, and no other language does
_END = "</s>"


def standard_code(code: str) -> str:
    """`ja` for `jpn_Jpan`. Empty for what is no one language, such as OPUS-MT's `mul` and `gem`."""
    code = "ja" if code == "jap" else code  # as OPUS-MT has it
    if not langcodes.tag_is_valid(code.replace("_", "-")):
        return ""
    name = langcodes.get(code).language_name()
    return "" if name.endswith("languages") else str(langcodes.standardize_tag(code, macro=True))


def _tag(name: str, family: str, tokens: Sequence[str], language: str) -> list[str]:
    """The token for a language; none if the model has no such tokens at all."""
    found = [m for token in tokens if (m := re.fullmatch(_TAGS.get(family, "(?!)"), token))]
    tags = {code: m[0] for m in reversed(found) if (code := standard_code(m[1]))}
    if not tags:
        return []
    if best := langcodes.closest_supported_match(language, list(tags), _SAME_LANGUAGE):
        return [tags[best]]
    raise RtvError(
        f"{name} does not have the language {language}. It has {' '.join(sorted(tags))}."
    )


def _pair(name: str, pairs: Sequence[Sequence[str]], given: Languages) -> tuple[str, str]:
    def suits(own: str, code: str | None) -> bool:
        return not (own and code) or base_language(own) == base_language(code or "")

    possible = [pair for pair in pairs or [("", "")] if all(map(suits, pair, given))]
    if not possible:
        has = ", ".join(" to ".join(code or "any" for code in pair) for pair in pairs)
        raise RtvError(f"{name} translates {has} only.")
    chosen = []
    for side, flag in enumerate(("-s", "-t")):
        own = {pair[side] for pair in possible}
        if not (code := given[side] or (own.pop() if len(own) == 1 else "")):
            raise RtvError(
                f"{name} has several languages. Name yours with {flag}, as in {flag} de."
            )
        chosen.append(code)
    return chosen[0], chosen[1]


def framing_for(
    name: str, family: str, pairs: Sequence[Sequence[str]], tokens: Sequence[str], given: Languages
) -> Framing:
    """`tokens` are the model's special ones."""
    source, target = _pair(name, pairs, given)
    if family == "fairseq":  # its languages may have any names, and CTranslate2 adds its end
        return Framing(source, target, after=())
    if unknown := [code for code in (source, target) if not standard_code(code)]:
        raise RtvError(f"{unknown[0]} is not the code of a language, such as ja or pt-BR.")
    source, target = standard_code(source), standard_code(target)
    target_tag = _tag(name, family, tokens, target)
    if family == "t5" and not target_tag:
        names = (langcodes.get(code).language_name() for code in (source, target))
        return Framing(source, target, "translate {} to {}: ".format(*names))
    if family in ("marian", "t5"):
        return Framing(source, target, before=target_tag)
    source_tag = _tag(name, family, tokens, source)
    if family == "mbart":
        return Framing(source, target, after=[_END, *source_tag], start=target_tag)
    return Framing(source, target, before=source_tag, opening=target_tag)
