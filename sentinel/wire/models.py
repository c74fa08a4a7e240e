"""What an endpoint says of itself: its models, its slots, and what it has loaded."""

import math
import re
from datetime import datetime
from typing import NamedTuple

from sentinel.wire.dialect import Dialect, JsonObject, UnreadableError
from sentinel.wire.values import count, load

PROPERTIES_PATH, SLOTS_PATH = "/props", "/slots"
"""llama.cpp's."""
LOADED_PATH, LATEST = "/api/ps", ":latest"
"""Ollama's."""
METRICS_PATH = "/metrics"
_QUEUE = re.compile(
    rb"^(?:vllm:num_requests_waiting|sglang:num_queue_reqs|tgi_queue_size)(?:\{.*\})? ([0-9]{1,9}(?:\.[0-9]+)?)\b", re.M
)

_WINDOW_FIELDS = ("max_model_len", "max_input_tokens", "context_length", "context_window", "max_context_length")


class ModelInfo(NamedTuple):
    id: str
    window: int | None = None
    is_adapter: bool = False
    root: str = ""
    """Where its weights came from. vLLM lists each of a model's names, all with the same."""
    parent: str = ""
    """An adapter's base model."""


class Loaded(NamedTuple):
    window: int | None
    expires: float
    """Unix time. It has passed for a model that is being stopped, but also for one that has long been in use."""


def read_models(body: bytes) -> list[ModelInfo]:
    document = read_document(body)
    return [model for entry in entries(document.get("data") or document.get("models")) if (model := _read_model(entry))]


def next_page(body: bytes) -> str:
    """The id after which a list in pages goes on, or nothing at its end."""
    document = read_document(body)
    last = document.get("last_id")
    return last if document.get("has_more") is True and type(last) is str else ""


def read_loaded(body: bytes) -> dict[str, Loaded] | None:
    """The models that Ollama has loaded. None if this isn't Ollama's list."""
    document = read_document(body)
    if document.keys() != {"models"}:
        return None
    found = ((_read_model(entry), _expiry(entry)) for entry in entries(document["models"]))
    return {tagged(model.id): Loaded(model.window, expires) for model, expires in found if model}


def tagged(name: str) -> str:
    return name if ":" in name.rpartition("/")[2] else name + LATEST


def read_slot_count(body: bytes) -> int | None:
    return count(read_document(body).get("total_slots")) or None


def read_queue(metrics: bytes) -> float | None:
    """The requests that wait for room, on the engine that has fewest. None if the server doesn't say."""
    return min(map(float, _QUEUE.findall(metrics)), default=None)


def is_working(slots: bytes) -> bool:
    return any(slot.get("is_processing") is True for slot in entries(read_document(b'{"a":%s}' % slots).get("a")))


def read_document(body: bytes) -> JsonObject:
    try:
        return load(body)
    except UnreadableError:
        return {}


def entries(value: object) -> list[JsonObject]:
    return [entry for entry in value if type(entry) is dict] if type(value) is list else []


def _expiry(entry: JsonObject) -> float:
    try:
        return datetime.fromisoformat(entry["expires_at"]).timestamp()
    except (KeyError, TypeError, ValueError, OverflowError):
        return math.inf


def _read_model(entry: JsonObject) -> ModelInfo | None:
    name = entry.get("id") or entry.get("name") or entry.get("model")
    if type(name) is not str or not name:
        return None
    windows = [entry.get(field) for field in _WINDOW_FIELDS]
    if type(meta := entry.get("meta")) is dict:
        windows.append(meta.get("n_ctx"))
    window, root = next(filter(None, map(count, windows)), None), entry.get("root")
    is_adapter, parent = entry.get("parent") not in (None, "", name), entry.get("parent")
    return ModelInfo(name, window, is_adapter, *(it if type(it) is str else "" for it in (root, is_adapter and parent)))


def models_path(dialect: Dialect, path: str) -> str:
    """Where the endpoint that serves `path` lists its models."""
    route, mark, query = path.partition("?")
    base = route.rstrip("/").removesuffix(dialect.ending)
    if "/openai/deployments/" in base:
        base = base.partition("/deployments/")[0]
    return f"{base}{dialect.models_ending}{mark}{query}"
