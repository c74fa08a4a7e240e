"""The closed parts of a reply, which have one right form, and where another reply departs from them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from sentinel.core.chat import Reply
from sentinel.core.observation import Outcome
from sentinel.probes.grading import grade, visible_text
from sentinel.probes.grading.infer import final_decision, whole_json
from sentinel.probes.grading.leaves import Leaf, Offered, leaves
from sentinel.probes.grading.structured import canonical, stated_json
from sentinel.traffic.checks.catalogue import CHECKS
from sentinel.traffic.checks.finding import InspectedTurn
from sentinel.traffic.requests import UserRequest

PartKind = Literal["refusal", "finish", "check", "tools", "json", "argument", "field", "answer"]
VALUES = "argument", "field", "answer"
"""The kinds of part that may turn out to be wording."""
_NOTHING = "nothing"
_LONGEST_NAME = 120
_YES_OR_NO = re.compile(r"\W{0,2}(yes|no)\**[,.!:]", re.IGNORECASE)


class Part(NamedTuple):
    kind: PartKind
    name: str = ""
    """A check's signal, or the path of an argument or a field, which is users' text."""


Departures = dict[Part, tuple[str, str]]
"""For each part that differs, the first reply's value and the other's."""


class ClosedParts:
    """Those of the reference's first reply. Its second and the candidate's are set against them in the same way."""

    def __init__(self, request: UserRequest, first: Reply) -> None:
        self._request, self._first, self._offered = request, first, Offered(request.prompt)
        text = "" if first.tool_calls else visible_text(first)
        self._is_json = bool(whole_json(text) or (request.prompt.wants_json and _json_in(text)))
        self._values, self._faults = self._values_of(first), self._faults_of(first)
        self._answer = None if self._is_json else final_decision(request.prompt, first)
        self._opening = "" if self._answer else _opening(text)
        self.has_calls = bool(first.tool_calls)
        self.free_text = [part for part, leaf in self._values.items() if not leaf.is_closed]
        self.parts = [Part("refusal"), Part("finish"), *(Part("check", signal) for signal in CHECKS)]
        self.parts += [Part("tools")] * bool(request.prompt.tools) + [Part("json")] * self._is_json
        self.parts += [part for part, leaf in self._values.items() if leaf.is_closed]
        self.parts += [Part("answer")] * bool(self._answer or self._opening)
        self.wordless = {part for part, leaf in self._values.items() if leaf.is_wordless}
        self.wordless |= {Part("answer")} if self._opening or (self._answer and self._answer.kind != "text") else set()

    def departures(self, other: Reply) -> Departures:
        """Of parts that rest on another, only the first is named: a call that is not made has no wrong argument."""
        if other.error is not None:
            return {Part("refusal"): ("accepted", "refused")}
        faults = self._faults_of(other).items()
        found = {Part("check", signal): ("sound", note) for signal, note in faults if signal not in self._faults}
        # A reply that ends by itself, where the reference's ran out of tokens, has decided nothing otherwise.
        if _ending(other) != _ending(self._first) and not (self._first.finish == "length" and _ending(other) == "stop"):
            found[Part("finish")] = self._first.finish, other.finish
        if (tools := _tools(other)) != _tools(self._first):
            return found | {Part("tools"): (_tools(self._first), tools)}
        if self._is_json and not _json_in(visible_text(other)):
            return found | {Part("json"): ("JSON", "no JSON")}
        if self._answer and (given := grade(self._answer, other)).outcome is not Outcome.CORRECT:
            found[Part("answer")] = self._answer.value, given.given or _NOTHING
        if self._opening and (opening := _opening(visible_text(other))) not in ("", self._opening):
            found[Part("answer")] = self._opening, opening
        return found | dict(self._other_values(self._values_of(other)))

    def _other_values(self, theirs: dict[Part, Leaf]) -> Iterator[tuple[Part, tuple[str, str]]]:
        for part in self._values | theirs:
            own, other = self._values.get(part), theirs.get(part)
            forms = own.form if own else _NOTHING, other.form if other else _NOTHING
            if forms[0] != forms[1] and (own or theirs[part]).is_closed:
                yield part, forms

    def _values_of(self, reply: Reply) -> dict[Part, Leaf]:
        if not reply.tool_calls:
            stated = _json_in(visible_text(reply)) if self._is_json else None
            return self._named("field", (), stated and json.loads(stated))
        calls = [
            self._named("argument", (it.name,), json.loads(canonical(it.arguments) or "{}")) for it in reply.tool_calls
        ]
        # Parallel calls come in any order.
        calls.sort(key=lambda call: sorted((part, leaf.form) for part, leaf in call.items() if leaf.is_closed))
        each = defaultdict[Part, list[Leaf]](list)
        for part, leaf in (it for call in calls for it in call.items()):
            each[part].append(leaf)
        columns = {part: [*zip(*own, strict=True)] for part, own in each.items()}
        return {part: Leaf(", ".join(it[0]), all(it[1]), all(it[2])) for part, it in columns.items()}

    def _named(self, kind: PartKind, outer: tuple[str, ...], value: Any) -> dict[Part, Leaf]:
        found = leaves(value, self._offered)
        return {Part(kind, ".".join((*outer, *path))[:_LONGEST_NAME]): leaf for path, leaf in found}

    def _faults_of(self, reply: Reply) -> dict[str, str]:
        """A cut reply is a matter of how it finished."""
        turn = InspectedTurn.of(self._request.dialect, self._request.prompt, reply)
        results = ((signal, check(turn)) for signal, check in CHECKS.items() if signal != "reply_truncated")
        return {signal: result[1] for signal, result in results if result and result[0]}


def _json_in(text: str) -> str:
    return "".join(stated_json(text, cut=False, scalar=False)[:1])


def _opening(text: str) -> str:
    """A yes or no before the reasons. A reply that opens otherwise may mean the same, so only the opposite differs."""
    return found[1].lower() if (found := _YES_OR_NO.match(text)) else ""


def _ending(reply: Reply) -> str:
    return "stop" if reply.finish == "tool_calls" else reply.finish


def _tools(reply: Reply) -> str:
    return ", ".join(sorted(call.name for call in reply.tool_calls)) or "no call"
