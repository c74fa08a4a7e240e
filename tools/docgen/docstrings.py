"""What the code says of itself."""

import ast
import inspect
from functools import cache
from importlib import import_module
from itertools import pairwise


def paragraphs(documented: object) -> list[str]:
    return (inspect.getdoc(documented) or "").split("\n\n")


def of_constant(module: str, name: str) -> str:
    """The string under its assignment, which Python doesn't keep."""
    if name not in _of_constants(module):
        raise LookupError(f"{module} has no {name} with a docstring, and docs/reference/ is made from that")
    return _of_constants(module)[name]


@cache
def _of_constants(module: str) -> dict[str, str]:
    return _under_assignments(ast.parse(inspect.getsource(import_module(module))).body)


def _under_assignments(body: list[ast.stmt]) -> dict[str, str]:
    found: dict[str, str] = {}
    for pair in pairwise(body):
        match pair:
            case ast.Assign(targets=[target]) | ast.AnnAssign(target=target), ast.Expr(ast.Constant(str(text))):
                found |= {it.id: " ".join(text.split()) for it in ast.walk(target) if isinstance(it, ast.Name)}
    return found
