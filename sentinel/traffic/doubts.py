"""Reasons why an equation that doesn't compute may still be no error."""

import re
from fractions import Fraction
from math import factorial, log10

from sentinel.traffic.equations import Equation, Interpretation

OTHER_ARITHMETIC = re.compile(
    r"\b(?:[pb]?mod|modul[oua]\w*|módulo|congruen\w+|binary|binär|binario|octal|hex(?:adecimal)?|ternary|base[ -]\d+"
    r"|base (?:two|three|five|eight|twelve)|xor|bitwise|boolean|galois|finite field|overflows?|wraps? around"
    r"|concatenat\w+|javascript|floating[ -]point|riddle|puzzle|joke|tropical|orwell)\b"
    r"|gf\(|≡|[进進][制数]|取模"
)
"""Words, in the prompt or anywhere in the reply, after which the signs may not mean what they usually do."""

_GOES_ON_BEFORE = re.compile(
    r"(?:[A-Za-z\d_.,)\]}%!'’/\\^#@&?√∛∑|°]|\d:|[^\n ] ?[-–—+*/×÷·^%±<>√] ?[(\[]*|[+×÷/] ?\n? ?|[\d)\]}%½¼¾⅓⅔] [(\[]*"
    r"|\w[(\[{]+|\\[a-z]+ ?|(?<![\w'’])[b-zB-HJ-Z] "
    r"|\b(?i:of|twice|thrice|double|triple|half|times|plus|minus|less|by|over|than|sqrt|root|log\w*|ln|sin|cos|tan"
    r"|negative|average|mean|de|von|mal|por|más|menos) [(\[]*|\d%? ?(?:[^\W\d]+[ /]){1,2}"
    r"|[的の加减乘除]|[乘除]以|加上|减去)$"
)
_GOES_ON_AFTER = re.compile(
    r"[^\W\d\u3040-\u9fff]|_|[万亿億千百½¼¾⅓⅔\u0305]|[.,:'’\"]\d|\.\.|…|\("
    r"| ?(?:[-–+*/×÷·^±√π%]|\\(?!\\))| \.?\d"
    r"| [(]?[½¼¾⅓⅔]| [a-z]\b(?<! a)| \([\d .+*/-]+\)| ?[^\W\d]+\.?,? ?(?:and |und |y )?\d"
    r"| (?i:plus|minus|times|divided|squared|cubed|over|out of|dozens?|hundreds?|thousands?|[mb]illi\w+|trillions?"
    r"|lakhs?|crores?|mil|mio|mrd|[ap]\.?m|o'clock"
    r"|halves|thirds?|quarters?|fourths?|fifths?|sixths?|eighths?|tenths?|pi)\b"
)
_NOT_A_SUM = re.compile(
    r".*(?<![\d.,'’\u202f])0[\dx].*|\d+([-/])\d\d?\1(?:19|20)\d\d|(?:19|20)\d\d([-/])\d\d?\2\d\d?|\d{3}-\d{3}-\d{4}"
)
_BITS = re.compile(r"[01 +*×-]+")
_SLOGANS = frozenset(("2+2=5", "1+1=3", "1+1=1"))
_PAIR = re.compile(r"([\d.,]+)%? ?([-–/^]) ?([\d.,]+)%?")
_UNKNOWN_X = re.compile(r"x ?[-(]|\dx ")
_ADDED_PERCENT = re.compile(r"[-+] ?[\d.,]+%")

_DISOWNED_NEARBY = re.compile(
    r"wrong|incorrect|false|mistak|\berror|erroneous|contradict|impossible|absurd|invalid"
    r"|(?:\bnot|n[’']t) (?:\w+ )?(?:true|right|correct|equal|valid|work|hold|add)"
    r"|should (?:be|have|read)|\bactually|\bwait\b"
    r"|\boops|typo|\bbug|claim|correction|\bno[,.!]|≠|❌|✗"
    r"|\bcarry(?:ing)? (?:the |of |a |over )*(?:\d|one)"
    r"|falsch|fehler|fals[oa]|erróne|[错錯誤误]|不对|不正确|間違|正しくな"
)
_DISOWNED_IN_SENTENCE = re.compile(
    r"\b(?:not|never|if|suppose|assum\w+|pretend|imagine|whether|would|said|says?|wrote|think|believe\w*|nicht|wenn|si"
    r"|approx\w*|about|around|rough\w*|round\w*|estimat\w+|nearly|etwa|aprox\w*)\b|n[’']t\b|[?~≈约約]"
)
_SENTENCE_END = re.compile(r"[.!] |[\n。]")
_QUOTE = tuple("\"“„'‘「«")

_UNIT = re.compile(
    r" ?(?i:(?:milli|centi|kilo|mega|giga)?(?:second|sec|minute|min|hour|hr|day|week|month|year|inch|inche|foot"
    r"|feet|ft|yard|mile|met(?:er|re)|gram|lit(?:er|re)|byte|ton|tonne|pound|lb|ounce|oz|cup|pint|quart|gallon"
    r"|dollar|cent|euro|percent|per cent|pair|stunde|stunden|hora|[kmc][gml]|[kmgt]i?b|kwh?)s?\b|小时|分|時間|元|米|公)"
)
_ANY_UNIT = re.compile(r" ?(?:[^\W\d]|‰)")
_DEGREES = re.compile(r" ?(?:°|deg)")
_FACTORS = (4, 7, 8, 12, 16, 24, 36, 52, 60, 100, 365, 1000, 1024, 2000, 3600, 5280, 10**6, 2**20, 10**9, 2**30)


def in_doubt(equation: Equation, readings: list[Interpretation]) -> bool:
    return (
        _is_fragment(equation)
        or _is_other_notation(equation, readings[0])
        or any(_is_conversion(equation, reading) for reading in readings)
        or _is_disowned(equation)
    )


def _is_fragment(equation: Equation) -> bool:
    """A side goes on in words, letters or signs that were not read, as in algebra or "half of 4 + 6 = 5"."""
    before = equation.before[-40:]
    if _GOES_ON_BEFORE.search(before) or _GOES_ON_AFTER.match(equation.after):
        return True
    dash_may_be_bullet = equation.left[0] == "-" and not before.rpartition("\n")[2].strip()
    return dash_may_be_bullet or (equation.left[0] in "([" and before[-1:].isalpha())


def _is_other_notation(equation: Equation, reading: Interpretation) -> bool:
    left, right = equation.left, equation.right
    if _NOT_A_SUM.fullmatch(left) or _NOT_A_SUM.fullmatch(right) or f"{left}={right}".replace(" ", "") in _SLOGANS:
        return True
    if _BITS.fullmatch(left + right) or _ADDED_PERCENT.search(left) or _UNKNOWN_X.search(left + right):
        return True
    # A side that is itself a sum is judged only as a link in a chain; elsewhere it may be a ratio or a rule.
    if len(reading.right_terms) > 2 and not equation.after.lstrip(" ").startswith("="):
        return True
    if equation.after.startswith("!") and reading.right in range(40) and factorial(int(reading.right)) == reading.left:
        return True
    pair = _PAIR.fullmatch(left)
    if not pair:
        return False
    if pair[2] == "^":
        return pair[1].isdigit() and pair[3].isdigit() and int(pair[1]) ^ int(pair[3]) == reading.right
    # A range, a score, a date or a share of something: "90-100 = 4.0", "1/3 = 20 pupils".
    if pair[2] == "/":
        return reading.left < 1 <= reading.right
    return reading.left < 0 <= reading.right or ("%" in right and "%" not in left)


def _is_conversion(equation: Equation, reading: Interpretation) -> bool:
    """The result is in another unit, as in "4 × 30 = 2 hours", or in money worked out in cents."""
    if not reading.left or not reading.right:
        return False
    ratio = max(reading.left / reading.right, reading.right / reading.left)
    # No list holds every unit, but a metric prefix is always a power of ten.
    digits = log10(abs(ratio.numerator)) - log10(ratio.denominator)
    if _ANY_UNIT.match(equation.after) and digits > 1.5 and abs(digits - round(digits)) < 0.02:
        return True
    if _DEGREES.match(equation.after) and (reading.left - reading.right) % 360 == 0:
        return True
    factors = _FACTORS if _UNIT.match(equation.after) else (100,)
    return any(abs(ratio / factor - 1) < Fraction(1, 100) for factor in factors)


def _is_disowned(equation: Equation) -> bool:
    """The reply quotes, supposes, estimates or refutes it."""
    before, after = equation.before.lower(), equation.after.lower()
    if before.endswith(_QUOTE) or before.rpartition("\n")[2].startswith(">"):
        return True
    sentence = f"{_SENTENCE_END.split(before)[-1]} {_SENTENCE_END.split(after)[0]}"
    return bool(_DISOWNED_IN_SENTENCE.search(sentence) or _DISOWNED_NEARBY.search(f"{before} {after}"))
