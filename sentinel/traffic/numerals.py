"""Numbers that a prompt spells out, in English or in Chinese and Japanese numerals, rewritten with digits."""

import re
from collections.abc import Iterable

from sentinel.core.number_words import add_up
from sentinel.traffic.slices import mentions

_SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = (
    {word: value for value, word in enumerate(f"{_SMALL} eighteen nineteen".split(), 1)}
    | {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
    | {word: value for value, word in enumerate("零一二三四五六七八九")}
    | {"两": 2}
)
_WITHIN_GROUP = {"hundred": 100, "十": 10, "百": 100, "千": 1000}
_GROUPS = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "万": 10**4, "亿": 10**8, "億": 10**8}

_WORD = "(?:" + "|".join(word for word in (*_VALUES, *_WITHIN_GROUP, *_GROUPS) if word.isascii()) + r")\b"
_ENGLISH = re.compile(rf"\b(?<!\d ){_WORD}(?:(?:[- ]|(?:(?<=hundred)|(?<=thousand)) and ){_WORD}){{0,20}}+")
_HAN = re.compile(r"(?<!\d)[一二两三四五六七八九十百千][零一二两三四五六七八九十百千万亿億]{0,24}+(?![下个些起般])")
_ENGLISH_SIGNS = (" times", "ultipl", " plus", "divided by")
_HAN_SIGNS = ("乘", "除以", "加上", "减去", "かける", "掛ける")


def may_spell_a_sum(text: str) -> bool:
    """Number words are everywhere in prose, so they are read only near the name of an operation."""
    return mentions(text, _ENGLISH_SIGNS) or (not text.isascii() and mentions(text, _HAN_SIGNS))


def with_digits(text: str) -> str:
    """`text` is one slice, in lower case."""
    if not may_spell_a_sum(text):
        return text
    text = _ENGLISH.sub(lambda number: _total(re.split("[- ]", number[0])), text)
    return _HAN.sub(lambda number: _total(number[0]), text)


def _total(words: Iterable[str]) -> str:
    return str(add_up(words, _VALUES, _WITHIN_GROUP, _GROUPS))
