"""`reply_truncated`: the token limit ended the reply."""

from sentinel.traffic.checks.finding import SOUND, CheckResult, InspectedTurn, fault

DELIBERATE_LIMIT = 32
"""Up to this many tokens, the caller wants a label or a completion of one line, and expects the cut."""


def check_reply_truncated(turn: InspectedTurn) -> CheckResult | None:
    """Judges replies with a finish reason, unless the caller allowed 32 tokens or fewer.

    A fault is a reply that the token limit ended.
    """
    prompt, reply = turn.prompt, turn.reply
    # Ollama writes "no limit" as a negative number.
    if reply.finish == "unknown" or (prompt.max_tokens is not None and 0 <= prompt.max_tokens <= DELIBERATE_LIMIT):
        return None
    if reply.finish != "length":
        return SOUND
    after = f" after {reply.usage.output} tokens" if reply.usage else ""
    limit = f"a limit of {prompt.max_tokens}" if (prompt.max_tokens or 0) > 0 else "no limit"
    return fault(f"The reply was cut off{after}; the request set {limit}")
