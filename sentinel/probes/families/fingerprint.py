"""One fixed prompt and one output token: a cheap sign that the template or the weights have changed.

A new count of prompt tokens means a new template or tokenizer, unless it moves by at most 2, as with a date, and
nothing else does. A shift in log-probabilities, of over 0.35 nats and 3 times the endpoint's own spread, means new
weights or kernels. A change must show in 4 replies in a row, and raises `ServerChanged` too. Where a baseline has
traces, they are asked in its place, under its name, and feed its signal.

It is skipped if the endpoint reports neither token counts nor log-probabilities.
"""

from collections.abc import Sequence
from itertools import combinations
from random import Random
from statistics import fmean, median

from sentinel.core.chat import DATE_TOKENS, Message, Prompt, Reply
from sentinel.core.fingerprint import FirstToken
from sentinel.core.task import Expected
from sentinel.probes.trial import Answer, Family, Question, Scene, Score, Trial, UnsuitableError

REPEATS = 4
LEAST_SHIFT = 0.35
"""In nats. Batching and caching move log-probabilities a little with no change of weights."""
_FLOOR = -12.0

_PROMPT = Prompt((Message("user", "Which digit comes after 6?"),), max_tokens=1, temperature=0.0, logprobs=5)
QUESTION = Question(_PROMPT, Expected("number", "7"), clipped=True)


def _read(reply: Reply) -> FirstToken:
    alternatives = reply.tokens[0].alternatives if reply.tokens else ()
    logprobs = {text: logprob for text, logprob in alternatives if logprob > _FLOOR}
    return FirstToken(reply.usage.input if reply.usage else None, logprobs)


def _shift(one: FirstToken, other: FirstToken) -> float:
    """The mean change over the tokens that both list. Tokens at the end of a top-5 list come and go by chance."""
    if not (one.logprobs and other.logprobs):
        return 0.0
    common = one.logprobs.keys() & other.logprobs.keys()
    return fmean(abs(one.logprobs[text] - other.logprobs[text]) for text in common) if common else -_FLOOR


def fingerprint_of(replies: Sequence[Reply]) -> FirstToken:
    """The middle of some repeats, with their spread."""
    reads = [_read(reply) for reply in replies]
    counts = {read.prompt_tokens for read in reads}
    logprobs = {
        text: median(read.logprobs[text] for read in reads if text in read.logprobs) for text in reads[0].logprobs
    }
    noise = max((_shift(one, other) for one, other in combinations(reads, 2)), default=0.0)
    return FirstToken(counts.pop() if len(counts) == 1 else None, logprobs, noise)


def _changes(reference: FirstToken, reply: Reply) -> dict[str, str]:
    """For each part that both have, what changed in it, or an empty string."""
    now, changes = _read(reply), {}
    shift = _shift(reference, now)
    has_shifted = shift > max(LEAST_SHIFT, 3 * reference.noise)
    if reference.prompt_tokens is not None and now.prompt_tokens is not None:
        excused = 0 if has_shifted else DATE_TOKENS
        note = f"The same prompt counted {reference.prompt_tokens} tokens before and {now.prompt_tokens} now."
        changes["template"] = note if abs(now.prompt_tokens - reference.prompt_tokens) > excused else ""
    if reference.logprobs and now.logprobs:
        note = f"The first token's log-probabilities moved by {shift:.2f} on average."
        changes["weights"] = note if has_shifted else ""
    return changes


def _trial(rng: Random, level: str, scene: Scene) -> Trial:
    """Asks once if nothing has changed, and `REPEATS` times to confirm a change or to take a first fingerprint."""
    answers: list[Answer] = []
    changes: dict[str, str] = {}
    while len(answers) < REPEATS:
        answers.append((yield QUESTION))
        if _read(answers[-1].reply) == FirstToken():
            raise UnsuitableError("the endpoint reports neither token counts nor log-probabilities", not_offered=True)
        if scene.fingerprint is not None:
            seen = _changes(scene.fingerprint, answers[-1].reply)
            changes = {part: note if changes.get(part, note) else "" for part, note in seen.items()}
            if not any(changes.values()):
                break
    return [
        Score("fingerprint_change", part, float(bool(note)), failure=answers[-1] if note else None, note=note)
        for part, note in changes.items()
    ]


FAMILY = Family(
    name="fingerprint",
    summary="A fixed tiny prompt whose token count and log-probabilities reveal a new template or new weights",
    levels=("fixed",),
    default_levels=("fixed",),
    trial=_trial,
    take_fingerprint=lambda replies: fingerprint_of(replies) if len(replies) == REPEATS else None,
)
