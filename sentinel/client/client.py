"""Everything that it takes to ask one endpoint."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from sentinel.baseline.baseline_set import BaselineSet
from sentinel.baseline.body import shaping_fields
from sentinel.baseline.file import ModelBaseline
from sentinel.client.budget import Budget
from sentinel.client.call import Caller
from sentinel.client.endpoint import Endpoint
from sentinel.client.fingerprinter import Fingerprinter
from sentinel.client.masking import public_path
from sentinel.client.model import Model
from sentinel.client.registry import ModelRegistry
from sentinel.client.results import Call, Result
from sentinel.client.send import Sender
from sentinel.client.trials import Trials
from sentinel.core.live import Target
from sentinel.core.observation import Clock, Outcome
from sentinel.core.settings import Settings
from sentinel.probes.trial import Family
from sentinel.store.tokenizer import load_token_counter

_MAX_TRIES = 4


class Client:
    def __init__(
        self,
        settings: Settings,
        families: Sequence[Family],
        endpoint: Endpoint,
        budget: Budget,
        clock: Clock,
        on_result: Callable[[Result], None],
        on_call: Callable[[Call], None] = lambda call: None,
        *,
        once: bool,
    ) -> None:
        """`once` is for a command that ends, such as `check`."""
        self.settings, self.families, self.endpoint = settings, families, endpoint
        self.budget, self.clock, self.once = budget, clock, once
        self.baselines = BaselineSet(settings.baseline, families)
        sender = self.sender = Sender(settings, endpoint, budget, clock, load_token_counter(), once=once)
        self.registry = ModelRegistry(settings, endpoint, self.baselines, sender.ollama, sender.slots, clock)
        self.caller = Caller(settings, endpoint, sender, clock, on_call)
        self.trials = Trials(settings, self.caller, self.baselines, clock, on_result)

    @property
    def load(self) -> int:
        """The requests that a command plans to have in flight. In `run`, the live traffic is the load."""
        return self.sender.concurrency.most if self.once else 1

    def fingerprinter(self, model: Model, baseline: ModelBaseline | None = None) -> Fingerprinter:
        """By default it asks with the settings of the model's own baseline."""
        most = min(self.caller.most_answer, self.budget.left() // 4)
        return Fingerprinter(self.trials, self.endpoint, model, baseline or model.reference.baseline, most)

    def stored_target(self, model: Model) -> Target:
        """The model's settings as a baseline keeps them: with the fields that shape a reply, and no caller's path."""
        path = public_path(model.target, model.routes.own.path)
        return replace(model.target, path=path, body=shaping_fields(self.settings.upstream.body))

    async def with_room(self, model: Model, ask: Callable[[], Awaitable[Result]]) -> Result:
        """Ask again while a reply's text is cut off, and the allowance is still growing to fit the model."""
        for _ in range(_MAX_TRIES):
            spare, result = model.capabilities.spare, await ask()
            is_cut = not result.problem and result.calls[-1].grade.outcome is Outcome.TRUNCATED
            if not is_cut or model.capabilities.spare == spare:
                break
        await self.check_alive(model, result)
        return result

    async def check_alive(self, model: Model, result: Result) -> None:
        """After an error, ask something trivial, so that one family's errors aren't taken for an outage."""
        if result.error and self.once and not (await self.fingerprinter(model).ask()).problem:
            result.failures = 1
