"""A live request with a closed-form reply, sent again unchanged and reworded."""

from dataclasses import replace
from random import Random

from sentinel.core.tokens import TokenCounter
from sentinel.probes import haystack, variants
from sentinel.probes.grading.infer import closed_form
from sentinel.probes.trial import Question, Scene, Score, Trial, UnsuitableError, against_control

_REWORDING_TOKENS = 40
_MESSAGE_TOKENS = 4
_SHORT_TOKENS = 1000
"""A longer request gets two of the variants, since each costs the whole prompt again."""


def original(scene: Scene) -> tuple[Question, int]:
    """The sampled request, expecting its live reply, and its tokens. Raises UnsuitableError if it can't be replayed."""
    sample = scene.sample
    if sample is None or sample.prompt is None or sample.reply is None:
        raise UnsuitableError("a replay needs the text of a sampled live request, and there is none")
    prompt, reply = sample.prompt, sample.reply
    if not prompt.replayable or not prompt.last_user_text.strip():
        raise UnsuitableError("the sampled request can't be sent again safely and in full")
    limit = scene.max_prompt_tokens - _REWORDING_TOKENS
    texts = [message.text for message in prompt.messages]
    texts += [call.arguments for message in prompt.messages for call in message.tool_calls]
    texts += [f"{tool.name} {tool.description} {tool.parameters}" for tool in prompt.tools]
    tokens = max(sample.sizes.tokens, _count(texts, limit, scene.count_tokens) + _MESSAGE_TOKENS * len(texts))
    if tokens > limit:
        raise UnsuitableError(f"the sampled request is too long for the {scene.max_prompt_tokens} tokens allowed")
    expected = closed_form(prompt, reply)
    if expected is None:
        raise UnsuitableError("the sampled reply is not a label, a number, JSON or a tool call")
    # The caller's own allowance is often thousands of tokens, which the budget would have to reserve.
    allowance = 48 + 2 * _count([expected.value], limit, scene.count_tokens)
    again = replace(prompt, stream=False, logprobs=0, max_tokens=allowance)
    return Question(again, expected, "clean", private=True), tokens


def _count(texts: list[str], limit: int, count: TokenCounter) -> int:
    return haystack.count_up_to("\n".join(texts), limit, count)


def trial(rng: Random, scene: Scene) -> Trial:
    unchanged, tokens = original(scene)
    control = yield unchanged
    if not control.scored:
        return []
    scores: list[Score] = []
    for variant in variants.VARIANTS if tokens <= _SHORT_TOKENS else rng.sample(variants.VARIANTS, 2):
        prompt = variants.reword(rng, variant, unchanged.prompt, unchanged.expected)
        answer = yield replace(unchanged, prompt=prompt, part=variant)
        note = f"Sent unchanged, the request got its live reply again; the {variant} variant got another."
        scores += against_control("replay_drop", control, answer, variant, note)
    return scores
