"""Walks a small subset of Python. Nothing is executed, and time and sizes are bounded, since anyone may send code."""

import ast
import operator
from collections.abc import Callable
from typing import Any

_FUEL = 20_000
_LARGEST = 10**12
_ARITHMETIC: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
}
_ORDERINGS: dict[type, Callable[[int, int], bool]] = {
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
}
_BUILTINS: dict[str, Callable[..., Any]] = {"abs": abs, "len": len, "max": max, "min": min, "sum": sum, "range": range}


class UnsupportedError(Exception):
    """The code is outside the subset, or too costly."""


class Interpreter:
    def __init__(self) -> None:
        self.met_boundary = False
        """It saw an empty list, an empty loop, or an ordering of two equal numbers."""
        self._names: dict[str, Any] = {}
        self._fuel = _FUEL

    def call(self, function: ast.FunctionDef, argument: ast.expr) -> int:
        try:
            (parameter,) = function.args.args
            given = self._names[parameter.arg] = self._value(argument)
            # A one-line function has no test in which its boundary would show.
            literals = [node.value for node in ast.walk(function) if isinstance(node, ast.Constant)]
            self.met_boundary = given == [] or (len(function.body) == 1 and given in literals)
            return _whole(self._block(function.body))
        except (LookupError, TypeError, ValueError, RecursionError) as error:
            raise UnsupportedError from error

    def _block(self, body: list[ast.stmt]) -> Any:
        """What the block returns, or None when it runs to its end."""
        for statement in body:
            self._burn()
            if (returned := self._statement(statement)) is not None:
                return returned
        return None

    def _statement(self, node: ast.stmt) -> Any:
        match node:
            case ast.Return(value=ast.expr() as value):
                return self._value(value)
            case ast.If(test=test, body=body, orelse=orelse):
                return self._block(body if self._holds(test) else orelse)
            case ast.For(orelse=[]):
                return self._for(node)
            case ast.While(orelse=[]):
                return self._while(node)
            case ast.Assign(targets=[target], value=value):
                self._bind(target, self._value(value))
            case ast.AugAssign(target=target, op=op, value=value):
                self._bind(target, self._value(ast.BinOp(target, op, value)))
            case ast.Expr(value=value):
                self._value(value)
            case _:
                raise UnsupportedError
        return None

    def _for(self, node: ast.For) -> Any:
        items = self._value(node.iter)
        self.met_boundary |= not items
        for item in items:
            self._bind(node.target, item)
            if (returned := self._block(node.body)) is not None:
                return returned
        return None

    def _while(self, node: ast.While) -> Any:
        while self._holds(node.test):
            if (returned := self._block(node.body)) is not None:
                return returned
        return None

    def _bind(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name(id=name):
                self._names[name] = value
            case ast.Tuple(elts=targets):
                for inner, part in zip(targets, value, strict=True):
                    self._bind(inner, part)
            case _:
                raise UnsupportedError

    def _holds(self, test: ast.expr) -> bool:
        value = self._value(test)
        self.met_boundary |= value == []
        return bool(value)

    def _value(self, node: ast.expr) -> Any:
        self._burn()
        match node:
            case ast.Constant(value=value):
                return _whole(value)
            case ast.Name(id=name):
                return self._names[name]
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return [self._value(item) for item in items]
            case ast.Subscript(value=items, slice=index):
                return self._value(items)[_whole(self._value(index))]
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -_whole(self._value(operand))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return not self._holds(operand)
            case ast.BinOp(left=left, op=op, right=right):
                return _whole(_ARITHMETIC[type(op)](_whole(self._value(left)), _whole(self._value(right))))
            case ast.Compare(left=left, ops=[op], comparators=[right]):
                return self._compare(_whole(self._value(left)), op, _whole(self._value(right)))
            case ast.Call(func=function, args=arguments, keywords=[]):
                return self._apply(function, [self._value(argument) for argument in arguments])
        raise UnsupportedError

    def _compare(self, left: int, op: ast.cmpop, right: int) -> bool:
        if isinstance(op, ast.Eq):
            return left == right
        self.met_boundary |= left == right
        return _ORDERINGS[type(op)](left, right)

    def _apply(self, function: ast.expr, arguments: list[Any]) -> Any:
        match function:
            case ast.Name(id=name):
                return self._builtin(name, arguments)
            case ast.Attribute(value=owner, attr="append"):
                return list.append(self._value(owner), *arguments)
            case ast.Attribute(value=owner, attr="pop"):
                return list.pop(self._value(owner), *arguments)
        raise UnsupportedError

    def _builtin(self, name: str, arguments: list[Any]) -> Any:
        for argument in arguments:
            if not isinstance(argument, int):
                self._burn(len([_whole(item) for item in argument[: self._fuel]]))
        return _BUILTINS[name](*arguments)

    def _burn(self, fuel: int = 1) -> None:
        self._fuel -= fuel
        if self._fuel <= 0:
            raise UnsupportedError


def _whole(value: object) -> int:
    if not isinstance(value, int) or abs(value) > _LARGEST:
        raise UnsupportedError
    return value
