"""What a command that runs once needs to ask one endpoint."""

import sys
from collections.abc import Awaitable, Callable, Iterator, Sequence

from sentinel.app.estimate import Estimate
from sentinel.baseline.baseline_set import BaselineSet
from sentinel.client.budget import Budget
from sentinel.client.call import Caller
from sentinel.client.endpoint import Endpoint
from sentinel.client.fingerprinter import Fingerprinter
from sentinel.client.model import Model
from sentinel.client.registry import ModelRegistry
from sentinel.client.results import Result
from sentinel.client.send import Sender
from sentinel.client.trials import Trials
from sentinel.core.cancel import all_of
from sentinel.core.errors import InputError
from sentinel.core.observation import Clock, Outcome
from sentinel.core.settings import Settings
from sentinel.core.task import Task
from sentinel.probes.trial import Family
from sentinel.store.tokenizer import load_token_counter
from sentinel.tasks.file import load_tasks

MAX_FAILURES = 8
"""In a row, after which the endpoint is taken to be down."""
_MAX_TRIES = 4

Step = tuple[str, Callable[[], Awaitable[object]]]
Progress = Callable[[str, int, int | None], None]
"""Takes what is being done, how many steps are over, and how many there are if that is known."""


class GiveUpError(Exception):
    def __init__(self, url: str, why: str, *, is_spent: bool = False) -> None:
        super().__init__(why)
        self.url, self.is_spent = url, is_spent
        """The budget ended it, and not the endpoint."""


class Session:
    """Any trial raises GiveUpError once there is no use in going on."""

    def __init__(
        self,
        settings: Settings,
        families: Sequence[Family],
        endpoint: Endpoint,
        clock: Clock,
        budget: Budget | None = None,
        max_tokens: int = sys.maxsize,
    ) -> None:
        self.settings, self.families, self.clock = settings, families, clock
        self.results: list[Result] = []
        self.progress: Progress = lambda doing, done, total: None
        self.baselines = BaselineSet(settings.baseline, families)
        # The default budget is meant for a sidecar that runs for ever.
        limit = settings.probes.tokens_per_hour
        budget = self.budget = budget or Budget(sys.maxsize if limit is None else limit, clock, max_tokens)
        sender = Sender(settings, endpoint, budget, clock, load_token_counter(), once=True)
        self.registry = ModelRegistry(settings, endpoint, self.baselines, sender.ollama, sender.slots, clock)
        self.caller = Caller(settings, endpoint, sender, clock)
        self.trials = Trials(settings, self.caller, self.baselines, clock, self._finished)
        self.fingerprinter = Fingerprinter(self.trials, endpoint)
        self.estimate, self._failures = Estimate(), 0
        self._notices, self._asks_tasks = list[str](), any(family.needs_tasks for family in families)
        if settings.files.tasks:
            file = load_tasks(settings.files.tasks, settings.files.tasks_read_as)
            self.baselines.set_tasks(file.tasks)
            self._notices = file.notices()

    @property
    def tokens(self) -> int:
        return sum(result.tokens for result in self.results)

    async def find_models(self, flag: str = "--model") -> list[Model]:
        """Raises InputError if there is nothing to ask."""
        registry, url = self.registry, self.settings.upstream.url
        if not self.families:
            raise InputError("probes.enabled", "no family is enabled, so there is nothing to measure")
        await registry.list_models()
        if models := registry.probed():
            return models
        error, listed = registry.listing_error, ", ".join(list(registry.listed)[:10])
        if error and error.status not in (404, 405):
            raise InputError(url, error.cause)
        raise InputError(url, f"name the model to check with {flag}" + (f"; it lists {listed}" if listed else ""))

    def tasks_for(self, *names: str) -> Sequence[Task]:
        """Raises InputError if tasks were given and none can be asked: a pass would be taken for a pass on them."""
        tasks, path = self.baselines.tasks_for(*names), self.settings.files.tasks
        if not tasks and path and self._asks_tasks:
            why = f"none has {names[0]!r} among its models" if self.baselines.tasks else " ".join(self._notices)
            raise InputError(str(path), f"no task can be asked: {why}")
        return tasks

    def notices_for(self, *names: str) -> list[str]:
        """What the tasks file has that is not asked of the model with these names."""
        given = len(self.baselines.tasks)
        if given and not self._asks_tasks:
            return ["No task is asked, since --probes or probes.enabled leaves them out."]
        others = given - len(self.baselines.tasks_for(*names))
        return self._notices + [f"{others:,} of the {given:,} tasks are not for {names[0]!r}."] * bool(others)

    async def with_room(self, model: Model, ask: Callable[[], Awaitable[Result]]) -> Result:
        """Ask again while the reply is cut off, and the allowance is still growing to fit the model."""
        for _ in range(_MAX_TRIES):
            spare, result = model.capabilities.spare, await ask()
            is_cut = not result.problem and result.calls[-1].grade.outcome is Outcome.TRUNCATED
            if not is_cut or model.capabilities.spare == spare:
                break
        await self.blame(model, result)
        return result

    async def work_through(self, steps: Iterator[Step], total: int | None = None) -> None:
        done = 0

        async def work() -> None:
            nonlocal done
            for doing, step in steps:
                self.progress(doing, done, total)
                await step()
                done += 1

        await all_of(work() for _ in range(self.settings.probes.concurrency))

    async def blame(self, model: Model, result: Result) -> None:
        """After an error, ask something trivial, so that one family's errors aren't taken for an outage."""
        if result.error:
            await self.fingerprinter.ask(model)

    def _finished(self, result: Result) -> None:
        self.results.append(result)
        self.estimate.learn(result)
        self._failures = self._failures + 1 if result.error else 0
        if result.halted:
            raise GiveUpError(self.settings.upstream.url, result.halted, is_spent=True)
        if result.error and (result.error.kind in ("auth", "billing") or self._failures >= MAX_FAILURES):
            raise GiveUpError(self.settings.upstream.url, result.problem)
