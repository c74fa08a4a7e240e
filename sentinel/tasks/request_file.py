"""A file of users' requests, of any size. One pass draws a sample, whose lines wait in a file that has no name."""

import contextlib
import heapq
import math
import tempfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import NamedTuple

import orjson

from sentinel.core.chat import Reply
from sentinel.core.errors import InputError
from sentinel.store.text import MIB, read_lines
from sentinel.tasks.exports import SkippedError, read_request
from sentinel.traffic.prompt_size import prompt_tokens
from sentinel.traffic.requests import ANY, NOT, UserRequest, lengths, suits
from sentinel.wire.acting import why_it_acts
from sentinel.wire.dialect import UnreadableError
from sentinel.wire.values import dump, load, number

MAX_LINE = 16 * MIB
"""A line of a file of requests, which may have any number. A longer one is counted as unreadable."""
MAX_FAIR, MAX_OF_A_KIND = 3000, 200
"""Requests that are drawn from such a file: at random, and for each combination of features. No other is asked."""
MAX_NAMED = 20
"""Unreadable lines that are named. The rest are counted."""
_OPENING = 1000
"""Lines. A file is refused if so many at its start can't be read."""
_CAUSES = {
    "not_json": "this is not valid JSON; write one whole object on each line",
    "shape": "this is not a request in an API that Sentinel knows",
    "too_deep": "it is nested too deeply",
}
_ARRAY = "expected one object a line, not a JSON array; jq -c '.[]' makes one from the other"


class _Entry(NamedTuple):
    luck: float
    """The luckiest are kept, and asked first."""
    line: int
    tokens: int
    traits: tuple[str, ...]
    offset: int


@dataclass
class _Sample:
    """Of the requests to one model."""

    count: int = 0
    fair: list[_Entry] = field(default_factory=list)
    kinds: defaultdict[object, list[_Entry]] = field(default_factory=lambda: defaultdict(list))
    largest: dict[tuple[str, ...], _Entry] = field(default_factory=dict)
    """For each combination of traits."""


class RequestFile:
    def __init__(self, path: Path, seed: int | None) -> None:
        self.path, self.total, self.unreadable = path, 0, 0
        self.faults: list[InputError] = []
        self.skipped = Counter[str]()
        """By the reason, which goes on from "it"."""
        self.scale = 1.0
        """The server's count of a prompt's tokens, over the estimate."""
        self._rng, self._files = Random(seed or 0), contextlib.ExitStack()
        self._samples, self._sample = defaultdict[str, _Sample](_Sample), _Sample()
        self._decks: dict[str, Iterator[_Entry]] = {}
        self._spent: set[str] = set()

    def close(self) -> None:
        self._files.close()

    def scan(self, models: Collection[str]) -> Iterator[None]:
        """It yields now and then, so that it can be stopped. Requests to any other model than these go together."""
        try:
            self._spool = self._files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            yield from self._scan(models)
            self._spool.flush()
        except OSError as error:
            with contextlib.suppress(OSError):
                self.close()
            raise InputError("TMPDIR", f"can't keep a sample of the requests there: {error.strerror}") from None
        if not self._samples:
            raise self._why_empty()

    def _scan(self, models: Collection[str]) -> Iterator[None]:
        read = 0
        for line_number, line in read_lines(self.path, MAX_LINE, self._fault):
            try:
                if line.strip() and (found := self._read(line_number, line)):
                    self._keep(*found, line_number, line, models)
            except SkippedError as error:
                self.total += 1
                self.skipped[str(error)] += 1
            except InputError as error:
                self._fault(error)
            if self.unreadable >= _OPENING and not self.total:
                return
            if (read := read + len(line)) > MIB:
                read = 0
                yield

    @property
    def models(self) -> list[str]:
        """Those that it names, of the ones that `scan` was given."""
        return [name for name in self._samples if name]

    def choose(self, model: str) -> None:
        """The requests to that model. If none names it, all that name no model of the server's."""
        chosen = model if model in self._samples else ""
        if chosen not in self._samples:
            raise InputError(str(self.path), f"no request is for {model!r}; they name {', '.join(self.models[:10])}")
        self._sample = self._samples[chosen]
        if others := sum(it.count for it in self._samples.values()) - self._sample.count:
            self.skipped[f"is for another model than {model!r}"] = others

    def on_offer(self) -> set[str]:
        """The draws that may still give a request."""
        kinds = self._sample.largest.values()
        features = {feature for it in kinds for feature in self._features(it)}
        return {ANY, *features, *(NOT + it for it in features)} - self._spent

    def draw(self, draw: str) -> UserRequest | None:
        """The next in a random order, or None once they have run out."""
        if draw not in self._decks:
            kept = self._sample.fair if draw == ANY else [it for kind in self._sample.kinds.values() for it in kind]
            self._decks[draw] = (it for it in sorted(kept, reverse=True) if suits(self._features(it), draw))
        if (entry := next(self._decks[draw], None)) is None:
            self._spent.add(draw)
            return None
        self._spool.seek(entry.offset)
        found = self._read(entry.line, self._spool.readline().decode())
        return found and found[0]

    def _features(self, entry: _Entry) -> tuple[str, ...]:
        return *lengths(entry.tokens * self.scale), *entry.traits

    def _read(self, line_number: int, line: str) -> tuple[UserRequest, float] | None:
        """With the number of requests that it stands for."""
        try:
            record = load(line.encode(errors="replace"))
            if (found := read_request(line, record)) is None:
                return None
            prompt = found[0].read_request(found[1])
            dump(found[1])
        except UnreadableError as error:
            cause = _ARRAY if line.lstrip().startswith("[") else _CAUSES.get(error.reason, "it is too large")
            raise InputError(str(self.path), cause, line_number) from None
        except (ValueError, orjson.JSONEncodeError) as error:
            raise InputError(str(self.path), str(error), line_number) from None
        if why := why_it_acts(found[1], prompt):
            raise SkippedError(why)
        request = UserRequest(*found, prompt, prompt_tokens(prompt, Reply()), f"line {line_number}")
        return request, max(number(record.get("weight")) or 1.0, 1.0)

    def _keep(self, request: UserRequest, weight: float, line_number: int, line: str, models: Collection[str]) -> None:
        """Each heap is a weighted sample without replacement (Efraimidis and Spirakis)."""
        sample, traits = self._samples[request.prompt.model if request.prompt.model in models else ""], request.traits
        self.total, sample.count = self.total + 1, sample.count + 1
        luck = -self._rng.expovariate(weight)
        # Sizes are in finer bands than the features', since they are only estimates.
        kind = sample.kinds[traits, int(2 * math.log2(max(request.tokens, 1000)))]
        heaps = [
            (it, most)
            for it, most in ((sample.fair, MAX_FAIR), (kind, MAX_OF_A_KIND))
            if len(it) < most or luck > it[0].luck
        ]
        if heaps:
            entry = _Entry(luck, line_number, request.tokens, traits, self._spool.tell())
            self._spool.write(line.rstrip().encode(errors="replace") + b"\n")
            sample.largest[traits] = max(sample.largest.get(traits, entry), entry, key=lambda it: it.tokens)
            for heap, most in heaps:
                (heapq.heappush if len(heap) < most else heapq.heappushpop)(heap, entry)

    def _fault(self, error: InputError) -> None:
        self.unreadable += 1
        self.faults += [error] * (len(self.faults) < MAX_NAMED)

    def _why_empty(self) -> InputError:
        if self.skipped:
            why, count = self.skipped.most_common(1)[0]
            return InputError(str(self.path), f"no request can be sent: each of {count:,} {why}")
        first = self.faults[0] if self.faults else InputError("", "it has none")
        return InputError(str(self.path), f"no request can be read: {first.cause}", first.line)
