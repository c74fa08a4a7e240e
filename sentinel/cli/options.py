"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Upstream = Annotated[str | None, Option(metavar="URL", help="The inference endpoint, such as http://127.0.0.1:8000.")]
Listen = Annotated[str | None, Option(metavar="HOST:PORT", help="The proxy's address. Default: 127.0.0.1:8080.")]
Admin = Annotated[
    str | None, Option(metavar="HOST:PORT", help="The address of metrics and the status page. Default: 127.0.0.1:9464.")
]
Config = Annotated[Path | None, Option(metavar="FILE", help="A YAML file of settings.")]
Rules = Annotated[str | None, Option(metavar="PATH", help="A rules file or folder. Default: the built-in rules.")]
Tasks = Annotated[str | None, Option(metavar="FILE", help="Your own questions, as YAML, JSON Lines or CSV.")]
Baseline = Annotated[str | None, Option(metavar="FILE", help="A baseline that `check --save-baseline` wrote.")]
Observations = Annotated[str | None, Option(metavar="FILE", help="Append every observation to this log.")]
