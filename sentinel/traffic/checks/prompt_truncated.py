"""`prompt_truncated`: the endpoint counted far fewer tokens than the prompt can have held."""

from sentinel.traffic.checks.finding import SOUND, CheckResult, InspectedTurn, fault
from sentinel.traffic.slices import BLOCK, SLICE

MIN_TOKENS = 500
MIN_CHARACTERS = 1500
COUNTED_SHARE = 0.75

_STEP = 8 * SLICE
_NOT_HAN_LEADS = bytes(set(range(256)) - set(range(0xE3, 0xEA)))


def check_prompt_truncated(turn: InspectedTurn) -> CheckResult | None:
    """Judges prompts of at least 500 words and 1,500 characters, with usage reported.

    A fault is a count of under 0.75 tokens a word. Three Chinese or Japanese characters count as a word.
    """
    usage, messages = turn.reply.usage, turn.prompt.messages
    characters = 0
    for message in messages:
        characters += len(message.text)
    if usage is None or usage.input <= 0 or characters < MIN_CHARACTERS:
        return None
    # Chat templates drop the reasoning of earlier turns, on purpose.
    kept = (m.text[-BLOCK:].rpartition("</think>")[2] if m.role == "assistant" else m.text for m in messages)
    fewest = sum(_fewest_tokens(text[start : start + _STEP]) for text in kept for start in range(0, len(text), _STEP))
    if fewest < MIN_TOKENS:
        return None
    if usage.input >= COUNTED_SHARE * fewest:
        return SOUND
    return fault(f"The endpoint counted {usage.input} tokens in a prompt of at least {fewest}")


def _fewest_tokens(text: str) -> int:
    """A floor for any tokenizer: one a word, or one for every three Chinese or Japanese characters.

    An estimate from bytes would accuse padding, ruled lines and scripts that a tokenizer packs well.
    """
    words = len(text.split())
    if text.isascii():
        return words
    return max(words, len(text.encode(errors="ignore").translate(None, _NOT_HAN_LEADS)) // 3)
