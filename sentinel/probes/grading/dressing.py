"""Take Markdown, LaTeX and look-alike characters off a reply, leaving plain prose."""

import re
import unicodedata

BOX_OPEN, BOX_CLOSE = "\x02", "\x03"
"""What `\\boxed{…}` and `<answer>…</answer>` become."""

HEAD_CHARS, TAIL_CHARS = 20_000, 100_000
"""Characters graded at the start and at the end of a prose reply. The middle of a longer one is not read, since an
answer opens or closes a reply."""

_CHARACTERS = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
    | dict.fromkeys("−‐‑‒–﹣", "-")
    | dict.fromkeys("‘’ʼ", "'")
    | dict.fromkeys("“”„「」『』«»", '"')
    | dict.fromkeys("\t\u00a0\u2009\u202f\u3000", " ")
    | dict.fromkeys("\r\u2028\u2029\x85", "\n")
    | dict.fromkeys("\u200b\ufeff`¿¡" + BOX_OPEN + BOX_CLOSE, "")
    | {"，": ", ", "、": ", ", "【": "[", "】": "]", "—": " — ", "⁄": "/", "？": "? ", "！": "! "}
    | {"½": " 1/2", "¼": " 1/4", "¾": " 3/4", "⅓": " 1/3", "⅔": " 2/3", "²": "^2", "³": "^3"}
)
# Private-use characters are kept for the grader's own use, and normalising a long run of accents is quadratic.
_UNREADABLE = re.compile(r"[\U000f0000-\U0010ffff]")
_LONG_FOREIGN_RUN = re.compile(r"[^\w\x00-\x7f]{16,}")
_WIDE_COMMA_IN_NUMBER = re.compile(r"(?<=\d)，(?=\d{3}(?!\d))")
_REFERENCE = re.compile(r"<(references?)>(?:(?!</?references?>).)*+(?:</references?>|(?=<references?>))", re.I | re.S)
_TOOL_RESPONSE = re.compile(r"<tool_response>(?:(?!</?tool_response>).)*+(?:</tool_response>)?", re.S)
_OPEN_REFERENCE = re.compile(r"<references?>[^\n<]*", re.I)
_BRACE = re.compile(r"\\([a-zA-Z]{1,12}) ?\{|[{}]")
_WRAPPERS = {"text", "textbf", "textit", "textrm", "mathrm", "mathbf", "mathit", "mbox", "bold", "underline", "emph"}
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE | re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"<(?:final_)?answer>", BOX_OPEN),
        (r"</(?:final_)?answer>", BOX_CLOSE),
        (r"<confidence>", "\nConfidence: "),
        (r"</confidence>|<br ?/?>", "\n"),
        (r"</?(?:b|i|u|p|em|strong|code)>|<\|\w{1,20}\|>|</s>|<<[^<>\n]{1,200}>>", ""),
        (r"\\[dt]?frac\{(-?[\d.]{1,40})\}\{([\d.]{1,40})\}", r" \1/\2"),
        (r"- (?= ?[\d.]{1,40}/)(?<![\w)] - )(?<![\w)]- )", "-"),
        (r"\\(?:times|cdot)(?![a-z])", "×"),
        (r"\\div(?![a-z])", "÷"),
        (r"\\approx(?![a-z])", "≈"),
        (r"(?<=\d)\\[,! ](?=\d)|\\!|\\(?:left|right|displaystyle)(?![a-z])|\\(?=[%$_])|\^\{?\\circ\}?", ""),
        (r"\\\\", "\n"),
        (r"\\(?:begin|end)\{[a-z*]{1,12}\}|\\[()\[\],;: ]|\\q?quad|&(?==)|\$", " "),
        (r"(?<![\d)*])\*++|(?<!\*)\*++(?![\d(])(?<![\d)]\*)|(?<!\w)_++|(?<!_)_++(?!\w)|~~[^~\n]{1,200}~~", ""),
        (r" {2,}", " "),
        (r"^ | $", ""),
        (r"\n{2,}", "\n"),
    )
]
_LINE_MARK = re.compile(r"^(?:#{1,6} (?!-?[\d,.]+$)|> |[-•+] )", re.MULTILINE)
_SIGN_THEN_CURRENCY = re.compile(r"-\\?[$€£¥](?=\d)")
_SPACED_STAR = re.compile(r"(?<=[\w)]) \*\*? (?=[-\w($])")
_ITEM = re.compile(r"^(\d{1,3})[.)] (?=\S)", re.MULTILINE)


def without_references(text: str) -> str:
    """Less its citations, and any tool result that it copies or makes up."""
    return _OPEN_REFERENCE.sub("", _REFERENCE.sub(" ", _TOOL_RESPONSE.sub(" ", text)))


def undress(text: str, symbols: str = "") -> str:
    """Plain prose with single spaces and no blank lines. A final line break survives, as proof that a line ended.

    Where the answer is made of `symbols`, such as `> }` or `*`, they are not taken for Markdown.
    """
    if len(text) > HEAD_CHARS + TAIL_CHARS:
        text = text[:HEAD_CHARS] + "\n" + text[-TAIL_CHARS:]
    text = _LONG_FOREIGN_RUN.sub(" ", _UNREADABLE.sub("", without_references(text)))
    text = _WIDE_COMMA_IN_NUMBER.sub(",", unicodedata.normalize("NFC", text)).translate(_CHARACTERS)
    text = _SPACED_STAR.sub(" × ", _SIGN_THEN_CURRENCY.sub("-", text.replace("{,}", ",")))
    text = _unwrap(text)
    for pattern, replacement in _REWRITES:
        if not pattern.search(symbols):
            text = pattern.sub(replacement, text)
    return _without_item_numbers((text if symbols else _LINE_MARK.sub("", text)).lstrip("\n"))


def _unwrap(text: str) -> str:
    """Turn boxes into their two marks and drop font commands, however they nest."""
    closers: list[str] = []

    def replace(brace: re.Match[str]) -> str:
        if brace[0] == "}":
            return closers.pop() if closers else "}"
        if brace[1] in ("boxed", "fbox"):
            closers.append(BOX_CLOSE)
            return BOX_OPEN
        is_wrapper = brace[1] in _WRAPPERS
        closers.append("" if is_wrapper else "}")
        return "" if is_wrapper else brace[0]

    return _BRACE.sub(replace, text)


def _without_item_numbers(text: str) -> str:
    """`42. That is…` opens with an answer, whereas a `1.` with a `2.` after it numbers a list."""
    numbers = {int(number) for number in _ITEM.findall(text)}

    def replace(item: re.Match[str]) -> str:
        number = int(item[1])
        return "" if number + 1 in numbers or number - 1 in numbers else item[0]

    return _ITEM.sub(replace, text)
