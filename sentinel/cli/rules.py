"""The commands that work on rules without an endpoint, and `sentinel schema`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from sentinel.alerting.engine import Engine
from sentinel.alerting.export.render import DEFAULT_RUNBOOK_URL, export_rules
from sentinel.alerting.rules import Rule
from sentinel.alerting.views import Transition
from sentinel.core.errors import InputError
from sentinel.core.observation import Observation
from sentinel.store.observations import read_observations
from sentinel.store.rules import load_rules
from sentinel.store.schemas import config_schema, rules_schema

rules_app = typer.Typer(help="Check, replay and export alert rules.", no_args_is_help=True)

_RULES_HELP = "A rules file, or a folder of them. Default: the built-in rules."
_TICK = 1.0
"""Seconds between looks at the clock, as in a running sidecar."""
RulesOption = Annotated[Path | None, typer.Option("--rules", metavar="PATH", help=_RULES_HELP)]


class ExportFormat(StrEnum):
    PROMETHEUS = "prometheus"
    OPERATOR = "operator"
    GRAFANA = "grafana"


class SchemaName(StrEnum):
    RULES = "rules"
    CONFIG = "config"


@rules_app.command()
def check(path: Annotated[Path | None, typer.Argument(help=_RULES_HELP)] = None) -> None:
    """Check that rules are valid."""
    rules = load_rules(path)
    disabled = sum(not rule.enabled for rule in rules)
    count = f"{len(rules)} rule{'' if len(rules) == 1 else 's'}" + (f", {disabled} disabled" if disabled else "")
    typer.echo(f"{path or 'built-in rules'}: OK, {count}")


@rules_app.command()
def replay(
    observations: Annotated[Path, typer.Argument(help="A log that --observations wrote.")], rules: RulesOption = None
) -> None:
    """Run rules over a log of observations, and print a JSON line for each change of state."""
    for line, transition in _transitions(load_rules(rules), _not_empty(observations)):
        alert = transition.alert
        change = {"line": line, "rule": alert.rule, "model": alert.model, "slice": alert.slice, "state": alert.state}
        typer.echo(json.dumps(change))


@rules_app.command()
def export(
    format_: Annotated[ExportFormat, typer.Option("--format", help="What will read the rules.")],
    rules: RulesOption = None,
    runbook_url: Annotated[
        str, typer.Option(metavar="URL", help="The page that alerts link to.")
    ] = DEFAULT_RUNBOOK_URL,
) -> None:
    """Print the rules for Prometheus, its operator or Grafana."""
    typer.echo(export_rules(load_rules(rules), format_.value, runbook_url).rstrip("\n"))


def schema_command(name: Annotated[SchemaName, typer.Argument(help="The kind of file.")]) -> None:
    """Print the JSON Schema of a rules file or a config file, for an editor."""
    typer.echo(json.dumps(rules_schema() if name is SchemaName.RULES else config_schema(), indent=2))


def _not_empty(path: Path) -> Iterator[tuple[int, Observation]]:
    """Printing nothing for an empty log would read as "no rule fired"."""
    entry = None
    for entry in read_observations(path):
        yield entry
    if entry is None:
        raise InputError(str(path), "the log has no observations")


def _transitions(rules: Sequence[Rule], log: Iterable[tuple[int, Observation]]) -> Iterator[tuple[int, Transition]]:
    """The clock follows the log. It never runs backwards, and stands still on lines that have no time."""
    now = ticked = 0.0
    engine: Engine | None = None

    def clock() -> float:
        return now

    for line, observation in log:
        now = max(now, observation.time)
        if engine is None:
            engine, ticked = Engine(rules, clock), now
        changes: list[Transition] = []
        if now - ticked >= _TICK:
            changes, ticked = engine.tick(), now
        for change in (*changes, *engine.observe(observation._replace(time=now))):
            yield line, change
