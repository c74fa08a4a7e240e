"""The life cycle of a model's server: what follows a change, a verdict, a recovery or a rollback.

`TRANSITIONS` says what each event leads to. Those about fingerprints come from `experiments/change.py`, and the rest
from `review`. Pinning another baseline begins again from `UNCHECKED`.
"""

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from enum import Enum, auto
from random import Random
from typing import Literal, NamedTuple

from sentinel.alerting.engine import Engine
from sentinel.alerting.regression import FAILING, limits_for
from sentinel.alerting.views import Transition
from sentinel.baseline.bank import Item
from sentinel.baseline.change import MEANINGS, Change, suspects
from sentinel.baseline.comparison import Limits
from sentinel.baseline.epoch import Epoch, Progress, SpotCheck
from sentinel.baseline.file import BaselineLevel, ModelBaseline, Thinking
from sentinel.baseline.proof import RECORDED, Proof
from sentinel.client.budget import HOUR
from sentinel.client.client import Client
from sentinel.client.model import Model
from sentinel.client.results import Call
from sentinel.core.covered import Covered
from sentinel.core.observation import ALL, Example
from sentinel.core.shape import OVER, Shape
from sentinel.probes.lookup import is_learnt


class State(Enum):
    UNCHECKED = auto()
    SAME = auto()
    """Its fingerprints are the baseline's."""
    COMPARING = auto()
    """It has changed, and has no verdict yet."""
    WORSE = auto()
    NO_WORSE = auto()
    """It has changed and may stay. Its own fingerprints are about to be recorded."""
    ACCEPTED = auto()
    """Those are now the ones to watch."""


class Event(Enum):
    MATCHES_BASELINE = auto()
    MATCHES_ACCEPTED = auto()
    DIFFERS = auto()
    """In a way that it didn't at the last check."""
    PASSED = auto()
    FAILED = auto()
    """By the gate, or by a page."""
    NO_BASELINE = auto()
    """The change has been warned of for an hour, and there is nothing to compare the server with."""
    RECOVERED = auto()
    """Fresh questions have ended a page, though others may still fire."""
    RECORDED = auto()
    """Its fingerprints have been."""


class Action(Enum):
    NOTE_CHANGE = auto()
    NOTE_ROLLBACK = auto()
    NOTE_ACCEPTANCE = auto()
    """Each of these ends the warnings that no longer hold, and goes into the history."""
    RESOLVE_PAGES = auto()
    """Their evidence is of a server that has gone."""
    COMPARE = auto()
    """Begin an epoch, in which the baseline's questions are asked anew."""
    COMPARE_UNSCORED = auto()
    """The same for a server that can't be told from the last. Its answers are repeats, so they can't page.

    They end each page that is left, once they clear its family. Fresh questions would take hours over all of them.
    """


_CHANGED = State.COMPARING, State.WORSE, State.NO_WORSE
_ROLLBACK = Action.NOTE_ROLLBACK, Action.RESOLVE_PAGES, Action.COMPARE
_ROWS: Sequence[tuple[Collection[State], Event, State | None, Sequence[Action]]] = (
    ([State.UNCHECKED], Event.MATCHES_BASELINE, State.SAME, []),
    ([State.UNCHECKED, State.SAME], Event.RECORDED, State.ACCEPTED, []),
    (list(State), Event.DIFFERS, State.COMPARING, [Action.NOTE_CHANGE, Action.COMPARE]),
    ([State.COMPARING, State.WORSE], Event.PASSED, State.NO_WORSE, []),
    ([State.COMPARING], Event.NO_BASELINE, State.NO_WORSE, []),
    ([State.COMPARING, State.NO_WORSE], Event.FAILED, State.WORSE, []),
    ([State.NO_WORSE], Event.RECORDED, State.ACCEPTED, [Action.NOTE_ACCEPTANCE]),
    ([*_CHANGED, State.ACCEPTED], Event.MATCHES_BASELINE, State.SAME, _ROLLBACK),
    (_CHANGED, Event.MATCHES_ACCEPTED, State.ACCEPTED, _ROLLBACK),
    (list(State), Event.RECOVERED, None, [Action.COMPARE_UNSCORED]),
)
TRANSITIONS = {
    (state, event): (to or state, tuple(actions)) for states, event, to, actions in _ROWS for state in states
}
"""Any other event changes nothing."""

News = Literal["changed", "restored", "no_worse", "as_learnt"]
ComparisonState = Progress | Literal["cached", "as_learnt"]
_TWINS_COSTLY_TOKENS = 30_000
"""A twin runs on other hardware, so its spot check has costly questions, which one after a restart has not."""
_DROP, _CHANGE = "accuracy_drop", "server_change"


class ComparisonOptions(NamedTuple):
    """What a command may set about its comparisons."""

    failing: Collection[str] = FAILING
    items: Callable[[Model, Random, bool], list[Item]] = lambda model, rng, are_new: model.reference.items(
        rng, are_new=are_new
    )


class Smallest(NamedTuple):
    """The smallest request that was seen to fail as a slice's questions do."""

    shape: Shape
    example: Example | None = None
    """None if no smaller request than those questions failed."""
    prover: str = ""
    """The family of the baseline that could page for it in the fewest tokens."""
    is_least: bool = False
    """Whether the search for a smaller one has ended."""

    @property
    def words(self) -> str:
        unfinished = "" if self.is_least else " A smaller one may fail too, since the search has not ended."
        return f"The smallest request that fails: {self.shape.words}.{unfinished} Look at {self.shape.suspects}."


class Lifecycle:
    """One model's server. The experiments report events, and `review` runs before each choice of a trial."""

    def __init__(
        self,
        model: Model,
        client: Client,
        engine: Engine,
        on_transitions: Callable[[Sequence[Transition]], None] = lambda transitions: None,
        on_news: Callable[["Lifecycle", News], None] = lambda server, news: None,
        options: ComparisonOptions = ComparisonOptions(),  # noqa: B008
    ) -> None:
        # After a restart, the saved warning tells that the server had changed.
        has_changed = any(engine.is_over(_CHANGE, model.name, cause) for cause in MEANINGS)
        self.model, self.state = model, State.COMPARING if has_changed else State.UNCHECKED
        self.change: Change | None = None
        self.accepted: ModelBaseline | None = None
        """The fingerprints to watch in place of the baseline's."""
        self.accepted_change: Change | None = None
        """How that server differed."""
        self.thinking: tuple[Thinking, ...] = ()
        """What was recorded on this server, with the settings that the watched baseline lacks."""
        self.passed = ""
        """Names the comparison that this server has passed. After a restart, a spot check confirms it."""
        self.twins: Sequence[Proof] = ()
        """Those of other pods of its revision."""
        self._has_past, self._spot = False, SpotCheck("", 0)
        self.epoch: Epoch | None = None
        """None while there is no baseline."""
        self.fallen: Sequence[tuple[str, str]] = ()
        """The rules and slices that fire for a fall."""
        self.covered = Covered()
        """By the questions of this epoch."""
        self.misses = Counter[str]()
        """By family, the wrong answers since its last right one."""
        self.smallest: dict[str, Smallest] = {}
        """By family, for as long as it fails."""
        self.checked_at = self.fell_at = self._changed_at = 0.0
        """When the last check of the fingerprints began, and when the first of those alerts fired."""
        self._client, self._engine, self._clock, self._options = client, engine, client.clock, options
        self._on_transitions, self._on_news = on_transitions, on_news
        self._rng, self._next, self._rules = Random(client.settings.probes.seed), Action.COMPARE, engine.rules

    @property
    def is_in_doubt(self) -> bool:
        """Nothing is learnt from a server that has fallen, or has changed and not been accepted."""
        return bool(self.fallen or (self.change and self.epoch))

    @property
    def is_comparing(self) -> bool:
        return bool(self.epoch and self.epoch.progress == "running")

    @property
    def is_worse(self) -> bool:
        return bool(self.fallen or (self.epoch and self.epoch.progress == "worse"))

    @property
    def comparison(self) -> ComparisonState | None:
        """What is reported. A self-learnt baseline may be of a broken server, so to match it is not to be no worse."""
        epoch = self.epoch
        if epoch is None or epoch.limits is None:
            return None
        if epoch.is_cached or self.is_worse:
            return "cached" if epoch.is_cached else "worse"
        if epoch.progress == "no_worse" and self.owed():
            return "running"
        return "as_learnt" if epoch.progress == "no_worse" and not self.model.reference.pinned else epoch.progress

    def has_fallen(self, slice_: str) -> bool:
        return any(fallen == slice_ for _, fallen in self.fallen)

    def can_ask(self, shape: Shape) -> bool:
        return OVER * shape.context <= self._client.caller.affordable_tokens(self.model.capabilities)

    def owed(self) -> list[BaselineLevel]:
        """The shapes that the comparison left out, and that the traffic has since come to need."""
        levels = map(self.model.reference.level, sorted(self.epoch.omitted) if self.epoch else ())
        return [level for level in levels if level and self.can_ask(level.shape)]

    def simpler_than(self, name: str) -> tuple[str, ...]:
        """The families whose faults this one shares."""
        path, found = self._client.baselines.family(name).path, self.smallest.get(name)
        return (*(path.bases if path else ()), *([found.prover] if found and found.prover not in ("", name) else ()))

    def answered(self, name: str, call: Call) -> None:
        if not call.right:
            self.misses[name] += 1
            return
        self.misses.pop(name, None)
        if not self.has_fallen(name):
            self.smallest.pop(name, None)
        if self.epoch:
            self.epoch.omitted.discard(name)

    def forget(self, signal: str, model: str, slice_: str, why: str) -> None:
        self._on_transitions(self._engine.forget(signal, model, [slice_], why))

    def forget_trial(self, name: str) -> None:
        """Of a shape that has joined the baseline."""
        self.misses.pop(name, None)
        self.forget("shape_accuracy", self.model.name, name, "the shape works, and has joined the baseline")

    def forget_shape(self, name: str) -> None:
        """One that has left the traffic."""
        reference = self.model.reference
        reference.shapes = tuple(level for level in reference.shapes if level.probe != name)
        reference.history.forget(name)
        self.misses.pop(name, None)
        self.smallest.pop(name, None)
        self.model.forget_family(name)
        self._on_transitions(self._engine.retire_slice(self.model.name, name))

    @property
    def proof(self) -> Proof:
        kept = self._spot.kept if self.passed else ""
        return Proof(accepted=self.accepted, accepted_change=self.accepted_change, passed=self.passed, kept=kept)

    def restore(self, proof: Proof) -> None:
        self.accepted, self.accepted_change, self.passed = proof.accepted, proof.accepted_change, proof.passed
        self._spot = SpotCheck(proof.kept, 0)
        if self.state not in _CHANGED:
            self.state = State.ACCEPTED if self.accepted else State.UNCHECKED

    @property
    def may_inherit(self) -> bool:
        """Whether a twin's proof would do for it. One that has changed, failed or recovered here needs its own."""
        return not (self._has_past or self.accepted or self.is_worse or self.state in _CHANGED)

    @property
    def has_inherited(self) -> bool:
        return bool(self.passed and self._spot.costly_tokens)

    def inherit(self, proof: Proof) -> None:
        """A spot check takes the place of the comparison so far."""
        if proof.accepted:
            self.restore(proof)
        self.epoch, self.passed, self._spot = None, proof.passed, SpotCheck(proof.kept, _TWINS_COSTLY_TOKENS)

    def take_shape(self, level: BaselineLevel) -> None:
        """One that a twin has learnt. A pass then waits until this server has answered it too."""
        self.model.reference.keep(level)
        self.forget_trial(level.probe)
        if self.epoch:
            self.epoch.omitted.add(level.probe)

    def watch(self, accepted: ModelBaseline | None, change: Change | None) -> None:
        """Take another server for the one that is here to stay. What was measured on the last no longer holds."""
        if change or self.accepted_change:
            self.thinking, self.model.reference.own_limits = (), {}
        self.accepted, self.accepted_change = accepted, change

    @property
    def watched_thinking(self) -> tuple[Thinking, ...]:
        baseline = None if self.accepted_change else self.model.reference.baseline
        return (*(baseline.thinking if baseline else ()), *self.thinking)

    def handle(self, event: Event) -> bool:
        """Return whether it was news."""
        self.state, actions = TRANSITIONS.get((self.state, event), (self.state, ()))
        for action in actions:
            match action:
                case Action.NOTE_CHANGE:
                    self._changed_at = self._clock()
                    self._note("changed", "its fingerprints no longer show this")
                case Action.NOTE_ROLLBACK:
                    self._note("restored", "its fingerprints no longer show this")
                case Action.NOTE_ACCEPTANCE if self.epoch and self.epoch.comparison:
                    why = f"the server has changed, and {as_good(self.model)} on the baseline's questions"
                    self._note("no_worse" if self.model.reference.pinned else "as_learnt", why)
                case Action.NOTE_ACCEPTANCE:
                    self._note(None, "there is no baseline to compare the changed server with")
                case Action.RESOLVE_PAGES:
                    why = "the server replies as it did before the change"
                    self._on_transitions(self._engine.resolve(self.model.name, why))
                    self.fallen = ()
                case Action.COMPARE | Action.COMPARE_UNSCORED:
                    self.epoch, self.passed, self._next, self._has_past = None, "", action, True
                    self._spot = SpotCheck("", 0)
                    self._renew_epoch()
        return bool(actions)

    def review(self) -> None:
        """Turn what the last trials showed into events."""
        before, self.fallen = self.fallen, self._engine.fallen(self.model.name)
        if any(it not in self.fallen for it in before):
            self.handle(Event.RECOVERED)
        elif self.fallen and not before:
            self.fell_at = self._clock()
        self._inherit_if_unchanged()
        self._renew_epoch()
        self._resolve_cleared()
        epoch = self.epoch
        if self.is_worse:
            self.passed = ""
            self.handle(Event.FAILED)
        elif epoch and epoch.progress == "no_worse":
            if self.passed != epoch.name:
                self.passed, self._spot = epoch.name, self._spot._replace(kept=" ".join(sorted(epoch.kept)))
            self.handle(Event.PASSED)
        elif (
            self.change and not (epoch or self.model.reference.fingerprints) and self._clock() > self._changed_at + HOUR
        ):
            self.handle(Event.NO_BASELINE)

    def _inherit_if_unchanged(self) -> None:
        """A changed server's proof is taken up only once its fingerprints have been compared."""
        if not self.passed and (proof := next((it for it in self.twins if not it.accepted), None)):
            comparison = self.epoch and self.epoch.comparison
            if self.may_inherit and not (comparison and (comparison.total.lost or comparison.is_cleared)):
                self.inherit(proof)

    def _note(self, news: News | None, why: str) -> None:
        """The rule's window would keep a warning firing long after its cause has gone."""
        name, cause = self.model.name, self.change.cause if self.change else None
        stale = [it for it in MEANINGS if not (it == cause and self._engine.is_over(_CHANGE, name, it))]
        if news:
            self._on_news(self, news)
        self._on_transitions(self._engine.forget(_CHANGE, name, stale, why))

    def _renew_epoch(self) -> None:
        """One also ends with its baseline, its tasks or its limits, and when a cache comes or goes."""
        model, epoch, baselines = self.model, self.epoch, self._client.baselines
        is_cached = bool(model.cache.sign(self._clock()))
        is_current = epoch and (epoch.generation, epoch.is_cached) == (baselines.generation, is_cached)
        if is_current and self._rules is self._engine.rules:
            return
        self._rules, levels = self._engine.rules, model.reference.levels()
        if not (levels or model.reference.pinned):
            self.epoch = None
            return
        limits = limits_for(self._rules, model.name, model.reference.families(), self._options.failing)
        if epoch and is_current and epoch.limits == limits:
            return
        action, self._next = self._next, Action.COMPARE
        items = self._options.items(model, self._rng, is_cached)
        shapes = {it.family.name: it.family.shape_at(it.level) for it in items if it.family.is_shaped and it.level}
        omitted = {family for family, shape in shapes.items() if not self.can_ask(shape)}
        name, items = _name_of(items, limits), [it for it in items if it.family.name not in omitted]
        self.covered = Covered()
        self.epoch = Epoch(self._clock(), baselines.generation, name, limits, is_cached=is_cached) if items else None
        if self.epoch and limits:
            self.epoch.omitted = omitted
            first: Collection[str] = suspects(baselines.families.values(), self.change)
            if action is Action.COMPARE_UNSCORED:
                self.epoch.is_repeat, self.epoch.pages = True, set(self._engine.fallen(model.name, _DROP))
                first = {slice_ for _, slice_ in self.fallen}
            spot = self._spot if self.passed in (name, RECORDED) and epoch is None else None
            self.epoch.compare(items, self._rng, first, spot=spot, load=self._client.load)
        model.reference.history.forget_bank()

    def _resolve_cleared(self) -> None:
        epoch, name = self.epoch, self.model.name
        if not (epoch and (comparison := epoch.comparison)):
            return
        if cleared := {it for it in epoch.pages if comparison.has_cleared(None if it[1] == ALL else it[1])}:
            epoch.pages -= cleared
            self._on_transitions(self._engine.resolve(name, "the baseline's questions show a recovery", cleared))
            self.fallen = self._engine.fallen(name)


def as_good(model: Model) -> str:
    return "is no worse" if model.reference.pinned else "does as well as when Sentinel learnt it"


def _name_of(items: Sequence[Item], limits: Limits | None) -> str:
    asked = [(it.family.name, it.level, it.digest, it.was_right) for it in items if not is_learnt(it.family.name)]
    return hashlib.sha256(repr((asked, limits)).encode()).hexdigest()[:16]
