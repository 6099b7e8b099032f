"""On Kyoto test: the bundled model, and rtv_transformer against its rivals at equal training."""

from benchmarks import stock_search
from benchmarks.workspace import PLAIN, TERM_LISTS, TestSet, Workspace
from rtv_fairseq import Translator
from rtv_fairseq.scoring.corpus import score_corpus
from rtv_fairseq.scoring.significance import paired_bootstrap

BEAM = 10
DEFAULT, WIDE = "rtv_transformer, default search", f"rtv_transformer, beam {BEAM}"


def print_scores(outputs: dict[str, list[str]], test: TestSet) -> None:
    print("| system | BLEU | consistency | RIBES | tau | length | repeated terms |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for name, lines in outputs.items():
        s = score_corpus(lines, test.references, test.terms)
        about_terms = (
            (f"{s.consistency:.3f}", f"{s.tau:.3f}", f"{s.repeated:.1%}")
            if any(test.terms)
            else "---"
        )
        cells = f"{s.bleu:.2f}", about_terms[0], f"{s.ribes:.3f}", about_terms[1], f"{s.length:.3f}"
        print(f"| {name} | {' | '.join(cells)} | {about_terms[2]} |")
    print()


def print_differences(
    outputs: dict[str, list[str]], pairs: list[tuple[str, str]], test: TestSet
) -> None:
    print("| system | against | BLEU difference | p |\n| --- | --- | --- | --- |")
    for ours, theirs in pairs:
        difference, p = paired_bootstrap(outputs[ours], outputs[theirs], test.references)
        print(f"| {ours} | {theirs} | {difference:+.2f} | {p:.3f} |")
    print()


def with_terms(space: Workspace, translator: Translator, terms: str) -> None:
    test = space.test_set("test", terms)
    leca, penalty = stock_search.translations(space, "leca", 10, terms)
    rivals = {
        f"LeCA, constrained beam 10 (lenpen {penalty})": leca,
        "recoversat, sorted order": Translator(space.recoversat()).translate(
            test.sources, test.terms
        ),
    }
    ours = {
        DEFAULT: translator.translate(test.sources, test.terms),
        WIDE: translator.translate(test.sources, test.terms, beam=BEAM),
    }
    others = {
        f"{DEFAULT}, {order} order": Translator(space.one_pass(), order=order).translate(
            test.sources, test.terms, references=test.references
        )
        for order in ("sorted", "oracle")
    }
    if terms == "dense":  # to tell the model's share of LeCA's result from its search's
        lines, penalty = stock_search.translations(space, "leca" + PLAIN, 5, terms)
        others[f"LeCA, plain beam 5 (lenpen {penalty})"] = lines
    print(f"## {terms.capitalize()} terms\n")
    print_scores({**rivals, **ours, **others}, test)
    print_differences({**rivals, **ours}, [(a, b) for a in ours for b in rivals], test)


def without_terms(space: Workspace, translator: Translator) -> None:
    test, outputs, pairs = space.test_set("test", None), {}, []
    for beam, name in ((1, DEFAULT), (5, "rtv_transformer, beam 5")):
        lines, penalty = stock_search.translations(space, "transformer", beam, None)
        plain = f"Transformer, beam {beam}" + (f" (lenpen {penalty})" if beam > 1 else "")
        outputs |= {plain: lines, name: translator.translate(test.sources, beam=beam)}
        pairs.append((name, plain))
    print("## No terms\n")
    print_scores(outputs, test)
    print_differences(outputs, pairs, test)


def the_bundled_model(space: Workspace) -> None:
    fast, exact = Translator(space.model), Translator(space.model, precision="fp32")
    print("## The bundled model\n")
    for terms in (*TERM_LISTS, None):
        test, name = space.test_set("test", terms), f"{terms or 'no'} terms"
        outputs = {
            f"{name}, default search": fast.translate(test.sources, test.terms),
            f"{name}, beam {BEAM}": fast.translate(test.sources, test.terms, beam=BEAM),
        }
        if terms == "dense":
            outputs[f"{name}, default search, fp32"] = exact.translate(test.sources, test.terms)
        print_scores(outputs, test)


def main() -> None:
    space = Workspace(Workspace.parser(__doc__).parse_args())
    the_bundled_model(space)
    translator = Translator(space.one_pass())
    for terms in TERM_LISTS:
        with_terms(space, translator, terms)
    without_terms(space, translator)


if __name__ == "__main__":
    main()
