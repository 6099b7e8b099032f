"""How often a term that is shown in its dictionary form is written as the reference has it."""

import re
from argparse import ArgumentParser

import sacrebleu

from rtv_fairseq import Translator
from rtv_fairseq.assets import Assets
from rtv_fairseq.engines.engine import Engine, SearchOptions
from rtv_fairseq.engines.request import Request
from rtv_fairseq.models.loading import model_of
from rtv_fairseq.tasks.checkpoints import read_checkpoint
from rtv_fairseq.terms.term import Term
from rtv_fairseq.text import english
from rtv_fairseq.text.files import read_lines

_TERMS_A_LINE = 2


def listed(reference: str) -> dict[str, Term]:
    """Its longest words that have other forms, each with its term."""
    terms = {}
    for word in sorted(re.findall(r"(?<= )[a-z]{5,}\b", reference), key=len, reverse=True):
        forms = english.inflections(next(english.entries_for(word, False)))
        if word in forms and len(forms) > 1 and len(terms) < _TERMS_A_LINE:
            terms[word] = Term.of(forms)
    return terms


def engine_of(model: str | None, data: str | None) -> Engine:
    if not (model and data):
        return Translator(model).engine
    loaded = model_of(read_checkpoint(model), model, assets := Assets(data))
    return loaded.engine(assets, exact=False)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("prefixes", nargs="+", metavar="PREFIX", help="PREFIX.ja and PREFIX.en")
    parser.add_argument("--model", help="an exported model, or with --data a checkpoint")
    parser.add_argument("--data")
    args = parser.parse_args()
    engine = engine_of(args.model, args.data)
    print("| text | right forms | the same, never inflecting | BLEU |\n| --- | --- | --- | --- |")
    for prefix in args.prefixes:
        sources, references = read_lines(f"{prefix}.ja"), read_lines(f"{prefix}.en")
        wanted = list(map(listed, references))
        requests = [Request(s, list(w.values())) for s, w in zip(sources, wanted, strict=True)]
        results = engine.translate(requests, SearchOptions())
        right = [
            place is not None and result.text[slice(*place)] == word
            for words, result in zip(wanted, results, strict=True)
            for word, place in zip(words, result.places, strict=True)
        ]
        plain = sum(term.text == word for words in wanted for word, term in words.items())
        bleu = sacrebleu.corpus_bleu([result.text for result in results], [references]).score
        shares = f"{sum(right) / len(right):.3f} | {plain / len(right):.3f}"
        print(f"| {prefix.rpartition('/')[2]} | {shares} | {bleu:.2f} |")


if __name__ == "__main__":
    main()
