"""Signs of a gateway that answers repeats from its cache. It hides the server from all but fresh questions."""

import math
from collections import defaultdict, deque

from sentinel.stats.detector import Detector, sides

SAME_IDS = 3
"""Fingerprints in a row, and times for each. Some servers have only a thousand ids, or count from 1 at each start."""
_GAP, _GAP_EVIDENCE = 0.1, 1e4
_REMEMBERED = 6 * 3600.0


class CacheSigns:
    def __init__(self) -> None:
        self._ids = defaultdict[str, deque[str]](lambda: deque(maxlen=SAME_IDS))
        """The latest, by a fingerprint's prompt."""
        self._same: set[str] = set()
        self._gap = Detector(sides("gap", "above", _GAP)[0])
        self._sign, self._seen = "", -math.inf

    def sign(self, now: float) -> str:
        """In words; empty if there has been none of late."""
        return self._sign if now - self._seen < _REMEMBERED else ""

    def has_repeated_id(self, prompt: str) -> bool:
        """Whether its last two replies had one id. That is a reason to look further, and no more."""
        ids = list(self._ids[prompt])[-2:]
        return len(ids) == 2 and ids[0] == ids[1] != ""

    def replied(self, prompt: str, reply_id: str, now: float) -> None:
        ids = self._ids[prompt]
        ids.append(reply_id)
        if len(ids) == SAME_IDS:
            self._same = self._same | {reply_id} if reply_id and set(ids) == {reply_id} else set()
        if len(self._same) >= SAME_IDS:
            self._sign, self._seen = "a repeated request gets a reply with the same id", now

    def compared(self, now: float, *, fresh: bool, repeat: bool) -> None:
        """A fresh question and one of the bank's, of one kind and asked in turn. For a cache that gives new ids."""
        if self._gap.update(float(fresh), float(repeat)) >= _GAP_EVIDENCE:
            self._sign, self._seen = "it gets old questions right while it fails fresh ones of the same kind", now
            self._gap = Detector(self._gap.excess)
