"""Read numbers as people write them, and compare them exactly."""

import re
from collections.abc import Iterator
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal

from sentinel.probes.grading.conclusion import read_span
from sentinel.probes.grading.confidence import split_confidence
from sentinel.probes.grading.dressing import undress
from sentinel.probes.grading.markers import marked_spans
from sentinel.probes.grading.masking import Mention, mask
from sentinel.probes.grading.number_words import SCALES, spelled_numbers

_EXACT = Context(prec=1000, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])
_QUOTIENT = Context(prec=30, Emax=MAX_EMAX, Emin=MIN_EMIN, traps=[])

NUMERAL = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_NUMBER = re.compile(
    r"(?P<sign>(?<![0-9a-z)%])-|\bnegative |(?<![\w)] )\bminus |(?<=is )minus |负|マイナス)?(?<![0-9a-z_])"
    r"(?:(?:(?P<whole>\d{1,9}) )?(?<!/)(?P<top>\d{1,30})/(?P<bottom>\d{1,30})(?![\d/]|[.,]\d)"
    r"|(?P<digits>\d{1,3}(?:[ ']\d{3}(?!\d))++(?:[.,]\d++)?|\d++(?:[.,]\d++)*+|(?<!\.)\.\d++))"
    r"(?:e(?P<power>[-+]?\d{1,3})(?!\d)| ?[×x*] ?10\^\{?(?P<exponent>-?\d{1,3})(?!\d)\}?"
    rf"| ?(?P<scale>{'|'.join(SCALES)})(?![a-z])(?:(?<=万)(?P<rest>\d{{1,4}}))?)?",
    re.IGNORECASE,
)
_NOT_A_QUANTITY = re.compile(r"(?:\bstep |\bpassage |\bline |[a-z]\^|\w \[|第)\Z", re.IGNORECASE)
_CALL = re.compile(r"(?<![\w\\])(?!print\()[a-z_][a-z0-9_]{0,30}+\([^()\n]{1,400}+\)")
_TIME = re.compile(r"(?<!\d)([012]?\d):([0-5]\d)(?!\d)")
_CONTINENTAL = re.compile(
    r"\b(?:ist|sind|und|der|das|antwort|ergebnis|beträgt|ergibt|es|respuesta|resultado|hay|tiene"
    r"|el(?! (?-i:[A-Z][a-z])))\b",  # El Paso and El Niño are English too.
    re.IGNORECASE,
)
_COMMA_GROUPS = re.compile(r"\d{1,3}(?:(?:,\d{3})+|(?:,\d\d)+,\d{3})(?:\.\d+)?")
_POINT_GROUPS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?")


def number_mentions(text: str) -> Iterator[Mention]:
    """Every number in undressed text, each as a plain numeral."""
    continental = _CONTINENTAL.search(text) is not None
    clock_digits = {time.start(part) for time in _TIME.finditer(text) for part in (1, 2)}
    # What is passed to a function is not what comes out of it.
    arguments = {at for call in _CALL.finditer(text) for at in range(*call.span())}
    for found in _NUMBER.finditer(text):
        is_part = found.start() in clock_digits or found.start() in arguments
        if not (is_part or _NOT_A_QUANTITY.search(text, max(0, found.start() - 8), found.start())):
            yield from _read(found, continental)
    yield from spelled_numbers(text, continental=continental)


def marked_numbers(text: str) -> list[str]:
    """Every number that visible text marks as its answer, in order. A hedge gives none."""
    prose, _ = split_confidence(undress(text))
    masked = mask(prose, number_mentions(prose))
    # "The answer is \boxed{7}" has two markers and one answer, and both spans end at the same place.
    answers = {span.end: read_span(span, masked) for span in marked_spans(masked.text)}
    return [masked.values[slots] for slots in answers.values() if len(slots) == 1 and slots != masked.unknown]


def same_number(expected: str, given: str) -> bool:
    """Integers match exactly. A decimal also matches a longer one that rounds to it."""
    if not (NUMERAL.fullmatch(expected) and NUMERAL.fullmatch(given)):
        return expected == given
    if Decimal(expected) == Decimal(given):
        return True
    places = len(expected.partition(".")[2])
    if not places:
        return False
    half = _EXACT.scaleb(Decimal(5), -places - 1)
    return -half <= _EXACT.subtract(Decimal(given).copy_abs(), Decimal(expected).copy_abs()) < half and (
        given.startswith("-") == expected.startswith("-")
    )


def _read(found: re.Match[str], continental: bool) -> Iterator[Mention]:
    if found["top"]:
        value = _QUOTIENT.divide(Decimal(found["top"]), Decimal(found["bottom"]))
        value = _EXACT.add(value, Decimal(found["whole"] or 0))
    elif digits := _without_separators(found["digits"], continental):
        value = Decimal(digits)
    else:
        # "1,2,3" is a list and "1.22.4" a version: several numbers, so never one answer.
        for part in re.finditer(r"\d+", found["digits"]):
            yield Mention(found.start("digits") + part.start(), found.start("digits") + part.end(), part[0])
        return
    if power := found["power"] or found["exponent"]:
        value = _EXACT.scaleb(value, int(power))
    if found["scale"]:
        value = _EXACT.fma(value, SCALES.get(found["scale"].lower(), 1), Decimal(found["rest"] or 0))
    if value.is_finite():
        numeral = format(value, "f")
        numeral = numeral.rstrip("0").rstrip(".") if "." in numeral else numeral
        yield Mention(*found.span(), f"-{numeral}" if found["sign"] and value else numeral)


def _without_separators(digits: str, continental: bool) -> str:
    """`1.250` is a thousand and more in Spanish and German, where `2,5` is two and a half."""
    digits = digits.replace(" ", "").replace("'", "")
    if _POINT_GROUPS.fullmatch(digits) and (continental or "," in digits or digits.count(".") > 1):
        return digits.replace(".", "").replace(",", ".")
    if _COMMA_GROUPS.fullmatch(digits) and not digits.startswith("0"):
        return digits.replace(",", "")
    if continental:
        digits = digits.replace(",", ".", 1)
    return digits if "," not in digits and digits.count(".") <= 1 else ""
