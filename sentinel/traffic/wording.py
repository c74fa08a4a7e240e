"""Calculations that are asked in words, in English, Spanish, German, Chinese and Japanese, rewritten with signs."""

import re

from sentinel.traffic.slices import mentions

NUMBER = r"\d++(?:[.,'’\u202f]\d++)*+"
AMOUNT = rf"-?[$€£¥₹]?{NUMBER}(?: ?[%€])?+"
LOOSE_TIMES = "⊗"
"""Stands for a word such as "times", which prose also puts between numbers."""

_START = r"(?<![\d.,'’\u202f])"
_NO_NOUN = r"(?! ?(?!(?:and|then|to|is|equals?|for me|please|together|y|und)\b)[a-z/])"
_LIST = rf"({AMOUNT}(?:(?:, | ?、 ?){AMOUNT}){{0,40}}+,? (?:and|y|und) {AMOUNT})"
_AMOUNT = re.compile(AMOUNT)

_LISTS = (
    (re.compile(rf"(?:product of|multiply|producto (?:de|entre)|multiplicar?|produkt (?:von|aus)) {_LIST}"), " × "),
    (
        re.compile(rf"(?:sum of|add(?: up| together)?|suma(?:r| de)?|summe (?:von|aus)|addiere) {_LIST}{_NO_NOUN}"),
        " + ",
    ),
    (re.compile(rf"{_START}({NUMBER} ?[和与與と] ?{NUMBER}) ?(?:的乘?[积積]|相乘|の積|を(?:掛|か)け)"), " × "),
    (re.compile(rf"{_START}({NUMBER} ?に ?{NUMBER}) ?を(?:掛|か)け"), " × "),
)
_PHRASES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (
            rf"multipl(?:y|ying|ication of|ica|icar|ique|iziere|izieren sie) (?:the number )?({AMOUNT})"
            rf"(?: [a-z]{{1,12}})? (?:by|with|times|x|por|mit) (?={AMOUNT})",
            r"calculate \1 × ",
        ),
        (rf"(?:divid(?:e|ir|iere)|teile) ({AMOUNT}) (?:by|entre|por|durch) (?={AMOUNT})", r"calculate \1 ÷ "),
        (rf"subtract ({AMOUNT}) from ({AMOUNT})", r"calculate \2 - \1"),
        (rf"add ({AMOUNT}) to ({AMOUNT}){_NO_NOUN}", r"calculate \2 + \1"),
        (rf"square of ({NUMBER}){_NO_NOUN}", r"\1 × \1"),
        (rf"{_START}({NUMBER}) ?(?:squared|al cuadrado|zum quadrat|的平方(?!根)|の二乗)", r"\1 × \1"),
        (rf"mit ({NUMBER}) multipli\w++", rf"{LOOSE_TIMES} \1"),
    )
)
_SPACED_THOUSANDS = re.compile(r"[1-9](?<![\d.,].)\d{0,2}(?: \d{3})++(?!\d)")
_LOPSIDED_STAR = re.compile(r"(\d)(?:\* | \*)(?=\d)")
_IN_LISTS = ("produ", "multipl", "sum of", "suma", "summe ", "add", "积", "積", "相乘", "掛け", "かけ")
_IN_PHRASES = ("multipl", "divid", "teile", "subtract", "add ", "square", "uadra", "平方", "二乗")
_SIGNS = {
    "×": "multiplied by|multiplied with|multiplicado por|multipliziert mit|乘以|乘上|乘|かける|掛ける",
    LOOSE_TIMES: "times|por|veces|mal|(?<=%) ?(?:of|de|von)|percent of",
    "÷": "divided by|dividido (?:por|entre)|(?:geteilt|dividiert) durch|除以|割る|わる",
    "+": "plus|más|加上|加|足す|たす|プラス",
    "−": "minus|menos|减去|減去|减|減|引く|ひく|マイナス",
    "^": "to the power of|elevado a|hoch",
}
_OPERATOR = re.compile(
    r"([\d)%€]) ?(?:" + "|".join(f"({words})" for words in _SIGNS.values()) + r") ?(?=[(\-$€£¥₹]{0,4}\d)"
)
_SIGN_OF_GROUP = dict(enumerate(_SIGNS, 2))


def with_signs(text: str) -> str:
    """`text` is one normalised slice, in lower case."""
    text = _SPACED_THOUSANDS.sub(lambda number: number[0].replace(" ", "\u202f"), text)
    if text.count("*") == 1:  # So it is no emphasis.
        text = _LOPSIDED_STAR.sub(rf"\1 {LOOSE_TIMES} ", text)
    if mentions(text, _IN_LISTS):
        for pattern, sign in _LISTS:
            text = _join_lists(pattern, sign, text)
    if mentions(text, _IN_PHRASES):
        for pattern, replacement in _PHRASES:
            text = pattern.sub(replacement, text)
    return _OPERATOR.sub(lambda word: f"{word[1]} {_SIGN_OF_GROUP[word.lastindex or 0]} ", text)


def _join_lists(pattern: re.Pattern[str], sign: str, text: str) -> str:
    return pattern.sub(lambda found: " " + sign.join(_AMOUNT.findall(found[1])), text)
