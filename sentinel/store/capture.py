"""The capture: a sample of live requests, as the lines of an OpenAI batch file. Only its owner can read it."""

import errno
import hashlib
import os
import stat
from collections import Counter, deque
from pathlib import Path

import orjson

from sentinel.core.errors import InputError
from sentinel.core.shape import Shape
from sentinel.store.text import MIB
from sentinel.traffic.lending import Offer, WithheldError, WithheldLog
from sentinel.traffic.requests import UserRequest

MAX_WAITING = 8 * MIB
"""Captured requests that wait in memory for the disk. Later ones are not drawn."""
_START = b'{"method":"POST","url":'
_WHOLE, _SHARE_OF_CAP, _MAX_SHAPES = 100, 1 / 16, 4096
"""A shape's first so many requests are all taken, unless they take this share of the cap. Then ever fewer are."""
_NAMES_A_CALLER = frozenset({"metadata", "user", "safety_identifier", "prompt_cache_key", "request_id"})


class Capture:
    """`offer` is for the event loop, and `flush` for a worker thread."""

    def __init__(self, path: Path, max_mib: int) -> None:
        """Raises InputError if the file can't be written, or holds something else."""
        self.path, self._cap = path, max_mib * MIB
        self.is_full, self._size = False, 0
        self._waiting = deque[bytes]()
        self._seen, self._passed = Counter[Shape](), Counter[Shape]()
        self._withheld = WithheldLog("a request is not captured")
        try:
            self.flush()
        except OSError as error:
            raise InputError(str(path), f"can't write the capture here: {error.strerror}") from None

    def offer(self, offer: Offer) -> None:
        """A line's `weight` is how many requests of its shape it stands for."""
        shape = offer.shape if offer.shape in self._seen or len(self._seen) < _MAX_SHAPES else Shape()
        self._seen[shape] += 1
        self._passed[shape] += 1
        size = len(offer.exchange.request or b"")
        stride = self._seen[shape] / max(min(_WHOLE, _SHARE_OF_CAP * self._cap / max(size, 1)), 1)
        if self._passed[shape] < stride or self._size + size > self._cap or self._queued > MAX_WAITING:
            self.is_full |= self._size + size > self._cap > 2 * size
            return
        weight = self._passed.pop(shape)
        try:
            self._waiting.append(_line(offer.lent(is_stored=True), weight))
        except WithheldError as error:
            self._seen[shape] -= weight
            self._withheld(str(error))

    @property
    def _queued(self) -> int:
        return sum(map(len, self._waiting.copy()))

    def flush(self) -> None:
        """The file is opened each time, so the capture goes on in a new one if it is moved away."""
        descriptor = os.open(self.path, os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)
        with os.fdopen(descriptor, "ab", buffering=0) as file:
            found = os.fstat(descriptor)
            if not (stat.S_ISREG(found.st_mode) and _START.startswith(os.pread(descriptor, len(_START), 0))):
                raise OSError(errno.EEXIST, "it holds something else than a capture", str(self.path))
            if stat.S_IMODE(found.st_mode) != 0o600:
                os.fchmod(descriptor, 0o600)
            size = found.st_size
            # A kill, or a full disk, may have left half a line.
            ending = b"\n" if size and os.pread(descriptor, 1, size - 1) != b"\n" else b""
            while self._waiting:
                if size + len(line := ending + self._waiting[0]) > self._cap:
                    self.is_full = True
                else:
                    if file.write(line) < len(line):
                        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self.path))
                    size, ending = size + len(line), b""
                self._waiting.popleft()
            self.is_full &= size >= self._size
            self._size = size


def _line(request: UserRequest, weight: int) -> bytes:
    body = {name: value for name, value in request.body.items() if name not in _NAMES_A_CALLER}
    if salt := body.get("cache_salt"):
        # It is a secret, and its digest keeps callers' prefixes apart as well.
        body["cache_salt"] = hashlib.sha256(orjson.dumps(salt)).hexdigest()
    record = {"method": "POST", "url": request.dialect.route, "weight": weight, "body": body}
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
