"""The baseline in force for a model: the pinned one, or else one that is learnt here."""

import hashlib
import json
import logging
import math
import time
from collections.abc import Sequence

from sentinel.baseline import bank
from sentinel.baseline.file import BaselineFile, BaselineLevel, ModelBaseline, Traces
from sentinel.baseline.study import Study, generator_of
from sentinel.baseline.wordings import Wordings
from sentinel.core.fingerprint import Fingerprint
from sentinel.core.live import Target
from sentinel.core.settings import Baselining
from sentinel.core.task import Task
from sentinel.probes import grading
from sentinel.probes.trial import Family

log = logging.getLogger(__name__)

_RETRY, _RETRY_EMPTY, _RETRY_REFUSED = 7 * 86400.0, 6 * 3600.0, 3600.0
_MOST_FINGERPRINTS = 256


class Terms:
    """What all models' references share: the pinned file, today's questions, and how a level is learnt."""

    def __init__(self, settings: Baselining, families: Sequence[Family]) -> None:
        self.learn, self.trials = settings.learn, settings.trials
        self.families = {family.name: family for family in families if family.plain and family.baseline_levels}
        self.pinned: dict[str, ModelBaseline] = {}
        """By every name that they stand for, and without the recorded tasks that are no longer asked."""
        self.recorded_tasks: dict[str, list[Task]] = {}
        """By model, the tasks that its pinned bank holds."""
        self.distinct_tasks = 0
        self.as_written: dict[str, ModelBaseline] = {}
        self.pinned_at: dict[str, float] = {}
        """When each pinned baseline was made, which tells whether it has been replaced since."""
        self.edition = 0
        """Goes up when the tasks or the pinned file change, so that a trial in flight can tell."""
        self.tasks_digest = ""
        """Names the tasks on which there is evidence; empty if that isn't known."""
        self.set_tasks(())

    def set_tasks(self, tasks: Sequence[Task]) -> bool:
        """Return whether they replace others: evidence on those no longer holds."""
        self.tasks, before = tasks, self.tasks_digest
        self.generators = {name: generator_of(family, tasks) for name, family in self.families.items()}
        if tasks:
            self.tasks_digest = hashlib.sha256(ascii(sorted(map(repr, tasks))).encode()).hexdigest()[:12]
        self.edition += before != self.tasks_digest
        self._fit_to_tasks()
        return before not in ("", self.tasks_digest)

    def pin(self, file: BaselineFile | None) -> list[str]:
        """Return the models whose baseline this replaces: evidence against the old one no longer holds."""
        old, self.as_written = self.as_written, file.by_name() if file else {}
        self._fit_to_tasks()
        before, self.pinned_at = self.pinned_at, {name: baseline.created for name, baseline in self.pinned.items()}
        edited = {name for name, baseline in self.as_written.items() if old.get(name, baseline) != baseline}
        replaced = [n for n in before | self.pinned_at if n in edited or before.get(n) != self.pinned_at.get(n)]
        self.edition += bool(replaced)
        return replaced

    def _fit_to_tasks(self) -> None:
        """A bank names its tasks one by one, so an edit leaves the others valid."""
        self.pinned, self.recorded_tasks = dict(self.as_written), {}
        for family in (family for family in self.families.values() if family.needs_tasks and self.pinned):
            tasks = bank.by_digest(family, self.tasks)
            self.distinct_tasks = len(tasks)
            for name, baseline in self.pinned.items():
                for level in baseline.levels:
                    if level.probe == family.name and level.bank and (kept := bank.narrowed(level, tasks)):
                        assert kept.bank is not None
                        self.recorded_tasks[name] = [tasks[entry.digest] for entry, _ in bank.entries(kept.bank)]
                        kept = kept.model_copy(update={"generator": self.generators[family.name]})
                        levels = tuple(kept if each is level else each for each in baseline.levels)
                        self.pinned[name] = baseline.model_copy(update={"levels": levels})

    def difference(self, level: BaselineLevel) -> str:
        """How today's questions differ from the level's. Empty if they don't, or its family isn't asked."""
        family = self.families.get(level.probe)
        if family is None:
            return ""
        if level.generator != self.generators[level.probe]:
            return f"generator {level.generator}, now {self.generators[level.probe]}"
        if level.level not in family.levels:
            return "there is no such level now"
        if len(level.wordings) not in (0, family.wordings):
            return f"{len(level.wordings)} wordings, now {family.wordings}"
        return ""


class Reference:
    """What one model is compared with."""

    def __init__(self, model: str, terms: Terms) -> None:
        self.model, self._terms = model, terms
        self.learnt: ModelBaseline | None = None
        self.wordings = Wordings()
        self.fingerprints: dict[str, Fingerprint] = {}
        """The last seen with each of the model's settings, on which the template's length depends."""
        self._studies: dict[str, Study] = {}
        self._idle_since = math.inf

    @property
    def pinned(self) -> ModelBaseline | None:
        return self._terms.pinned.get(self.model)

    @property
    def baseline(self) -> ModelBaseline | None:
        return self.pinned or self.learnt

    @property
    def traces(self) -> Traces | None:
        return self.pinned.traces if self.pinned else None

    @property
    def tasks(self) -> Sequence[Task]:
        """Those that the baseline was measured on."""
        return self._terms.recorded_tasks.get(self.model, self._terms.tasks)

    @property
    def is_learning(self) -> bool:
        return self._terms.learn and not self.pinned and bool(self._terms.families) and self._idle_since == math.inf

    def target(self, current: Target) -> Target:
        return self.baseline.target(current) if self.baseline else current

    def levels(self) -> list[BaselineLevel]:
        """Those that today's questions can be compared with."""
        levels = self.baseline.levels if self.baseline else ()
        return [level for level in levels if level.probe in self._terms.families and not self._terms.difference(level)]

    def outdated(self) -> list[str]:
        """The families whose level was measured on other questions than today's."""
        return [
            level.probe for level in (self.baseline.levels if self.baseline else ()) if self._terms.difference(level)
        ]

    def forget_pinned(self) -> None:
        """Drop what was measured against a pinned baseline that has been replaced."""
        self.wordings = Wordings()
        if self.pinned and self.pinned.fingerprint:
            self.fingerprints.pop(_settings_of(self.pinned), None)

    def fingerprint(self, target: Target) -> Fingerprint | None:
        key, pinned = _settings_of(target), self.pinned
        return self.fingerprints.get(key) or (pinned.fingerprint if pinned and _settings_of(pinned) == key else None)

    def keep_fingerprint(self, target: Target, fingerprint: Fingerprint) -> None:
        self.fingerprints[_settings_of(target)] = fingerprint
        if len(self.fingerprints) > _MOST_FINGERPRINTS:
            del self.fingerprints[next(iter(self.fingerprints))]

    def study(self, target: Target, now: float) -> Study | None:
        """What to learn next, unless a baseline is pinned. The target's path is stored."""
        terms = self._terms
        if self.pinned or not terms.learn:
            return None
        self._retry(now)
        have = {level.probe for level in self.levels()}
        for family in sorted(terms.families.values(), key=lambda family: family.needs_long_prompts):
            if family.name in have:
                continue
            study, generator = self._studies.get(family.name), terms.generators[family.name]
            if study is None or study.generator != generator:
                study = self._studies[family.name] = Study(family, generator, terms.trials)
            if not study.done:
                self.learnt = self.learnt or ModelBaseline.begin(target, time.time())
                return study
        self._idle_since = min(self._idle_since, now)
        return None

    def _retry(self, now: float) -> None:
        """Study again the families that got no level: the endpoint or the traffic's settings may have changed."""
        empty, idle = not self.levels(), now - self._idle_since
        is_long = idle > (_RETRY_EMPTY if empty else _RETRY)
        due = [name for name, study in self._studies.items() if is_long or (study.refused and idle > _RETRY_REFUSED)]
        if due or is_long:
            self._idle_since = math.inf
            self._studies = {name: study for name, study in self._studies.items() if name not in due}
            if empty:
                self.learnt = None

    def keep(self, level: BaselineLevel) -> None:
        if self.learnt and level not in self.learnt.levels:
            others = [kept for kept in self.learnt.levels if kept.probe != level.probe]
            self.learnt = self.learnt.model_copy(update={"levels": (*others, level)})
            counts = level.right, level.trials
            log.info("baseline for %s: %s %s, %d of %d right", self.model, level.probe, level.level, *counts)

    def mismatches(self) -> list[str]:
        """What in the pinned file can't be compared with this model."""
        if self._terms.pinned and not self.pinned:
            names = ", ".join(map(repr, self._terms.pinned))
            how = f"""If it is one of them renamed, add "stands_for": [{json.dumps(self.model)}] to that one."""
            return [f"The pinned baseline is for {names}, so model {self.model!r} is not compared with it. {how}"]
        return [
            f"The pinned baseline's {level.probe} level {level.level} was measured on other questions "
            f"({difference}) and is not compared. Save a new baseline."
            for level in (self.pinned.levels if self.pinned else ())
            if (difference := self._terms.difference(level))
        ]

    def notices(self) -> list[str]:
        """The mismatches and caveats, and the self-learnt levels that can no longer be compared."""
        return (
            self.mismatches()
            + self.caveats()
            + [
                f"The self-learnt {level.probe} level for {self.model!r} was measured on other questions "
                f"({difference}) and is not compared."
                for level in (self.learnt.levels if self.learnt and not self.pinned else ())
                if (difference := self._terms.difference(level))
            ]
        )

    def caveats(self) -> list[str]:
        """What makes a comparison with the pinned file less than whole."""
        terms, pinned, found = self._terms, self.pinned, []
        if pinned and pinned.grader not in (None, grading.VERSION):
            versions = f"version {pinned.grader} of the grader, and this is {grading.VERSION}"
            found.append(f"The baseline for {self.model!r} was marked by {versions}. Record it again.")
        if unrecorded := terms.distinct_tasks - len(self.tasks) if self.model in terms.recorded_tasks else 0:
            found.append(
                f"The baseline for {self.model!r} lacks {unrecorded:,} of the {terms.distinct_tasks:,} tasks; "
                "the rest are compared."
            )
        return found

    def is_uncovered(self) -> bool:
        """Whether the pinned file fails this model, with no self-learnt baseline to fall back on."""
        return bool(self.mismatches()) and (self.pinned is not None or not self._terms.learn)

    def gaps(self) -> list[str]:
        """The families that were studied and have no level."""
        return [
            f"The baseline for {self.model!r} has no {name} level: {study.why_not}."
            for name, study in self._studies.items()
            if study.done and study.learnt is None
        ]


def _settings_of(asked: Target | ModelBaseline) -> str:
    return json.dumps([asked.model, asked.dialect, dict(asked.reasoning)], sort_keys=True)
