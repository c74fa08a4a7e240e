"""The simulated model. It answers by reading the prompt, so it is also a check on every generator."""

from sentinel.core.chat import Prompt, Reply
from sentinel.demo import serving
from sentinel.demo.mind import Mind, Solver
from sentinel.demo.solvers import (
    agents,
    arithmetic,
    calibration,
    code,
    composition,
    context,
    fingerprint,
    language,
    logic,
    noise,
    paths,
    perturbation,
    procedure,
    shapes,
    spatial,
    tasks,
    tools,
)

SOLVERS: tuple[Solver, ...] = (
    paths.SOLVER,
    shapes.SOLVER,
    context.SOLVER,
    noise.SOLVER,
    procedure.SOLVER,
    code.SOLVER,
    logic.SOLVER,
    language.SOLVER,
    tools.SOLVER,
    agents.SOLVER,
    spatial.SOLVER,
    composition.SOLVER,
    calibration.SOLVER,
    perturbation.SOLVER,
    arithmetic.SOLVER,
    fingerprint.SOLVER,
    tasks.SOLVER,
)

FAULTS: dict[str, str] = {name: effect for solver in SOLVERS for name, effect in solver.faults.items()}
FAULTS |= {name: fault.effect for name, fault in serving.FAULTS.items()}


def answer(prompt: Prompt, mind: Mind) -> Reply:
    # Only what a model would read. Streaming, the token limit and the like are the server's business.
    read = prompt.messages, prompt.tools, prompt.wants_json, prompt.json_schema, prompt.reasoning, prompt.effort
    mind = mind.facing(prompt, repr(read))
    for solver in SOLVERS:
        if (reply := solver.solve(prompt, mind)) is not None:
            return reply
    return fingerprint.with_logprobs("I am a simulated model, and I have nothing to add to that.", prompt, mind)
