"""Finds the calculations that a prompt writes with signs, among the dates, sizes and code that look like them."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sentinel.traffic.wording import LOOSE_TIMES, NUMBER


class WrittenCalculation(NamedTuple):
    start: int
    end: int
    digits: int
    """In the largest operand of a multiplication."""
    steps: int
    widest: int
    """Digits in the largest operand of any kind."""


CANDIDATES_AT_EACH_END = 25
"""Possible calculations read at each end of one piece. The middle is not read: more is a table, not a question."""

_TIMES = frozenset(("*", "×", "x", "·", LOOSE_TIMES))
_AMBIGUOUS = frozenset(("-", "/", "x", "·", LOOSE_TIMES))

_OPERAND = rf"(?:-?[(\[] ?){{0,20}}+-?[$€£¥₹]?{NUMBER}(?: ?[%€])?+(?: ?[)\]])*+"
# A star with a space on one side only is emphasis or a bullet. A unit may come before a sign of multiplication.
_SIGN = rf"(?: ?[-−+/÷×·^{LOOSE_TIMES}] ?|\*\*?|x| (?:\*\*?|x) |(?: [a-z]{{1,12}}|[a-wyz]{{1,3}}) [×*] )"
_EXPRESSION = re.compile(rf"(?=[-(\[$€£¥₹\d])(?<![a-z\d_])(?<!\d[.,'’\u202f]){_OPERAND}(?:{_SIGN}{_OPERAND})++")
_HINT = re.compile(rf"[\d)\]%€]{_SIGN}")
_TOKEN = re.compile(rf"{NUMBER}|[a-z]{{2,}}|\*\*|[-−+/÷×·^*x()\[\]{LOOSE_TIMES}]")
_SCIENTIFIC = re.compile(r"(?<=\d) ?[×x*] ?10\^-?\d++")
_WELL_FORMED = re.compile(
    r"(?:0|[1-9]\d*+)(?:[.,]\d++)?|[1-9]\d{0,2}(?:(?:,\d\d)*,\d{3}|([.,'’\u202f])\d{3}(?:\1\d{3})*)(?:[.,]\d++)?"
)

_ASKED_BEFORE = re.compile(
    r"(?:what(?: is|'s|’s|s| does| do you get for)|how much is|calculate|compute|evaluate|solve|simplify|work out"
    r"|tell me|(?:result|value|answer) (?:of|to)|cu[aá]nto (?:es|son|da)|calcular?|resuelve|was (?:ist|ergibt)"
    r"|wie ?viel (?:ist|sind|ergibt)|rechne|计算|計算|算一下|求)(?: this| the following| exactly)?[\s:$*\"]*$"
)
_ASKED_AFTER = re.compile(
    r"[ $*]*(?:= ?(?:[?_]|$|\n)|equals? (?:what|\?)|is what|是多少|等于|等於|は(?:\?|いく|何)|を計算)"
)
_PART_OF_SOMETHING_BEFORE = re.compile(
    r"(?:[\d*] |\d:|[a-z\d][./\\_@-]|[#@^]|[a-z_\d]{2} ?[-+*/]?= ?|\breturn |://\S*|[a-z_]\([^()\s]*|[+])$"
)
_PART_OF_SOMETHING_AFTER = re.compile(r"[a-z_@]|:\d| \d| \*(?: |$)|\)*[;,][ ]*(?:\n|$)|\.[a-z]{2,4}\b|[-/][a-z]")
_SIZE_BEFORE = re.compile(
    r"(?:resolution|size|dimensions?|image|screen|display|monitor|canvas|video|photo|matrix|grid|shape|export|render"
    r"|resoluci[oó]n|tamaño|auflösung|größe|分辨率|尺寸|解像度|サイズ|画像|图片)[^.?!\n]{0,24}$"
)
_SIZE_AFTER = re.compile(
    r" ?(?:(?:px|pixels?|p[ií]xeles|mm|cm|m|inch(?:es)?|ft|feet|dpi|resolution|image|screen|display|monitor|matrix"
    r"|grid|board|canvas|png|jpe?g|video|photo|banner|relay|reps|ml|mg|kg|g|w|[mgt]b)\b|像素|分辨率|ピクセル|@)"
)
_SCREEN = re.compile(
    r"(?:640|800|1024|1080|1280|1366|1440|1600|1920|2048|2560|3840|4096|7680) ?[×*x] ?"
    r"(?:480|600|720|768|800|900|1024|1080|1200|1440|1600|1920|2048|2160|4096|4320)"
)
_SQUARE = re.compile(r"(\d+)×\1")
_DATE_OR_PHONE = re.compile(
    r"\d{4}([-/])\d\d?\1\d\d?|\d\d?([-/])\d\d?\2\d\d(?:\d\d)?|(?:\d-)?(?:\(\d{3}\) ?-?|\d{3}-)?\d{3}-\d{4}"
    r"|\d{3}-\d\d-\d{4}|\d{4}(?:-\d{4})+|24/7(?:/365)?|9/11"
)
_WORD_NEXT = re.compile(r" (?!(?:and|then|please|is|equals?|exactly|as|in|to|for|without|step)\b)[a-z]")
_CONTEXT = 48
_NO_MARKS = str.maketrans("", "", ".,'’\u202f-$€£¥₹% ")


def digits_of(number: str) -> int:
    """Digits that take work: not the separators, leading zeros or zeros that end a fraction."""
    mark = max(number.rfind("."), number.rfind(","))
    if mark >= 0 and len(number) - mark != 4:  # Three digits after a mark may be thousands.
        number = number.rstrip("0")
    return len(number.translate(_NO_MARKS).lstrip("0")) or 1


def find_expressions(text: str) -> Iterator[WrittenCalculation]:
    """`text` is one slice, after `with_signs`."""
    if not _HINT.search(text):
        return
    candidates = _EXPRESSION.finditer(text)
    for found in [*islice(candidates, CANDIDATES_AT_EACH_END), *deque(candidates, CANDIDATES_AT_EACH_END)]:
        start, end = found.span()
        expression = _SCIENTIFIC.sub("", found[0])
        tokens = _TOKEN.findall(expression)
        signs, widest = _signs(tokens), max(digits_of(token) for token in tokens if token[0].isdigit())
        before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
        well_formed = all(_WELL_FORMED.fullmatch(token) for token in tokens if token[0].isdigit())
        if signs and well_formed and _is_asked(expression, signs, before, after):
            yield WrittenCalculation(start, end, _multiplied_digits(tokens), len(signs), widest)


def _signs(tokens: list[str]) -> list[str]:
    """The operators, less the minus of a negative number."""
    signs, after_operand = [], False
    for token in tokens:
        if token[0].isdigit() or token in ")]":
            after_operand = True
        elif after_operand and (token == "x" or not token.isalpha()):
            signs.append(token)
            after_operand = False
    return signs


def _is_asked(expression: str, signs: list[str], before: str, after: str) -> bool:
    if _DATE_OR_PHONE.fullmatch(expression) or _PART_OF_SOMETHING_AFTER.match(after):
        return False
    if _ASKED_BEFORE.search(before) or _ASKED_AFTER.match(after):
        # "What is 5-10 years" and "what is 1920x1080 called" ask about a thing.
        return not (signs in (["x"], ["-"], ["/"]) and " " not in expression and _WORD_NEXT.match(after))
    if _PART_OF_SOMETHING_BEFORE.search(before) or _is_code(expression, before) or _is_emphasis(signs, before):
        return False
    kinds = set(signs)
    if kinds <= _TIMES - {LOOSE_TIMES} and _is_size(expression, before, after):
        return False
    if not kinds <= _AMBIGUOUS:
        return True
    stands_alone = not before.strip() and not after.strip(" \n?.=")
    if LOOSE_TIMES in kinds:
        return "%" not in expression and not _WORD_NEXT.match(after)
    return stands_alone and (" " in expression or "x" in kinds)


def _is_code(expression: str, before: str) -> bool:
    return expression[0] in "([" and before.endswith(("_", ")", "]"))


def _is_emphasis(signs: list[str], before: str) -> bool:
    return before.endswith("**") and signs[0] == "**"


def _is_size(expression: str, before: str, after: str) -> bool:
    if _SQUARE.fullmatch(expression) and _WORD_NEXT.match(after):
        return True
    return bool(_SCREEN.fullmatch(expression.strip("()")) or _SIZE_AFTER.match(after) or _SIZE_BEFORE.search(before))


def _multiplied_digits(tokens: list[str]) -> int:
    """A bracket that is multiplied counts as the largest number in it."""
    most = last = widest = 0
    pending = False
    outer: list[tuple[int, bool]] = []
    for token in tokens:
        if token in "([":
            outer.append((widest, pending))
            widest, pending = 0, False
        elif token in _TIMES:
            most, pending = max(most, last), True
        elif token[0].isdigit() or (token in ")]" and outer):
            if token[0].isdigit():
                last = digits_of(token)
            else:
                last, (widest, pending) = widest, outer.pop()
            most, widest, pending = max(most, last if pending else 0), max(widest, last), False
    return most
