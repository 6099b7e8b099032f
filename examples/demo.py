"""A few sentences through the bundled model, each with and without its terms."""

from rtv_fairseq import Translator

EXAMPLES = [
    ("門は江戸時代に再建された。", ["Sanmon gate"]),
    ("この寺は室町時代に足利義満によって創建された。", ["Muromachi era", "Yoshimitsu Ashikaga"]),
    ("本堂は火災で失われたが、江戸時代に再建された。", ["reconstructed", "Main Hall"]),
    ("熱交換器の効率を測った。", ["heat exchanger", "efficiency"]),  # far from its training text
]


def main() -> None:
    translator = Translator()
    for source, terms in EXAMPLES:
        free, restricted = translator.translate([source, source], terms=[[], terms])
        print(f"{source}\n  no terms:   {free}\n  terms:      {' | '.join(terms)}")
        print(f"  with terms: {restricted}\n")


if __name__ == "__main__":
    main()
