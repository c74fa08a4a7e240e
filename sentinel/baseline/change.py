"""Decides whether a server has changed, and the likely cause, by comparing fingerprints with recorded ones.

A fingerprint is the server's greedy reply to one short prompt: the prompt's token count, the first tokens of the reply,
and the likeliest alternatives to each. Token counts reveal a new template. Probabilities reveal new weights or a new
sampler, and where the server gives none, the text is compared instead. Each fingerprint adds to the log odds of a
change, as in a sequential probability ratio test, so a clear case needs only a few.

A busy server batches requests, which moves probabilities as new weights would. So before replies count as changed, the
prompts that show it are asked again, and a change must also exceed what the server now differs from itself.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from statistics import fmean
from typing import Literal

from sentinel.baseline.file import Fingerprint, Noise
from sentinel.core.chat import DATE_TOKENS, Message, Prompt, Reply
from sentinel.core.task import Expected
from sentinel.probes.trial import Family, Question

Cause = Literal["template", "context_cut", "sampler", "numerics", "thinking", "unknown"]

NEW_TOKENS, ALTERNATIVES = 16, 5
LEAST_DISTANCE, LEAST_FLIPS = 0.04, 0.03
"""Differences this small always count as noise: other kernels, batching and caches cause them, and harm nothing."""
_MARGIN = 0.02
"""If the chosen token's probability is this far under another's, the sampler was not greedy."""
_SEEN, _NOT_SEEN = 2.0, -1.3
"""What a fingerprint adds to the log odds if it differs, or doesn't. 75% differ after a change, and 10% without one."""
_CHANGED, _CHANGED_TEXT, _SAME = 10.0, 7.5, -5.0
"""The log odds that decide: changed by probabilities, changed by text alone, and unchanged."""
_SURELY_CHANGED, _SURELY_SAME = 12.0, -10.0
"""Overturning an earlier finding takes more, since a check that is repeated for ever has many chances to err."""
_MORE_FLIPS = 4.5
"""How many times as often a changed server's text is assumed to depart from the recording."""
_COUNTS, _TEXTS = 3, 8
"""The fingerprints needed to trust a difference in token counts, and to name a cause from text alone."""
_FEWER_REPEATS = 0.45
"""Repeated words falling to this share of what they were suggest a repetition penalty."""
_PENALISED = 0.8
"""So does this share of the lost probability coming from repeated tokens. New weights take it from any token."""
_STEADY, _FEWEST_REPEATS, _MOST_REPEATS = 0.005, 2, 6
"""A server whose first repeats are within this distance is asked for no more."""
_CUT = 0.97
"""A long prompt that counts under this share of its recorded tokens has been cut."""
_LONGEST_TEXT, _LONGEST_TOKEN = 400, 32
_PIECE = re.compile(r"[^\W\d]+|\S")
_SPACED_PIECE = re.compile(rf"\s*(?:{_PIECE.pattern})")

MEANINGS: dict[Cause, str] = {
    "template": "the chat template or a hidden system prompt",
    "context_cut": "a smaller context window",
    "sampler": "the sampler's settings, such as a repetition penalty",
    "numerics": "the weights, their quantisation, RoPE or the KV cache",
    "thinking": "the budget for thinking, or how the server or its chat template handles the reasoning effort",
    "unknown": "another tokenizer or model",
}


@dataclass(frozen=True, slots=True)
class Change:
    cause: Cause
    sign: str
    """What was seen, before and after, in a sentence."""
    prompt: str = ""
    before: str = ""
    after: str = ""
    """The new reply to `prompt`, which is one example of the change. `before` is the recorded reply."""
    server: tuple[str, ...] = ()
    """The differences in the server's own metadata, such as its version."""

    @property
    def likely(self) -> str:
        return f"The likely cause is {MEANINGS[self.cause]}."

    @property
    def seen(self) -> str:
        return self.sign + (f" The server reports: {'; '.join(self.server)}." if self.server else "")

    @property
    def words(self) -> str:
        return f"{self.likely} {self.seen}"


def suspects(families: Iterable[Family], change: Change | None) -> list[str]:
    """The families that this change would hurt first."""
    return [
        family.name for family in families if family.needs_long_prompts and change and change.cause == "context_cut"
    ]


def question_for(prompt: str) -> Question:
    asked = Prompt((Message("user", prompt),), max_tokens=NEW_TOKENS, temperature=0.0, logprobs=ALTERNATIVES)
    return Question(asked, Expected("text", ""), clipped=True, graded=False)


def fingerprint_from(prompt: str, reply: Reply) -> Fingerprint:
    tokens = [token for token in reply.tokens[:NEW_TOKENS] if token.alternatives]
    tops: list[dict[str, float]] = [{} for _ in tokens]
    for top, token in zip(tops, tokens, strict=True):
        for text, logprob in sorted(token.alternatives, key=lambda other: -other[1])[:ALTERNATIVES]:
            # Parts of different characters can read the same.
            top[text[:_LONGEST_TOKEN]] = min(round(top.get(text, 0.0) + math.exp(min(logprob, 0.0)), 3), 1.0)
    text = (reply.reasoning + reply.text)[:_LONGEST_TEXT]
    chosen = tuple(token.text[:_LONGEST_TOKEN] for token in tokens)
    read = reply.usage.input if reply.usage and reply.usage.input else None
    return Fingerprint(prompt=prompt, prompt_tokens=read, text=text, chosen=chosen, top=tuple(tops))


@dataclass(frozen=True)
class _Pair:
    """Two fingerprints of one prompt. They are comparable only up to the first token at which the replies differ."""

    before: Fingerprint
    now: Fingerprint

    @property
    def positions(self) -> int:
        old, new = self.before.chosen, self.now.chosen
        return next(
            (at + 1 for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]),
            min(len(old), len(new)),
        )

    @cached_property
    def distance(self) -> float:
        return fmean(_distance(self.before.top[at], self.now.top[at]) for at in range(self.positions))

    @property
    def chose_otherwise(self) -> bool:
        """Whether the replies differ because one of the servers chose a token that was not its likeliest."""
        at = self.positions - 1
        old, new, was, now = self.before.chosen[at], self.now.chosen[at], self.before.top[at], self.now.top[at]
        return max(now.get(old, 0.0) - now.get(new, 0.0), was.get(new, 0.0) - was.get(old, 0.0)) > _MARGIN

    @property
    def losses(self) -> Iterator[tuple[float, bool]]:
        """The probability that each token has lost, and whether that token came earlier in the prompt or the reply."""
        for at in range(self.positions):
            earlier = self.before.chosen[:at]
            for text, gap in _gaps(self.before.top[at], self.now.top[at]).items():
                if gap > 0:
                    yield gap, text in earlier or (bool(text.strip()) and text in self.before.prompt)

    @property
    def flipped(self) -> bool:
        old, new = self.before.text, self.now.text
        return not (old.startswith(new) or new.startswith(old)) or bool(old) != bool(new)

    @property
    def agreed(self) -> int:
        """About how many tokens the texts share."""
        pieces = zip(_SPACED_PIECE.findall(self.before.text), _SPACED_PIECE.findall(self.now.text), strict=False)
        return min(sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pieces)), NEW_TOKENS)

    @property
    def offset(self) -> int | None:
        old, new = self.before.prompt_tokens, self.now.prompt_tokens
        return None if old is None or new is None else new - old


def _gaps(one: dict[str, float], other: dict[str, float]) -> dict[str, float]:
    """Each token's difference in probability. One that a list omits gets the smallest difference that is possible."""
    floors = min(one.values()), min(other.values())
    return {
        text: one.get(text, min(floors[0], other.get(text, 0.0))) - other.get(text, min(floors[1], one.get(text, 0.0)))
        for text in one.keys() | other.keys()
    }


def _distance(one: dict[str, float], other: dict[str, float]) -> float:
    """The total variation distance. Plain Python: on five tokens it is three times as fast as numpy."""
    return min(sum(map(abs, _gaps(one, other).values())) / 2, 1.0) if one.keys() & other.keys() else 1.0


def _taken_from_repeats(pairs: Sequence[_Pair]) -> float:
    """The share of the lost probability that repeated tokens lost.

    This reveals a repetition penalty on a server that reports probabilities after applying it, and so looks greedy.
    """
    losses = [loss for pair in pairs for loss in pair.losses]
    return sum(lost for lost, is_repeat in losses if is_repeat) / (sum(lost for lost, _ in losses) or 1.0)


def noise_of(first: Sequence[Fingerprint], second: Sequence[Fingerprint]) -> Noise:
    """How much two recordings of the same server differ, which is the noise that a change must exceed."""
    pairs = [_Pair(*both) for both in zip(first, second, strict=True)]
    scored = [pair for pair in pairs if pair.positions]
    distances = sorted(pair.distance for pair in scored) or [0.0]
    flips = sum(pair.flipped for pair in pairs)
    return Noise(
        distance=round(distances[len(distances) * 9 // 10], 4),
        flips=round(flips / max(flips + sum(pair.agreed for pair in pairs), 1), 4),
        counts_vary=any(pair.offset for pair in pairs),
        choices_vary=10 * sum(pair.chose_otherwise for pair in scored) > len(scored),
    )


class Replay:
    """One check for a change. Add fingerprints until it `is_done` or they run out, then read `changed` and `change`."""

    def __init__(self, noise: Noise, was_changed: bool | None = None) -> None:
        self._noise, self._was_changed = noise, was_changed
        self._most_distance = max(LEAST_DISTANCE, 2 * noise.distance)
        self._flips = max(LEAST_FLIPS, 2 * noise.flips)
        self._pairs: list[_Pair] = []
        self._repeats: dict[str, _Pair] = {}
        self._is_doubted = False

    def add(self, before: Fingerprint, now: Fingerprint) -> None:
        self._pairs.append(_Pair(before, now))
        self._is_doubted |= max(self._odds().values(), default=0.0) >= -_SAME

    def to_repeat(self) -> Fingerprint | None:
        """While the replies seem to have changed, the one to ask for again. Those that differ most go first."""
        is_steady = not any(it.flipped or (it.positions and it.distance > _STEADY) for it in self._repeats.values())
        if len(self._repeats) >= (_FEWEST_REPEATS if is_steady else _MOST_REPEATS) or not self._by_replies():
            return None
        if self._by_counts() and not self._may_be_a_date():
            return None
        left = (pair for pair in self._pairs if pair.now.prompt not in self._repeats)
        most = max(left, key=lambda it: it.distance if it.positions else it.flipped, default=None)
        return most.now if most else None

    def add_repeat(self, first: Fingerprint, second: Fingerprint) -> None:
        self._repeats[first.prompt] = _Pair(first, second)
        now = noise_of(*zip(*((it.before, it.now) for it in self._repeats.values()), strict=True))
        self._most_distance = max(LEAST_DISTANCE, 2 * self._noise.distance, 2 * now.distance)
        self._flips = max(LEAST_FLIPS, 2 * self._noise.flips, 2 * now.flips)

    @property
    def offset(self) -> int:
        """The lowest change in a short prompt's token count: negative if the server now counts fewer."""
        return min(self._offsets(), default=0)

    @property
    def is_done(self) -> bool:
        if len(self._pairs) < _COUNTS:
            return False
        if self.change():
            return bool(self._by_counts() or self._scored()) or len(self._pairs) >= _TEXTS
        return max(self._odds().values(), default=-math.inf) <= (_SURELY_SAME if self._was_changed else _SAME)

    @property
    def changed(self) -> bool | None:
        """None if there was nothing to go by, or too little to overturn the last finding."""
        if self.change():
            return True
        if self._was_changed and (self._is_doubted or not self.is_done):
            return None
        return False if self._odds() or self._offsets() else None

    def change(self) -> Change | None:
        by_counts = self._by_counts()
        if by_counts and not self._may_be_a_date():
            return by_counts
        by_replies = self._by_replies()
        # Only probabilities show a penalty surely enough to outweigh the counts.
        if by_counts and by_replies and not (by_replies.cause == "sampler" and self._scored()):
            aside = "If the template holds a date, which moves counts too, look at the weights."
            return replace(by_replies, cause="template", sign=f"{by_counts.sign} {by_replies.sign} {aside}")
        return by_replies

    def _may_be_a_date(self) -> bool:
        """Whether the token counts moved so little, and so evenly, that a date in the template could explain it."""
        offsets = self._offsets()[-_COUNTS:]
        return max(map(abs, offsets)) <= DATE_TOKENS and max(offsets) - min(offsets) <= 1

    def _by_replies(self) -> Change | None:
        odds, scored = self._odds(), self._scored()
        needed = _SURELY_CHANGED if self._was_changed is False else _CHANGED if scored else _CHANGED_TEXT
        sign = max(odds, key=odds.__getitem__, default="")
        if not sign or odds[sign] < needed:
            return None
        if sign == "choice":
            shown = [pair for pair in scored if pair.chose_otherwise]
            words = f"In {len(shown)} of {len(scored)} replies it chose another token, though not for being likelier."
            return _change("sampler", words, shown)
        if sign == "distance":
            words = f"Token probabilities moved by {fmean(pair.distance for pair in scored):.3f} on average; "
            words += f"up to {self._most_distance:.3f} is noise."
            shown = sorted(scored, key=lambda pair: -pair.distance)
            if (share := _taken_from_repeats(scored)) >= _PENALISED:
                return _change("sampler", f"{words} Repeated tokens bore {share:.0%} of the loss.", shown)
            return _change("numerics", words, shown)
        shown = [pair for pair in self._pairs if pair.flipped]
        words = f"Its greedy replies to {len(shown)} of {len(self._pairs)} prompts differ"
        before, now = _repeats([it.before for it in self._pairs]), _repeats([it.now for it in self._pairs])
        if now < _FEWER_REPEATS * before:
            return _change("sampler", f"{words}, and {now:.0%} of their words are repeats, from {before:.0%}.", shown)
        return _change("numerics", f"{words}.", shown)

    def _offsets(self) -> list[int]:
        offsets = [] if self._noise.counts_vary else [pair.offset for pair in self._pairs]
        return [offset for offset in offsets if offset is not None]

    def _scored(self) -> list[_Pair]:
        return [pair for pair in self._pairs if pair.positions]

    def _by_counts(self) -> Change | None:
        # The latest, so that a server which is replaced during the check is judged as it is now.
        offsets = self._offsets()[-_COUNTS:]
        if len(offsets) < _COUNTS or not all(offsets):
            return None
        shown = [pair for pair in reversed(self._pairs) if pair.offset]
        before, now = shown[0].before, shown[0].now
        words = f"The same prompt counted {before.prompt_tokens} tokens before and {now.prompt_tokens} now"
        # A token may join its neighbour in the template.
        if max(offsets) - min(offsets) <= 1:
            return _change("template", f"{words}, and the others moved as much.", shown[:1])
        return _change("unknown", f"{words}, and the others moved by other amounts.", shown[:1])

    def _odds(self) -> dict[str, float]:
        """The log odds of a change, by each sign that can be read."""
        if scored := self._scored():
            signs = {"distance": [pair.distance > self._most_distance for pair in scored]}
            if not self._noise.choices_vary:
                signs["choice"] = [pair.chose_otherwise for pair in scored]
            return {name: sum(_SEEN if seen else _NOT_SEEN for seen in each) for name, each in signs.items()}
        usual, raised = self._flips, min(_MORE_FLIPS * self._flips, 0.8)
        pairs = [pair for pair in self._pairs if pair.before.text or pair.now.text]
        if not pairs or raised < 2 * usual:
            return {}
        flip, agreement = math.log(raised / usual), math.log((1 - raised) / (1 - usual))
        return {"text": sum(flip * pair.flipped + agreement * pair.agreed for pair in pairs)}


def _change(cause: Cause, sign: str, pairs: Sequence[_Pair]) -> Change:
    shown = next((pair for pair in pairs if pair.flipped), pairs[0])
    return Change(cause, sign, shown.before.prompt, shown.before.text, shown.now.text)


def _repeats(fingerprints: Sequence[Fingerprint]) -> float:
    """The share of the replies' words, digits and marks that came earlier in the prompt or the reply."""
    repeats = pieces = 0
    for fingerprint in fingerprints:
        written = _PIECE.findall(fingerprint.text)
        repeats += len(written) - len(set(written) - set(_PIECE.findall(fingerprint.prompt)))
        pieces += len(written)
    return repeats / max(pieces, 1)


def cut_short(before: int, now: int, offset: int) -> Change | None:
    """Detects a smaller context window from a long prompt's token counts. `offset` is the change in short prompts'."""
    if now >= _CUT * (before + offset):
        return None
    return Change("context_cut", f"A long prompt counted {before:,} tokens before and {now:,} now.")


def differences(before: dict[str, str], now: dict[str, str]) -> tuple[str, ...]:
    """The fields of the server's metadata that have changed, in words."""
    return tuple(f"{name} went from {old} to {now[name]}" for name, old in before.items() if now.get(name, old) != old)
