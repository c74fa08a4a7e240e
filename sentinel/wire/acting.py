"""Whether sending a request again would make a server do more than answer it."""

import re
from collections.abc import Iterator
from typing import Any

from sentinel.core.chat import Prompt
from sentinel.wire.dialect import JsonObject

HOSTED, STATE = "has a tool that the server runs", "reads or writes state that the server stores"
_HOSTED_FIELDS = ("web_search_options", "mcp_servers", "plugins", "data_sources", "search_parameters", "enable_search")
_STATE_FIELDS = ("previous_response_id", "conversation", "container", "background", "store", "kv_transfer_params")
_CLIENTS_TOOL = re.compile(
    r"function|custom|namespace|local_shell|apply_patch|computer\w*|(?:bash|text_editor|memory)_\d+"
)
"""The types of tool that the caller runs. Servers keep adding their own, so any other is taken for one of those."""
_SEARCHING_MODEL = re.compile(r":online\b|-search-(?:preview|api)|-deep-research")


def why_it_acts(body: JsonObject, prompt: Prompt) -> str:
    """Goes on from "it". Empty if the request only asks for a reply."""
    kinds = (tool.get("type") or "function" for tool in _objects(body.get("tools")))
    is_hosted = not all(_CLIENTS_TOOL.fullmatch(str(kind)) for kind in kinds) or _SEARCHING_MODEL.search(prompt.model)
    if is_hosted or any(_is_set(body, name) for name in _HOSTED_FIELDS):
        return HOSTED
    is_stored = type(body.get("prompt")) is dict or _names_stored(body.get("messages") or body.get("input"))
    if is_stored or any(_is_set(body, name) for name in _STATE_FIELDS):
        return STATE
    return "loads or unloads a model" if prompt.asks_nothing or prompt.unloads else ""


def _is_set(body: JsonObject, name: str) -> bool:
    """An empty object turns a feature on."""
    return name in body and body[name] not in (None, False, "", [])


def _objects(value: Any) -> Iterator[JsonObject]:
    return (it for it in (value if type(value) is list else [value]) if type(it) is dict)


def _names_stored(value: Any, depth: int = 5) -> bool:
    for it in _objects(value) if depth and type(value) is not str else ():
        if it.get("file_id") or it.get("type") == "item_reference":
            return True
        if any(_names_stored(it[name], depth - 1) for name in ("content", "output", "file", "source") if name in it):
            return True
    return False
