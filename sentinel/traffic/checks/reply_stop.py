"""`reply_stop_ignored`: the text goes on after one of the request's stop sequences."""

from sentinel.traffic.checks.finding import SOUND, CheckResult, InspectedTurn, fault
from sentinel.traffic.markup import after_thinking
from sentinel.traffic.slices import BLOCK


def check_reply_stop(turn: InspectedTurn) -> CheckResult | None:
    """Judges replies with text, to a request with stop sequences.

    A fault is text, after any reasoning, that goes on past one. It is not judged with `min_tokens`, `echo` or
    `include_stop_str_in_output`.
    """
    stops = turn.prompt.stop
    if not stops or not turn.answer or len(turn.reply.text) > BLOCK:
        return None
    # Servers may look for a stop only after the reasoning and the blank line that ends it, and may keep the stop.
    text = after_thinking(turn.reply.text).strip()
    for number, stop in enumerate(stops, 1):
        rest = text.partition(stop)[2]
        # The token that completes a stop sequence may end in more punctuation.
        if any(map(str.isalnum, rest[:200])) and stop in turn.answer:
            return fault(f"The reply goes on for {len(rest)} characters after stop sequence {number} of {len(stops)}")
    return SOUND
