"""Live requests for a simulation, in the shapes that only some faults meet."""

import asyncio
import contextlib
import itertools
from dataclasses import replace

from sentinel.demo.completion import complete
from tests.simulation import MODEL
from tests.traffic.exchanges import chat
from tests.virtual_time import clock

_TOOLS = [{"type": "function", "function": {"name": "get_weather", "parameters": {"type": "object"}}}]
_CALLS = [("get_weather", '{"city": "Oslo"}'), ("get_weather", '{"city": "Rome"}')]
_IMAGE = [{"type": "text", "text": "What is this?"}, {"type": "image_url", "image_url": {"url": "https://a.invalid/b"}}]
_TURNS = [{"role": ("user", "assistant")[at % 2], "content": "Go on."} for at in range(15)]


def live(*words, **fields):
    return chat(*words, **{"model": MODEL, "usage": (200, 50)} | fields)


SHORT, LONG = live(), live(usage=(12_000, 100))
MEETING = {
    "long_prompt": LONG,
    "many_messages": live(messages=_TURNS),
    "second_call": live("Weather?", None, tools=_TOOLS, calls=_CALLS),
    "call_index": live("Weather?", None, tools=_TOOLS, calls=_CALLS, stream=True),
    "split_characters": live("Cheer me up.", "Have a \U0001f370."),
    "image": live(_IMAGE, "A cat."),
    "very_long_output": live("Write an essay.", " ".join(f"Point {n} stands." for n in range(500)), usage=(20, 2100)),
    "effort": live(reasoning_effort="high"),
}
"""For each fault of the simulated server's larger shapes, a request that meets it, with a sound reply."""


_ODD = {
    "stream": [True],
    "stop": ["\n", ["}", " "]],
    "temperature": [0, 2, 1e9],
    "logprobs": [True],
    "reasoning_effort": ["low", "max"],
    "thinking_token_budget": [0, 77, 10**6],
    "chat_template_kwargs": [{"enable_thinking": False}],
    "response_format": [
        {"type": "json_object"},
        {"type": "json_schema", "json_schema": {"strict": True, "schema": {}}},
    ],
    "tools": [_TOOLS, _TOOLS * 300],
    "tool_choice": ["none", "required"],
    "parallel_tool_calls": [False],
}


def odd_requests(rng, count):
    """With settings and conversations at random, and replies that are often garbage."""
    for _ in range(count):
        roles = rng.choices(["developer", "user", "assistant", "tool"], k=rng.choice([1, 2, 9, 400]))
        messages = [{"role": role, "content": rng.choice(["", "\u732b\U0001f370", "x", _IMAGE])} for role in roles]
        fields = {name: rng.choice(values) for name, values in _ODD.items() if rng.random() < 0.3}
        reply, calls = rng.choice(["", "Fine.", "!" * 900, "<|im_end|>"]), _CALLS * rng.choice([0, 0, 1, 9])
        usage = rng.choice([10, 10, 10, 900, 900, 9000, 10**5]), 50
        yield live("", reply, messages=messages, calls=calls, usage=usage, **fields)


def unsure_of_odd_shapes(prompt, mind):
    """A server that slips one time in five on what only those callers send."""
    is_odd = prompt.reasoning or prompt.forms - {"strict"} or prompt.logprobs == 1 or prompt.tool_choice == "none"
    return complete(prompt, replace(mind, accuracy_by_family={"paths": 0.8}) if is_odd else mind)


@contextlib.asynccontextmanager
async def traffic(running, gap, *exchanges):
    """These in turn, so many seconds apart."""

    async def send():
        for exchange in itertools.cycle(exchanges):
            running.monitor.live.take(exchange._replace(started=clock() - exchange.duration))
            await asyncio.sleep(gap)

    task = asyncio.create_task(send())
    try:
        yield
    finally:
        task.cancel()
