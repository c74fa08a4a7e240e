"""`sentinel baseline accept`: compares the present server with its baseline, and then records it as the new one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sentinel.app.compare import Compare
from sentinel.app.probing import enabled_families
from sentinel.app.record import Recorder
from sentinel.app.session import GiveUpError, OnProgress, Session
from sentinel.baseline.draft import Draft
from sentinel.baseline.file import VERSION, BaselineFile, ModelBaseline, Origin
from sentinel.baseline.merge import superseded
from sentinel.client.concurrency import BESIDE_TRAFFIC
from sentinel.client.endpoint import Endpoint
from sentinel.client.model import Model
from sentinel.core.errors import InputError
from sentinel.core.observation import Clock
from sentinel.core.settings import Settings
from sentinel.fleet.api import Identity
from sentinel.report import accepting
from sentinel.report.view import Report
from sentinel.store.baselines import lacks_model


@dataclass
class Acceptance:
    """Of one model."""

    model: Model
    old: ModelBaseline | None
    compared: Report | None = None
    why_uncompared: str = ""
    new: ModelBaseline | None = None

    @property
    def is_worse(self) -> bool:
        """Proven so, or past the limit by all the answers there were."""
        report = self.compared
        if report is None or report.verdict != "undecided":
            return bool(report and report.verdict == "worse")
        before, now = sum(it.before for it in report.families), sum(it.now for it in report.families)
        return now < (1 - (report.limit or 0)) * before


class Accept:
    """Making one reads its files, so that a bad one is refused before a token is spent."""

    def __init__(
        self, settings: Settings, endpoint: Endpoint, clock: Clock, held: BaselineFile | None, max_tokens: int | None
    ) -> None:
        """The tokens are for the recording."""
        self.progress: OnProgress = lambda doing, done, total: None
        self.notices: list[str] = []
        # The settings are a sidecar's: its server has users, and its hourly budget is not meant for this.
        self._settings = settings.with_(
            "probes", concurrency=settings.probes.concurrency or BESIDE_TRAFFIC, tokens_per_hour=None
        )
        self._endpoint, self._clock, self._held = endpoint, clock, held
        families = enabled_families(settings, held)
        most = max_tokens or settings.fleet.recording_tokens or settings.max_tokens
        self._session = Session(self._settings, families, endpoint, clock, max_tokens=most)

    async def find(self, was: str | None) -> list[Acceptance]:
        """The server's models, each with the baseline that it is to replace. `was` names that, for a renamed one."""
        registry, held = self._session.registry, self._held.by_name() if self._held else {}
        registry.pin(self._held)
        models = await self._session.find_models()
        if was is not None and (was not in held or len(models) > 1):
            raise lacks_model("--was", was, held, "--was") if was not in held else _which(models)
        return [Acceptance(it, held[was] if was else held.get(it.name) or self._renamed(models)) for it in models]

    async def compare(self, acceptance: Acceptance) -> None:
        """Raises InputError if the server can't be asked."""
        if (old := acceptance.old) is None:
            return
        settings = self._settings.with_("probes", models=(acceptance.model.name,), levels={})
        if not any(level.family.needs_tasks for level in old.levels):
            # New tasks have nothing to be compared with, and must not keep the rest from it.
            tasks = {it.name for it in self._session.families if it.needs_tasks}
            enabled = settings.probes.enabled and tuple(it for it in settings.probes.enabled if it not in tasks)
            settings = settings.with_("files", tasks=None).with_("probes", enabled=enabled)
        running = Compare(settings, self._endpoint, BaselineFile(version=VERSION, models=(old,)), self._clock)
        running.progress = self.progress
        try:
            await running.run()
        except InputError as error:
            if error.source == settings.upstream.url:
                raise
            acceptance.why_uncompared = error.cause
            return
        acceptance.compared = running.report()
        if acceptance.compared.verdict == "undecided" and running.failure:
            raise InputError(running.failed_at, f"the comparison didn't finish: {running.failure}")

    async def record(self, acceptances: Sequence[Acceptance], draft: Draft, on_answer: Callable[[], None]) -> None:
        """Raises InputError unless each gets its new baseline."""
        self._session.progress, url = self.progress, self._settings.upstream.url
        for place, it in enumerate(acceptances):
            recorder = Recorder(self._session, it.model, draft)
            recorder.notices, recorder.on_answer = self.notices, on_answer
            try:
                new = await recorder.record(1 / (len(acceptances) - place))
            except GiveUpError as error:
                raise InputError(url, f"the recording didn't finish: {error}. Run it again to go on") from None
            if new is None or self._session.caller.crossings.are_recent:
                why = "some of its replies are those of other requests" if new else "no level was mostly right"
                draft.models.pop(it.model.name)
                raise InputError(url, f"{it.model.name!r} can't be a baseline: {why}")
            it.new = self._in_place_of(it.old, new)

    def _in_place_of(self, old: ModelBaseline | None, new: ModelBaseline) -> ModelBaseline:
        new = superseded(old, new, self._session.baselines.families) if old else new
        identity, fleet = Identity.of(self._settings.fleet), self._settings.fleet
        origin = Origin(
            by=identity.pod,
            # Only a pod that was told its revision is sure to be beside the server that it asked.
            revision=identity.revision if fleet.revision else "",
            is_accepted=True,
            was=old.model if old and old.model != new.model else old.origin.was if old and old.origin else "",
            gave_up=", ".join(accepting.given_up(old, new) if old else ())[:2000],
        )
        return new.model_copy(update={"origin": origin})

    def _renamed(self, served: Sequence[Model]) -> ModelBaseline | None:
        """The baseline whose model has gone, unless it has already been succeeded."""
        held, names = self._held.models if self._held else (), self._session.registry.names
        past = {it.origin.was for it in held if it.origin} | {model.name for model in served}
        gone = [it for it in held if it.model not in past and not names.is_listed(it.model)]
        if len(gone) > 1:
            choices = ", ".join(repr(it.model) for it in gone)
            raise InputError("--was", f"say which baseline this model is to be compared with: {choices}")
        return gone[0] if gone else None


def _which(models: Sequence[Model]) -> InputError:
    return InputError("--model", f"--was is for one model; choose among {', '.join(it.name for it in models)}")
