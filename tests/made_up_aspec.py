"""The toy corpus in ASPEC's layout."""

from toy import ROOT, pairs, write

RUN = ROOT / "examples" / "aspec_ja_en" / "run.sh"
HYPHENATED = "sea\u2010bird"  # as in ASPEC's references and WAT's terms
TRAINING_PAIRS = 1200


def held_out(split):
    """Rows of Japanese, English and terms. Sentence 3 has no terms, and sentence 5 has twelve."""
    rows = [(ja, en, en.split()[:0:-2]) for ja, en in pairs(24, seed=len(split))]
    rows[1] = "海鳥、山", f"{HYPHENATED} mountain", [HYPHENATED]
    rows[2] = *rows[2][:2], []
    nouns = "cat dog bird horse mountain river sea forest temple bridge rain snow"
    rows[4] = "、".join("猫犬鳥馬山川海森寺橋雨雪"), nouns, nouns.split()[::-1]
    return rows


CASES = [(source, terms) for source, _, terms in held_out("test")]


def training_pairs():
    return pairs(TRAINING_PAIRS, seed=1)


def write_aspec(folder):
    for split in ("train", "dev", "test"):
        (folder / split).mkdir(parents=True)
    lines = [
        f"{1 - i / TRAINING_PAIRS:.6f} ||| A-{i} ||| {i % 5} ||| {ja}{date} ||| {en}"
        for i, (ja, en) in enumerate(training_pairs())
        for date in ["" if i % 7 else "［１９９８．４．１］"]
    ]
    third = TRAINING_PAIRS // 3
    for part in range(3):
        write(folder / "train" / f"train-{part + 1}.txt", lines[part * third :][:third])
    for split in ("dev", "test"):
        rows = held_out(split)
        numbered = [f"B-{i} ||| 0 ||| {ja} ||| {en}" for i, (ja, en, _) in enumerate(rows)]
        write(folder / split / f"{split}.txt", numbered)
        write(folder / f"{split}.dic.en", [line for row in rows for line in (*row[2], "")])
    return folder
