"""The options that several commands share."""

import math
from pathlib import Path
from typing import Annotated

from typer import Option

from sentinel.core.errors import InputError

Upstream = Annotated[str | None, Option(metavar="URL", help="The inference endpoint, such as http://127.0.0.1:8000.")]
Listen = Annotated[str | None, Option(metavar="HOST:PORT", help="The proxy's address. Default: 127.0.0.1:8080.")]
Admin = Annotated[
    str | None, Option(metavar="HOST:PORT", help="The address of metrics and the status page. Default: 127.0.0.1:9464.")
]
Config = Annotated[Path | None, Option(metavar="FILE", help="A YAML file of settings.")]
Rules = Annotated[str | None, Option(metavar="PATH", help="A rules file or folder. Default: the built-in rules.")]
Tasks = Annotated[str | None, Option(metavar="FILE", help="Your own questions, as YAML, JSON Lines or CSV.")]
ReadAs = Annotated[
    list[str] | None,
    Option(metavar="NAME=FIELD", help="Read a field of the tasks file as another field, as a kind, or as notes."),
]
Baseline = Annotated[
    str | None, Option(metavar="PATH", help="A file that `check --save-baseline` wrote, or a folder of them.")
]
Fleet = Annotated[str | None, Option(metavar="NAME", help="A fleet, whose pods share a baseline through Kubernetes.")]
StateDir = Annotated[
    str | None, Option(metavar="DIR", help="Keeps baselines, alerts and spend. Default: in your state folder.")
]
Observations = Annotated[str | None, Option(metavar="FILE", help="Append every observation to this log.")]
Model = Annotated[str | None, Option(metavar="NAME", help="Default: the endpoint's only model.")]
Probes = Annotated[str | None, Option(metavar="a,b", help="Families and paths; 'paths' is every path. Default: all.")]
Seed = Annotated[int | None, Option(help="Ask the same questions again.")]
Json = Annotated[Path | None, Option(metavar="FILE", help="Write the results as JSON.")]
Html = Annotated[Path | None, Option(metavar="FILE", help="Write the results as one HTML page.")]
Junit = Annotated[Path | None, Option(metavar="FILE", help="Write the results as JUnit XML.")]


def parse_share(flag: str, written: str) -> float:
    text = written.strip()
    try:
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        share = math.nan
    if not 0 <= share <= 1:
        raise InputError(flag, f"{text[:80]!r} is not a share from 0% to 100%; write it as 90% or 0.9")
    return share


def parse_read_as(pairs: list[str] | None) -> dict[str, str] | None:
    found = {}
    for pair in pairs or ():
        name, _, field = (part.strip() for part in pair.rpartition("="))
        if not (name and field):
            raise InputError("--read-as", f"{pair[:80]!r} is not NAME=FIELD, such as question=prompt")
        found[name] = field
    return found or None


def question_flags(
    model: str | None,
    probes: str | None,
    seed: int | None,
    rules: str | None,
    tasks: str | None,
    read_as: list[str] | None,
) -> dict[str, object]:
    """The settings that say what a command asks, and how that is judged."""
    return {
        "probes.models": None if model is None else [model],
        "probes.enabled": probes,
        "probes.seed": seed,
        "files.rules": rules,
        "files.tasks": tasks,
        "files.tasks_read_as": parse_read_as(read_as),
    }
