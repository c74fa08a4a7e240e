"""A shop's requests, which have no labels, and a simulated model that serves them."""

import json
import re
from dataclasses import dataclass, field
from random import Random

from sentinel.core.chat import Reply, ToolCall
from sentinel.demo import simulated
from sentinel.demo.completion import complete
from tests.simulation import MODEL, SimulatedCaller


def _tool(name, description, **properties):
    parameters = {"type": "object", "properties": properties, "required": [*properties]}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


_TEXT, _WHOLE = {"type": "string"}, {"type": "integer"}
TOOLS = [
    _tool("refund", "Pay money back for an order", order=_WHOLE, amount=_WHOLE, note=_TEXT),
    _tool("track", "Find where an order's parcel is", order=_WHOLE),
    _tool("reorder", "Send more of a product", product=_TEXT, quantity=_WHOLE),
]
_FIELDS = {
    "order": _WHOLE,
    "mood": {"enum": ["angry", "calm", "happy"]},
    "urgent": {"type": "boolean"},
    "summary": _TEXT,
}
_SCHEMA = {"type": "object", "properties": _FIELDS, "required": [*_FIELDS]}
_PRODUCTS = "kettle", "lamp", "blanket", "charger", "teapot", "backpack", "mirror", "radio"
_ASKS = {
    "tools": (
        "The {product} in order {order} came broken. Please refund {amount} dollars.",
        "I was charged {amount} dollars too much on order {order}, and want that back.",
        "Where is order {order}? The {product} should have come {count} days ago.",
        "Please send me {count} more of the {product}, like the one in order {order}.",
    ),
    "json": (
        "This is outrageous! Order {order} is {count} days late and I need the {product} today!",
        "Thank you, the {product} from order {order} is lovely. No hurry, but is there a manual?",
        "Order {order} has a small scratch on the {product}. Whenever you have time, let me know what to do.",
    ),
    "prose": ("Tell me how to look after the {product} from order {order}.",),
}
_SYSTEM = {
    "tools": "You serve the customers of a shop. Use a tool for every request.",
    "json": "Read the customer's message. Give its order number, the mood, whether it is urgent, and a short summary.",
    "prose": "You serve the customers of a shop.",
}


def request(rng, kind="tools", *, tokens=0, **fields):
    """A body of the chat API, whose prompt has about so many more tokens."""
    numbers = {"order": rng.randrange(10_000, 10**6), "amount": rng.randrange(5, 500), "count": rng.randrange(2, 10)}
    asked = rng.choice(_ASKS[kind]).format(product=rng.choice(_PRODUCTS), **numbers)
    messages = [{"role": "system", "content": _SYSTEM[kind] + " Be kind." * (tokens * 4 // 9)}]
    body = {"model": MODEL, "messages": [*messages, {"role": "user", "content": asked}], "max_tokens": 200}
    body |= {"tools": TOOLS} if kind == "tools" else {}
    form = {"type": "json_schema", "json_schema": {"name": "ticket", "schema": _SCHEMA}}
    return body | ({"response_format": form} if kind == "json" else {}) | fields


def requests(count, *kinds, seed=0, **fields):
    rng = Random(seed)
    return [request(rng, rng.choice(kinds or ["tools"]), **fields) for _ in range(count)]


def conversation(rng, turns):
    """Its requests, each of which holds the last."""
    body, bodies = request(rng), []
    for _ in range(turns):
        bodies.append(body)
        more = [{"role": "assistant", "content": "Done."}, request(rng)["messages"][-1]]
        body = body | {"messages": [*body["messages"], *more]}
    return bodies


def write(path, records):
    path.write_text("".join(json.dumps(it, ensure_ascii=False) + "\n" for it in records), encoding="utf-8")
    return path


@dataclass
class Clerk:
    """Answers the shop's requests, and leaves any other to the simulated model."""

    seed: int = 0
    noise: float = 0.0
    """The chance that a reply's decision comes out otherwise."""
    changes: float = 0.0
    """The share of the requests on which it always decides otherwise."""
    past: int = 0
    """The tokens from which it does."""
    style: int = 0
    rng: Random = field(init=False)

    def __post_init__(self):
        self.rng = Random(f"clerk {self.seed}")

    def __call__(self, prompt, mind):
        asked = prompt.last_user_text
        if not (found := re.search(r"[Oo]rder (\d{5,6})", asked)) or (
            "shop" not in prompt.messages[0].text and not prompt.wants_json
        ):
            return simulated.answer(prompt, mind)
        order, size = int(found[1]), sum(len(it.text) for it in prompt.messages) // 4
        is_changed = size >= self.past and Random(f"{self.seed} {asked}").random() < self.changes
        slip = 1000 * is_changed + (self.rng.randrange(1, 4) if self.rng.random() < self.noise else 0)
        words = ("It came broken, sadly.", "Sorry, that one was damaged on the way!")[self.style]
        layout = {"indent": 1, "sort_keys": True} if self.style else {}
        if prompt.tools:
            arguments = json.dumps({"order": order, "amount": order % 97 + slip, "note": words}, **layout)
            return Reply("One moment." * self.style, tool_calls=(ToolCall("refund", arguments, "call_1"),))
        if prompt.wants_json:
            mood = ("calm", "Calm")[self.style * (not prompt.json_schema)]
            return Reply(json.dumps({"order": order + slip, "mood": mood, "urgent": False, "summary": words}, **layout))
        return Reply(f"{words} Keep it dry, and dust it now and then.")

    def caller(self, **terms):
        return SimulatedCaller(respond=lambda prompt, mind: complete(prompt, mind, self), **terms)
