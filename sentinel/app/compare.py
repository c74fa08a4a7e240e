"""`sentinel compare`: a candidate against a recording or a live reference, until there is a verdict."""

import sys
from dataclasses import replace
from pathlib import Path
from random import Random
from urllib.parse import urlsplit

from sentinel.alerting.regression import DEFAULT_LIMIT, limits_for
from sentinel.alerting.rules import Rule
from sentinel.app.compare_report import compare_report
from sentinel.app.compared import Compared
from sentinel.app.probing import enabled_families
from sentinel.app.record import Recorder
from sentinel.app.session import GiveUpError, OnProgress, Session, only_model
from sentinel.baseline.bank import Item, by_digest
from sentinel.baseline.file import VERSION, BaselineFile, ModelBaseline
from sentinel.client.budget import Budget
from sentinel.client.endpoint import Endpoint
from sentinel.client.fingerprinter import Finding
from sentinel.client.model import Model
from sentinel.core.errors import InputError
from sentinel.core.observation import Clock, Example
from sentinel.core.settings import Settings, Upstream
from sentinel.monitor.lifecycle import ComparisonOptions
from sentinel.report.view import Report, Side
from sentinel.store.baselines import lacks_model, load_baselines
from sentinel.store.rules import load_rules

DEFAULT_MAX_TOKENS = 500_000
"""The tokens are for each server that is asked."""
_BANKS = 4
"""A live reference costs nothing until it is asked, so it offers this many times a baseline's questions."""


class Compare:
    """Making one reads its files, so that a bad one is refused before a token is spent."""

    def __init__(
        self,
        settings: Settings,
        endpoint: Endpoint,
        reference: Path | BaselineFile | tuple[Settings, Endpoint],
        clock: Clock,
        *,
        reference_model: str | None = None,
        limit: float | None = None,
        max_tokens: int | None = None,
    ) -> None:
        """A `limit` stands in for the rules."""
        self.progress: OnProgress = lambda doing, done, total: None
        self.failure = "it was interrupted"
        """Why it could not run to its end, unless tokens or questions ran out."""
        self.failed_at = settings.upstream.url
        opened = load_baselines(reference) if isinstance(reference, Path) else reference
        families = enabled_families(settings, opened if isinstance(opened, BaselineFile) else None)
        if settings.probes.enabled is None and settings.files.tasks and isinstance(reference, tuple):
            families = [family for family in families if family.needs_tasks]
        self._budget = whole_budget(
            settings, max_tokens or DEFAULT_MAX_TOKENS * (2 if isinstance(reference, tuple) else 1)
        )
        self._candidate = Session(settings, families, endpoint, clock, self._budget)
        self._reference: Session | BaselineFile
        if isinstance(opened, BaselineFile):
            self._reference, self._source = opened, str(reference) if isinstance(reference, Path) else "the baseline"
        else:
            self._reference = Session(opened[0], families, opened[1], clock, self._budget)
            self._source = opened[0].upstream.url
        self._wanted, self._limit = reference_model, limit or DEFAULT_LIMIT
        self._rules = [_rule(limit)] if limit else load_rules(settings.files.rules)
        self._model = self._reference_model = ""
        self._notices, self._is_spent = list[str](), False
        self._compared: Compared | None = None
        self._recorder: Recorder | None = None

    async def run(self) -> None:
        """Raises InputError if there is nothing to compare. When cancelled, `report` has what was measured."""
        for session in self._sessions():
            session.progress = self.progress
        model = only_model(await self._candidate.find_models(), "--model")
        self._model = model.name
        try:
            if isinstance(self._reference, Session):
                await self._against_server(model, self._reference)
            else:
                await self._against_file(model, self._reference)
        except GiveUpError as error:
            self._is_spent, self.failure = error.is_spent, "" if error.is_spent else str(error)
            self.failed_at = error.url
        else:
            errors = [result.problem for session in self._sessions() for result in session.results if result.error]
            has_failed = errors and self._compared and self._compared.problems and not self._compared.pairs
            self.failure = f"no question was answered: {errors[-1]}" if has_failed else ""

    def report(self) -> Report:
        found, session = self._compared, self._candidate
        finding, fingerprints = (
            (found.changes.finding, found.subject.model.reference.fingerprints) if found else (Finding(), None)
        )
        notices = [
            *session.notices_for(self._model, self._reference_model),
            *self._notices,
            *(notice for each in self._sessions() for notice in each.load_notices()),
            *(self._recorder.notices if self._recorder else ()),
            *(found.notices() if found else ()),
        ]
        if change := finding.change:
            change = replace(change, after=session.caller.after_crossing(Example(0.0, reply=change.after)).reply)
        return compare_report(
            time=session.clock(),
            reference=Side(self._source, self._reference_model),
            candidate=Side(session.settings.upstream.url, self._model),
            limit=self._limit,
            changed=finding.changed,
            change=change,
            long_prompt=bool(fingerprints and fingerprints.long),
            found=found,
            tokens=sum(each.tokens for each in self._sessions()),
            covered=session.sustained(found.covered) if found and found.pairs else None,
            failure=self.failure and f"{self.failed_at}: the comparison didn't finish: {self.failure}",
            out_of_tokens=f"its {self._budget.limit:,} tokens ran out" if self._is_spent else "",
            notices=notices,
        )

    def _sessions(self) -> list[Session]:
        return [each for each in (self._candidate, self._reference) if isinstance(each, Session)]

    async def _against_file(self, model: Model, file: BaselineFile) -> None:
        baseline, session = self._choose(file, model.name), self._candidate
        session.tasks_for(model.name, baseline.model)
        self._require_levels(baseline)
        self._pin(model, baseline)
        self._notices += model.reference.mismatches() + model.reference.caveats()
        own = [
            level.probe for level in baseline.levels if not (level.is_path or level.probe in session.baselines.families)
        ]
        if own and session.settings.probes.enabled is None:
            self._notices.append(f"The baseline's {own[0]} are not compared; pass their file with --tasks.")
        if any(level.bank is None for level in baseline.levels):
            self._notices.append(
                "The baseline holds only counts, so new questions were asked. "
                "Record it again for a quicker verdict and a cause."
            )
        reference = model.reference
        current = {level.probe for level in reference.levels()}
        asked = current | {it for it in reference.outdated() if not session.baselines.families[it].needs_tasks}
        lacking = [it for it in session.baselines.families.values() if not (it.path or it.name in asked)]
        # A pass on generated questions would be taken for a pass on the tasks that were given.
        if not asked or any(family.needs_tasks for family in lacking):
            why = (
                " ".join(self._notices) or f"It holds none of {'the chosen families' if not asked else 'these tasks'}."
            )
            raise InputError(
                self._source, f"{'no task' if asked else 'nothing'} can be compared with this baseline. {why}"
            )
        if lacking and session.settings.probes.enabled is not None:
            self._notices.append(f"The baseline has no questions of {', '.join(it.name for it in lacking)} to compare.")
        await session.compare(await self._begin(model, ComparisonOptions()))

    async def _against_server(self, model: Model, session: Session) -> None:
        await session.registry.list_models()
        if self._wanted is None and (model.name in session.registry.listed or len(session.registry.listed) != 1):
            require_reach(session, is_reference=True)
            self._wanted = model.name
        own = (
            session.registry.model(self._wanted)
            if self._wanted
            else only_model(await session.find_models("--reference-model"), "--reference-model")
        )
        recorder = self._recorder = Recorder(session, own)
        self._reference_model = own.name
        await recorder.begin()
        self._pin(model, await recorder.find_cheap_limits())
        items, rng = list[Item](), Random(session.settings.probes.seed)
        compared = await self._begin(model, ComparisonOptions(items=lambda *_: items))
        searches = await recorder.screen()
        for family in recorder.families:
            if family.needs_tasks:
                tasks = by_digest(family, session.tasks_for(model.name, own.name)).values()
                items += [Item(family, family.baseline_levels[0], 0, None, None, 0, task=task) for task in tasks]
            elif not (search := searches[family.name]).done:
                for wording in search.plan() * _BANKS:
                    asked = family, search.level, rng.getrandbits(48), wording, search.allowance, search.cost
                    items.append(Item(*asked, at_limit=search.is_at_limit))
        if not items:
            why = " ".join(recorder.notices) or "None of the chosen families has questions with a baseline."
            raise InputError(self._source, f"nothing can be compared with this reference. {why}")
        await self._candidate.compare(compared)

    def _choose(self, file: BaselineFile, name: str) -> ModelBaseline:
        known = file.by_name()
        chosen = known.get(self._wanted or name) or (
            file.models[0] if len(file.models) == 1 and not self._wanted else None
        )
        if chosen is None:
            raise lacks_model(self._source, self._wanted or name, known, "--reference-model")
        self._reference_model = chosen.model
        return chosen

    def _require_levels(self, baseline: ModelBaseline) -> None:
        """A pass at the recorded level would be taken for a pass at the one that was asked for."""
        for level in baseline.levels:
            wanted = self._candidate.settings.probes.levels.get(level.probe)
            if wanted and level.probe in self._candidate.baselines.families and level.level not in wanted:
                raise InputError(
                    self._source,
                    f"it has {level.probe} at {level.level}, and probes.levels asks for {', '.join(wanted)}. "
                    f"Record {level.probe} again with these settings, or compare without probes.levels",
                )

    def _pin(self, model: Model, baseline: ModelBaseline) -> None:
        renamed = baseline.model_copy(update={"model": model.name, "stands_for": ()})
        self._candidate.baselines.recorded_as[model.name] = baseline.model
        self._candidate.registry.pin(BaselineFile(version=VERSION, models=(renamed,)))

    async def _begin(self, model: Model, options: ComparisonOptions) -> Compared:
        session, rules = self._candidate, self._rules
        if limits := limits_for(rules, model.name, session.baselines.families.values()):
            self._limit = limits.pool
        else:
            rules = [_rule(DEFAULT_LIMIT)]
            self._notices.append(
                f"No rule on accuracy_drop covers {model.name!r}, so the limit is {DEFAULT_LIMIT:.0%}."
            )
        self._compared = session.comparison(model, rules, options, self._recorder.answer if self._recorder else None)
        await session.look_for_change(self._compared)
        return self._compared


def whole_budget(settings: Settings, max_tokens: int) -> Budget:
    """With its clock stopped, an hour's budget is one for the whole run."""
    hourly = settings.probes.tokens_per_hour
    return Budget(min(max_tokens, sys.maxsize if hourly is None else hourly), lambda: 0.0)


def _rule(limit: float) -> Rule:
    return Rule(name="AccuracyDrop", signal="accuracy_drop", above=limit)


def without_others_secrets(reference: Settings, candidate: Upstream, *, has_own_key: bool) -> Settings:
    """The configured key, headers and query are the candidate's, and go to no other host."""
    own = reference.upstream
    if urlsplit(own.url).hostname == urlsplit(candidate.url).hostname or (own.is_loopback and candidate.is_loopback):
        return reference
    query = {name: value for name, value in own.query.items() if name == "api-version"}
    key = {} if has_own_key else {"api_key": None, "api_key_file": None}
    return reference.model_copy(update={"upstream": own.model_copy(update={"headers": {}, "query": query, **key})})


def require_reach(session: Session, *, is_reference: bool) -> None:
    if error := session.registry.listing_fault:
        own_key = ". On another host than the candidate's, pass --reference-key-file"
        raise InputError(session.settings.upstream.url, error.cause + own_key * (is_reference and error.kind == "auth"))
