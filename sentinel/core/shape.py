"""A shape: a request with the users' text taken out. Its sizes are rounded to bands, and its features have fixed names.

So it holds nothing private, and can be stored, shown and sent to any server.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

BANDS: Mapping[str, tuple[int, ...]] = {
    "context": (0, 500, *(1000 * it for it in (1, 2, 3, 4, 6, 8, 12, 16, 24, 30, 32, 48, 64, 96, 128))),
    "output": (0, 250, 500, 1000, 2000, 3000, 4000, 8000),
    "turns": (1, 3, 5, 11, 31, 61, 121, 251),
    "tools": (0, 1, 4, 16, 64, 128),
    "calls": (0, 1, 2, 3, 5, 8),
    "images": (0, 1, 2, 4),
}
OVER = 1.06
"""A probe has this many times its band's tokens, since faults begin at 8,192 as often as at 8,000."""
API = "api."
"""Starts the feature of a request in another API than its baseline's. Any other with a dot is a reasoning setting."""


class Feature(NamedTuple):
    words: str
    suspects: str
    """The parts of a server that a fault with it points to."""


_TEMPLATE, _PARSER = "the chat template", "the tool-call parser"
FEATURES: Mapping[str, Feature] = {
    "stream": Feature("streamed", "the handling of streams"),
    "schema": Feature("with a JSON schema", "guided decoding"),
    "json": Feature("for JSON with no schema", "guided decoding"),
    "system": Feature("with a system prompt", _TEMPLATE),
    "results": Feature("with tools' results", _TEMPLATE),
    "last_result": Feature("right after a tool's result", _TEMPLATE),
    "sampled": Feature("at temperature 0.7", "the sampler"),
    "stop": Feature("with a stop sequence", "the handling of stop sequences"),
    "required": Feature("with a tool call required", "the handling of tool_choice"),
    "named": Feature("with one tool required by name", "the handling of tool_choice"),
    "no_calls": Feature("with tool_choice none", "the handling of tool_choice"),
    "serial": Feature("with parallel calls turned off", _PARSER),
    "strict": Feature("with strict schemas", "guided decoding"),
    "nested": Feature("with nested and typed fields", "the parsing of arguments and schemas"),
    "verbatim": Feature("with an argument that must be kept exactly", _PARSER),
    "described": Feature("with a fact deep in a tool's schema", "how the chat template writes tools"),
    "no_arguments": Feature("with a call that has no arguments", _PARSER),
    "preamble": Feature("with text beside a call", _PARSER),
    "parallel_results": Feature("with several results in a row", _TEMPLATE),
    "emoji": Feature("with emoji", "the detokeniser"),
    "cjk": Feature("with Chinese, Japanese or Korean text", "the detokeniser"),
    "non_latin": Feature("with text in another alphabet", "the detokeniser"),
    "parts": Feature("with text as a list of parts", _TEMPLATE),
    "developer": Feature("with a developer message", _TEMPLATE),
    "systems": Feature("with several system messages", _TEMPLATE),
    "late_system": Feature("with a later system message", _TEMPLATE),
    "thought": Feature("with earlier reasoning", _TEMPLATE),
    "logprobs": Feature("with log-probabilities", "the sampler"),
    "cached": Feature("on a prefix that the server has just read", "the prefix cache"),
}
"""The commonest first."""

_SIZES: Mapping[str, tuple[str, str]] = {
    "images": ("images", f"the vision encoder; {_TEMPLATE}"),
    "tools": ("tools", _TEMPLATE),
    "calls": ("calls", _PARSER),
    "turns": ("turns", f"{_TEMPLATE}; anything that trims a conversation"),
    "output": ("out", "limits on the output, penalties and the KV cache"),
    "context": ("in", "the context size, RoPE scaling, chunked prefill and the KV cache"),
}
"""Each one's mark in a name, and its suspects."""
_BY_MARK = {mark: size for size, (mark, _) in _SIZES.items()}
_SIZE, _SETTING = re.compile(r"([a-z]+)([0-9]{1,6})"), re.compile(r"\w{1,30}(?:\.\w{1,30}){1,2}", re.ASCII)
ARGUMENTS = "nested", "verbatim", "described"
"""What live tools and arguments hold is not kept, so their probes have as many of these as the model can do."""
_WITH_CALLS = {"required", "named", "no_arguments", "verbatim", "described"}
_WITH_RESULTS = {"last_result", "parallel_results"}
_WITH_TOOLS = _WITH_CALLS | _WITH_RESULTS | {"results", "no_calls", "serial", "preamble"}
PLAIN = "plain"


def edges_of(size: str) -> list[float]:
    """The most that each band but the last stands for. Up to half of the first in tokens counts as nothing."""
    bands = BANDS[size]
    return [bands[1] / 2, *(OVER * band for band in bands[1:-1])] if size in ("context", "output") else [*bands[:-1]]


class Shape(NamedTuple):
    """Make one with `having`, which leaves out whatever can't go together."""

    context: int = 0
    output: int = 0
    """Tokens of the prompt, and of the visible reply."""
    turns: int = 1
    """Messages, less the system's."""
    tools: int = 0
    calls: int = 0
    """In the reply."""
    images: int = 0
    features: frozenset[str] = frozenset()

    def having(self, *features: str, **sizes: int) -> "Shape":
        return _consistent(self._replace(features=self.features.union(features), **sizes))

    def without(self, *parts: str) -> "Shape":
        """Takes features and sizes, by name."""
        least = {size: BANDS[size][0] for size in parts if size in BANDS}
        return _consistent(self._replace(features=self.features.difference(parts), **least))

    def size(self, name: str) -> int:
        return int(getattr(self, name))

    def within(self, tokens: float) -> "Shape":
        """With a prompt and a reply that fit in so many tokens together."""
        output = max(it for it in BANDS["output"] if it <= self.output and (not it or 2.2 * OVER * it <= tokens))
        fitting = (it for it in BANDS["context"] if it <= self.context and OVER * (it + output) <= tokens)
        return self._replace(output=output, context=max(fitting, default=0))

    def contains(self, other: "Shape") -> bool:
        """Whether it has all of the other's features, and is as large."""
        return self.features >= other.features and all(map(int.__ge__, self[:-1], other[:-1]))

    def stands_for(self, other: "Shape") -> bool:
        """Whether it has just the other's features, and is as large."""
        return self.features == other.features and self.contains(other)

    @property
    def parts(self) -> list[str]:
        """The names of what sets it apart from a plain request, the commonest first."""
        sizes = [size for size in ("tools", "calls", "turns", "context", "output", "images") if self._has(size)]
        known = [name for name in FEATURES if name in self.features]
        return [*known[:1], *sizes[:2], *known[1:], *sizes[2:], *self.settings]

    @property
    def settings(self) -> list[str]:
        return sorted(self.features - FEATURES.keys())

    @property
    def api(self) -> str:
        return next((it.removeprefix(API) for it in self.settings if it.startswith(API)), "")

    @property
    def reasoning(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for setting in (it for it in self.settings if not it.startswith(API)):
            *outer, name, value = setting.split(".")
            fields = found.setdefault(outer[0], {}) if outer else found
            if isinstance(fields, dict):
                fields[name] = int(value) if value.isdigit() else {"true": True, "false": False}.get(value, value)
        return found

    @property
    def tokens(self) -> float:
        """About what one probe of it costs."""
        prompt = max(OVER * self.context, OVER * self.output + 25 * self.turns + 50 * self.tools + 100)
        return (prompt + OVER * self.output + 30) * (1 + ("cached" in self.features))

    @property
    def name(self) -> str:
        sizes = [f"{_SIZES[size][0]}{self.size(size)}" for size in BANDS if self._has(size)]
        return "-".join([*sizes, *(it for it in FEATURES if it in self.features), *self.settings]) or PLAIN

    @property
    def words(self) -> str:
        """Such as `streamed, and over 8,000 tokens`."""
        features = [feature.words for name, feature in FEATURES.items() if name in self.features]
        settings = [f"in the {self.api} API"] * bool(self.api)
        settings += ["with {} {}".format(*it.rsplit(".", 1)) for it in self.settings if not it.startswith(API)]
        *first, last = [*features, *settings, *self._size_words()] or ["plain and short"]
        return f"{', '.join(first)}, and {last}" if first else last

    @property
    def suspects(self) -> str:
        parts = (it for it in self.parts if "." not in it and not (it == "tools" and self.calls))
        named = (_SIZES[it][1] if it in _SIZES else FEATURES[it].suspects for it in parts)
        each = (suspect for it in named for suspect in it.split("; "))
        return "; ".join(dict.fromkeys(each)) or "the chat template, its end token and the reasoning parser"

    def _has(self, size: str) -> bool:
        return self.size(size) > BANDS[size][0]

    def _size_words(self) -> Iterator[str]:
        if self.images:
            yield "with an image" if self.images == 1 else f"with {self.images} images"
        if self.tools > 1 or (self.tools and not (self.calls or self.features & _WITH_TOOLS)):
            yield "with a tool" if self.tools == 1 else f"with {self.tools} tools"
        if self.calls:
            yield "with a tool call" if self.calls == 1 else f"with {self.calls} tool calls in one reply"
        if self.turns > self.without("turns").turns:
            yield f"over {self.turns - 1} messages"
        if self.output:
            yield f"for a reply of over {self.output:,} tokens"
        if self.context:
            yield f"over {self.context:,} tokens"


@lru_cache(maxsize=1024)
def _consistent(shape: Shape) -> Shape:
    features, calls, turns = set(shape.features), shape.calls, shape.turns
    if not shape.tools:
        features, calls = features - _WITH_TOOLS, 0
    if "no_calls" in features or not calls:
        features, calls = features - _WITH_CALLS, 0
    if features & {"named", "serial"}:
        calls = min(calls, 1)
    features -= {"required"} if "named" in features else set()
    features -= {"json", "schema"} if calls else {"json"} if "schema" in features else set()
    features -= set() if calls or "schema" in features else {"nested"}
    features -= set() if shape.tools or "schema" in features else {"strict"}
    features -= set() if "results" in features else _WITH_RESULTS
    features -= set() if calls or "results" in features else {"preamble"}
    features -= set() if "system" in features else {"developer", "systems"}
    if features & {"results", "thought", "late_system"}:
        turns = max(turns, 5 if "results" in features and "last_result" not in features else 3)
    return shape._replace(calls=calls, turns=turns, features=frozenset(features))


@lru_cache(maxsize=1024)
def shape_named(name: str) -> Shape | None:
    """None unless the name is exactly a shape's."""
    sizes, features = {}, []
    for word in name.split("-") if name != PLAIN else ():
        if word in FEATURES or _SETTING.fullmatch(word):
            features.append(word)
        elif (size := _SIZE.fullmatch(word)) and size[1] in _BY_MARK and int(size[2]) in BANDS[_BY_MARK[size[1]]]:
            sizes[_BY_MARK[size[1]]] = int(size[2])
    shape = Shape().having(*features, **sizes)
    return shape if shape.name == name else None


def settings_of(reasoning: Mapping[str, Any], outer: str = "") -> Iterator[str]:
    """Checked reasoning settings, as features. A number is rounded up to a power of two."""
    for name, value in reasoning.items():
        if name in ("options", "keep_alive"):
            continue  # These say how Ollama loads the model, and with them a caller could shrink its window.
        if isinstance(value, Mapping):
            yield from settings_of(value, f"{name}.")
        elif type(value) is int:
            yield from [f"{outer}{name}.{value and 1 << (value - 1).bit_length()}"] * (value >= 0)
        elif _SETTING.fullmatch(setting := f"{outer}{name}.{str(value).lower()}"):
            yield setting
