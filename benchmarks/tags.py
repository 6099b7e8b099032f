"""Sentences with a pair of tags round a term, a number or a noun phrase, against the same without.

Also the time of a document of each format, against that of its plain text.
"""

import random
import re
import tempfile
import zipfile
from argparse import ArgumentParser
from collections.abc import Iterator
from functools import partial
from itertools import cycle, groupby, islice, starmap
from pathlib import Path

import sacrebleu

from benchmarks.checks import glossary_of
from benchmarks.timing import medians, processor
from rtv_fairseq import Translator
from rtv_fairseq.protected.finder import Finder
from rtv_fairseq.text.files import read_lines
from rtv_fairseq.text.words import Span, morphemes

_OF_EACH_KIND, _SEGMENTS, _TAGGED_SHARE = 100, 10_000, 5
_NUMBER = re.compile(r"(?<![!-~])[0-9]+(?![!-~])")


def noun_phrases(source: str) -> Iterator[Span]:
    for is_noun, group in groupby(morphemes(source), lambda m: m.word_class == "名詞"):
        run = list(group)
        span = run[0].span[0], run[-1].span[1]
        is_before_a_particle = source[span[1] : span[1] + 1] in tuple("はがをにのでと")
        if is_noun and is_before_a_particle and re.fullmatch("[ァ-鿿]{2,}", source[slice(*span)]):
            yield span


def tagged(source: str, span: Span) -> str:
    return f"{source[: span[0]]}<b>{source[slice(*span)]}</b>{source[span[1] :]}"


def quality(pairs: list[tuple[str, str]], translator: Translator, show: bool) -> None:
    words, rng = glossary_of(pairs), random.Random(1)
    glossary, finder = translator.glossary(words), Finder("ja", "en")
    finders = {
        "number": lambda s: [found.span() for found in _NUMBER.finditer(s)],
        "term": lambda s: [match.place for match in glossary.find(s, finder.unbreakable)],
        "noun phrase": lambda s: [at for at in noun_phrases(s) if s[slice(*at)] not in words],
    }
    left, rows = [pair for pair in rng.sample(pairs, len(pairs)) if "<" not in pair[0]], []
    for kind, find in finders.items():
        chosen = list(islice((pair for pair in left if find(pair[0])), _OF_EACH_KIND))
        rows += [(kind, *pair, rng.choice(find(pair[0]))) for pair in chosen]
        left = [pair for pair in left if pair not in chosen]
    _, sources, references, spans = zip(*rows, strict=True)
    plain = translator.translate(sources, glossary=glossary)
    outputs = translator.translate(list(map(tagged, sources, spans)), glossary=glossary)
    bare = [re.sub("</?b>", "", output) for output in outputs]
    for label, lines in (("untagged", plain), ("tagged", bare)):
        print(f"BLEU, {label}: {sacrebleu.corpus_bleu(lines, [references]).score:.2f}")
    print(f"The same words in {sum(map(str.__eq__, plain, bare))} of {len(rows)} sentences.")
    right = dict.fromkeys(finders, 0)
    for (kind, source, _, span), output in zip(rows, outputs, strict=True):
        held, inside = source[slice(*span)], re.findall("<b>(.*)</b>", output)[0]
        if kind == "noun phrase":
            is_right = False
        elif kind == "term":
            is_right = bool(re.fullmatch(rf"(?i){words.get(held, held)[:-1]}\w*", inside))
        else:
            # A number is one term with its counter, and may be spelt out.
            found = finder.find(source)
            forms = (
                f
                for item in found
                if item.span[0] <= span[0] < item.span[1]
                for f in item.term.forms
            )
            is_right = inside.lower() in map(str.lower, forms)
        right[kind] += is_right
        if show and not is_right:
            print(kind, held, output, sep=" | ")
    for kind in ("number", "term"):
        print(f"{kind}: {right[kind]} of {sum(row[0] == kind for row in rows)} right, by rule.")


def speed(sources: list[str], translator: Translator, folder: Path) -> None:
    """One segment in five has a pair of tags, where it has a noun phrase."""
    lines = list(islice(cycle(s for s in sources if not re.search(r'[<>&*_|"\\]', s)), _SEGMENTS))
    marked = [
        tagged(line, span)
        if i % _TAGGED_SHARE == 0 and (span := next(noun_phrases(line), None))
        else line
        for i, line in enumerate(lines)
    ]
    units = "".join(f"<trans-unit><source>{line}</source></trans-unit>\n" for line in marked)
    units = units.replace("<b>", '<g id="1">').replace("</b>", "</g>")
    texts = {
        "txt": "\n".join(lines),
        "html": "".join(f"<p>{line}</p>\n" for line in marked),
        "md": re.sub("</?b>", "**", "\n\n".join(marked)),
        "xlf": f'<xliff version="1.2"><file><body>{units}</body></file></xliff>',
        "po": "".join(f'msgid "{line}"\nmsgstr ""\n\n' for line in marked),
        "srt": "".join(f"1\n00:00:01,000 --> 00:00:02,000\n{line}\n\n" for line in marked),
    }
    jobs = {}
    for suffix, text in texts.items():
        (path := folder / f"in.{suffix}").write_text(text, "utf-8")
        jobs[suffix] = partial(translator.translate_file, path, folder / "out")
    write_docx(path := folder / "in.docx", marked)
    jobs["docx"] = partial(translator.translate_file, path, folder / "out")
    seconds = medians(jobs, rounds=1)
    for suffix, taken in seconds.items():
        print(f"{suffix}: {taken:.1f} s, {taken / seconds['txt']:.2f} times plain text")


def write_docx(path: Path, lines: list[str]) -> None:
    def run(number: int, text: str) -> str:
        return f"<r><rPr>{'<b/>' * (number % 2)}</rPr><t>{text}</t></r>"

    runs = ("".join(starmap(run, enumerate(re.split("</?b>", line)))) for line in lines)
    main = '<Override PartName="/d.xml" ContentType="wordprocessingml.document.main+xml"/>'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", f"<Types>{main}</Types>")
        archive.writestr("d.xml", f"<document xmlns='w'><p>{'</p><p>'.join(runs)}</p></document>")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("prefix", help="PREFIX.ja and PREFIX.en")
    parser.add_argument("--show", action="store_true", help="print the lines that no rule passes")
    parser.add_argument("--speed", action="store_true")
    args = parser.parse_args()
    pairs = list(zip(read_lines(f"{args.prefix}.ja"), read_lines(f"{args.prefix}.en"), strict=True))
    if args.speed:
        print(processor())
        with tempfile.TemporaryDirectory() as folder:
            speed([source for source, _ in pairs], Translator(), Path(folder))
    else:
        quality(pairs, Translator(), args.show)


if __name__ == "__main__":
    main()
