"""Finds out whether the endpoint answers to the names that it doesn't list, and to any name at all."""

import asyncio
import math
from collections.abc import Callable

from sentinel.client.budget import HOUR
from sentinel.client.endpoint import CallError
from sentinel.client.ping import ping_for
from sentinel.client.registry import ModelRegistry
from sentinel.client.send import Bill, HaltedError, Sender
from sentinel.core.chat import Usage
from sentinel.core.observation import Clock
from sentinel.probes.trial import UnsuitableError

_RETRY = 30.0


class NameCheck:
    """A refusal here is no error of the model's, so it raises no alert."""

    def __init__(self, registry: ModelRegistry, sender: Sender, clock: Clock, on_cost: Callable[[Usage], None]) -> None:
        self._registry, self._sender, self._clock, self._on_cost = registry, sender, clock, on_cost
        self._due: dict[str, float] = {}

    def next_name(self) -> str | None:
        now = self._clock()
        return next((name for name in self._registry.names_in_doubt() if now >= self._due.get(name, -math.inf)), None)

    async def run(self) -> None:
        while (name := self.next_name()) is not None:
            self._due[name] = self._clock() + _RETRY
            if (answers := await self._answers_to(name)) is not None:
                self._due[name] = self._clock() + HOUR
                self._registry.note_answer(name, answers=answers)

    async def _answers_to(self, name: str) -> bool | None:
        """None if the endpoint was in no state to tell."""
        model, bill = self._registry.stand_in(name), Bill()
        try:
            async with asyncio.timeout(_RETRY):
                await self._sender.send(model, ping_for(model), bill, ping=True)
        except CallError as error:
            if error.kind == "too_few":
                return True
            return False if error.status and error.kind != "busy" and not error.is_silence else None
        except (HaltedError, UnsuitableError, TimeoutError):
            return None
        finally:
            self._on_cost(bill.cost)
        return True
