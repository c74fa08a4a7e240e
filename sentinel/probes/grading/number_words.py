"""Numbers written out: English and Chinese or Japanese in full, Spanish and German up to twenty."""

import re
from collections.abc import Iterator
from functools import partial

from sentinel.core.number_words import add_up
from sentinel.probes.grading.masking import Mention

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPANISH = (
    "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce quince dieciséis "
    "diecisiete dieciocho diecinueve veinte"
)
_GERMAN = (
    "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn "
    "sechzehn siebzehn achtzehn neunzehn zwanzig"
)

SCALES = {
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
    "万": 10**4,
    "亿": 10**8,
    "億": 10**8,
}
_VALUES = (
    {word: value for value, word in enumerate(_SMALL.split())}
    | {word: 20 + 10 * index for index, word in enumerate(_TENS.split())}
    | {word: value for value, word in enumerate("零一二三四五六七八九")}
    | {"两": 2}
)
_MULTIPLIERS = {"hundred": 100, "十": 10, "百": 100, "千": 1000}
_PARTS = {"half": 2, "halves": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}
_CONTINENTAL = {word: value for words in (_SPANISH, _GERMAN) for value, word in enumerate(words.split())}
_total = partial(add_up, values=_VALUES, multipliers=_MULTIPLIERS, scales=SCALES)

_UNIT = f"(?:{'|'.join(_SMALL.split())})\\b"
_TEN = f"(?:(?:{'|'.join(_TENS.split())})\\b(?:[- ]{_UNIT})?|{_UNIT})"
_GROUP = rf"(?:(?:{_TEN}|a) hundred\b(?: (?:and )?{_TEN})?|{_TEN})"
_SCALE = r" (?:thousand|million|billion|trillion)\b"
_ENGLISH = re.compile(
    rf"(?<![a-z-])(?P<sign>(?:minus|negative) )?"
    rf"(?P<whole>(?:{_GROUP}|a(?={_SCALE}))(?:{_SCALE}(?:,? (?:and )?{_GROUP})?){{0,4}})"
    rf"(?: point(?P<decimals>(?: {_UNIT}){{1,9}})|(?P<half> and a half)|[- ](?P<part>{'|'.join(_PARTS)})s?\b)?"
    rf"(?!-[a-z])",
    re.IGNORECASE,
)
_DETERMINER = re.compile(r"\b(?:the|these|those|this|that|each|every|no|which|any|last|first|by) \Z", re.IGNORECASE)
_COUNTS_ONE = re.compile(r"(?:\A|\b(?:is|only|just|exactly|has|have|equals) |[:=\x02] ?)\Z", re.IGNORECASE)
_PRONOUN_GOES_ON = re.compile(r" (?:of|way|can|could|might|must|should|more|that|who)\b", re.IGNORECASE)
_HAN = re.compile(
    r"(?:^|(?<=[是为于有は:= \x02]))(?P<sign>负|マイナス)?"
    r"(?P<whole>[零一二两三四五六七八九十百千][零一二两三四五六七八九十百千万亿億]{0,24})"
    r"(?=[个個只本人元岁歳つ]?(?:[。.,\x03]|です|$))",
    re.MULTILINE,
)
_CONTINENTAL_WORD = re.compile(rf"(?<!los )(?<!las )(?<!die )\b(?:{'|'.join(_CONTINENTAL)})\b", re.IGNORECASE)


def spelled_numbers(text: str, *, continental: bool) -> Iterator[Mention]:
    """`continental` says that the text is Spanish or German: "once", "elf" and "null" are English words too."""
    for found in _ENGLISH.finditer(text):
        if _is_a_count(found):
            yield Mention(*found.span(), _english_value(found))
    for found in _HAN.finditer(text):
        yield Mention(*found.span(), ("-" if found["sign"] else "") + str(_total(found["whole"])))
    if continental or len(text.split(maxsplit=1)) == 1:
        for found in _CONTINENTAL_WORD.finditer(text):
            if (value := _CONTINENTAL.get(found[0].lower())) is not None:
                yield Mention(*found.span(), str(value))


def _is_a_count(found: re.Match[str]) -> bool:
    """No number is put forward by "the two numbers" or by "one of them"."""
    before = found.string[max(0, found.start() - 12) : found.start()]
    if _DETERMINER.search(before):
        return False
    if found[0].lower() != "one":
        return True
    return bool(_COUNTS_ONE.search(before)) and not _PRONOUN_GOES_ON.match(found.string, found.end())


def _english_value(found: re.Match[str]) -> str:
    whole = _total(re.findall("[a-z]+", found["whole"].lower()))
    sign = "-" if found["sign"] and whole else ""
    if found["decimals"]:
        digits = "".join(str(_VALUES.get(word, 0)) for word in found["decimals"].lower().split())
        return f"{'-' if found['sign'] else ''}{whole}.{digits}"
    if found["half"]:
        return f"{sign}{whole}.5"
    if found["part"]:
        return f"{sign}{whole / _PARTS.get(found['part'].lower(), 1):.15g}"
    return f"{sign}{whole}"
