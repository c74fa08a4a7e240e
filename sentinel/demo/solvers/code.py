"""Reads the function in a prompt and follows it for the input that is asked about."""

import ast
import re

from sentinel.core.chat import Prompt, Reply
from sentinel.demo.mind import Mind, Solver
from sentinel.demo.solvers.interpreter import Interpreter, UnsupportedError

_LONGEST = 4000
_SOURCE = re.compile(r"^```python\n(def (\w+)\(\w+\):\n(?:    .*\n)+)", re.MULTILINE)


def _solve(prompt: Prompt, mind: Mind) -> Reply | None:
    text = prompt.last_user_text
    if len(text) > _LONGEST or not (source := _SOURCE.search(text)):
        return None
    call = re.search(rf"\b{source[2]}\((\d+|\[[-\d, ()]*\])\)", text[source.end() :])
    if call is None:
        return None
    interpreter = Interpreter()
    try:
        function = ast.parse(source[1]).body[0]
        assert isinstance(function, ast.FunctionDef)
        result = interpreter.call(function, ast.parse(call[1], mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError, UnsupportedError):
        return None
    if ("code" in mind.faults and interpreter.met_boundary) or mind.slips("code"):
        result += mind.rng.choice((-1, 1))
    return Reply(f"Answer: {result}")


SOLVER = Solver("code", {"code": "is off by one whenever a function meets an empty list or an exact limit"}, _solve)
