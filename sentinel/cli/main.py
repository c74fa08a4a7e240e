"""The `sentinel` command."""

import sys
import traceback
from importlib.metadata import version
from typing import Annotated

import typer

from sentinel.cli.check import check
from sentinel.cli.demo import demo
from sentinel.cli.rules import rules_app, schema_command
from sentinel.cli.run import drain, run
from sentinel.cli.simulate import SimulateCommand, simulate
from sentinel.core.errors import InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (demo, run, check, drain):
    app.command()(command)
app.command(cls=SimulateCommand)(simulate)
app.command("schema")(schema_command)
app.add_typer(rules_app, name="rules")


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"sentinel {version('sentinel-sidecar')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Tell, with evidence, when the model behind an LLM endpoint reasons badly or has got worse."""


def main() -> None:
    try:
        app(prog_name="sentinel")
    except InputError as error:
        typer.echo(f"sentinel: {error}", err=True)
        sys.exit(2)
    except Exception:
        # A bug. Python's own exit status of 1 would tell a pipeline that a limit was crossed.
        traceback.print_exc()
        sys.exit(2)
