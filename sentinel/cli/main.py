"""The `sentinel` command."""

import os
import sys
import traceback
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

from sentinel.core.errors import InputError

_COMMANDS = {
    "demo": ("demo", "demo"),
    "run": ("run", "run"),
    "check": ("check", "check"),
    "compare": ("compare", "compare"),
    "baseline": ("baseline", "baseline_app"),
    "limits": ("limits", "limits"),
    "ask": ("evidence", "ask"),
    "explain": ("evidence", "explain"),
    "drain": ("run", "drain"),
    "simulate": ("simulate", "simulate"),
    "tasks": ("tasks", "tasks_app"),
    "schema": ("rules", "schema_command"),
    "rules": ("rules", "rules_app"),
    "dataset": ("dataset", "dataset_app"),
}
"""Each command's module in this package, and its name there."""

_BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
"""Unless these are 1, importing numpy starts a thread for each core, each taking 40 MiB of the monitor's limit.

They are overridden, since the environment may be an inference server's. The monitor's process inherits them.
"""


def build_app(wanted: str = "") -> typer.Typer:
    """With only the `wanted` command, if that is one: a relay shouldn't carry the code of the others."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_options)
    for name in [wanted] if wanted in _COMMANDS else _COMMANDS:
        module, attribute = _COMMANDS[name]
        source = import_module(f"sentinel.cli.{module}")
        command = getattr(source, attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, cls=getattr(source, "COMMAND_CLASS", None))(command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"sentinel {version('sentinel-sidecar')}")
        raise typer.Exit


def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Tell, with evidence, when the model behind an LLM endpoint reasons badly or has got worse."""


def main() -> None:
    os.environ.update(dict.fromkeys(_BLAS_THREADS, "1"))
    try:
        build_app("".join(sys.argv[1:2]))(prog_name="sentinel")
    except InputError as error:
        typer.echo(f"sentinel: {error}", err=True)
        sys.exit(2)
    except Exception:
        # A bug. Python's own exit status of 1 would tell a pipeline that a limit was crossed.
        traceback.print_exc()
        sys.exit(2)
