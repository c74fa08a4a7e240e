"""Sends a user's request again, as it was written."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from sentinel.client.client import Client
from sentinel.client.endpoint import CallError, Request
from sentinel.client.model import Model
from sentinel.client.send import Bill
from sentinel.core.chat import Reply, Usage
from sentinel.core.live import Target
from sentinel.traffic.requests import UserRequest

REPLAY = "requests"
"""What such a request goes by, where a probe goes by its family."""
_TRIES, _TRIES_UNDER_LOAD = 2, 16


@dataclass(eq=False)
class Replayer:
    """For one model of one server."""

    client: Client
    model: Model
    on_cost: Callable[[Usage], object] = lambda cost: None
    load: int = 1
    """The most requests that have been in flight with one of these."""

    async def send(self, request: UserRequest, live: Target | None = None, expires: float = math.inf) -> Reply:
        """Raises CallError, UnsuitableError or HaltedError. With `live`, it goes the way that the request first did."""
        sent, bill, failures = self._request(request, live), Bill(), 0
        try:
            while True:
                try:
                    return await self.client.sender.send(self.model, sent, bill, expires=expires)
                except CallError as error:
                    is_passing = error.kind in ("busy", "broken") or error.status >= 500
                    failures += 1
                    if failures >= (_TRIES_UNDER_LOAD if error.is_overload else _TRIES * is_passing):
                        raise
        finally:
            self.load = max(self.load, bill.load)
            self.on_cost(bill.cost)

    def _request(self, request: UserRequest, live: Target | None) -> Request:
        dialect, own, most = request.dialect, self.model.routes.own, self.client.caller.most_answer
        target = live or Target(
            self.model.name, dialect.name, own.path if own.dialect == dialect.name else dialect.route
        )
        # The responses API stores a reply unless it is told not to.
        body = request.body | {"model": self.model.name} | ({"store": False} if dialect.name == "responses" else {})
        prompt = replace(request.prompt, model=self.model.name, max_tokens=min(request.prompt.max_tokens or most, most))
        return Request(replace(target, body={}), prompt, REPLAY, request.tokens, body=body)


def is_refusal(error: CallError) -> bool:
    """Whether the server turned down this request, and would do so again."""
    return error.status in (400, 413, 422) and error.kind not in ("auth", "billing", "busy")
