"""Whether a prompt fits the scene."""

from sentinel.core.chat import Prompt
from sentinel.core.tokens import estimate_tokens
from sentinel.probes.trial import Question, Scene, UnsuitableError

MESSAGE_TOKENS = 5
"""About what a chat template adds to each message."""


def prompt_tokens(prompt: Prompt, scene: Scene) -> int:
    texts = [message.text for message in prompt.messages]
    texts += [call.arguments for message in prompt.messages for call in message.tool_calls]
    texts += [f"{tool.name} {tool.description} {tool.parameters}" for tool in prompt.tools]
    return sum(scene.count_tokens(text) + MESSAGE_TOKENS for text in texts)


def fitted(question: Question, level: str, scene: Scene) -> Question:
    """The question itself, if the scene has room for it."""
    needed = prompt_tokens(question.prompt, scene)
    if needed > scene.max_prompt_tokens:
        raise UnsuitableError(
            f"level {level} needs a prompt of about {needed} tokens, and the limit is {scene.max_prompt_tokens}"
        )
    return question


def why_too_long(question: Question, level: str, max_tokens: int) -> str:
    """Of a baseline's question, which is asked whole or not at all. Nothing if it fits."""
    if estimate_tokens("".join(message.text for message in question.prompt.messages)) <= max_tokens:
        return ""
    return (
        f"level {level} is longer than the {max_tokens:,} tokens that the window, "
        "probes.max_context_tokens and probes.tokens_per_hour allow"
    )
