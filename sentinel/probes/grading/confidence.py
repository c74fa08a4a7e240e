"""Read the confidence that a reply states, and take it out so that it is never mistaken for the answer."""

import re

_AMOUNT = (
    r"(?<![\d.])(?P<amount>\d{1,3}(?:[.,]\d{1,6})?|\.\d{1,6})(?!\d)(?: ?(?:-|to) ?\d{1,3}(?= ?%))?"
    r"(?: ?(?P<percent>%|percent|per cent|prozent|por ciento)| ?(?:/|out of|von|de) ?(?P<scale>100|10|5|1)(?!\d))?"
)
_NAME = (
    r"(?:\b(?:confidence|certainty|confianza|certeza|konfidenz|sicherheit|zuversicht)|置信度|信心|把握"
    r"|[確自]信度|信頼度)"
)
_LINK = (
    r"(?: (?:level|score|rating|percentage|in (?:this|that|my|the)(?: \w{1,12})?|is|of|at|as|would be|about|around|"
    r"approximately|over|above|at least|nearly|almost|roughly|(?:more|greater) than|es|del?|ist|beträgt)\b"
    r"| ?\([^()\n]{1,30}\)"
    r"|\\(?:geq?|gt|sim)|[ :=~≈>≥\"为是は约\n]| - ){0,10}"
)
_LABELLED, _IN_PASSING, _SET_APART = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:\b(?:with|my|mit|con) (?:an? )?)?{_NAME}{_LINK}(?:(?:very )?(?:high|medium|low)[ ,(]{{1,2}})?{_AMOUNT}",
        rf"(?:\b(?:I am|I'm|with) (?:about )?)?{_AMOUNT}(?(percent)|(?(scale)|(?<=\.\d)\d?))"
        rf" ?(?:de |的)?(?:(?:sure|confident|certain|sicher|segur[oa])\b|{_NAME}(?! ?(?::|interval)))",
        # A percentage set apart after a short answer: "Oslo (90%)".
        rf"\A(?P<answer>(?:[^\n:]{{1,20}}: ?|the answer is )?[^\s%]{{0,24}}[^\s%:=])(?:, |\n| \(| - ){_AMOUNT}"
        rf"(?<=%)\)?\.?\s?\Z",
    )
]


def split_confidence(text: str) -> tuple[str, float | None]:
    """Undressed text less its statements of confidence, and the last of them as a share in [0, 1]."""
    stated: list[float] = []

    def remove(statement: re.Match[str]) -> str:
        share = _share(statement)
        if 0 <= share <= 1:
            stated.append(share)
        return (statement.groupdict().get("answer") or "") + "\n"

    # Labels go first, so that "90% Confidence: 80" keeps its answer, and they outrank a remark in passing.
    text = _LABELLED.sub(remove, text)
    labelled = stated[-1:]
    text = _IN_PASSING.sub(remove, text)
    if not stated:
        text = _SET_APART.sub(remove, text)
    return text, next(iter(labelled or stated[-1:]), None)


def _share(statement: re.Match[str]) -> float:
    amount = float(statement["amount"].replace(",", "."))
    if statement["scale"]:
        return amount / int(statement["scale"])
    if re.search(r"\([01] ?(?:-|to) ?10\)", statement[0]):
        return amount / 10
    return amount / 100 if statement["percent"] or amount > 1 else amount
