"""Keeps a running count in five languages, and reads records from prose, a table or JSON."""

import re

from sentinel.core.chat import Prompt, Reply
from sentinel.demo.mind import Mind, Solver

_LONGEST = 30_000
_ENGLISH = "Answer: {}"
_REPLIES = {
    "Show your working briefly, and end with the result.": _ENGLISH,
    "请简要写出计算过程，最后给出答案。": "答案：{}",
    "Explica brevemente el cálculo y termina con el resultado.": "Respuesta: {}",
    "Zeige kurz den Rechenweg und nenne am Ende das Ergebnis.": "Antwort: {}",
    "計算の過程を簡潔に示し、最後に答えを書いてください。": "答えは{}です。",
}
_DOUBLING = re.compile(r"doubles|duplica|verdoppelt|倍")
_LOSS = re.compile(r"get off|sells|loses|下车|卖出|扣|bajan|vende|pierde| aus$|verkauft|verliert|降り|売れ|失い")
_NUMBER = re.compile(r"[0-9]{1,9}")
_RECORDS = re.compile(r"(?:Here are|These are the records of all) our [a-z]+\.\n\n((?:.+\n)+)\n(.+)")
_NAME = r"\b([A-Z][a-z]{5})\b"
_ROW = re.compile(rf"{_NAME}[^A-Z0-9]{{1,40}}{_NAME}[^A-Z0-9]{{1,40}}([0-9]{{1,9}})")
_ASKED = re.compile(rf"(?:does|for|from) {_NAME}")


def _count(story: str) -> int | None:
    if not _NUMBER.search(story) or len(sentences := re.split(r"[.。]", story)) > 200:
        return None
    count = 0
    for sentence in sentences:
        if _DOUBLING.search(sentence):
            count *= 2
        elif number := _NUMBER.search(sentence):
            count += int(number[0]) * (-1 if _LOSS.search(sentence) else 1)
    return count


def _look_up(data: str, query: str) -> int | None:
    asked = _ASKED.search(query)
    numbers = [int(number) for *names, number in _ROW.findall(data) if asked and asked[1] in names]
    return sum(numbers) if numbers else None


def _solve(prompt: Prompt, mind: Mind) -> Reply | None:
    text = prompt.last_user_text
    if len(text) > _LONGEST:
        return None
    story, _, instruction = text.rpartition("\n")
    if wording := _REPLIES.get(instruction):
        result, fails = _count(story), "language" in mind.faults and wording != _ENGLISH
    elif records := _RECORDS.fullmatch(text):
        result, fails = _look_up(records[1], records[2]), "language_format" in mind.faults and records[1][0] == "|"
    else:
        return None
    if result is None:
        return None
    if fails or mind.slips("language"):
        result += mind.rng.randint(1, 9)
    return Reply((wording or _ENGLISH).format(result))


SOLVER = Solver(
    "language",
    {"language": "loses count in every language but English", "language_format": "misreads data in a table"},
    _solve,
)
