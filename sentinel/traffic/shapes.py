"""The shapes of live requests: of one, and of all that a model has had lately."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from random import Random

from sentinel.core.chat import Prompt, Reply
from sentinel.core.shape import API, BANDS, Shape, edges_of, settings_of

MAX_SHAPES = 64
"""Shapes that are counted for one model. A rare one then takes the place of another, with its count."""
_READ = 2000
_EDGES = [*map(edges_of, BANDS)]
_SCRIPTS = {
    "emoji": re.compile("[\U0001f300-\U0001faff]"),
    "cjk": re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"),
    "non_latin": re.compile("[\u0400-\u06ff\u0900-\u0e7f]{2}|[\u0370-\u03ff]{3}"),
}
_HALF_LIFE, _MEMORY, _FORGOTTEN = 600.0, 2000, 0.05
_LARGEST_FOR = 3600.0
_TOP = 0.9


def shape_of(prompt: Prompt, reply: Reply, tokens: int, answer: str, api: str = "") -> Shape:
    """`tokens` are the prompt's, and `answer` is the reply's visible text. Every live request comes here."""
    messages, calls, features = prompt.messages, reply.tool_calls, list[str](prompt.forms)
    turns, written = len(messages), len(answer)
    if turns > 1:
        turns -= _read_roles(prompt, features)
    if prompt.stream:
        features.append("stream")
    if prompt.temperature != 0:
        features.append("sampled")
    if prompt.stop or prompt.wants_json or prompt.logprobs or prompt.reasoning:
        named = ("stop", prompt.stop), ("json", prompt.wants_json), ("logprobs", prompt.logprobs)
        features += (name for name, is_set in (*named, ("schema", prompt.json_schema is not None)) if is_set)
        features += settings_of(prompt.reasoning)
    if prompt.tools:
        choice = "named" if prompt.forced_tool else {"required": "required", "none": "no_calls"}.get(prompt.tool_choice)
        features += [choice] if choice else []
        features += ["no_arguments"] * any(call.arguments.strip() in ("", "{}") for call in calls)
        features += ["preamble"] * bool(calls and answer.strip())
        written += sum(len(call.arguments) for call in calls)
    for text in (answer, messages[-1].text if messages else "", calls[0].arguments if calls else ""):
        if not text.isascii():
            features += (name for name, script in _SCRIPTS.items() if script.search(text, 0, _READ))
    sizes = tokens, written // 4, turns, len(prompt.tools), len(calls), len(prompt.images)
    return _banded(tuple(map(bisect_left, _EDGES, sizes)), api, *features)


def _read_roles(prompt: Prompt, features: list[str]) -> int:
    """Adds what the conversation's layout has, and returns the number of system messages."""
    roles = "".join([message.role[0] for message in prompt.messages])
    if roles[0] == "s":
        features += ["system", *["systems"] * roles.startswith("ss")]
    if "s" in roles.lstrip("s"):
        features.append("late_system")
    if "t" in roles:
        features += ["results", *["last_result"] * (roles[-1] == "t"), *["parallel_results"] * ("tt" in roles)]
        features += ["preamble"] * any(message.tool_calls and message.text for message in prompt.messages)
    return roles.count("s")


@lru_cache(maxsize=2048)
def _banded(places: tuple[int, ...], api: str, *features: str) -> Shape:
    bands = {size: BANDS[size][place] for size, place in zip(BANDS, places, strict=True)}
    return Shape().having(*features, *[API + api] * bool(api), **bands)


class ShapeTally:
    """The commonest and the largest, in bounded memory. Any set of them has an unbiased share (Ting's space-saving)."""

    def __init__(self) -> None:
        self.counts: dict[Shape, float] = {}
        self.requests = 0.0
        """They fade, as the counts do."""
        self._largest: dict[str, tuple[Shape, float]] = {}
        self._halved, self._rng = 0.0, Random(0)

    def add(self, shape: Shape, now: float) -> None:
        if now >= self._halved + _HALF_LIFE or self.requests > _MEMORY:
            self.fade(now)
        counts = self.counts
        self.requests += 1
        if shape in counts:
            counts[shape] += 1
            return
        self._note_sizes([shape], now)
        if len(counts) < MAX_SHAPES:
            counts[shape] = 1
            return
        rarest = min(counts, key=counts.__getitem__)
        count = counts.pop(rarest) + 1
        counts[shape if self._rng.random() * count < 1 else rarest] = count

    def fade(self, now: float) -> None:
        halvings = int((now - self._halved) // _HALF_LIFE)
        if halvings > 0 or self.requests > _MEMORY:
            kept = 0.5 ** min(max(halvings, 1), 60)
            self.counts = {shape: count * kept for shape, count in self.counts.items() if count * kept > _FORGOTTEN}
            self.requests, self._halved = sum(self.counts.values()), now
            self._largest = {size: it for size, it in self._largest.items() if it[1] > now - _LARGEST_FOR}
            self._note_sizes(self.counts, now)

    @property
    def largest(self) -> list[Shape]:
        """One for each size."""
        return list(dict.fromkeys(shape for shape, _ in self._largest.values()))

    @property
    def longest(self) -> int:
        """The band of the longest prompt."""
        return self._largest["context"][0].context if "context" in self._largest else 0

    def _note_sizes(self, shapes: Iterable[Shape], now: float) -> None:
        for shape in shapes:
            for size, bands in BANDS.items():
                old = self._largest.get(size)
                if shape.size(size) > (old[0].size(size) if old else bands[0]):
                    self._largest[size] = shape, now


def kinds(shares: Mapping[Shape, float]) -> dict[Shape, float]:
    """Shapes that differ only in size become one, as large as nine in ten of them. The commonest come first."""
    groups = defaultdict[object, dict[Shape, float]](dict)
    for shape, share in shares.items():
        groups[shape.features, bool(shape.tools), bool(shape.calls), bool(shape.images)][shape] = share
    found = {
        next(iter(it)).having(**{size: _top(it, size) for size in BANDS}): sum(it.values()) for it in groups.values()
    }
    return dict(sorted(found.items(), key=lambda kind: -kind[1]))


def _top(shares: Mapping[Shape, float], size: str) -> int:
    left = (1 - _TOP) * sum(shares.values())
    for shape in sorted(shares, key=lambda it: -it.size(size)):
        if (left := left - shares[shape]) <= 0:
            break
    return shape.size(size)
