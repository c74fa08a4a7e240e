"""What `sentinel run` gives the loop to choose from: the experiments on each model that is to be probed."""

import math
from collections.abc import Callable, Sequence

from sentinel.alerting.engine import Engine
from sentinel.alerting.views import Transition
from sentinel.baseline.comparison import LARGE
from sentinel.client.client import Client
from sentinel.client.live_health import ENDPOINT_ERRORS
from sentinel.client.model import Model
from sentinel.client.name_check import NameCheck
from sentinel.core.live import Inspection
from sentinel.core.observation import Observation
from sentinel.monitor.cause import causes
from sentinel.monitor.experiment import Experiment
from sentinel.monitor.lifecycle import Lifecycle, News
from sentinel.monitor.loop import LONGEST_WAIT, Loop, Plan
from sentinel.monitor.page_cost import tokens_to_page
from sentinel.monitor.scheduler import reserve_for
from sentinel.monitor.subject import Subject

_LISTING_AGE, _LISTING_AGE_IN_DOUBT = 300.0, 30.0
_SHORTEST_WAIT = 0.1
_LONG_PROOF, _OFTEN = 128_000, 0.1


class Prober:
    def __init__(
        self,
        client: Client,
        engine: Engine,
        experiments: Sequence[Callable[[Subject], Experiment]],
        names: NameCheck,
        observe: Callable[[Observation], None],
        on_transitions: Callable[[Sequence[Transition]], None],
        on_news: Callable[[Lifecycle, News], None],
    ) -> None:
        self.loop = Loop(client, observe)
        self.subjects: dict[str, Subject] = {}
        """By model. Dropping one forgets all that its experiments knew."""
        self._client, self._engine, self._experiments, self._names = client, engine, experiments, names
        self._registry, self._clock = client.registry, client.clock
        self._observe, self._on_transitions, self._on_news = observe, on_transitions, on_news
        self._listed_at = -math.inf
        client.caller.crossings.on_first, engine.before_proof = self._crossed, client.caller.before_proof
        self._page_costs: dict[str, tuple[object, object, float]] = {}

    def subject(self, model: Model) -> Subject:
        if model.name not in self.subjects:
            server = Lifecycle(model, self._client, self._engine, self._on_transitions, self._on_news)
            subject = self.subjects[model.name] = Subject(model, self._client, self._engine, server)
            subject.experiments += (make(subject) for make in self._experiments)
        return self.subjects[model.name]

    def drop(self, name: str) -> None:
        """The model has been retired, or has another baseline."""
        if subject := self.subjects.pop(name, None):
            self.loop.forget(subject.model)
        self._page_costs.pop(name, None)
        self.loop.wake()

    def offer(self, inspection: Inspection) -> None:
        """Take a live request that the endpoint answered."""
        registry, client = self._registry, self._client
        if inspection.target is not None:
            model = registry.model(inspection.target.model)
            is_new = not model.has_traffic
            registry.saw(inspection.target)
            client.budget.served(inspection.tokens, model.last_seen)
            if inspection.shape is not None:
                model.traffic.add(inspection.shape, model.last_seen)
            if inspection.sizes is not None:
                model.live_sizes.add(inspection.sizes, model.last_seen)
            is_urgent = [listener(inspection) for listener in self.subject(model).on_traffic]
            if any(is_urgent) or (is_new and self._names.next_name()):
                self.loop.wake()
        if inspection.sample is not None:
            registry.add_sample(inspection.sample, probing=bool(client.families) and not client.sender.paused)
            self.loop.wake()

    def live_ended(self, inspection: Inspection) -> None:
        for model in self._concerned(inspection):
            if inspection.shape and inspection.asked:
                model.traffic.add(inspection.shape, self._clock())
            if model.live.note(self._clock(), inspection.error):
                self.loop.wake()

    def set_paused(self, paused: bool) -> None:
        self._client.sender.paused = paused
        self.loop.wake()

    def pinged(self, tokens: int, *, is_news: bool) -> None:
        """A ping scores nothing, so one that finds the endpoint changed brings the next trial forward."""
        self.loop.scheduler.charge(tokens)
        if is_news:
            self.loop.scheduler.hurry()
            self.loop.wake()

    async def plan(self) -> Plan:
        sender, registry = self._client.sender, self._registry
        if sender.paused:
            return Plan()
        await self._refresh_listing()
        await self._names.run()
        if sender.ollama.is_there:
            await sender.ollama.look(registry.probed())
        registry.expire()
        subjects, now = [self.subject(model) for model in registry.probed() if not model.unloaded], self._clock()
        if not subjects:
            return Plan(wait=max(self._client.settings.probes.interval or LONGEST_WAIT, _SHORTEST_WAIT))
        for subject in subjects:
            subject.model.capabilities.longest_live = subject.model.traffic.longest
            subject.server.review()
            self._explain(subject)
        reserve = max((self._reserve(it.model) for it in subjects if not it.server.fallen), default=0.0)
        self._client.budget.kept = max(self._kept(it.model) for it in subjects)
        for subject in subjects:
            subject.peers, subject.reserve = len(subjects), reserve
        waits = {subject: subject.model.capabilities.busy_until - now for subject in subjects}
        experiments = [(it.model, each) for it, wait in waits.items() if wait <= 0 for each in it.experiments]
        return Plan(experiments, reserve, min((wait for wait in waits.values() if wait > 0), default=LONGEST_WAIT))

    def _explain(self, subject: Subject) -> None:
        is_crossing = self._client.caller.crossings.are_recent
        self._engine.causes[subject.model.name] = causes(subject.server, self._client.families, is_crossing=is_crossing)

    def _crossed(self) -> None:
        """The examples so far may hold users' replies, and a page that is about to fire must name the cause."""
        self._engine.reword_examples(self._client.caller.without_reply)
        for subject in self.subjects.values():
            self._explain(subject)

    def _kept(self, model: Model) -> float:
        """A fault in long prompts is shrunk, and then proven in some ten of them."""
        long = sum(count for shape, count in model.traffic.counts.items() if shape.context >= LARGE)
        has_long = long > _OFTEN * model.traffic.requests and any(it.cost > LARGE for it in model.reference.levels())
        return _LONG_PROOF if has_long else 0.0

    def _reserve(self, model: Model) -> float:
        levels, rules, known = model.reference.levels(), self._engine.rules, self._page_costs.get(model.name)
        if not (known and known[0] is levels and known[1] is rules):
            known = self._page_costs[model.name] = levels, rules, tokens_to_page(model, rules) or 0.0
        return reserve_for(known[2], self._client.budget.limit)

    def _concerned(self, inspection: Inspection) -> list[Model]:
        """The models whose health the request shows. A failure that is no one model's is everyone's."""
        registry, error = self._registry, inspection.error
        if error and error not in ENDPOINT_ERRORS:
            return []
        if model := registry.known.get(registry.name_for(inspection.asked) if inspection.asked else inspection.model):
            return [model]
        return registry.probed() if error == "upstream_unreachable" or (error and not inspection.asked) else []

    async def _refresh_listing(self) -> None:
        registry = self._registry
        age = _LISTING_AGE_IN_DOUBT if registry.doubts_listing() else _LISTING_AGE
        if registry.listing_error and not registry.probed():
            age = min(age, max(self._client.settings.probes.interval or age, _SHORTEST_WAIT))
        if self._clock() - self._listed_at < age:
            return
        self._listed_at = self._clock()
        await registry.list_models()
        if not registry.probed():
            # The listing is then all that can show a hang.
            pulse, error = self._client.sender.pulse, registry.listing_fault
            (pulse.ask if error and error.is_silence else pulse.hear)()
            for observation in self._client.trials.listing_failed(error) if error else ():
                self._observe(observation)
