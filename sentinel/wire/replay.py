"""Whether a Prompt holds all that decided a request's answer.

Servers keep adding fields, so any field that isn't known to be harmless counts against a replay.
"""

from collections.abc import Mapping, Set
from typing import Any

from sentinel.wire.dialect import JsonObject
from sentinel.wire.handling import CARRIED

SAMPLING = frozenset({"seed", "top_p", "top_k", "min_p", "n"})
"""These only choose among the answers that the model would give anyway."""

BOOKKEEPING = frozenset({"stream_options", "service_tier", "priority", "request_id", "cache_control"})

COMMON = SAMPLING | BOOKKEEPING | CARRIED | {"model", "stream", "temperature"}

_DEFAULTS: Mapping[str, tuple[Any, ...]] = {
    "frequency_penalty": (0,),
    "presence_penalty": (0,),
    "repetition_penalty": (1,),
    "repeat_penalty": (1,),
    "best_of": (1,),
    "tool_choice": ("auto", {"type": "auto"}),
    "parallel_tool_calls": (True,),
    "modalities": (["text"],),
    "truncation": ("disabled",),
    "verbosity": ("medium",),
    **dict.fromkeys(("logit_bias", "reasoning", "chat_template_kwargs"), ({},)),
    **dict.fromkeys(("store", "background", "echo", "raw", "ignore_eos", "continue_final_message"), (False,)),
}
# An empty object is not among these: `web_search_options: {}` turns a hosted tool on.
_EMPTY: tuple[Any, ...] = (None, "", [])


def carries_all(fields: JsonObject, known: Set[str], reasoning: JsonObject) -> bool:
    """Whether each field is known, empty, at its default, or a reasoning setting that was kept whole."""
    if fields.keys() <= known:
        return True
    for name in fields.keys() - known:
        value = fields[name]
        if value not in _EMPTY and value not in _DEFAULTS.get(name, ()) and value != reasoning.get(name):
            return False
    return True
