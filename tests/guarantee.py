"""The guarantee, checked without any of the product's code."""

import json

import pytest
from toy import SHARED

# Sentences of our own, of the kinds that break constrained decoders.
AWKWARD = [
    ("猫、犬", []),
    ("", []),
    ("", ["east gate"]),
    ("山、川", ["half‐open valve", "37℃", "5 m³", "ＲＮＡ"]),
    ("海", ["𩸽", "γ ray", "Hōryū-ji"]),
    ("森、雪", ["<unk>", "</s>", "<s>", "<pad>", "<del>", "x▁y", "<0x0A>", "▁"]),
    ("寺、橋", ["C#", "g(y)", "a\\d", "AT&T", '"quoted"', "<i>", "@@"]),
    ("猫、犬、鳥", ["cat", "cat food", "cat"]),
    ("雨\u2028雪\u3000馬", ["a\u2028b", "c\x85d", "two  spaces", "no\u00a0break", "e\u0301"]),
    ("鳥", [" ".join(["very"] * 150)]),
    ("馬、山", [f"item {n}" for n in range(27)]),
]


def shared_cases():
    path = SHARED / "cases" / "awkward-terms.jsonl"
    if not path.exists():
        pytest.skip("the shared cases are not here")
    records = [json.loads(line) for line in path.read_bytes().splitlines()]
    return [(record["source"], record["terms"]) for record in records]


def _places(output, term, whole_words):
    starts = [i for i in range(len(output)) if output.startswith(term, i)]
    spans = [(i, i + len(term)) for i in starts]
    if not whole_words:
        return spans
    return [
        (a, b) for a, b in spans if not (output[a - 1 : a].isalnum() or output[b : b + 1].isalnum())
    ]


def _fits(options, taken):
    if not options:
        return True
    return any(
        _fits(options[1:], [*taken, (a, b)])
        for a, b in options[0]
        if all(b <= c or d <= a for c, d in taken)
    )


def assert_guarantee(source, terms, output, whole_words=True):
    """Each listed term is there as typed, as whole words, in a place of its own."""
    options = sorted((_places(output, term, whole_words) for term in terms), key=len)
    assert _fits(options, []), (terms, output)
    assert "\n" not in output
    for symbol in ("<unk>", "<s>", "</s>", "<pad>", "<del>", "▁", "⁇"):
        assert output.count(symbol) <= (source + "".join(terms)).count(symbol), output
    if not source and not terms:
        assert output == ""


def assert_all(cases, outputs, whole_words=True):
    for (source, terms), output in zip(cases, outputs, strict=True):
        assert_guarantee(source, terms, output, whole_words)
