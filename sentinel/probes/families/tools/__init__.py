"""Picks among look-alike tools and fills in the arguments, through the API's own tool calling.

A level's number counts the tools, which go through the API's own tool calling. One time in five, none fits. The `turns`
levels add an earlier tool result and corrections by the user.

It is skipped if the API has no tool calling, the endpoint refuses tools, or the token count shows that the chat
template left them out, as SmolLM2's own does.
"""

import json
from dataclasses import replace
from random import Random
from typing import NamedTuple

from sentinel.core.chat import Message, Prompt, ToolCall
from sentinel.core.task import Expected
from sentinel.probes import invented
from sentinel.probes.families.tools.catalogues import SETTINGS, Setting
from sentinel.probes.fitting import fitted, prompt_tokens
from sentinel.probes.trial import Answer, Family, Question, Scene, Trial, UnsuitableError, accuracy


class _Level(NamedTuple):
    tools: int
    owners: int = 0
    """With owners, the id comes from an earlier tool result that lists so many."""
    corrections: int = 0
    """The most times that the user changes the amount afterwards."""


_LEVELS = {
    "tools2": _Level(2),
    "tools5": _Level(5),
    "turns5": _Level(5, owners=3, corrections=1),
    "tools20": _Level(20),
    "turns59": _Level(59, owners=30, corrections=6),
}
_NONE_FITS = 0.2
_SYSTEMS = (
    "Call the one tool that does what the user asks. If no tool does, say so and call none.",
    "You act through tools, without asking for confirmation. If no tool does what is asked, say so and call none.",
)
_CORRECTIONS = (
    ("Make it {} {} instead.", 0),
    ("Sorry, I meant {} {}.", 0),
    ("Make it {} {} more than that.", 1),
)
"""Each wording, and how much of the earlier amount it keeps."""
_CALL_ID = "call00001"
"""Nine letters and digits, as Mistral's chat templates demand."""


def _ids(rng: Random, count: int) -> list[str]:
    return [f"{rng.choice('BDKMRTX')}{number}" for number in rng.sample(range(100, 1000), count)]


def _look_up(rng: Random, setting: Setting, owners: list[str], ids: list[str]) -> list[Message]:
    listed = [{"owner": owner, "id": id_} for owner, id_ in zip(owners, ids, strict=True)]
    rng.shuffle(listed)
    return [
        Message("assistant", "", (ToolCall(setting.directory().name, "{}", _CALL_ID),)),
        Message("tool", json.dumps(listed), tool_call_id=_CALL_ID),
    ]


def _correct(rng: Random, setting: Setting, amount: int, times: int) -> tuple[list[Message], int]:
    """Turns in which the user changes the amount before anything is done, and the amount that stands."""
    turns = []
    for _ in range(times):
        (wording, kept), number = rng.choice(_CORRECTIONS), rng.randint(2, 60)
        amount = kept * amount + number
        turns += [
            Message("assistant", "I have changed nothing yet."),
            Message("user", wording.format(number, setting.amount)),
        ]
    if turns:
        turns[-1] = Message("user", f"{turns[-1].text} Go ahead.")
    return turns, amount


def _plain(rng: Random, level: str, scene: Scene) -> Question:
    size, setting = _LEVELS[level], rng.choice(SETTINGS)
    # Every action for every product, less one: whatever is asked for has close neighbours.
    products = invented.things(rng, (size.tools + 1) // len(setting.actions))
    missing, *offered = rng.sample([(a, b) for a in setting.actions for b in products], size.tools + 1)
    fits = rng.random() >= _NONE_FITS
    action, product = rng.choice(offered) if fits else missing
    tools = [setting.tool(*each) for each in offered]

    ids, owners, amount = _ids(rng, size.owners or 1), invented.people(rng, size.owners), rng.randint(2, 60)
    target = f"{owners[0]}'s {setting.target}" if owners else f"{setting.target} {ids[0]}"
    request = rng.choice(action.requests).format(n=amount, product=product, target=target)
    messages = [Message("system", rng.choice(_SYSTEMS)), Message("user", request)]
    if owners:
        turns, amount = _correct(rng, setting, amount, rng.randint(size.corrections // 2, size.corrections))
        messages += _look_up(rng, setting, owners, ids) + turns
        tools.append(setting.directory())

    call = {"name": setting.tool(action, product).name, "arguments": {setting.target: ids[0], setting.amount: amount}}
    prompt = Prompt(tuple(messages), tools=tuple(tools), max_tokens=256, temperature=0.0)
    return fitted(Question(prompt, Expected("tool_call", json.dumps(call if fits else None))), level, scene)


def _tools_dropped(answer: Answer) -> bool:
    """A chat template with no place for tools leaves them out silently, and only the token count shows it."""
    prompt, usage = answer.question.prompt, answer.reply.usage
    if answer.reply.tool_calls or usage is None or not usage.input:
        return False
    # The default scene's estimate, since a corrected one learns from these very counts.
    whole, without = (prompt_tokens(each, Scene()) for each in (prompt, replace(prompt, tools=())))
    return usage.input < without + (whole - without) / 4


def _trial(rng: Random, level: str, scene: Scene) -> Trial:
    answer = yield _plain(rng, level, scene)
    if _tools_dropped(answer):
        raise UnsuitableError("the endpoint leaves the tools out of the prompt, so check its chat template")
    if answer.question.expected.value == "null":
        note = "No tool does what was asked, and the reply should say so."
    else:
        note = (
            "The wrong tool, or the wrong arguments."
            if answer.reply.tool_calls
            else "A tool fits, but none was called."
        )
    return accuracy("tool_accuracy", answer, note=note)


FAMILY = Family(
    name="tools",
    summary="Picks among look-alike tools and fills in the arguments, or calls none when none fits",
    levels=tuple(_LEVELS),
    default_levels=("tools5", "turns5"),
    trial=_trial,
    plain=_plain,
    baseline_levels=("tools2", "tools5"),
)
