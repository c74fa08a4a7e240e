"""A user's request that is to be sent again: its features, and the conversation that it belongs to."""

from collections.abc import Collection
from itertools import accumulate
from typing import NamedTuple

import orjson

from sentinel.core.chat import Prompt
from sentinel.wire.dialect import Dialect, JsonObject

ANY, NOT = "", "not "
"""A draw is for any request, for one with a feature, or for one without it."""
_LENGTHS, _DEPTHS = (128_000, 64_000, 32_000, 16_000, 8000, 4000, 2000), (100, 30, 10, 3)
_LONG = {size: f"over {size:,} tokens" for size in _LENGTHS}
_DEEP = {size: f"over {size} messages" for size in _DEPTHS}
_OTHERS = "with images", "with tools", "for JSON", "with streaming"
_READ = "messages", "input", "prompt", "system", "instructions", "tools", "images"


class UserRequest(NamedTuple):
    dialect: Dialect
    body: JsonObject
    """As it was written."""
    prompt: Prompt
    tokens: int
    """Of the prompt, which may be an estimate."""
    name: str = ""
    """Such as its line in a file."""

    @property
    def traits(self) -> tuple[str, ...]:
        """Its features, less its length."""
        prompt, api = self.prompt, self.dialect.name
        has = prompt.images, prompt.tools, prompt.wants_json, prompt.stream
        deep = (words for size, words in _DEEP.items() if len(prompt.messages) > size)
        others = (words for words, it in zip(_OTHERS, has, strict=True) if it)
        return *deep, *others, *[f"in the {api} API"] * (api != "chat")

    @property
    def features(self) -> tuple[str, ...]:
        return *lengths(self.tokens), *self.traits


def lengths(tokens: float) -> tuple[str, ...]:
    return tuple(words for size, words in _LONG.items() if tokens > size)


def rank(feature: str) -> int:
    """The largest sizes come first, since a request that has one has the smaller ones too."""
    known = [*_LONG.values(), *_DEEP.values(), *_OTHERS]
    return known.index(feature) if feature in known else len(known)


def suits(features: Collection[str], draw: str) -> bool:
    return draw == ANY or (draw.removeprefix(NOT) in features) != draw.startswith(NOT)


def digest(request: UserRequest) -> int:
    """Of what the model reads. It holds only within one process."""
    return hash(orjson.dumps([request.body.get(name) for name in _READ], option=orjson.OPT_SORT_KEYS))


class Conversations:
    """Two requests are of one conversation if they are the same, or one's messages begin with all of the other's.

    A shared opening is not enough, since every request of an application may open with the same examples. And a
    request is carried on by only one other, or a first turn of "Hi" would join all conversations that begin so.
    """

    def __init__(self) -> None:
        self._same, self._latest, self._earlier = (dict[int, set[str]]() for _ in range(3))

    def __len__(self) -> int:
        """The digests that it holds."""
        return len(self._same) + len(self._latest) + len(self._earlier)

    def of(self, key: int, prompt: Prompt) -> set[str]:
        """The conversation's own set, for noting where it has been counted. `key` is the request's `digest`."""
        if key not in self._same:
            self._same[key] = self._find(*_turns(prompt))
        return self._same[key]

    def _find(self, earlier: list[int], whole: int) -> set[str]:
        if whole in self._earlier:
            return self._earlier.pop(whole)
        last = next((it for it in reversed(earlier) if it in self._latest), None)
        found = self._latest[whole] = set() if last is None else self._latest.pop(last)
        self._earlier |= dict.fromkeys(earlier, found)
        return found


def _turns(prompt: Prompt) -> tuple[list[int], int]:
    """Digests of the messages before each of the assistant's, and of them all.

    A system prompt may change with every turn, as one that holds the time does, so it counts only in the first.
    """
    said = [it for it in prompt.messages if it.role != "system"]
    chain = [*accumulate(said, lambda before, it: hash((before, it)), initial=0)]
    first, *later = (*(it for it, after in zip(chain, said, strict=False) if after.role == "assistant"), chain[-1])
    *earlier, whole = hash((first, *(it.text for it in prompt.messages if it.role == "system"))), *later
    return earlier, whole
