"""The key and the headers that probes send. No message here quotes a value."""

import re

from sentinel.core.errors import InputError
from sentinel.core.settings import Upstream
from sentinel.store.text import KIB, read_text

MAX_KEY_BYTES = 64 * KIB
"""The key file. A larger one is refused."""
KEY_RULE = "a key must be one line of printable ASCII"

_HEADER_NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_HEADER_VALUE = re.compile(r"[\t -~]*")
_FRAMING = ("content-length", "content-encoding", "transfer-encoding")


def read_api_key(upstream: Upstream) -> str | None:
    """The probes' key as it is now: a key file is read at each call, so that it can be rotated."""
    if upstream.api_key_file is None:
        return (upstream.api_key.get_secret_value().strip() or None) if upstream.api_key else None
    key = read_text(upstream.api_key_file, MAX_KEY_BYTES).strip()
    if not key:
        raise InputError(str(upstream.api_key_file), "the key file is empty")
    if not fits_header(key):
        raise InputError(str(upstream.api_key_file), KEY_RULE)
    return key


def fits_header(value: str) -> bool:
    return bool(_HEADER_VALUE.fullmatch(value))


def header_fault(name: str, value: str) -> str | None:
    """Why this header can't be sent, or None if it can."""
    if not _HEADER_NAME.fullmatch(name):
        return "a header's name can't hold spaces, colons or accents; write 'Name: value'"
    if name.lower() in _FRAMING:
        return f"Sentinel sets {name} itself"
    return None if fits_header(value) else f"the value of {name[:80]} must be one line of printable ASCII"
