"""Asks users' requests of a reference twice and of a candidate once. `compare --requests` and the mirror both do."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from sentinel.client.endpoint import CallError
from sentinel.client.replay import Replayer, is_refusal
from sentinel.client.results import excerpt, reply_text
from sentinel.core.cancel import all_of
from sentinel.core.chat import Reply
from sentinel.core.covered import Covered
from sentinel.core.live import Target
from sentinel.core.tokens import estimate_tokens
from sentinel.experiments.agreement import CLOSED, PROSE, Agreement, Turn
from sentinel.experiments.shaped_pairs import ShapedPairs
from sentinel.probes.grading import visible_text
from sentinel.probes.trial import UnsuitableError
from sentinel.traffic.closed import ClosedParts
from sentinel.traffic.differences import Differences, Judged, Shown
from sentinel.traffic.prompt_size import prompt_tokens
from sentinel.traffic.requests import ANY, UserRequest
from sentinel.traffic.shapes import shape_of

_CACHED = "a cache in front of it gave the same reply twice, with one id, so it hides the model"
_NOTHING_KNOWN = "too few replies had a closed part, and the reference could answer no probe in the requests' shapes"
_MAX_CAUSES = 8
REFERENCE, CANDIDATE = "reference", "candidate"


class Live(NamedTuple):
    """How a live request went, and the reply that it got, which is the reference's first."""

    target: Target
    reply: Reply
    expires: float = math.inf


class Replies(NamedTuple):
    first: Reply | CallError
    again: Reply | CallError | None = None
    candidate: Reply | CallError | None = None
    """None if it was not asked."""


class Trouble(NamedTuple):
    side: str
    error: CallError


class Replaying:
    """One comparison. `ask` changes nothing that it reads, so many may be in flight, and are then taken in order."""

    def __init__(self, reference: Replayer, candidate: Replayer, limit: float, *, shows_text: bool) -> None:
        self.reference, self.candidate, self.shows_text = reference, candidate, shows_text
        self.agreement, self.differences = Agreement(limit), Differences()
        self.gate, self.shapes = self.agreement.gate, ShapedPairs(reference, candidate, self.agreement)
        self.covered = Covered()
        self.troubles = Counter[tuple[str, str]]()
        """The requests that got no answer, by the side and the cause."""
        self._last_id = ""

    async def ask(self, request: UserRequest, live: Live | None = None) -> Replies:
        """Raises HaltedError."""
        if live:
            # The reference has users, and is spared while the candidate gives no answer.
            theirs = await _reply(self.candidate, request, None, live.expires)
            is_answered = isinstance(theirs, Reply) or is_refusal(theirs)
            again = await _reply(self.reference, request, live.target, live.expires) if is_answered else None
            return Replies(live.reply, again, theirs)
        if isinstance(first := await _reply(self.reference, request), CallError):
            return Replies(first)
        return Replies(first, *await all_of([_reply(self.reference, request), _reply(self.candidate, request)]))

    def take(self, turn: Turn, replies: Replies) -> Judged | Trouble:
        first, again, theirs = replies
        if isinstance(first, CallError):
            return self._drop(turn, Trouble(REFERENCE, first))
        turn = turn._replace(request=turn.request._replace(tokens=prompt_tokens(turn.request.prompt, first)))
        parts = ClosedParts(turn.request, first)
        family = CLOSED if self.differences.holds_decision(parts) else PROSE
        if isinstance(theirs, CallError) and is_refusal(theirs):
            theirs = Reply(error=self.words(theirs))
        if trouble := self._trouble(first, again, theirs):
            is_owed = trouble.side == CANDIDATE and trouble.error.kind != "unreachable"
            return self._drop(turn, trouble, family if is_owed else "")
        assert isinstance(again, Reply)
        assert isinstance(theirs, Reply)
        shown = _shown(turn.request, first, theirs) if self.shows_text else None
        judged, unsteady = self.differences.judge(parts, parts.departures(again), parts.departures(theirs), shown)
        self.agreement.record(turn, family, judged, unsteady)
        self._note_shape(turn, first)
        return judged

    def finish(self, on_offer: Collection[str]) -> None:
        is_known = self.shapes.has_judged or any(it.is_clear for it in self.gate.families if it.family == CLOSED)
        self.agreement.finish("" if is_known else _NOTHING_KNOWN, on_offer)

    def words(self, error: CallError) -> str:
        """The server's own may quote the request."""
        return f"{error.cause}: {error.said}" if self.shows_text and error.said else error.cause

    def _trouble(
        self, first: Reply, again: Reply | CallError | None, theirs: Reply | CallError | None
    ) -> Trouble | None:
        # Some servers give every reply the same id.
        is_unique, self._last_id = first.id not in ("", self._last_id), first.id
        for side, other in ((REFERENCE, again), (CANDIDATE, theirs)):
            if isinstance(other, CallError):
                return Trouble(side, other)
            if is_unique and other == first:
                return Trouble(side, CallError("other", _CACHED))
        return None

    def _drop(self, turn: Turn, trouble: Trouble, owed_in: str = "") -> Trouble:
        self.agreement.drop(turn, owed_in)
        key = trouble.side, self.words(trouble.error)
        self.troubles[
            key if key in self.troubles or len(self.troubles) < _MAX_CAUSES else (key[0], "of other causes")
        ] += 1
        return trouble

    def _note_shape(self, turn: Turn, reply: Reply) -> None:
        request, answer = turn.request, visible_text(reply)
        api = "" if request.dialect.name == self.reference.model.target.dialect else request.dialect.name
        self.shapes.saw(shape_of(request.prompt, reply, request.tokens, answer, api), is_fair=turn.draw == ANY)
        sizes = (
            estimate_tokens(reply_text(replace(reply, text=answer))),
            len(request.prompt.messages),
            len(reply.tool_calls),
        )
        self.covered |= Covered(request.tokens, *sizes, self.candidate.load)


async def _reply(
    side: Replayer, request: UserRequest, live: Target | None = None, expires: float = math.inf
) -> Reply | CallError:
    try:
        return await side.send(request, live, expires)
    except CallError as error:
        return error
    except UnsuitableError:
        return CallError("other", "one request could cost more than all the tokens that are allowed")


def _shown(request: UserRequest, first: Reply, theirs: Reply) -> Shown:
    asked = "\n".join(f"{it.role}: {it.text}" for it in request.prompt.messages[-2:] if it.text)
    return Shown(request.name, excerpt(asked), excerpt(reply_text(first)), excerpt(theirs.error or reply_text(theirs)))
