"""What a command that runs once needs to ask one endpoint."""

import contextlib
import math
import sys
from bisect import insort
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile

from sentinel.alerting.engine import Engine
from sentinel.alerting.rules import Rule
from sentinel.app.compared import Compared
from sentinel.app.estimate import Estimate
from sentinel.client.budget import Budget
from sentinel.client.client import Client
from sentinel.client.endpoint import Endpoint
from sentinel.client.model import Model
from sentinel.client.results import Call, Result
from sentinel.core.covered import Covered
from sentinel.core.errors import InputError
from sentinel.core.observation import Clock, Observation
from sentinel.core.settings import Settings
from sentinel.core.task import Task
from sentinel.experiments.alone import Alone
from sentinel.experiments.baseline_questions import AskReference
from sentinel.experiments.change import Changes
from sentinel.experiments.climbing import Climb, side_by_side
from sentinel.experiments.comparing import Comparing
from sentinel.experiments.listed import Draw, Listed, Rounds
from sentinel.experiments.shrinking import Shrinking
from sentinel.monitor.experiment import Experiment
from sentinel.monitor.lifecycle import ComparisonOptions, Lifecycle
from sentinel.monitor.loop import Loop
from sentinel.monitor.subject import Subject
from sentinel.probes.axes import AXES, Axis
from sentinel.probes.trial import Family
from sentinel.tasks.file import load_tasks

MAX_FAILURES = 8
"""In a row, after which the endpoint is taken to be down."""
_AGAIN = 75_000
"""The most tokens for seeing whether the limits have moved."""

OnProgress = Callable[[str, int, int | None], None]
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
        self.progress: OnProgress = lambda doing, done, total: None
        self.on_call: Callable[[Call], None] = lambda call: None
        self.changes: list[Observation] = []
        """What the fingerprints showed."""
        # The default budget is meant for a sidecar that runs for ever.
        limit = settings.probes.tokens_per_hour
        budget = self.budget = budget or Budget(sys.maxsize if limit is None else limit, clock, max_tokens)
        client = self.client = Client(
            settings, families, endpoint, budget, clock, self._finished, self._called, once=True
        )
        self.baselines, self.registry, self.caller = client.baselines, client.registry, client.caller
        self.caller.crossings.on_first = self._withhold_replies
        self._loop = Loop(client, self.changes.append)
        self.estimate, self._rounds, self._answered_at = Estimate(), Rounds(), -math.inf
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
        if error := registry.listing_fault:
            raise InputError(url, error.cause)
        listed = ", ".join(list(registry.listed)[:10])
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

    def sustained(self, covered: Covered) -> Covered:
        """A load that the server refused, or was soon spared, was not covered."""
        concurrency = self.client.sender.concurrency
        return replace(covered, load=min(covered.load, concurrency.limit)) if concurrency.is_lowered else covered

    def load_notices(self) -> list[str]:
        concurrency = self.client.sender.concurrency
        if not concurrency.is_lowered:
            return []
        cause = f"{self.settings.upstream.url} {concurrency.why_lowered} under load"
        fewer = f"the requests in flight were cut to {concurrency.limit}, of up to {concurrency.most}"
        return [f"{cause}, so {fewer}. A fault past that could go unseen."]

    async def work_through(self, model: Model, draw: Draw, total: int | None = None) -> None:
        listed = Listed(
            model, draw, self._rounds, self.client.load, lambda doing, done: self.progress(doing, done, total)
        )
        await self._loop.finish(lambda: [(model, listed)])

    async def find_limits(self, model: Model, axes: Sequence[Axis], max_tokens: float) -> list[Climb]:
        """Each may take so many tokens."""
        climbs = [Climb(self.client, model, axis, max_tokens) for axis in axes]
        await self.work_through(model, side_by_side(climbs))
        return climbs

    def comparison(
        self, model: Model, rules: Sequence[Rule], options: ComparisonOptions, ask_reference: AskReference | None = None
    ) -> Compared:
        """The experiments with which a sidecar judges a new server. `look_for_change` and `compare` run them."""
        engine = Engine(rules, self.clock)
        subject = Subject(model, self.client, engine, Lifecycle(model, self.client, engine, options=options))
        return Compared(subject, Changes(subject), Comparing(subject, ask_reference), Alone(subject))

    async def look_for_change(self, compared: Compared) -> None:
        if compared.subject.model.reference.fingerprints:
            self.progress("looking for a change", 0, None)
            await self._loop.finish(lambda: [(compared.subject.model, compared.changes)])

    async def compare(self, compared: Compared) -> None:
        """Until there is a verdict, or no question is left. A failure is then shrunk, and limits are found again."""
        server = compared.subject.server

        def experiments() -> list[tuple[Model, Experiment]]:
            server.review()
            if compared.gate and (index := compared.gate.upcoming()) is not None:
                self.progress(f"comparing {compared.items[index].family.name}", len(compared.pairs), None)
            return [(server.model, compared.comparing)]

        try:
            await self._loop.finish(experiments)
            await compared.comparing.lookahead.finish()
        finally:
            await compared.comparing.lookahead.stop()
        if compared.gate and compared.gate.failed:
            self.progress("asking lost questions again, alone", 0, None)
            compared.alone.begin(compared.pairs)
            await self._loop.finish(lambda: [(server.model, compared.alone)])
        if compared.gate and compared.gate.failed and not compared.alone.needs_load:
            self.progress("looking for the smallest request that fails", 0, None)
            shrinking = Shrinking(compared.subject)
            await self._loop.finish(lambda: [(server.model, shrinking)])
        if compared.gate and (compared.gate.failed or server.change) and not compared.alone.needs_load:
            await self._find_limits_again(compared)

    async def _find_limits_again(self, compared: Compared) -> None:
        """Those that the baseline sits at. The verdict stands, whatever becomes of this."""
        model, at_limit = compared.subject.model, {it.family.name for it in compared.items if it.at_limit}
        most = min(_AGAIN, self.budget.room())
        axes = [it for it in AXES.values() if it.family.name in at_limit]
        with contextlib.suppress(GiveUpError):
            for climb in await self.find_limits(model, axes, most / max(len(axes), 1)):
                model.reference.keep_limit(climb.axis, climb.limit, is_baselines=False)

    def _finished(self, result: Result) -> None:
        insort(self.results, result, key=lambda it: it.serial)
        self.estimate.learn(result)
        url = self.settings.upstream.url
        if result.halted:
            raise GiveUpError(url, result.halted, is_spent=True)
        if result.error and (result.error.kind in ("auth", "billing") or self._is_down(result)):
            raise GiveUpError(url, result.problem)

    def _withhold_replies(self) -> None:
        """Replies are crossed, so those of the examples so far may be users'."""
        for seen in (self.changes, *(result.observations for result in self.results)):
            seen[:] = [it._replace(example=it.example and self.caller.without_reply(it.example)) for it in seen]

    def _called(self, call: Call) -> None:
        self._answered_at = call.ended if call.reply else self._answered_at
        self.on_call(call)

    def _is_down(self, result: Result) -> bool:
        """Requests that fail together may share a cause that spares others, so it waits to see what follows them."""
        is_idle = self.client.sender.concurrency.is_idle
        if result.failures < MAX_FAILURES and not is_idle:
            return False
        failed = [*takewhile(lambda it: it.error, (it for it in reversed(self.results) if not it.is_aside))]
        if len(failed) < MAX_FAILURES or not (is_idle or self._answered_at < _began(failed[MAX_FAILURES - 1])):
            return False
        for surplus in failed[:-MAX_FAILURES]:
            surplus.observations.clear()  # One outage is no rate of errors, however many requests it met.
        return True


def _began(result: Result) -> float:
    return result.calls[-1].started if result.calls else math.inf


def only_model(models: Sequence[Model], flag: str) -> Model:
    if len(models) > 1:
        raise InputError(flag, f"name one model; these match: {', '.join(model.name for model in models[:10])}")
    return models[0]
