"""One spelling for the many ways in which people and models write arithmetic."""

import re

_CHARACTERS = str.maketrans(
    "０１２３４５６７８９（）＋－＊／＝％？，：−✕✖⨯∗⋅∙\u00a0\u2009\t",
    "0123456789()+-*/=%?、:-×××*××\u202f\u202f ",
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_POWER = re.compile(r"(?<=[\d)])[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]++")
_LOOSE_SPACE = re.compile(r"(?<!\d)\u202f|\u202f(?!\d{3})")
_GAP = re.compile("  ++")
_LATEX = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\{,\}", ","),
        (r"(?<=\d)\\,(?=\d{3})", "\u202f"),
        (r"\\(?:times|cdot|ast)(?![a-z])", " × "),
        (r"\\div(?![a-z])", " ÷ "),
        (r"\\(?:left|right)(?=[()\[\]])|\\!|\\(?=[$%*])", ""),
        (r"\\[,; ]", " "),
        (r"\^\{(-?\d++)\}", r"^\1"),
        (r"(?<!\d)(?<!\d )\\[dt]?frac\{([\d.,]++)\}\{([\d.,]++)\}", r"(\1 ÷ \2)"),
        (r"(?<!\d)(?<!\d )\\[dt]?frac\{([^{}\n]{1,80}+)\}\{([^{}\n]{1,80}+)\}", r"((\1) ÷ (\2))"),
        (r"\\(?:boxed|mathbf|textbf)\{([\d.,$%-]++)\}", r"\1"),
        (r"\\[()\[\]]", " "),
    )
)


def normalise(text: str) -> str:
    """Plain digits, signs and spaces in place of LaTeX and full-width forms. Give it one slice at a time."""
    if not text.isascii():
        text = _LOOSE_SPACE.sub(" ", text.translate(_CHARACTERS))
        text = _POWER.sub(lambda power: "^" + power[0].translate(_SUPERSCRIPTS), text)
    if "\\" in text or "{,}" in text:
        for pattern, replacement in _LATEX:
            text = pattern.sub(replacement, text)
    return _GAP.sub(" ", text) if "  " in text else text
