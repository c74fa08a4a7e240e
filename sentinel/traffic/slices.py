"""Long text in pieces, so that the time and memory of each call on it are bounded."""

from collections.abc import Iterable, Iterator

from sentinel.core.tokens import estimate_tokens

SLICE = 4096
"""Characters in a piece of text, which is what one call of a regular expression reads. A loop in changing order is
sought only in a reply's last piece."""
BLOCK = 131_072
"""Characters of a reply judged whole, which is what one call of a plain string method reads. A longer one is not judged
for equations, markup or stop sequences."""

_NOT_DIGITS = bytes(set(range(256)) - set(b"0123456789"))


def blocks(text: str) -> Iterable[str]:
    if len(text) <= BLOCK:
        return (text,)
    return (text[start : start + BLOCK] for start in range(0, len(text), BLOCK))


def slices(text: str) -> Iterator[str]:
    """Cut after a line, else a sentence, else a word, so that a calculation is seldom split."""
    start = 0
    while len(text) - start > SLICE:
        end = start + SLICE
        for mark in ("\n", ". ", "。", " "):
            found = text.rfind(mark, start + SLICE // 2, end)
            if found >= 0:
                end = found + len(mark)
                break
        yield text[start:end]
        start = end
    yield text[start:]


def mentions(text: str, words: tuple[str, ...]) -> bool:
    """Many times cheaper than a regular expression, so it decides whether one is run."""
    return any(map(text.__contains__, words))


def has_ascii_digit(text: str) -> bool:
    return bool(text.encode(errors="ignore").translate(None, _NOT_DIGITS))


def count_tokens(texts: Iterable[str]) -> int:
    return sum(estimate_tokens(block) for text in texts for block in blocks(text))
