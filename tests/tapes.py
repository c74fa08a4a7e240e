"""Tapes: a real server's replies, recorded once and played back to the real probing code, in any order."""

import gzip
import hashlib
import json
import re
from collections import Counter
from pathlib import Path

from sentinel.client.endpoint import CallError, Endpoint
from sentinel.probes.trial import UnsuitableError

FOLDER = Path(__file__).parent / "data/tapes"
_UNREAD = {"timings", "bytes", "id", "created"}


class Tape:
    def __init__(self, *names):
        """Of several, the last that has a reply gives it, and is the one that `save` adds to."""
        self.path, self.pages, self.replies = FOLDER / f"{names[-1]}.json.gz", {}, {}
        for path in (FOLDER / f"{name}.json.gz" for name in names):
            self.own = json.loads(gzip.decompress(path.read_bytes())) if path.exists() else {"pages": {}, "replies": {}}
            self.pages |= self.own["pages"]
            self.replies |= self.own["replies"]

    def add_page(self, path, text):
        """Less the folders of the machine that served it."""
        self.own["pages"][path] = self.pages[path] = text and re.sub(r'"/[^"]*/([^"/]+\.gguf)"', r'"\1"', text)

    def add_reply(self, key, body):
        reply = json.loads(body, object_hook=lambda found: {k: v for k, v in found.items() if k not in _UNREAD})
        self.own["replies"][key] = self.replies[key] = [*self.own["replies"].get(key, []), reply]

    def save(self):
        FOLDER.mkdir(exist_ok=True)
        self.path.write_bytes(gzip.compress(json.dumps(self.own, sort_keys=True).encode(), mtime=0))


def key_of(document):
    asked = [document["messages"], document.get("tools"), document["max_tokens"]]
    return hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:16]


class Player(Endpoint):
    """Plays a tape. With `live`, what the tape lacks is asked of the server in the settings, and added.

    Otherwise such a request gets no score, and costs the most that it could have.
    """

    def __init__(self, settings, tape, *, live=False, hide_logprobs=False):
        super().__init__(settings.upstream, 1800, lambda: None, True)
        self.tape, self._live, self._hide, self._plays = tape, live, hide_logprobs, Counter()

    async def _send(self, path, headers, document, *rest):
        if document is None:
            return await self._page(path, headers, *rest), "application/json"
        key = key_of(document)
        turn = self._plays[key]
        self._plays[key] += 1
        if self._live and turn >= len(self.tape.replies.get(key, ())):
            self.tape.add_reply(key, (await super()._send(path, headers, document, *rest))[0])
        if not (takes := self.tape.replies.get(key)):
            raise UnsuitableError("it is not on the tape")
        reply = takes[turn % len(takes)]
        if self._hide:
            reply = reply | {"choices": [reply["choices"][0] | {"logprobs": None}]}
        return json.dumps(reply).encode(), "application/json"

    async def _page(self, path, headers, *rest):
        if self._live and path not in self.tape.own["pages"]:
            try:
                self.tape.add_page(path, (await super()._send(path, headers, None, *rest))[0].decode())
            except CallError:
                self.tape.add_page(path, None)
        if not self.tape.pages.get(path):
            raise CallError("other", "the endpoint answered 404", status=404)
        return self.tape.pages[path].encode()
