"""`sentinel baseline show`, `accept` and `undo`."""

import contextlib
import logging
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
import uvloop

from sentinel.app.accept import Accept, Acceptance
from sentinel.app.homes import Held, Home, open_home
from sentinel.app.probing import open_endpoint
from sentinel.cli import options
from sentinel.cli.check import MaxTokens
from sentinel.cli.outputs import refuse_unwritable, showing_progress, writing
from sentinel.cli.runtime import until_stopped
from sentinel.core.clock import steady
from sentinel.core.errors import InputError
from sentinel.core.settings import Settings
from sentinel.report import accepting
from sentinel.report.wording import printable
from sentinel.store.baselines import ACCEPTED, lacks_model
from sentinel.store.config import NoEndpointError, load_run_settings, load_settings
from sentinel.store.draft import DraftFile
from sentinel.telemetry.logs import log_to_stderr

baseline_app = typer.Typer(
    help="See the baseline in force, accept a changed server as the new one, or undo that.", no_args_is_help=True
)

_Listen = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="That Sentinel's --listen, to find its default state folder.")
]
_UNCHANGED = "Nothing was changed."


@baseline_app.command()
def show(
    baseline: options.Baseline = None,
    fleet: options.Fleet = None,
    state_dir: options.StateDir = None,
    upstream: options.Upstream = None,
    listen: _Listen = None,
    config: options.Config = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="Default: all.")] = None,
) -> None:
    """Print the baseline that `sentinel run` would use with these settings, and who recorded it."""
    uvloop.run(_show(_without_endpoint(config, _flags(baseline, fleet, state_dir, upstream, listen)), model))


@baseline_app.command()
def accept(
    baseline: options.Baseline = None,
    fleet: options.Fleet = None,
    state_dir: options.StateDir = None,
    upstream: options.Upstream = None,
    listen: _Listen = None,
    config: options.Config = None,
    model: options.Model = None,
    was: Annotated[
        str | None, typer.Option(metavar="NAME", help="A renamed model's old name, if several could be.")
    ] = None,
    probes: options.Probes = None,
    rules: options.Rules = None,
    tasks: options.Tasks = None,
    read_as: options.ReadAs = None,
    max_tokens: MaxTokens = None,
    seed: options.Seed = None,
    force: Annotated[bool, typer.Option("--force", help="Accept one that is worse, or can't be compared.")] = False,
) -> None:
    """Record the present server as the baseline. Exits 1 if it is worse, and 3 if nothing could be compared."""
    flags = _flags(baseline, fleet, state_dir, upstream, listen)
    flags |= options.question_flags(model, probes, seed, rules, tasks, read_as)
    log_to_stderr(logging.ERROR)
    raise typer.Exit(uvloop.run(_accept(load_run_settings(config, flags), was, max_tokens, force=force)))


@baseline_app.command()
def undo(
    baseline: options.Baseline = None,
    fleet: options.Fleet = None,
    state_dir: options.StateDir = None,
    upstream: options.Upstream = None,
    listen: _Listen = None,
    config: options.Config = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="In a folder, the model whose file it is.")] = None,
) -> None:
    """Bring back the baseline that was last replaced. A second undo reverses the first."""
    uvloop.run(_undo(_without_endpoint(config, _flags(baseline, fleet, state_dir, upstream, listen)), model))


def _flags(*values: str | None) -> dict[str, Any]:
    names = "files.baseline", "fleet.name", "files.state_dir", "upstream.url", "server.listen"
    return dict(zip(names, values, strict=True))


def _without_endpoint(config: Path | None, flags: Mapping[str, Any]) -> Settings:
    """Only the default state folder goes by the endpoint."""
    try:
        return load_run_settings(config, flags)
    except NoEndpointError:
        return load_settings(config, {**flags, "upstream.url": "http://localhost"})


async def _show(settings: Settings, model: str | None) -> None:
    async with open_home(settings) as home:
        held = await home.read()
    if held.file is None:
        raise InputError(home.name, "there is no baseline here yet")
    if model is not None and model not in held.names:
        raise lacks_model(home.name, model, sorted(held.names), "--model")
    _say([f"The baseline in {home.name}:", *_lines(held, model)])
    _say([_undo_line(home)] * held.can_undo)


async def _undo(settings: Settings, model: str | None) -> None:
    async with open_home(settings) as home:
        with writing(Path(home.name)):
            await home.undo(model)
        held = await home.read()
    now = _lines(held, model) if held.file else ["There is none, so Sentinel learns one."]
    _say([f"Undone. The baseline in {home.name} is now:", *now, f"{home.takes_effect} A second undo reverses this."])


async def _accept(settings: Settings, was: str | None, max_tokens: int | None, *, force: bool) -> int:
    async with open_home(settings) as home, contextlib.aclosing(open_endpoint(settings)) as endpoint:
        held, draft = await home.read(), _draft(settings)
        running = Accept(settings, endpoint, steady, held.file, max_tokens)
        acceptances, status = await running.find(was), 2

        async def work() -> None:
            nonlocal status
            for it in acceptances:
                with showing_progress() as running.progress:
                    await running.compare(it)
                _say(_verdict(it))
            if not force and (refusal := _refusal(acceptances)):
                status = refusal
                return
            with showing_progress() as running.progress:
                await running.record(acceptances, draft.draft, draft.save_if_due)
            status = 0

        try:
            await until_stopped(work())
        finally:
            draft.save()
        if status == 2:
            raise InputError(home.name, f"it was interrupted. {_UNCHANGED} Run the same command again to go on")
        if status:
            _say([f"{_UNCHANGED} To accept it all the same, add --force."])
            return status
        await _store(home, acceptances, draft, running.notices)
        for name in sorted(held.names - (await home.read()).names):
            _say([f"To make room, the baseline of {name} was dropped. A pod that still serves it can't page."])
        return 0


def _draft(settings: Settings) -> DraftFile:
    """Raises InputError if the baseline's file could not be written."""
    if path := settings.files.baseline:
        draft = DraftFile(path)
        refuse_unwritable([draft.path if path.is_dir() else path], [settings.files.rules, settings.files.tasks])
        return draft
    folder = settings.files.state_dir or Path()
    if not (settings.fleet.name or folder.is_dir()):
        how = "give its --state-dir, or its --upstream and --listen; or name a file with --baseline"
        raise InputError(str(folder), f"no Sentinel keeps its state here; {how}")
    with contextlib.suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return DraftFile(folder / ACCEPTED)


def _refusal(acceptances: Sequence[Acceptance]) -> int:
    """The exit status, or 0 for none."""
    return 1 if any(it.is_worse for it in acceptances) else 3 if any(it.why_uncompared for it in acceptances) else 0


def _verdict(acceptance: Acceptance) -> Iterable[str]:
    name, old, report = acceptance.model.name, acceptance.old, acceptance.compared
    if old is None:
        yield f"{name} has no baseline yet, so there is nothing to give up."
        return
    subject = name if old.model == name else f"{name}, taken to be {old.model} renamed,"
    if report is None:
        yield f"{subject} can't be compared with the baseline: {acceptance.why_uncompared}"
        return
    verdict = "is no worse than" if report.verdict == "no_worse" else "has not proved worse, or no worse, than"
    yield f"{subject} {'is worse than' if acceptance.is_worse else verdict} the baseline. {report.summary}"
    if report.change:
        yield f"What changed: {report.change.words}"
    if lost := accepting.losses(report):
        yield f"On {report.trials:,} of the baseline's questions, it gives up: {', '.join(lost)}."


async def _store(home: Home, acceptances: Sequence[Acceptance], draft: DraftFile, notices: Iterable[str]) -> None:
    with writing(Path(home.name)):
        await home.accept([it.new for it in acceptances if it.new])
    for notice in notices:
        typer.echo(f"sentinel: {printable(notice)}", err=True)
    for it in acceptances:
        draft.finish(it.model.name)
        gave_up = it.new and it.new.origin and it.new.origin.gave_up
        cost = f" From the old recording to the new, it gives up: {gave_up}." if gave_up else ""
        _say([f"Accepted {it.model.name}.{cost or (' It gives up nothing.' if it.old else '')}"])
    _say([f"Saved to {home.name}. {home.takes_effect}"])
    _say([_undo_line(home)] * any(it.old for it in acceptances))


def _undo_line(home: Home) -> str:
    return f"To bring back the one that it replaced: {shlex.join(['sentinel', 'baseline', 'undo', *home.flags])}"


def _lines(held: Held, model: str | None) -> list[str]:
    chosen = (it for it in (held.file.models if held.file else ()) if model in (None, it.model, *it.stands_for))
    return [line for it in chosen for line in accepting.baseline_lines(it, is_learnt=it.model in held.learnt)]


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        typer.echo(printable(line))
