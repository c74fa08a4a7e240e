"""`sentinel simulate`."""

import asyncio
import math
from contextlib import AsyncExitStack
from random import Random
from typing import Annotated

import typer
import uvloop

from sentinel.cli.options import parse_share
from sentinel.cli.runtime import on_stop
from sentinel.core.errors import InputError, cannot_listen, unknown_name
from sentinel.core.settings import Address, parse_address
from sentinel.demo.mind import Mind
from sentinel.demo.server import SimulatedServer
from sentinel.demo.simulated import FAULTS

_FAULTS_HELP = f"Break the model in this way. May be repeated. Faults: {', '.join(sorted(FAULTS))}."
_ABILITY = (
    "Its accuracy falls with a question's size: 1 is like an 8B model, and 2 goes twice as far. Default: no fall."
)
_WORDINESS = "The working that it writes before an answer. An 8B model writes about 200."
_THINKING = "The reasoning before every reply: half as much at a low effort, and twice at a high one."


def simulate(
    listen: Annotated[str, typer.Option(metavar="HOST:PORT", help="The address to serve on.")] = "127.0.0.1:8000",
    accuracy: Annotated[
        str, typer.Option(metavar="SHARE", help="How often it is right when no fault applies, as 90% or 0.9.")
    ] = "90%",
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed is as good a model, and errs elsewhere.")] = 0,
    fault: Annotated[list[str] | None, typer.Option(metavar="NAME", help=_FAULTS_HELP)] = None,
    ability: Annotated[float | None, typer.Option(min=0.01, max=1000, metavar="N", help=_ABILITY)] = None,
    wordiness: Annotated[int, typer.Option(min=0, max=100_000, metavar="TOKENS", help=_WORDINESS)] = 0,
    thinking: Annotated[int, typer.Option(min=0, max=100_000, metavar="TOKENS", help=_THINKING)] = 0,
) -> None:
    """Serve a simulated model, to try Sentinel on. At temperature 0, the same request always gets the same reply."""
    try:
        address = parse_address(listen)
    except ValueError as error:
        raise InputError("--listen", str(error)) from None
    if ability is not None and math.isnan(ability):
        raise InputError("--ability", "it must be a number, such as 1")
    mind = Mind(Random(seed), set(fault or ()), parse_share("--accuracy", accuracy), seed=seed)
    mind.ability, mind.wordiness, mind.thinking = ability or math.inf, wordiness, thinking
    uvloop.run(_serve(address, mind))


async def _serve(address: Address, mind: Mind) -> None:
    faults, accuracy, seed = mind.faults, mind.accuracy, mind.seed
    if unknown := faults - FAULTS.keys():
        raise InputError("--fault", unknown_name("fault", min(unknown), FAULTS))
    stop = asyncio.Event()
    on_stop(stop.set)
    server = SimulatedServer(mind, listen=address)
    async with AsyncExitStack() as stack:
        try:
            await stack.enter_async_context(server)
        except OSError as error:
            raise cannot_listen("--listen", address, error) from None
        except UnicodeError:
            raise InputError("--listen", f"{address.host[:80]!r} is not a host name") from None
        typer.echo(f"Serving model {server.model!r} at {server.url} (accuracy {100 * accuracy:g}%, seed {seed})")
        for name in sorted(faults):
            typer.echo(f"Fault {name}: it {FAULTS[name]}.")
        await stop.wait()
