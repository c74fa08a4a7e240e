"""A caller's path and query may name a tenant or hold a secret, so they are never shown or stored."""

import re
from urllib.parse import unquote

from sentinel.core.live import Target
from sentinel.wire.catalogue import DIALECTS

MASK, HIDDEN = "/PATH", "[hidden]"


def public_path(target: Target, own_path: str) -> str:
    """The target's path, masked unless it is the operator's own or its API's usual one."""
    if target.path == own_path:
        return own_path
    dialect, (path, mark, _) = DIALECTS[target.dialect], target.path.partition("?")
    return (path if path == dialect.route else MASK + dialect.ending) + ("?api-version=VALUE" if mark else "")


def is_masked(path: str) -> bool:
    return path.startswith(f"{MASK}/") or path.endswith("=VALUE")


def hide_path(text: str, path: str, own_path: str) -> str:
    """An endpoint's words, less each part of the path that is the caller's own."""
    public = " ".join([own_path, "api-version", *(dialect.route for dialect in DIALECTS.values())])
    callers = {form for part in _parts(path) - _parts(public) for form in (part, unquote(part))}
    for part in sorted(callers, key=len, reverse=True):
        text = re.sub(rf"(?<![^\W_]){re.escape(part)}(?![^\W_])", HIDDEN, text)
    return text


def _parts(path: str) -> set[str]:
    return set(filter(None, re.split(r"[/?&= ]", path)))
