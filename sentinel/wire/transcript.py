"""A conversation as plain text, for the APIs that take one string."""

import re
from collections.abc import Sequence

from sentinel.core.chat import Message, Role

_ROLES: dict[str, Role] = {"System": "system", "User": "user", "Assistant": "assistant", "Tool": "tool"}
_TURN = re.compile(rf"(?:\A|\n\n)({'|'.join(_ROLES)}): ")
_CUE = "\n\nAssistant:"

STOPS = tuple(f"\n{label}:" for label in _ROLES)
"""Without these a base model goes on to write the next turns too. OpenAI takes at most four."""


def write_transcript(messages: Sequence[Message]) -> str:
    return "\n\n".join(f"{message.role.title()}: {message.text}" for message in messages) + _CUE


def read_transcript(text: str) -> tuple[Message, ...] | None:
    """The turns of a text that `write_transcript` could have written, else None."""
    if not text.endswith(_CUE) or not _TURN.match(text):
        return None
    pieces = _TURN.split(text.removesuffix(_CUE))
    return tuple(Message(_ROLES[label], said) for label, said in zip(pieces[1::2], pieces[2::2], strict=True))
