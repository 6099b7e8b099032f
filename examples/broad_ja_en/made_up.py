"""Pairs made from real ones by one change on both sides, so that the change is what they teach."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence

from rtv_fairseq.text import english
from rtv_fairseq.text.words import morphemes

Pair = tuple[str, str]

_LONGEST = 45  # characters of a source that is worth changing
# With a second clause, or one of these words, it is not certain what a negation would apply to.
_SEVERAL_CLAUSES = re.compile(
    r"(?i)[,;:]|\b(?:and|or|but|if|when|that|which|who|because|so|then|only|also|too|some\w*|still"
    r"|already|very|always|just|no|not|never|cannot|nothing|\w+n['’]t|i think)\b"
)
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|will|can|am)\b")
_POLITE_ENDINGS = {"ます。": "ません。", "ました。": "ませんでした。", "です。": "ではありません。"}
_REQUEST = re.compile("[てで](?:ください|下さい)。$|ます。$")
_NEGATIVE_STEMS = str.maketrans("うくぐすつぬぶむる", "わかがさたなばまら")
_PROHIBITIONS = ("ないでください。",) * 6 + (
    "ないで下さい。",
    "ないこと。",
    "ないようにしてください。",
)
_DETERMINER = re.compile(r"(?i)\b(?:an?|the|this|that|my|your|his|her|our|their|of) $")
_DO_NOT = re.compile(r"^(?:Please )?[Dd](?:on['’]t|o not)\b")


def with_do_not(pair: Pair) -> Pair:
    """〜ないでください in the words of a manual."""
    source, target = pair
    is_prohibition = re.search("ないで(?:ください|下さい)", source)
    return source, _DO_NOT.sub("Do not", target) if is_prohibition else target


def _negative_stem(base: str, written: str) -> str | None:
    """Of a verb, from its dictionary form and the stem that it has before て or ます."""
    if base.endswith("する"):
        return base[:-2] + "し"
    if written == base[:-1] and base.endswith("る"):
        return written
    return base[:-1] + base[-1].translate(_NEGATIVE_STEMS) if base[-1] < "ん" else None


def _prohibition(pair: Pair, rng: random.Random) -> Pair | None:
    source, target = pair
    command = target.removeprefix("Please ")
    verb, request = command.partition(" ")[0].lower(), _REQUEST.search(source)
    if not (request and english.is_a_verb(verb)) or _AUXILIARY.search(target):
        return None
    words = [word for word in morphemes(source) if word.word_class == "動詞"]
    verbs = [word for word in words if word.span[0] < request.start()]
    if len(verbs) != 1 or verbs[0].span[1] != request.start() or not verbs[0].base_form:
        return None
    (start, end), base = verbs[0].span, verbs[0].base_form
    stem = _negative_stem(base, source[start:end])
    if not stem or base in ("ある", "いる", "できる", "なる", "来る", "くる") or "は" in source:
        return None
    return source[:start] + stem + rng.choice(_PROHIBITIONS), f"Do not {verb}{command[len(verb) :]}"


def _denial(pair: Pair) -> Pair | None:
    source, target = pair
    auxiliaries = _AUXILIARY.findall(target)
    ending = next((ending for ending in _POLITE_ENDINGS if source.endswith(ending)), None)
    if len(auxiliaries) != 1 or not ending or source.endswith(("いです。", "のです。", "んです。")):
        return None
    negative = "cannot" if auxiliaries == ["can"] else f"{auxiliaries[0]} not"
    return source.removesuffix(ending) + _POLITE_ENDINGS[ending], _AUXILIARY.sub(negative, target)


def negated(pairs: Sequence[Pair], rng: random.Random) -> Iterator[Pair]:
    """Short statements and requests, turned into their opposites."""
    for pair in pairs:
        source, target = pair
        is_simple = len(source) <= _LONGEST and target.endswith(".") and "な" not in source[-6:]
        if is_simple and not _SEVERAL_CLAUSES.search(target):
            yield from filter(None, [_prohibition(pair, rng) or _denial(pair)])


def _noun_slots(pair: Pair, nouns: Mapping[str, str]) -> Iterator[tuple[Pair, Pair]]:
    """What is before and what is after each dictionary noun that stands alone on both sides."""
    source, target = pair
    words = morphemes(source)
    for i, ((start, end), _, subclass, _) in enumerate(words[:-1]):
        noun = source[start:end]
        is_alone = words[i + 1].word_class == "助詞" and (
            not i or words[i - 1].word_class != "名詞"
        )
        if subclass == "一般" and is_alone and noun in nouns and source.count(noun) == 1:
            parts = re.split(rf"(?<= ){re.escape(nouns[noun])}(?=[ .,?])", target)
            if len(parts) == 2 and _DETERMINER.search(parts[0]):
                yield (source[:start], parts[0]), (source[end:], parts[1])


def with_other_nouns(
    pairs: Sequence[Pair], dictionary: Sequence[Pair], rng: random.Random
) -> Iterator[Pair]:
    """Each of the dictionary's nouns in a sentence, in the place of another."""
    nouns = {
        source: target
        for source, target in dictionary
        if morphemes(source)[-1].word_class == "名詞" and english.is_a_noun_phrase(target)
    }
    short = [pair for pair in pairs if len(pair[0]) <= _LONGEST]
    slots = [slot for pair in short for slot in _noun_slots(pair, nouns)]
    for source, target in nouns.items() if slots else ():
        before, after = rng.choice(slots)
        opening = re.sub(r"\b([Aa])n? $", rf"\1{'n' * english.takes_an(target)} ", before[1])
        yield before[0] + source + after[0], opening + target + after[1]
