"""What a check on live traffic is given, and what it returns."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Self

from sentinel.core.chat import Prompt, Reply
from sentinel.probes.grading import visible_text
from sentinel.traffic.slices import BLOCK, SLICE, blocks, mentions
from sentinel.wire.dialect import Dialect

ASKS_REPETITION = ("repeat", "repetit", "repit", " times", "wiederhol", "重复", "繰り返", "遍", "回")


class InspectedTurn(NamedTuple):
    prompt: Prompt
    reply: Reply
    answer: str
    """The reply's text, less any think blocks. Of a text longer than a `BLOCK`, only the end."""
    is_chat: bool
    """False for a plain completion, where the model only continues a text."""
    has_template: bool
    """The server, not the caller, puts the prompt in the model's chat template."""

    @classmethod
    def of(cls, dialect: Dialect, prompt: Prompt, reply: Reply) -> Self:
        text, has_template = reply.text[-BLOCK:], dialect.has_tools or (dialect.templates_prompts and prompt.replayable)
        answer = visible_text(Reply(text)) if "<" in text or "[" in text else text
        return cls(prompt, reply, answer, dialect.has_tools, has_template)

    @property
    def ended_by_itself(self) -> bool:
        """A stop sequence gives the same finish reason as the model's own end."""
        return self.reply.finish == "stop" and not self.prompt.stop

    def prompt_blocks(self) -> Iterator[str]:
        return (block for message in self.prompt.messages for block in blocks(message.text))

    def callers_blocks(self) -> Iterator[str]:
        """Less the model's earlier turns, which a broken server would have marred too. A prefill is the caller's."""
        messages = self.prompt.messages
        texts = [message.text for message in messages if message.role != "assistant" or message is messages[-1]]
        texts += (tool.description for tool in self.prompt.tools)
        return (block for text in texts for block in blocks(text))

    def caller_wrote(self, *texts: str) -> bool:
        return any(mentions(block, texts) for block in self.callers_blocks())

    def asks_about(self, words: tuple[str, ...]) -> bool:
        return any(mentions(piece, words) for piece in self.instructions())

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


CheckResult = tuple[float, str]
"""A value and, for a fault, a note that proves it. The note never quotes the prompt or the reply."""
ReplyCheck = Callable[[InspectedTurn], CheckResult | None]
"""Returns None where the check doesn't apply, so that such replies don't dilute its rate."""

SOUND: CheckResult = (0.0, "")


def fault(note: str) -> CheckResult:
    return 1.0, note
