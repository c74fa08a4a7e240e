"""Numbers as other locales and spreadsheets write them."""

import re

_MAX_LENGTH = 60
_SPACES = " \u00a0\u202f\u2009'’"
_SIGN = r"[-+−]?"
_EITHER = re.compile(rf"{_SIGN}[1-9]\d{{0,2}}([.,])\d{{3}}")
_DECIMAL_COMMA = re.compile(rf"{_SIGN}(\d+|[1-9]\d{{0,2}}([.{_SPACES}]\d{{3}})+),\d+")
_DOT_GROUPS = re.compile(rf"{_SIGN}[1-9]\d{{0,2}}(\.\d{{3}}){{2,}}")
_SPACE_GROUPS = re.compile(rf"{_SIGN}[1-9]\d{{0,2}}([{_SPACES}]\d{{3}})+(\.\d+)?")
_ROUNDED = re.compile(rf"{_SIGN}\d[.,]\d+E\+\d\d")


def plain_numeral(text: str, delimiter: str, *, is_number: bool) -> str:
    """Rewrite an expected number with a decimal point and no grouping. Anything else is returned as it is.

    `delimiter` is the table's, or empty: spreadsheets that write a decimal comma don't put commas between cells.
    Raises ValueError where a number has two readings.
    """
    if len(text) > _MAX_LENGTH:
        return text
    comma_locale = delimiter not in ("", ",")
    if delimiter and _ROUNDED.fullmatch(text):
        raise ValueError(f"{text!r} looks rounded by a spreadsheet; format the column as text and type every digit")
    if either := _EITHER.fullmatch(text):
        if delimiter == ";" or (comma_locale and either[1] == ","):
            whole, decimal = text.replace(either[1], ""), text.replace(",", ".")
            raise ValueError(f"{text!r} could be {whole} or a decimal; write {whole} or {decimal}0")
        return text
    if _DECIMAL_COMMA.fullmatch(text) or _DOT_GROUPS.fullmatch(text):
        numeral = re.sub(f"[.{_SPACES}]", "", text).replace(",", ".")
        if is_number or (comma_locale and "," in text):
            return numeral
        raise ValueError(f"{text!r} could be the number {numeral} or text; set kind to number or text")
    return re.sub(f"[{_SPACES}]", "", text) if _SPACE_GROUPS.fullmatch(text) else text
