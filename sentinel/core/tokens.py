"""Token counts without a tokenizer."""

from collections.abc import Callable

TokenCounter = Callable[[str], int]

_NOT_DIGITS = bytes(set(range(256)) - set(b"0123456789"))


def estimate_tokens(text: str) -> int:
    """About four bytes a token, and more for digits, which tokenizers split finely."""
    raw = text.encode(errors="replace")
    return (len(raw) + len(raw.translate(None, _NOT_DIGITS)) + 3) // 4
