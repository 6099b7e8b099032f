"""How many lines lose a number that source and reference share, or gain one that neither has.

Numbers are read here by rules of its own, so that a fault in the product's cannot hide itself.
"""

import re
import unicodedata
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal

import japanera
import kanjize

from rtv_fairseq import Translator
from rtv_fairseq.text.files import read_lines

_DIGITS = r"\d+(?:,\d{3})*(?:\.\d+)?"
_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty"""
_RANKS = """zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_MONTHS = "- january february march april may june july august september october november december"
_TENS = "- - twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {
    **{word: n for row in (_SMALL, _RANKS, _MONTHS) for n, word in enumerate(row.split())},
    **{word: 10 * n for n, word in enumerate(_TENS.split())},
    "once": 1,
    "twice": 2,
}
_SCALES = {"": 1, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_ERAS = {era.kanji: era.since.year for era in japanera.ERA_DATA_GENERAL}
_NUMERAL = re.compile(
    r"(?:[\d〇一二三四五六七八九十百千万億兆]|(?<=\d)[,.](?=\d)| (?=[万億兆]))+|元(?=年)"
)


def _amount(digits: str) -> Decimal:
    return Decimal(digits.replace(",", ""))


def in_digits(text: str) -> set[Decimal]:
    return set(map(_amount, re.findall(_DIGITS, unicodedata.normalize("NFKC", text))))


def _scaled(english: str) -> list[tuple[Decimal, Decimal]]:
    """Each number in digits, alone and with any "million" after it."""
    found = re.findall(rf"({_DIGITS}) ?({'|'.join(filter(None, _SCALES))}|)", english)
    return [(_amount(digits), _amount(digits) * _SCALES[scale]) for digits, scale in found]


def in_english(text: str) -> set[Decimal]:
    words = {Decimal(_WORDS[w]) for w in re.findall("[a-z]+", text.lower()) if w in _WORDS}
    return in_digits(text) | words | {value for _, value in _scaled(text)}


def conversions(japanese: str) -> Iterator[tuple[set[Decimal], Decimal]]:
    """The digits of each numeral, with its value, and with the year if it is one of an era."""
    text = unicodedata.normalize("NFKC", japanese)
    for numeral in _NUMERAL.finditer(text):
        with suppress(ValueError):
            value = kanjize.kanji2number(re.sub("[, ]", "", numeral[0].replace("元", "一")))
            after = text[numeral.end() : numeral.end() + 1]
            yield in_digits(numeral[0]), Decimal(10 * value if after == "割" else value)
            eras = re.findall("|".join(_ERAS), text[: numeral.start()])
            if eras and after == "年" and value < 100:
                yield in_digits(numeral[0]), Decimal(_ERAS[eras[-1]] + value - 1)


def lacks_the_digits(source: str, reference: str, output: str) -> bool:
    return bool(in_digits(source) & in_digits(reference) - in_english(output))


def loses(source: str, reference: str, output: str) -> bool:
    """平成18年 is kept by "2006", and 1億 by "100 million"."""
    kept = in_english(output)
    converted = (digits for digits, value in conversions(source) if value in kept)
    return bool(in_digits(source) & in_digits(reference) - kept.union(*converted))


def gains(source: str, reference: str, output: str) -> bool:
    known = in_digits(source) | in_english(reference) | {value for _, value in conversions(source)}
    written = _scaled(unicodedata.normalize("NFKC", output))
    return any(alone not in known and scaled not in known for alone, scaled in written)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("prefixes", nargs="+", metavar="PREFIX", help="PREFIX.ja and PREFIX.en")
    parser.add_argument("--model")
    parser.add_argument("--show", action="store_true", help="print the lines at fault")
    args = parser.parse_args()
    translator = Translator(args.model)
    print("| text | lines | share a number | lose it | lose or convert it | gain one |")
    print("| --- " * 6 + "|")
    for prefix in args.prefixes:
        sources, references = read_lines(f"{prefix}.ja"), read_lines(f"{prefix}.en")
        rows = list(zip(sources, references, translator.translate(sources), strict=True))
        sharing = sum(bool(in_digits(source) & in_digits(ref)) for source, ref, _ in rows)
        lost, gained = ([row for row in rows if fault(*row)] for fault in (loses, gains))
        changed = sum(lacks_the_digits(*row) for row in rows)
        counts = len(rows), sharing, len(lost), changed, len(gained)
        print(f"| {prefix.rpartition('/')[2]} |", *(f"{count:,} |" for count in counts))
        for row in lost + gained if args.show else ():
            print(*row, sep="\n", end="\n\n")


if __name__ == "__main__":
    main()
