"""Dev BLEU with each of the search's constants at half and at twice its value.

`rtv tune` does not fit these. A row that gains over 0.3 is a reason to change one.
"""

from argparse import ArgumentParser
from importlib import import_module
from unittest import mock

import sacrebleu

from rtv_fairseq import Translator
from rtv_fairseq.terms.term_file import read_terms
from rtv_fairseq.text.files import read_lines

CONSTANTS = {
    "engines.term_aware.coverage": ["_USES_A_LINK", "_LEAST_EXPECTED"],
    "engines.term_aware.form_choice": ["_MARGIN"],
    "engines.term_aware.hypotheses": ["_ORDER_WEIGHT"],
    "engines.term_aware.shortlist": ["_MOST_TRANSLATIONS", "_LEAST_SHARE"],
    "engines.pretrained.search": ["_LEAST_BEAM", "_LIKENESS_BONUS"],
    "engines.word_alignment": ["_WORD_FLOOR", "_PIECE_FLOOR", "_LINK_WEIGHT"],
}
_LINES_A_PARAGRAPH = 4  # so that the assignment of terms to sentences counts too


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("prefix", help="PREFIX.ja and PREFIX.en")
    parser.add_argument("terms", help="their term file")
    parser.add_argument("--model")
    args = parser.parse_args()
    sources, references = read_lines(f"{args.prefix}.ja"), read_lines(f"{args.prefix}.en")
    terms = read_terms(args.terms, len(sources), args.prefix)
    groups = [slice(i, i + _LINES_A_PARAGRAPH) for i in range(0, len(sources), _LINES_A_PARAGRAPH)]

    def bleu() -> float:
        paragraphs = ["".join(sources[group]) for group in groups]
        outputs = Translator(args.model).translate(paragraphs, [sum(terms[g], []) for g in groups])
        return sacrebleu.corpus_bleu(outputs, [[" ".join(references[g]) for g in groups]]).score

    print(f"BLEU as it is: {(own := bleu()):.2f}\n\n| constant | halved | doubled |")
    print("| --- | --- | --- |")
    for name, constants in CONSTANTS.items():
        module = import_module(f"rtv_fairseq.{name}")
        for constant in constants:
            value, gains = getattr(module, constant), []
            for factor in (0.5, 2):
                with mock.patch.object(module, constant, type(value)(value * factor)):
                    gains.append(f"{bleu() - own:+.2f} |")
            print(f"| {name}.{constant} |", *gains)


if __name__ == "__main__":
    main()
