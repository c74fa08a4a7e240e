"""Long prompts of a given size, built and counted a little at a time."""

from collections.abc import Iterator
from itertools import accumulate, islice

from sentinel.core.chat import Prompt
from sentinel.core.tokens import TokenCounter

_QUOTE_CHARACTERS = 300
_BLOCK_LINES = 16
_COUNT_CHARACTERS = 10_000


def quoted_lines(prompt: Prompt) -> Iterator[str]:
    """Users' text as short quoted lines, so that it reads as material and can't pass for a record or a question."""
    for message in prompt.messages:
        yield from quote(message.text)


def quote(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = start + _QUOTE_CHARACTERS
        if end < len(text) and (space := text.rfind(" ", end - _QUOTE_CHARACTERS // 4, end)) > 0:
            end = space
        if words := text[start:end].split():
            yield "> " + " ".join(words)
        start = end


def take(lines: Iterator[str], tokens: int, count: TokenCounter) -> tuple[list[str], int]:
    """The first lines that fit in so many tokens, and the tokens that they use."""
    taken: list[str] = []
    used = 0
    while block := list(islice(lines, _BLOCK_LINES)):
        cost = count("\n".join(block) + "\n")
        if used + cost > tokens:
            while block and used + (cost := count("\n".join(block) + "\n")) > tokens:
                block.pop()
            return taken + block, used + (cost if block else 0)
        taken += block
        used += cost
    return taken, used


def interleave(first: list[str], second: list[str]) -> list[str]:
    """Both lists, each in its own order and spread evenly over the whole."""
    placed = [((at + 0.5) / len(lines), line) for lines in (first, second) for at, line in enumerate(lines)]
    return [line for _, line in sorted(placed, key=lambda pair: pair[0])]


def plant(lines: list[str], needle: str, depth: float) -> list[str]:
    """Put the needle at the line break nearest to a share of the text's length."""
    breaks = [0, *accumulate(len(line) + 1 for line in lines)]
    at = min(range(len(breaks)), key=lambda index: abs(breaks[index] - depth * breaks[-1]))
    return [*lines[:at], needle, *lines[at:]]


def count_up_to(text: str, limit: int, count: TokenCounter) -> int:
    """The tokens in a text of any size. Counting stops once they pass the limit."""
    total = 0
    for start in range(0, len(text), _COUNT_CHARACTERS):
        total += count(text[start : start + _COUNT_CHARACTERS])
        if total > limit:
            break
    return total
