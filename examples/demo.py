"""A few sentences through the bundled model, each with and without its terms."""

from rtv_fairseq import Translator

EXAMPLES = [
    ("本堂は火災で失われたが、江戸時代に再建された。", ["Main Sanctuary", "Tokugawa era"]),
    ("庭の池には、毎年秋になると多くの観光客が訪れる。", ["sightseers", "garden pond"]),
    ("彼は若い頃に京都で茶の湯を学んだ。", ["chanoyu", "Kyōto"]),
    ("熱交換器の効率を測った。", ["heat exchanger", "efficiency"]),
]


def main() -> None:
    translator = Translator()
    for source, terms in EXAMPLES:
        free, restricted = translator.translate([source, source], terms=[[], terms])
        print(f"{source}\n  no terms:   {free}\n  terms:      {' | '.join(terms)}")
        print(f"  with terms: {restricted}\n")


if __name__ == "__main__":
    main()
