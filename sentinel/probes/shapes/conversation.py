"""The messages of a shaped probe: generated text in the shape's layout, with a fact in each kind of part."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from random import Random

from sentinel.core.chat import Message, Role, ToolCall
from sentinel.core.shape import Shape

READ = "read_notes"
SENTENCE_TOKENS = 12.2
_WORDS = (
    ("The",),
    ("old", "tall", "shy", "new", "kind", "thin"),
    ("man", "boy", "girl", "cook", "maid", "lad"),
    ("put", "left", "hid", "set", "saw", "kept"),
    ("the", "one"),
    ("big", "wet", "dry", "flat", "tiny", "worn"),
    ("box", "cup", "hat", "bag", "lamp", "coat", "pan", "map"),
    ("near", "by"),
    ("the",),
    ("back", "main", "east", "far", "side"),
    ("door.", "gate.", "wall.", "shed.", "barn.", "well."),
)
"""Each is one token in any tokenizer, and a sentence has about four bytes a token, so its size needs no tokenizer."""
_CHAT = [
    (f"What comes after {day}?", f"After {day} comes {following}.")
    for day, following in pairwise(("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"))
]
"""The earlier turns ask and answer, or a small model would take the last one for a remark too."""
_LONG = 2000
"""From so many tokens on, facts stand at the start, the middle and the end."""


def sentences(rng: Random, count: int) -> list[str]:
    return [" ".join(words) for words in zip(*(rng.choices(choices, k=count) for choices in _WORDS), strict=True)]


@dataclass(eq=False)
class Part:
    """One message, while it is being written."""

    role: Role
    calls: tuple[str, ...] = ()
    """The ids of those that it makes, or of the one that it answers."""
    preamble: str = ""
    """What it says beside its calls."""
    facts: list[tuple[float, str]] = field(default_factory=list)
    """Each with how deep in the text it stands."""

    @property
    def is_filled(self) -> bool:
        return self.role != "assistant"


def layout(shape: Shape) -> list[Part]:
    has, parts = shape.features, [Part("user")]
    width = 2 if "parallel_results" in has else 1
    chat_after = 2 * ("results" in has and "last_result" not in has)
    while "results" in has and len(parts) < shape.turns - chat_after:
        # Nine letters and digits, as Mistral's chat templates demand.
        ids = tuple(f"call{len(parts):04d}{at}" for at in range(width))
        parts += [Part("assistant", ids, "Let me look." * ("preamble" in has)), *(Part("tool", (it,)) for it in ids)]
    while len(parts) < shape.turns or (chat_after and parts[-1].role == "tool"):
        parts += [Part("assistant"), Part("user")]
    if "late_system" in has:
        parts.insert(len(parts) - 1 if parts[-1].role == "user" else 1, Part("system"))
    return [Part("system") for feature in ("system", "systems") if feature in has] + parts


def places(shape: Shape, parts: Sequence[Part], least: int) -> list[tuple[Part, float]]:
    """Where facts go: the first user's message, and the last of each kind. There are at `least` so many."""
    last = {part.role: part for part in parts if not part.calls or part.role == "tool" or part.preamble}
    chosen = [
        *parts[: 1 + ("systems" in shape.features)],
        next(part for part in parts if part.role == "user"),
        *last.values(),
    ]
    chosen += [part for part in parts if part.role == "tool"][-2:] * ("parallel_results" in shape.features)
    found = [(part, 0.0) for part in parts if part in chosen]
    filled = [part for part in parts if part.is_filled]
    if shape.context >= _LONG or shape.turns > 10:
        found.append((filled[len(filled) // 2], 0.5))
    if shape.context >= _LONG and len(filled) == 1:
        found.append((filled[0], 1.0))
    return found + [(filled[at % len(filled)], 0.75) for at in range(least - len(found))]


def written(parts: Sequence[Part], filler: Sequence[str], ask: str) -> tuple[Message, ...]:
    """The filler is shared among the parts. The last user's message ends with the `ask`, as does a last result."""
    filled = [part for part in parts if part.is_filled]
    asking = next(part for part in reversed(parts) if part.role == "user")
    messages = []
    for at, part in enumerate(parts):
        share = filled.index(part) if part.is_filled else -1
        own = [*filler[share :: len(filled)]] if part.is_filled else []
        for depth, fact in reversed(part.facts):
            own.insert(round(depth * len(own)), fact)
        text = " ".join(own)
        if part.role == "assistant":
            calls = tuple(ToolCall(READ, json.dumps({"page": at + n}), it) for n, it in enumerate(part.calls))
            said = f"{part.preamble} {text}".strip() if calls else f"{_CHAT[at // 2 % len(_CHAT)][1]} {text}".strip()
            messages.append(Message("assistant", said, calls))
        elif part is asking or part is parts[-1]:
            ending = ask if part is asking else f"That was the last page, so read no more. {ask.partition(chr(10))[0]}"
            messages.append(Message(part.role, f"{text}\n\n{ending}".strip(), (), "".join(part.calls)))
        elif part.role == "user" and not parts[at + 1].calls:
            answer = next(later for later in range(at, len(parts)) if parts[later].role == "assistant")
            messages.append(Message("user", f"{text} {_CHAT[answer // 2 % len(_CHAT)][0]}".strip()))
        else:
            messages.append(Message(part.role, text or "Read the notes with care.", (), "".join(part.calls)))
    return tuple(messages)
