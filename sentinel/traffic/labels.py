"""Route and model labels, from sets that no caller can grow without limit."""

import re
from collections.abc import Callable
from urllib.parse import quote, unquote

from sentinel.core.observation import OTHER, UNKNOWN

MAX_MODELS = 50
"""Names in the label `model`. Any further one is `other`, which is counted but never judged, sampled or probed."""
MAX_MODEL_LENGTH = 200
"""Printable characters in a model's name. Any other name is `other`."""

_ROUTES = {
    "models": "/v1/models",
    "embeddings": "/v1/embeddings",
    "moderations": "/v1/moderations",
    "rerank": "/v1/rerank",
    "transcriptions": "/v1/audio/transcriptions",
    "speech": "/v1/audio/speech",
    "generations": "/v1/images/generations",
    "count_tokens": "/v1/messages/count_tokens",
    "tokenize": "/tokenize",
    "embed": "/api/embed",
    "tags": "/api/tags",
    "health": "/health",
    "metrics": "/metrics",
}
_DEPLOYMENT = re.compile(r"/deployments/([^/?]+)/")
_API_VERSION = re.compile(r"(?:^|&)api-version=([^&]{1,64})(?:&|$)")


def other_route(target: str) -> str:
    """The label of a route that no dialect reads."""
    return _ROUTES.get(target.partition("?")[0].rstrip("/").rpartition("/")[2], OTHER)


def deployment(target: str) -> str:
    found = _DEPLOYMENT.search(target.partition("?")[0])
    return unquote(found[1]) if found else ""


def probe_path(target: str) -> str:
    """The path with only `api-version` of its query, since the rest may hold a caller's key."""
    path, _, query = target.partition("?")
    found = _API_VERSION.search(query) if query else None
    return f"{path}?api-version={quote(unquote(found[1]), safe='')}" if found else path


def fits_a_label(name: str) -> bool:
    return len(name) <= MAX_MODEL_LENGTH and name.isprintable()


class ModelLabels:
    def __init__(self, name_for: Callable[[str], str] = str) -> None:
        """`name_for` gives the one name of a model that has several."""
        self._known: set[str] = set()
        self._name_for = name_for

    def label(self, name: str, *, answered: bool) -> str:
        """Only a name that the endpoint has `answered` for can become a label."""
        name = self._name_for(name)
        if name in self._known:
            return name
        if not name:
            return UNKNOWN
        if not answered or not fits_a_label(name):
            return OTHER
        if len(self._known) < MAX_MODELS:
            self._known.add(name)
        return name if name in self._known else OTHER

    def forget(self, name: str) -> None:
        self._known.discard(name)
