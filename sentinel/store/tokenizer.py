"""Token counts from tiktoken, where its file is already on the disk."""

import hashlib
import logging
import os
from collections.abc import Iterator
from pathlib import Path

from sentinel.core.errors import InputError
from sentinel.core.tokens import TokenCounter, estimate_tokens
from sentinel.store.text import MIB, read_bytes

CACHE_NAME = "9b5ad71b2ce5302211f9c61530b329a4922fc6a4"
"""What tiktoken calls cl100k_base in its cache."""

_SHA256 = "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7"
_SLICE = 2048
"""tiktoken slows down, then panics, on a long run of one kind of character."""

log = logging.getLogger(__name__)


def load_token_counter() -> TokenCounter:
    """Count with cl100k_base if TIKTOKEN_CACHE_DIR has it, else estimate. Nothing is ever downloaded."""
    folder = os.environ.get("TIKTOKEN_CACHE_DIR")
    return _LazyCounter(Path(folder) / CACHE_NAME) if folder else estimate_tokens


class _LazyCounter:
    """The encoding takes tens of megabytes, which a sidecar that never counts should not pay."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._count: TokenCounter | None = None

    def __call__(self, text: str) -> int:
        self._count = self._count or _load(self._path)
        return self._count(text)


def _load(path: Path) -> TokenCounter:
    try:
        # tiktoken answers a missing or damaged file with a download that has no timeout, so it must never see one.
        if hashlib.sha256(read_bytes(path, 4 * MIB)).hexdigest() != _SHA256:
            raise InputError(str(path), "this is not tiktoken's cl100k_base file")
    except InputError as error:
        log.warning("%s; token counts are estimated", error)
        return estimate_tokens
    import tiktoken

    encoding = tiktoken.get_encoding("cl100k_base")
    return lambda text: sum(len(encoding.encode_ordinary(piece)) for piece in _slices(text))


def _slices(text: str) -> Iterator[str]:
    """Cut before a space where there is one, since a token starts there anyway."""
    start = 0
    while start < len(text):
        end = start + _SLICE
        if end < len(text) and (space := text.rfind(" ", start + _SLICE // 2, end)) > 0:
            end = space
        yield text[start:end]
        start = end
