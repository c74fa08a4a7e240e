"""Reasoning settings. They outlive the request, so only known words, flags and bounded numbers are kept."""

from collections.abc import Callable, Mapping
from typing import Any

from sentinel.core.chat import Effort
from sentinel.wire.dialect import JsonObject
from sentinel.wire.values import count

MIN_THINKING_BUDGET = 1024
"""The least that Anthropic takes."""


def one_of(*words: str) -> Callable[[object], bool]:
    return lambda value: type(value) is str and value in words


def is_flag(value: object) -> bool:
    return type(value) is bool


def is_count(value: object) -> bool:
    return count(value) is not None


def _is_budget(value: object) -> bool:
    return is_count(value) or (type(value) is int and value == -1)


is_effort = one_of("none", "minimal", "low", "medium", "high", "xhigh", "max")

THINKING = {
    "type": one_of("enabled", "disabled", "adaptive", "between_tools"),
    "budget_tokens": is_count,
    "display": one_of("summarized", "omitted"),
}
TEMPLATE_SWITCHES = {
    "enable_thinking": is_flag,
    "thinking": is_flag,
    "reasoning_effort": is_effort,
    "thinking_budget": is_count,
}
LLAMA_CPP_BUDGETS = dict.fromkeys(("reasoning_budget_tokens", "thinking_budget_tokens"), _is_budget)
"""It reads the first that is there. -1 leaves the limit to the server."""


def pick(fields: Mapping[str, Any], checks: Mapping[str, Any]) -> JsonObject:
    """A fresh copy of the fields that pass their checks."""
    kept: JsonObject = {}
    for name in filter(fields.__contains__, checks):
        value, check = fields[name], checks[name]
        if callable(check):
            if check(value):
                kept[name] = value
        elif isinstance(value, Mapping) and (inner := pick(value, check)):
            kept[name] = inner
    return kept


def set_effort(settings: JsonObject, effort: Effort) -> None:
    for name, value in settings.items():
        if type(value) is dict:
            set_effort(value, effort)
        elif is_effort(value) and name in ("effort", "reasoning_effort", "think"):
            settings[name] = effort


def budget(settings: JsonObject) -> int:
    """The tokens that checked settings set aside for thinking."""
    thinking = settings.get("thinking", {})
    own = thinking.get("budget_tokens", 0) if thinking.get("type") == "enabled" else 0
    named = next((settings[name] for name in ("thinking_token_budget", *LLAMA_CPP_BUDGETS) if name in settings), 0)
    return int(own or settings.get("reasoning", {}).get("max_tokens") or max(named, 0))


def fit_thinking(settings: JsonObject, max_tokens: int | None) -> None:
    """A thinking budget must be under the cap. The cap is what was paid for, so the budget gives way."""
    thinking = settings.get("thinking")
    if thinking is None:
        return
    if "type" not in thinking:
        del settings["thinking"]
    elif max_tokens is not None and thinking.get("budget_tokens", -1) >= max_tokens:
        if max_tokens > MIN_THINKING_BUDGET:
            thinking["budget_tokens"] = max(MIN_THINKING_BUDGET, max_tokens // 2)
        else:
            del settings["thinking"]


def thinks(settings: JsonObject) -> bool:
    """Whether Anthropic-style thinking is on, which rules out a temperature."""
    return settings.get("thinking", {}).get("type") not in (None, "disabled")
