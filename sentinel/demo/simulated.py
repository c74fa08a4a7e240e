"""The simulated model. It answers by reading the prompt, so it is also a check on every generator."""

import re
from dataclasses import replace

from sentinel.core.chat import Message, Prompt, Reply
from sentinel.demo import serving
from sentinel.demo.manner import with_thinking, with_working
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


_WORDY = {"arithmetic", "composition", "perturbation", "code", "logic", "language", "agents", "spatial"}
_SHEET = re.compile(r"\n\nQuestion \d+:\n|\n\nEnd your reply with these lines:\n")


def answer(prompt: Prompt, mind: Mind) -> Reply:
    return with_thinking(_answer_sheet(prompt, mind) or _answer(prompt, mind), prompt, mind)


def _answer_sheet(prompt: Prompt, mind: Mind) -> Reply | None:
    if not prompt.last_user_text.startswith("These questions have nothing to do with each other."):
        return None
    questions = _SHEET.split(prompt.last_user_text)[1:-1]
    replies = [_answer(replace(prompt, messages=(Message("user", it),)), mind).text for it in questions]
    lines = (f"Answer {at}: {it.split()[-1].rstrip('.')}" for at, it in enumerate(replies, 1))
    return Reply("\n\n".join([*replies, "\n".join(lines)]))


def _answer(prompt: Prompt, mind: Mind) -> Reply:
    # Only what a model would read. Streaming, the token limit and the like are the server's business.
    read = prompt.messages, prompt.tools, prompt.wants_json, prompt.json_schema, prompt.reasoning, prompt.effort
    mind = mind.facing(prompt, repr(read))
    for solver in SOLVERS:
        if (reply := solver.solve(prompt, mind)) is not None:
            return with_working(reply, prompt, mind) if solver.family in _WORDY else reply
    return fingerprint.with_logprobs("I am a simulated model, and I have nothing to add to that.", prompt, mind)
