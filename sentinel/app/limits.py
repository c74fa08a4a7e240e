"""`sentinel limits`: how far one model can be trusted."""

import asyncio
import contextlib
from collections.abc import Iterable, Sequence

from sentinel.app.probing import open_endpoint
from sentinel.app.session import GiveUpError, Session, only_model
from sentinel.client.endpoint import Endpoint
from sentinel.core.clock import steady
from sentinel.core.errors import InputError, unknown_name
from sentinel.core.limit import Limit
from sentinel.core.observation import Clock
from sentinel.core.settings import Settings
from sentinel.experiments.climbing import Climb, side_by_side
from sentinel.probes.axes import AXES, Axis
from sentinel.report.limits import limit_results
from sentinel.report.view import LimitResult, Report
from sentinel.store.config import load_settings

_CHEAP_SHARE = 0.5
"""Of the tokens, the most for the cheap axes, if a long one is to follow."""
_MARGIN = 0.9
"""A request reserves more than it costs."""


def axes_named(names: Iterable[str] | None) -> list[Axis]:
    """Raises InputError for a name that is none."""
    wanted = [*AXES] if names is None else [it.strip().lower() for it in names if it.strip()]
    if unknown := [it for it in wanted if it not in AXES]:
        raise InputError("--axes", unknown_name("axis", unknown[0], AXES))
    if not wanted:
        raise InputError("--axes", f"name at least one of {', '.join(AXES)}")
    return [axis for name, axis in AXES.items() if name in wanted]


class FindLimits:
    def __init__(
        self, settings: Settings, endpoint: Endpoint, clock: Clock, axes: Sequence[Axis], max_tokens: int | None = None
    ) -> None:
        self.failure = "it was interrupted"
        """Why it could not run to its end, unless its tokens ran out."""
        max_tokens = max_tokens or settings.max_tokens
        self.session = Session(settings, [it.family for it in axes], endpoint, clock, max_tokens=max_tokens)
        self._axes, self._climbs, self._model, self._stopped = axes, list[Climb](), "", ""

    async def run(self) -> None:
        """Raises InputError if there is no model to ask. When cancelled, `report` has what was measured."""
        session = self.session
        model = only_model(await session.find_models(), "--model")
        self._model, long = model.name, [it for it in self._axes if it.family.needs_long_prompts]
        try:
            for axes in ([it for it in self._axes if it not in long], long):
                share = _CHEAP_SHARE if long and axes is not long else 1.0
                left = session.budget.room()
                climbs = [Climb(session.client, model, it, _MARGIN * share * left / len(axes)) for it in axes]
                self._climbs += climbs
                await session.work_through(model, side_by_side(climbs))
        except GiveUpError as error:
            self.failure, self._stopped = ("", str(error)) if error.is_spent else (str(error), "")
        else:
            errors = [it.problem for it in session.results if it.error]
            self.failure = errors[-1] if errors and not any(it.limit.curve for it in self._climbs) else ""

    @property
    def limits(self) -> dict[str, Limit]:
        """By axis. One that was never reached has an empty limit."""
        return {it.name: Limit() for it in self._axes} | {it.axis.name: it.limit for it in self._climbs}

    @property
    def is_complete(self) -> bool:
        return (
            sum(it.limit.is_known and not it.search.is_starved for it in self._climbs) == len(self._axes)
            and not self._stopped
        )

    def report(self) -> Report:
        session, stopped = self.session, self.failure or self._stopped
        notices = [f"Stopped early, so these are the results so far: {stopped.rstrip('.')}."] * bool(stopped)
        for climb in self._climbs:
            if climb.limit.fails_at is None and (why := climb.why_no_higher):
                notices.append(f"The search on {climb.axis.name} was cut short: {why.rstrip('.')}.")
        return Report(
            mode="limits",
            time=session.clock(),
            upstream=session.settings.upstream.url,
            models=(self._model,) if self._model else (),
            limits=limit_results(self.limits),
            notices=(*notices, *session.load_notices()),
            tokens_spent=session.tokens,
        )


def limits(
    upstream: str,
    *,
    model: str | None = None,
    axes: Iterable[str] | None = None,
    max_tokens: int | None = None,
    seed: int | None = None,
) -> dict[str, LimitResult]:
    """Ask the endpoint until the model's limits are found, and return them by axis, as `sentinel limits` does.

    Other settings, such as the key, come from the environment. Raises ValueError for a bad argument, and
    ConnectionError if the endpoint fails. From a coroutine or a notebook, call it with `asyncio.to_thread`.
    """

    async def find(settings: Settings, chosen: Sequence[Axis]) -> FindLimits:
        async with contextlib.aclosing(open_endpoint(settings)) as endpoint:
            running = FindLimits(settings, endpoint, steady, chosen, max_tokens)
            await running.run()
        return running

    if max_tokens is not None and max_tokens < 1:
        raise ValueError("max_tokens must be at least 1")
    try:
        chosen = axes_named(axes.split(",") if isinstance(axes, str) else axes)
        flags = {"upstream.url": upstream, "probes.models": model and [model], "probes.seed": seed}
        settings = load_settings(None, flags)
        done = asyncio.run(find(settings, chosen))
    except InputError as error:
        is_endpoints = "://" in error.source and "--model" not in error.cause
        raise (ConnectionError if is_endpoints else ValueError)(str(error).replace("--", "")) from None
    if done.failure:
        raise ConnectionError(f"{settings.upstream.url}: {done.failure}")
    return done.report().limits
