"""`sentinel check`."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Callable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
import uvloop
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from sentinel.alerting.views import SEVERITIES
from sentinel.app.check import DEFAULT_TRIALS, Check
from sentinel.app.probing import open_endpoint
from sentinel.cli import options
from sentinel.cli.runtime import on_stop
from sentinel.core.clock import steady
from sentinel.core.errors import InputError
from sentinel.core.observation import Outcome
from sentinel.core.settings import Settings
from sentinel.report.document import render_json
from sentinel.report.junit import render_junit
from sentinel.report.page.render import render_page
from sentinel.report.terminal import print_report
from sentinel.report.view import Report
from sentinel.store.config import load_settings
from sentinel.store.observations import ObservationLog
from sentinel.store.state import write_atomic
from sentinel.telemetry.logs import log_to_stderr


class FailOn(StrEnum):
    INFO = "info"
    WARNING = "warning"
    CRITICAL = "critical"


def check(
    upstream: options.Upstream = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="Default: the endpoint's only model.")] = None,
    probes: Annotated[str | None, typer.Option(metavar="a,b", help="The families to run. Default: all.")] = None,
    trials: Annotated[
        int | None,
        typer.Option(
            min=0, max=100_000, help=f"Trials for each family; 0 to only save a baseline. Default: {DEFAULT_TRIALS}."
        ),
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Ask the same questions again.")] = None,
    rules: options.Rules = None,
    tasks: options.Tasks = None,
    baseline: options.Baseline = None,
    save_baseline: Annotated[Path | None, typer.Option(metavar="FILE", help="Also measure a new baseline.")] = None,
    json: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the results as JSON.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the results as one HTML page.")] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the results as JUnit XML.")] = None,
    config: options.Config = None,
    observations: options.Observations = None,
    fail_on: Annotated[FailOn, typer.Option(help="The lowest severity that makes the exit status 1.")] = FailOn.WARNING,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 3 if a rule is inconclusive.")] = False,
) -> None:
    """Probe an endpoint once, and judge the results by the rules."""
    flags = {
        "upstream.url": upstream,
        "probes.models": None if model is None else [model],
        "probes.enabled": probes,
        "probes.seed": seed,
        "files.rules": rules,
        "files.tasks": tasks,
        "files.baseline": baseline,
        "files.observations": observations,
    }
    if trials == 0 and save_baseline is None:
        raise InputError("--trials", "0 measures nothing, unless --save-baseline is given")
    log_to_stderr(logging.ERROR)
    settings = load_settings(config, flags)
    failing = SEVERITIES[SEVERITIES.index(fail_on.value) :]
    renderings: list[tuple[Path | None, Callable[[Report], str]]] = [
        (json, render_json),
        (html, render_page),
        (junit, lambda report: render_junit(report, failing, strict=strict)),
    ]
    _refuse_unwritable(
        save_baseline, [settings.files.observations, *(path for path, _ in renderings)], settings, config
    )

    done = uvloop.run(_run(settings, trials, learn=save_baseline is not None))
    report = done.report()
    print_report(report, Console(highlight=False))
    for path, render in renderings:
        if path:
            with _writing(path):
                write_atomic(path, render(report).encode(errors="replace"))
    if settings.files.observations:
        _log_observations(done, settings.files.observations, settings.files.observations_max_mib)
    if save_baseline:
        try:
            _save_baseline(done, save_baseline)
        except InputError as error:
            # A model that is too broken for a baseline has failed the check, which says more than bad usage.
            if not _crossed(report, failing) - {"probe_errors"}:
                raise
            typer.echo(f"sentinel: {error}", err=True)
    raise typer.Exit(_exit_status(done, report, failing, strict=strict))


async def _run(settings: Settings, trials: int | None, *, learn: bool) -> Check:
    console = Console(stderr=True)
    columns = TextColumn("{task.description:<36}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    async with contextlib.aclosing(open_endpoint(settings)) as endpoint:
        running = Check(settings, endpoint, steady, trials)
        with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
            bars: dict[int | None, TaskID] = {}

            def show(doing: str, done: int, total: int | None) -> None:
                if total not in bars:
                    bars[total] = progress.add_task(doing, total=total)
                progress.update(bars[total], description=doing, completed=done)

            running.progress = show
            work = asyncio.create_task(running.run(learn=learn))
            on_stop(work.cancel)
            with contextlib.suppress(asyncio.CancelledError):
                await work
    return running


def _refuse_unwritable(
    new_baseline: Path | None, outputs: list[Path | None], settings: Settings, config: Path | None
) -> None:
    """Before any token is spent."""
    taken = {path.resolve() for path in (config, settings.files.rules, settings.files.tasks) if path}
    pinned = settings.files.baseline.resolve() if settings.files.baseline else None
    for path in filter(None, [new_baseline, *outputs]):
        if path.resolve() in taken or (path.resolve() == pinned and path is not new_baseline):
            raise InputError(str(path), "this file is already an input or another output; choose another name")
        if path.is_dir() or not path.resolve().parent.is_dir():
            raise InputError(str(path), "this is a folder" if path.is_dir() else "its folder doesn't exist")
        if not os.access(path if path.exists() else path.resolve().parent, os.W_OK):
            raise InputError(str(path), "can't write here: permission denied")
        taken.add(path.resolve())


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(str(path), f"can't write here: {error.strerror or error}") from None


def _log_observations(done: Check, path: Path, max_mib: int | None) -> None:
    log = ObservationLog(path, max_mib)
    with _writing(path):
        for count, observation in enumerate(done.observations, 1):
            log.append(observation)
            if count % 10_000 == 0:
                log.flush()
        log.flush()


def _save_baseline(done: Check, path: Path) -> None:
    baseline = done.new_baseline()
    if done.unfinished or baseline is None:
        raise InputError(str(path), f"no baseline was saved: {done.unfinished or 'no level was mostly right'}")
    with _writing(path):
        write_atomic(path, f"{baseline.model_dump_json(indent=1)}\n".encode())
    typer.echo(f"Saved the baseline to {path}.")


def _crossed(report: Report, failing: tuple[str, ...]) -> set[str]:
    return {result.signal for result in report.rules if result.severity in failing and result.state == "crossed"}


def _exit_status(done: Check, report: Report, failing: tuple[str, ...], *, strict: bool) -> int:
    """A check that could not be made never passes, and an endpoint that fails is not a model that crossed a limit."""
    gating = [result for result in report.rules if result.severity in failing]
    crossed = _crossed(report, failing)
    if not crossed - {"probe_errors"}:
        if not any(Outcome(answer.outcome).scored for answer in report.answers):
            why = done.unfinished or next((problem.reason for problem in report.problems), "no reply could be scored")
            raise InputError(report.upstream, f"nothing could be measured: {why}")
        if done.unfinished:
            raise InputError(report.upstream, f"the check didn't finish: {done.unfinished}")
    if crossed:
        return 1
    return 3 if strict and any(result.state == "inconclusive" for result in gating) else 0
