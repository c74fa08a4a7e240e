"""Whether a prompt fits the scene."""

from sentinel.core.chat import Prompt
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
