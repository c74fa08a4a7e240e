"""YAML as a tree that remembers each value's line and spelling."""

import math
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML, nodes
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from sentinel.core.errors import InputError
from sentinel.store.text import CODE_FENCE

MAX_DEPTH = 32
"""Levels of nesting in YAML. A deeper file is refused."""
MAX_ALIAS_GROWTH = 1_000_000
"""Characters that aliases may add to a YAML file, roughly. One that grows more is refused."""

_NODE_COST = 25
"""What a repeated value costs beyond its text, so that a bomb of tiny values is stopped soon too."""
_TAG = "tag:yaml.org,2002:"
_KNOWN_TAGS = {"str", "int", "float", "bool", "null", "timestamp", "value", "merge", "seq", "map"}
_PROSE = ("prompt", "system", "summary")
_TOO_DEEP = f"values are nested more than {MAX_DEPTH} deep"
_QUOTE_IT = "put the value in quotes"
_PLAIN_CAUSES = {
    "mapping values are not allowed": f"unexpected ':'; check the indentation, or {_QUOTE_IT} if it holds ': '",
    "could not find expected ':'": "expected 'name: value', with a space after the colon",
    "found undefined alias": f"a value that starts with * is an alias, and this one has no anchor; {_QUOTE_IT}",
    "while scanning an alias": f"a value that starts with * is an alias; {_QUOTE_IT}",
    "cannot start any token": f"a value can't start with this character; {_QUOTE_IT}",
    "while scanning a quoted scalar": "the quote that opens here is never closed",
    "escape": "a backslash in double quotes starts an escape; use single quotes",
    "while parsing a flow": "the bracket that opens here is not closed, or a comma is missing",
    "while parsing a block": "this doesn't line up with the lines above; check the indentation and the quotes",
}
_ODD_SPACE = re.compile(r"[ -]*(?:[\w.]+:?)?[\u00a0\u2007\u202f\u200b\u3000]")
"""Such a space in the indentation or beside a key, where YAML takes it for a letter."""
_RETYPE = "this line has a non-breaking or invisible space; retype it with plain spaces"
_NAMED_WHERE_IT_OPENS = ("while scanning a quoted scalar", "while parsing a flow", "while scanning a simple key")


@dataclass(frozen=True, slots=True)
class Node:
    line: int
    """For a mapping's value, the line of its key."""
    value: "str | list[Node] | dict[str, Node]"
    """A scalar is as written, so `007` and `no` keep their spelling."""
    tag: str = "str"

    @property
    def is_null(self) -> bool:
        return self.tag == "null"

    def data(self, *, typed: bool = True) -> Any:
        """Plain Python values. Unless `typed`, every scalar but null is text."""
        if isinstance(self.value, list):
            return [item.data(typed=typed) for item in self.value]
        if isinstance(self.value, dict):
            return {key: item.data(typed=typed) for key, item in self.value.items()}
        if self.is_null:
            return None
        return _typed(self.value, self.tag) if typed else self.value

    def line_of(self, location: Sequence[str | int]) -> int:
        """The line of a value inside this one, or of the nearest enclosing value that exists."""
        if location:
            step = location[0]
            if isinstance(self.value, dict) and isinstance(step, str) and step in self.value:
                return self.value[step].line_of(location[1:])
            if isinstance(self.value, list) and isinstance(step, int) and step < len(self.value):
                return self.value[step].line_of(location[1:])
        return self.line


def parse_yaml(text: str, source: str) -> Node | None:
    """The file's one document, or None if it holds only comments and blank lines."""
    documents = [node for node in _compose(text, source) if node.value != ""]
    if len(documents) > 1:
        cause = "a second YAML document starts here; remove the '---' and join the two"
        raise InputError(source, cause, documents[1].start_mark.line + 1)
    return _Builder(text, source).build(documents[0], 0) if documents else None


def _compose(text: str, source: str) -> list[nodes.Node]:
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = MAX_DEPTH + 1  # It counts the root too.
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(yaml.compose_all(text))
    except MaxDepthExceededError as error:
        raise InputError(source, _TOO_DEEP, error.problem_mark.line + 1) from None
    except ReaderError as error:
        cause = f"the control character U+{error.character:04X} is not allowed in YAML"
        raise InputError(source, cause, text.count("\n", 0, error.position) + 1) from None
    except MarkedYAMLError as error:
        raise _syntax_error(error, text, source) from None
    except (YAMLError, ValueError, OverflowError, AssertionError):
        # ruamel raises these for an escape past Unicode's end and for a %YAML version that it doesn't know.
        raise InputError(source, "not valid YAML; check its escapes and % directives") from None


def _syntax_error(error: MarkedYAMLError, text: str, source: str) -> InputError:
    """Ruamel's own message quotes the line, which may hold a key, so none of it is passed on."""
    mark = error.context_mark if str(error.context).startswith(_NAMED_WHERE_IT_OPENS) else error.problem_mark
    lines = text.split("\n")
    index = min(mark.line, len(lines) - 1) if mark else 0
    for near in (index, max(index - 1, 0)):
        if _ODD_SPACE.match(lines[near]):
            return InputError(source, _RETYPE, near + 1)
    said = f"{error.context} {error.problem}"
    if "'\\t'" in said or re.match(r" *\t", lines[index]):
        cause = "YAML doesn't allow a tab here; use spaces"
    elif lines[index].startswith("```"):
        cause = CODE_FENCE
    elif re.search("[:-] +[“‘„]", lines[index]):
        cause = "curly quotes don't quote in YAML; use straight ones"
    else:
        cause = next((plain for sign, plain in _PLAIN_CAUSES.items() if sign in said), f"not valid YAML; {_QUOTE_IT}")
    return InputError(source, cause, index + 1)


def _typed(text: str, tag: str) -> Any:
    try:
        if tag == "int" and str(int(text)) == text:  # 007 and 2024_08 are names, not numbers.
            return int(text)
        if tag == "float" and math.isfinite(float(text)):
            return float(text)
    except ValueError:
        return text
    return text.lower() in ("true", "yes", "on", "y") if tag == "bool" else text


class _Builder:
    """Builds the tree, expanding aliases and merge keys up to a limit on its size."""

    def __init__(self, text: str, source: str) -> None:
        self._text, self._source = text, source
        self._budget = MAX_ALIAS_GROWTH
        self._built: set[int] = set()

    def build(self, node: nodes.Node, depth: int, key: nodes.Node | None = None) -> Node:
        line, tag = (key or node).start_mark.line + 1, str(node.tag).removeprefix(_TAG)
        if id(node) in self._built:
            self._budget -= len(node.value) + _NODE_COST
        self._built.add(id(node))
        if self._budget < 0:
            raise self._error(node, "aliases repeat too much of the file")
        if depth > MAX_DEPTH:  # Aliases nest deeper than what is written.
            raise self._error(node, _TOO_DEEP)
        if tag not in _KNOWN_TAGS:
            raise self._error(node, f"a value that starts with ! is a YAML tag; {_QUOTE_IT}")
        if isinstance(node, nodes.SequenceNode):
            return Node(line, [self.build(item, depth + 1) for item in node.value], "seq")
        if isinstance(node, nodes.MappingNode):
            return Node(line, self._mapping(node, depth + 1), "map")
        return Node(line, self._scalar(node, key.value if key else ""), tag)

    def _mapping(self, node: nodes.Node, depth: int) -> dict[str, Node]:
        own: dict[str, Node] = {}
        for key, value in node.value:
            name = self.build(key, depth).value
            if not isinstance(name, str):
                raise self._error(key, f"expected a name before the colon; if this is a template's {{{{, {_QUOTE_IT}")
            if name in own:
                shown = re.split(r"[:=\s]", name[:80])[0]  # After a missing space, the rest may be a secret.
                raise self._error(key, f"{shown!r} is already set on line {own[name].line}")
            own[name] = self.build(value, depth, key)
        if merge := own.pop("<<", None):
            for parent in merge.value if isinstance(merge.value, list) else [merge]:
                if not isinstance(parent.value, dict):
                    raise InputError(self._source, "'<<' takes the alias of a mapping", merge.line)
                own = parent.value | own
        return own

    def _scalar(self, node: Any, key: str) -> str:
        text: str = node.value
        if node.style is None and text:
            if key not in _PROSE and key != "expected" and _ODD_SPACE.match(text):
                raise self._error(node, _RETYPE)
            if key not in _PROSE and text[0] in "“”‘’„":
                raise self._error(node, "curly quotes don't quote in YAML; use straight ones")
            if key in _PROSE and re.match(r" #\S", self._text[node.end_mark.index : node.end_mark.index + 3]):
                raise self._error(node, f"' #' starts a comment, which would cut the {key} short; {_QUOTE_IT}")
        try:
            # JSON writes an emoji as two escapes, which ruamel leaves apart.
            return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeDecodeError:
            raise self._error(node, "a \\u escape here is half of a character") from None

    def _error(self, node: nodes.Node, cause: str) -> InputError:
        return InputError(self._source, cause, node.start_mark.line + 1)
