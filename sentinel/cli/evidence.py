"""`sentinel ask` and `sentinel explain`: an alert's evidence, after its pod has gone."""

import contextlib
import logging
from collections.abc import AsyncIterator, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
import uvloop

from sentinel.app.again import ask_again, from_example, from_name
from sentinel.app.probing import enabled_families, open_endpoint
from sentinel.app.session import Session
from sentinel.cli import options
from sentinel.client.model import Model
from sentinel.core.clock import steady
from sentinel.core.errors import InputError, unknown_name
from sentinel.core.observation import Example
from sentinel.core.settings import Settings
from sentinel.report import evidence
from sentinel.report.evidence import Asked, Incident
from sentinel.report.wording import plural, printable
from sentinel.store.baselines import lacks_model, load_baselines
from sentinel.store.config import load_settings
from sentinel.store.events import read_events
from sentinel.telemetry.logs import log_to_stderr

_BASELINE = "The pinned baseline, if it was recorded with reasoning settings of its own."


def ask(
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="From a notification or the status page.")],
    upstream: options.Upstream = None,
    model: options.Model = None,
    tasks: options.Tasks = None,
    read_as: options.ReadAs = None,
    baseline: Annotated[str | None, typer.Option(metavar="PATH", help=_BASELINE)] = None,
    config: options.Config = None,
) -> None:
    """Ask a failed question again, by its name. Exits 0 if the answer is right, and 1 if it is wrong."""
    settings = _settings(config, upstream, model, tasks, read_as, {"files.baseline": baseline})
    _finish(uvloop.run(_ask(settings, names, model)), settings)


def explain(
    log: Annotated[Path, typer.Argument(allow_dash=True, readable=False, help="A Sentinel's log, or - for a pipe.")],
    upstream: Annotated[str | None, typer.Option(metavar="URL", help="Ask this server the questions again.")] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The model to ask. Default: the alert's.")] = None,
    rule: Annotated[str | None, typer.Option(metavar="NAME", help="Default: the most severe, and changes.")] = None,
    tasks: options.Tasks = None,
    read_as: options.ReadAs = None,
    config: options.Config = None,
) -> None:
    """Turn the alert events in a log back into a report. With --upstream, exits 1 if a question fails again."""
    found = read_events(Path("/dev/stdin") if str(log) == "-" else log)
    for error in found.damaged[:10]:
        typer.echo(f"sentinel: {printable(str(error))}; that event is left out", err=True)
    every = evidence.incidents(found.events)
    chosen = [it for it in every if it.first.rule == rule] if rule else evidence.most_severe(every)
    if not chosen:
        raise InputError("--rule", printable(unknown_name("rule", rule or "", {it.first.rule for it in every})))
    if others := sorted({it.first.rule for it in every} - {it.first.rule for it in chosen}):
        _say([f"Left out: {', '.join(others)}. --rule NAME shows one.", ""])
    if upstream is None:
        uvloop.run(_explain(chosen, None, model))
        _say([f"{plural(len(chosen), 'alert')}. Add --upstream URL to ask a server the failed questions again."])
    else:
        settings = _settings(config, upstream, None, tasks, read_as, {})
        _finish(uvloop.run(_explain(chosen, settings, model)), settings)


def _settings(
    config: Path | None,
    upstream: str | None,
    model: str | None,
    tasks: str | None,
    read_as: list[str] | None,
    more: dict[str, Any],
) -> Settings:
    log_to_stderr(logging.ERROR)
    flags = {"upstream.url": upstream, "probes.models": None if model is None else [model], "files.tasks": tasks}
    return load_settings(config, flags | {"files.tasks_read_as": options.parse_read_as(read_as)} | more)


@contextlib.asynccontextmanager
async def _session(settings: Settings) -> AsyncIterator[Session]:
    async with contextlib.aclosing(open_endpoint(settings)) as endpoint:
        session = Session(settings, enabled_families(settings), endpoint, steady)
        if settings.files.baseline:
            session.registry.pin(load_baselines(settings.files.baseline))
        yield session


async def _ask(settings: Settings, names: Sequence[str], model_name: str | None) -> list[Asked]:
    async with _session(settings) as session:
        repeats = []
        for name in names:
            try:
                repeats.append(from_name(name, session.baselines.tasks))
            except ValueError as error:
                raise InputError(printable(name[:120]), str(error)) from None
        model = session.registry.model(model_name) if model_name else await _only_model(session)
        if settings.files.baseline and model.name not in (held := session.baselines.as_written):
            raise lacks_model(str(settings.files.baseline), model.name, held, "--model")
        done = []
        for repeat in repeats:
            done.append(asked := await ask_again(session, model, repeat))
            _say([evidence.verdict(asked), *evidence.example_lines(asked.example), ""])
        return done


async def _only_model(session: Session) -> Model:
    first, *others = await session.find_models()
    if others:
        raise InputError(session.settings.upstream.url, "name the model to ask with --model")
    return first


async def _explain(incidents: Sequence[Incident], settings: Settings | None, model_name: str | None) -> list[Asked]:
    """A question that several alerts share is shown and asked once."""
    done, shown = list[Asked](), set[tuple[str, ...]]()
    async with _session(settings) if settings else contextlib.nullcontext() as session:
        for incident in incidents:
            _say([*evidence.incident_lines(incident), ""])
            event = incident.first
            for example in event.examples:
                if (key := (event.model, example.name, example.question, example.note)) not in shown:
                    shown.add(key)
                    _say(evidence.example_lines(example, None if session else event))
                    if session and example.probe:
                        done += await _again(session, session.registry.model(model_name or event.model), example)
                    _say([""])
    return done


async def _again(session: Session, model: Model, example: Example) -> list[Asked]:
    try:
        repeat = from_example(example, session.baselines.tasks)
    except ValueError as error:
        _say([f"  Not asked again: {error}."])
        return []
    asked = await ask_again(session, model, repeat)
    _say(evidence.again_lines(asked, example))
    return [asked]


def _finish(asked: Sequence[Asked], settings: Settings) -> None:
    if not any(it.outcome for it in asked):
        raise InputError(settings.upstream.url, "no reply could be graded, so this shows neither a fault nor a cure")
    _say([evidence.score_line(asked, settings.upstream.url)])
    raise typer.Exit(int(any(it.is_wrong for it in asked)))


def _say(lines: Iterable[str]) -> None:
    typer.echo(printable("\n".join(lines)))
