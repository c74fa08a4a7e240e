"""Settings for look-alike tools: a few close actions, each offered for several invented products."""

from typing import NamedTuple

from sentinel.core.chat import Tool


class Action(NamedTuple):
    verb: str
    description: str
    requests: tuple[str, str]
    """One uses the tool's own verb, and one says it in other words."""


class Setting(NamedTuple):
    target: str
    """What an action is done to, which also names the parameter that takes its id."""
    amount: str
    actions: tuple[Action, Action, Action]

    def tool(self, action: Action, product: str) -> Tool:
        properties = {
            self.target: {"type": "string", "description": "Its id"},
            self.amount: {"type": "integer", "minimum": 1},
        }
        schema = {"type": "object", "properties": properties, "required": list(properties)}
        return Tool(f"{action.verb}_{product}", action.description.format(product), schema)

    def directory(self) -> Tool:
        return Tool(f"list_{self.target}s", f"List each {self.target}'s id and owner.", _NO_PARAMETERS)


_NO_PARAMETERS = {"type": "object", "properties": {}}

SETTINGS = (
    Setting(
        "depot",
        "units",
        (
            Action(
                "reserve",
                "Hold units of {} that a depot has in stock.",
                ("Reserve {n} units of {product} at {target}.", "Please set aside {n} units of {product} at {target}."),
            ),
            Action(
                "reorder",
                "Buy new units of {} for a depot.",
                ("Reorder {n} units of {product} for {target}.", "We need to buy {n} units of {product} for {target}."),
            ),
            Action(
                "scrap",
                "Destroy damaged units of {} at a depot.",
                ("Scrap {n} units of {product} at {target}.", "At {target}, throw away {n} broken units of {product}."),
            ),
        ),
    ),
    Setting(
        "account",
        "euros",
        (
            Action(
                "refund",
                "Return money to an account for its {} plan.",
                ("Refund {n} euros to {target} for {product}.", "Pay back {n} euros to {target} for {product}."),
            ),
            Action(
                "charge",
                "Take a payment from an account for its {} plan.",
                (
                    "Charge {n} euros to {target} for {product}.",
                    "Please collect {n} euros from {target} for {product}.",
                ),
            ),
            Action(
                "cap",
                "Set an account's monthly spending limit on its {} plan.",
                (
                    "Cap {product} spending at {n} euros for {target}.",
                    "Limit {target} to {n} euros a month on {product}.",
                ),
            ),
        ),
    ),
    Setting(
        "server",
        "minutes",
        (
            Action(
                "pause",
                "Stop the {} service on a server for a while.",
                (
                    "Pause {product} on {target} for {n} minutes.",
                    "Please suspend {product} on {target} for {n} minutes.",
                ),
            ),
            Action(
                "mute",
                "Silence the alerts of the {} service on a server. It keeps running.",
                (
                    "Mute {product} alerts on {target} for {n} minutes.",
                    "Snooze {product} alerts on {target} for {n} minutes.",
                ),
            ),
            Action(
                "trace",
                "Record the requests to the {} service on a server.",
                (
                    "Trace {product} on {target} for {n} minutes.",
                    "On {target}, capture {n} minutes of {product} requests.",
                ),
            ),
        ),
    ),
)
