"""The commands that work on rules without an endpoint, and `sentinel schema`."""

import json
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from sentinel.alerting.export.links import DEFAULT_STATUS_URL, OWN_RUNBOOK, Links
from sentinel.alerting.export.render import export_rules
from sentinel.alerting.replay import RuleReplay, recount
from sentinel.core.errors import InputError
from sentinel.core.observation import Observation
from sentinel.report.replay import replay_summary
from sentinel.store.observations import read_observations
from sentinel.store.rules import MAX_WARNINGS, check_rules, load_rules, load_rules_and_warn
from sentinel.store.schemas import config_schema, rules_schema

rules_app = typer.Typer(help="Check, replay and export alert rules.", no_args_is_help=True)

_RULES_HELP = "A rules file, or a folder of them. Default: the built-in rules."
RulesOption = Annotated[Path | None, typer.Option("--rules", metavar="PATH", help=_RULES_HELP)]


class ExportFormat(StrEnum):
    PROMETHEUS = "prometheus"
    OPERATOR = "operator"
    GRAFANA = "grafana"


class SchemaName(StrEnum):
    RULES = "rules"
    CONFIG = "config"


@rules_app.command()
def check(
    path: Annotated[Path | None, typer.Argument(help=_RULES_HELP)] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 2 on a warning too.")] = False,
) -> None:
    """Check that rules are valid, and warn of any that can't do what it seems to."""
    rules, warnings = check_rules(path)
    for warning in warnings:
        typer.echo(warning, err=True)
    disabled = sum(not rule.enabled for rule in rules)
    counts = _count(len(rules), "rule") + (f", {disabled} disabled" if disabled else "")
    if warnings:
        counts += f", {_count(len(warnings), 'warning')}" + (" or more" if len(warnings) == MAX_WARNINGS else "")
    fails = strict and bool(warnings)
    typer.echo(f"{path or 'built-in rules'}: {'refused by --strict' if fails else 'OK'}, {counts}")
    if fails:
        raise typer.Exit(2)


@rules_app.command()
def replay(
    observations: Annotated[Path, typer.Argument(help="A log that --observations wrote.")],
    rules: RulesOption = None,
    summary: Annotated[
        bool, typer.Option("--summary", help="For people: what fired, when and for how long, and what had no data.")
    ] = False,
) -> None:
    """Run rules over a log of observations, and print a JSON line for each change of state."""
    log = _not_empty(observations)
    if summary:
        typer.echo(replay_summary(recount(load_rules_and_warn(rules), log)))
        return
    for line, transition in RuleReplay(load_rules(rules)).play(log):
        alert = transition.alert
        change = {"line": line, "rule": alert.rule, "model": alert.model, "slice": alert.slice, "state": alert.state}
        typer.echo(json.dumps(change))


@rules_app.command()
def export(
    format_: Annotated[ExportFormat, typer.Option("--format", help="What will read the rules.")],
    rules: RulesOption = None,
    runbook_url: Annotated[
        str, typer.Option(metavar="URL", help="The runbook that alerts link to.", show_default="the one that is served")
    ] = OWN_RUNBOOK,
    status_url: Annotated[
        str,
        typer.Option(metavar="URL", help="Where people reach the admin port; takes {pod}, {namespace}, {instance}"),
    ] = DEFAULT_STATUS_URL,
) -> None:
    """Print the rules for Prometheus, its operator or Grafana."""
    try:
        links = Links(status_url, runbook_url)
    except ValueError as error:
        raise InputError("--status-url", str(error)) from None
    typer.echo(export_rules(load_rules(rules), format_.value, links).rstrip("\n"))


def schema_command(name: Annotated[SchemaName, typer.Argument(help="The kind of file.")]) -> None:
    """Print the JSON Schema of a rules file or a config file, for an editor."""
    typer.echo(json.dumps(rules_schema() if name is SchemaName.RULES else config_schema(), indent=2))


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _not_empty(path: Path) -> Iterator[tuple[int, Observation]]:
    """Printing nothing for an empty log would read as "no rule fired"."""
    entry = None
    for entry in read_observations(path):
        yield entry
    if entry is None:
        raise InputError(str(path), "the log has no observations")
