"""What a check on live traffic is given, and what it returns."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from sentinel.core.chat import Prompt, Reply
from sentinel.traffic.slices import SLICE, blocks


class Turn(NamedTuple):
    prompt: Prompt
    reply: Reply
    answer: str
    """The reply's text, less any think blocks. Of a text longer than a `BLOCK`, only the end."""
    is_chat: bool
    """False for a plain completion, where the model only continues a text."""

    def prompt_blocks(self) -> Iterator[str]:
        return (block for message in self.prompt.messages for block in blocks(message.text))

    def prompt_holds(self, text: str) -> bool:
        for message in self.prompt.messages:
            for block in blocks(message.text):
                if text in block:
                    return True
        return False

    def instructions(self) -> list[str]:
        """Both ends of the first message and of the last user message, as slices in lower case."""
        messages = self.prompt.messages
        texts = (messages[0].text, self.prompt.last_user_text) if len(messages) > 1 else [m.text for m in messages]
        pieces = []
        for text in texts:
            pieces.append(text[:SLICE].lower())
            if len(text) > SLICE:
                pieces.append(text[-SLICE:].lower())
        return pieces


Finding = tuple[float, str]
"""A value and, for a fault, a note that proves it. The note never quotes the prompt or the reply."""
Check = Callable[[Turn], Finding | None]
"""Returns None where the check doesn't apply, so that such replies don't dilute its rate."""

SOUND: Finding = (0.0, "")


def fault(note: str) -> Finding:
    return 1.0, note
