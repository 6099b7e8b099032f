"""What the words after a Japanese number make of it."""

import functools

from rtv_fairseq.protected.values import (
    COUNT,
    DECADE,
    NTH_CENTURY,
    NTH_DAY,
    NTH_YEAR,
    ORDINAL,
    TIMES,
)

_PREFIXES = {
    "": "",
    "ミリ": "milli",
    "キロ": "kilo",
    "メガ": "mega",
    "ギガ": "giga",
    "テラ": "tera",
}
_PREFIXES |= {"センチ": "centi", "マイクロ": "micro", "ナノ": "nano"}
_METRIC = {
    "メートル": "meter",
    "グラム": "gram",
    "リットル": "liter",
    "ボルト": "volt",
    "アンペア": "ampere",
    "ワット": "watt",
    "オーム": "ohm",
    "ヘルツ": "hertz",
    "パスカル": "pascal",
    "ニュートン": "newton",
    "ジュール": "joule",
    "カロリー": "calorie",
    "バイト": "byte",
    "ビット": "bit",
    "秒": "second",
}
_UNITS = {
    **{ja + word: en + unit for ja, en in _PREFIXES.items() for word, unit in _METRIC.items()},
    **dict.fromkeys(["か月", "ヶ月", "カ月", "ヵ月", "ケ月", "箇月"], "month"),
    "平方メートル": "square-meter",
    "平米": "square-meter",
    "平方キロメートル": "square-kilometer",
    "平方センチメートル": "square-centimeter",
    "立方メートル": "cubic-meter",
    "ヘクタール": "hectare",
    "センチ": "centimeter",
    "トン": "tonne",
    "インチ": "inch",
    "フィート": "foot",
    "マイル": "mile",
    "ピクセル": "pixel",
    "パーセント": "percent",
    "秒間": "second",
    "分間": "minute",
    "時間": "hour",
    "日間": "day",
    "週間": "week",
    "年間": "year",
    "円": "JPY",
    "ドル": "USD",
    "ユーロ": "EUR",
    "世紀": NTH_CENTURY,
    "年代": DECADE,
    "割": "percent",
}
# These come with their number's term.
UNITS: dict[str, tuple[str, ...]] = {
    **{word: (unit,) for word, unit in _UNITS.items()},
    "キロ": ("kilometer", "kilogram"),
    "ミリ": ("millimeter", "milliliter", "milligram"),
    "度": ("degree", TIMES),
    "分": ("minute",),
    "年": ("year", NTH_YEAR),
    "日": ("day", ORDINAL, NTH_DAY),
    "回": (TIMES, COUNT),
    "つ": (COUNT,),
    "月": (COUNT,),
    "時": (COUNT,),
}
# With 一, these are mostly other words: 一度 "once", 一時 "for a while", 一円 "all over".
IDIOMS_OF_ONE = frozenset("度分年日回つ時円割")
# After one kanji, any other counter is mostly part of a name, as in 九条 or 三宮.
COUNTERS = tuple(
    "人名個本台枚件冊基種箇回歳才階倍匹頭章巻点組隻軒通発周代段桁行列文語票男女期次社校曲首"
)
# These are left to the model. The number before them may be a rank.
RANKS = tuple("代位世等級番階男女次期周親巻章条号段歳才")

_LAST_LUNAR_YEAR = 1867


@functools.cache
def era_starts() -> dict[str, int]:
    """The year that counts as the first of each era."""
    import japanera

    eras = *japanera.ERA_DATA_GENERAL, *japanera.ERA_DATA_DAIKAKUJI, *japanera.ERA_DATA_JIMYOUIN
    starts = {}
    for era in sorted(eras, key=lambda era: era.since, reverse=True):
        # An era proclaimed in the last lunar month has a Gregorian date in the year after.
        was_late = era.since.month == 1 or era.kanji in ("長和", "寛正")
        starts[era.kanji] = era.since.year - (was_late and era.since.year <= _LAST_LUNAR_YEAR)
    del starts["不明"]
    return starts
