"""An endpoint's list of models."""

from typing import NamedTuple

from sentinel.wire.dialect import Dialect, Json, UnreadableError
from sentinel.wire.values import count, load

_WINDOW_FIELDS = ("max_model_len", "max_input_tokens", "context_length", "context_window", "max_context_length")


class ModelInfo(NamedTuple):
    id: str
    window: int | None = None
    is_adapter: bool = False


def read_models(body: bytes) -> list[ModelInfo]:
    try:
        document = load(body)
    except UnreadableError:
        return []
    entries = document.get("data") or document.get("models")
    if type(entries) is not list:
        return []
    return [model for entry in entries if type(entry) is dict and (model := _read_model(entry))]


def _read_model(entry: Json) -> ModelInfo | None:
    name = entry.get("id") or entry.get("name") or entry.get("model")
    if type(name) is not str or not name:
        return None
    windows = [entry.get(field) for field in _WINDOW_FIELDS]
    if type(meta := entry.get("meta")) is dict:
        windows.append(meta.get("n_ctx"))
    return ModelInfo(name, next(filter(None, map(count, windows)), None), entry.get("parent") not in (None, "", name))


def models_path(dialect: Dialect, path: str) -> str:
    """Where the endpoint that serves `path` lists its models."""
    route, mark, query = path.partition("?")
    base = route.rstrip("/").removesuffix(dialect.ending)
    if "/openai/deployments/" in base:
        base = base.partition("/deployments/")[0]
    return f"{base}{dialect.models_ending}{mark}{query}"
