"""`rtv check` on a human translation: with errors of each kind planted in it, and untouched.

The glossary is made from the text: nouns that the references nearly always translate alike.
"""

import random
import re
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable

from rtv_fairseq.checks.checker import Checker
from rtv_fairseq.checks.finding import KINDS
from rtv_fairseq.documents.glossary_terms import GlossaryTerms
from rtv_fairseq.engines.request import Request
from rtv_fairseq.glossary.entry import Entry
from rtv_fairseq.glossary.matching import Glossary
from rtv_fairseq.glossary.status import FORBIDDEN
from rtv_fairseq.text.english import dictionary_forms
from rtv_fairseq.text.files import read_lines
from rtv_fairseq.text.words import morphemes

_LEAST_LINES, _LEAST_AGREEMENT, _MOST_PLANTED = 8, 0.95, 200
_FORBIDDEN = "gizmo"

Pair = tuple[str, str]


def glossary_of(pairs: list[Pair]) -> dict[str, str]:
    together, sources, targets = Counter(), Counter(), Counter()
    for source, target in pairs:
        nouns = {source[slice(*m.span)] for m in morphemes(source) if m.subclass == "一般"}
        nouns = {noun for noun in nouns if len(noun) > 1 and not noun.isascii()}
        words = {(dictionary_forms(w) or [w])[0] for w in re.findall("[a-z]{4,}", target.lower())}
        sources.update(nouns), targets.update(words)
        together.update((noun, word) for noun in nouns for word in words)
    return {
        noun: word
        for (noun, word), count in together.most_common()[::-1]
        if count >= max(_LEAST_LINES, _LEAST_AGREEMENT * sources[noun], 0.7 * targets[word])
    }


def planters(glossary: dict[str, str], rng: random.Random) -> dict[str, Callable[..., Pair | None]]:
    """By kind, from a pair to one with that error; None where it has no place for one.

    Manuals have few units, addresses, placeholders or tags, so those are put on both sides first.
    """

    def on_term(change: Callable[[str], str]) -> Callable[..., Pair | None]:
        def plant(source: str, target: str) -> Pair | None:
            nouns = {source[slice(*m.span)] for m in morphemes(source)} & glossary.keys()
            for noun in sorted(nouns):
                planted = re.sub(rf"(?i)\b{glossary[noun]}s?\b", lambda m: change(m[0]), target)
                return (source, planted) if planted != target else None
            return None

        return plant

    def inserted(texts: list[str], wrong: Callable[[str], str]) -> Callable[..., Pair | None]:
        def plant(source: str, target: str) -> Pair | None:
            text, way = rng.choice(texts), rng.randrange(3)
            own, other = [(text, ""), (text, wrong(text)), ("", text)][
                way % (2 if text[0].isdigit() else 3)
            ]
            other = other or (text.partition(" ")[0] if text[0].isdigit() else "")
            return f"{source} {own}", f"{target} {other}"

        return plant

    def number(source: str, target: str) -> Pair | None:
        shared = sorted(set(re.findall(r"\d+", source)) & set(re.findall(r"\d+", target)))
        if not shared:
            return (source, f"{target} {rng.randint(2, 999)}") if rng.random() < 0.03 else None
        wrong = rng.choice([str(int(old := rng.choice(shared)) + rng.randint(2, 9)), ""])
        return source, re.sub(rf"(?<!\d){old}(?!\d)", wrong, target)

    def negation(source: str, target: str) -> Pair | None:
        if len(re.findall(r"(?i)not\b|n't|\bno\b", target)) == 1 and "not only" not in target:
            return source, re.sub(r"(?i)(?<=can)not|n't|\bnot? ", "", target)
        planted = re.sub(r"\b(is|are|can|will)\b", r"\1 not", target, count=1)
        return (source, planted) if planted != target and rng.random() < 0.15 else None

    def short(source: str, target: str) -> Pair | None:
        words = target.split()
        return (source, " ".join(words[: len(words) // 4])) if len(words) >= 12 else None

    return {
        "missing-term": on_term(lambda word: rng.choice(["thing", f"{word}kin"])),
        "forbidden-term": on_term(lambda word: f"{word} {_FORBIDDEN}{rng.choice(['', 's'])}"),
        "repeated-term": on_term(lambda word: f"{word} {word}"),
        "number": number,
        "unit": inserted(["450 mm", "0.75 MPa", "16 GB", "35 kg"], lambda t: t[:-2] + t[-1]),
        "address": inserted(
            ["https://example.org/a_b", "it@example.org", "/etc/app/rc"], lambda t: t + "x"
        ),
        "placeholder": inserted(["%s", "{0}", "${name}", "%1$d"], lambda _: "{9}"),
        "tag": inserted(
            ["<br/>", '<a href="#top">top</a>'], lambda t: t.replace("a>", "b>").replace("br", "hr")
        ),
        "negation": negation,
        "empty": lambda source, _: (source, ""),
        "untranslated": lambda source, _: (
            (source, source) if re.search("[ぁ-鿿]", source) else None
        ),
        "short": short,
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("prefix", help="PREFIX.ja and PREFIX.en")
    parser.add_argument(
        "--show", action="store_true", help="print the untouched lines with findings"
    )
    args = parser.parse_args()
    pairs = list(zip(read_lines(f"{args.prefix}.ja"), read_lines(f"{args.prefix}.en"), strict=True))
    words, terms, rng = (
        glossary_of(pairs),
        GlossaryTerms("ja", "en", lenient=True),
        random.Random(1),
    )
    entries = [Entry(*pair) for pair in words.items()]
    glossary = Glossary(entries + [Entry(noun, _FORBIDDEN, FORBIDDEN) for noun in words], "ja")

    def findings(check: Checker, source: str, target: str, line: int) -> dict[str, str]:
        (matches,) = terms.find(glossary, [request := Request(source)], [""])
        return {
            f.kind: f.message for f in check(terms.added(request, matches), target, line).findings
        }

    check, start = Checker("ja", "en"), time.perf_counter()
    untouched = [findings(check, *pair, line) for line, pair in enumerate(pairs, 1)]
    seconds = time.perf_counter() - start
    clean = [pair for pair, found in zip(pairs, untouched, strict=True) if not found]
    plant = planters(words, rng) | {
        "inconsistent": lambda source, target: (source, f"Now {target}")
    }
    print(f"{len(words)} entries. {seconds / len(pairs) * 100_000:.0f} s for 100,000 such lines.\n")
    print("| kind | planted | found | untouched lines flagged |\n| --- | --- | --- | --- |")
    for kind in KINDS:
        planted = list(filter(None, (plant[kind](*pair) for pair in rng.sample(clean, len(clean)))))
        own = check if kind == "inconsistent" else Checker("ja", "en", remembers=False)
        missed = [pair for pair in planted[:_MOST_PLANTED] if kind not in findings(own, *pair, 0)]
        count, flagged = min(len(planted), _MOST_PLANTED), sum(kind in found for found in untouched)
        print(f"| {kind} | {count} | {1 - len(missed) / count:.1%} | {flagged / len(pairs):.2%} |")
        for pair in missed[:8] if args.show else ():
            print("  missed:", *pair)
    print(f"| any | | | {1 - len(clean) / len(pairs):.2%} |")
    for pair, found in zip(pairs, untouched, strict=True):
        if found and args.show:
            print(found, *pair)


if __name__ == "__main__":
    main()
