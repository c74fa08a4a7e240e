"""Text that has nothing to do with a question: documents, and a chat history."""

from collections.abc import Sequence
from random import Random

from sentinel.core.chat import Message
from sentinel.probes.fitting import MESSAGE_TOKENS
from sentinel.probes.grading import visible_text
from sentinel.probes.trial import Scene

_DOCUMENTS = (
    "Let the {food} rest for {n} minutes before serving, and keep the lid on.",
    "The {team} team moved its weekly meeting to room {n} while the {thing} is repaired.",
    "A survey of {n} households found that most would sooner mend a {thing} than replace it.",
    "Version {n} fixes a crash in the {team} dashboard and speeds up exports.",
    "Volunteers counted {n} {animal} on the marsh, a few more than in the dry years.",
    "The warranty on the {thing} lasts {n} weeks and does not cover water damage.",
    "Heavy rain delayed the match by {n} minutes, and the stall ran out of {food}.",
    "Chapter {n} explains why {animal} travel at night and how they find their way.",
    "Staff in {team} may carry over up to {n} hours of leave with a manager's consent.",
    "The museum's oldest {thing} was found in a cellar and took {n} days to restore.",
)
_CHATS = (
    ("How long can I keep {food} in the freezer?", "About {n} days, if the box is well sealed."),
    ("My {thing} makes an odd noise. Any idea?", "Look for a loose screw first, then let it rest for {n} minutes."),
    ("Write a line to thank the {team} team.", "Thank you all for {n} weeks of careful, cheerful work."),
    ("Tell me something about {animal}.", "Some {animal} come back to the same spot after {n} days away."),
    ("Is {n} a fair price for a used {thing}?", "It can be, if it works well. Ask to try it before you pay."),
    ("I need a title for a talk on {animal}.", 'How about "{n} things we got wrong about {animal}"?'),
    ("What goes well with {food}?", "A green salad and fresh bread. Allow {n} grams a head."),
)
_FILLERS = {
    "food": ("soup", "risotto", "stew", "curry", "porridge", "pie"),
    "team": ("payroll", "design", "support", "research", "sales", "legal"),
    "thing": ("kettle", "bicycle", "clock", "radio", "loom", "camera"),
    "animal": ("herons", "otters", "moths", "geese", "toads", "bats"),
}
_MAX_MESSAGES = 16
_LONGEST_TURN = 1200
_MAX_HISTORY_TOKENS = 1500
_ACKNOWLEDGEMENT = "Noted."


def _fillers(rng: Random, answer: str) -> dict[str, str]:
    number = rng.choice([n for n in map(str, rng.sample(range(11, 99), 2)) if n != answer])
    return {"n": number} | {slot: rng.choice(words) for slot, words in _FILLERS.items()}


def documents(rng: Random, count: int, answer: str) -> list[str]:
    """Passages on other subjects, none of which holds `answer`."""
    order = rng.sample(_DOCUMENTS, len(_DOCUMENTS))
    return [order[at % len(order)].format(**_fillers(rng, answer)) for at in range(count)]


def small_talk(rng: Random, exchanges: int, answer: str) -> tuple[Message, ...]:
    order = rng.sample(_CHATS, len(_CHATS))
    history: list[Message] = []
    for at in range(exchanges):
        (asked, replied), fillers = order[at % len(order)], _fillers(rng, answer)
        history += [Message("user", asked.format(**fillers)), Message("assistant", replied.format(**fillers))]
    return tuple(history)


def sampled_history(scene: Scene, room: int) -> tuple[Message, ...]:
    """The end of the sampled conversation, in at most `room` tokens. Empty when there is none, or none fits.

    It holds only what user and assistant said, in strict turns from user to assistant, as chat templates demand.
    """
    if scene.sample is None or scene.sample.prompt is None:
        return ()
    said = [message for message in scene.sample.prompt.messages if message.role in ("user", "assistant")]
    if scene.sample.reply is not None:
        said.append(Message("assistant", visible_text(scene.sample.reply)))
    turns = _alternating(said[-_MAX_MESSAGES:])
    room, start = min(room, _MAX_HISTORY_TOKENS), len(turns)
    while start:
        room -= sum(scene.count_tokens(turn.text) + MESSAGE_TOKENS for turn in turns[start - 2 : start])
        if room < 0:
            break
        start -= 2
    return tuple(turns[start:])


def _alternating(messages: Sequence[Message]) -> list[Message]:
    turns: list[Message] = []
    for message in messages:
        text = message.text[:_LONGEST_TURN].strip()
        if not text or (not turns and message.role != "user"):
            continue
        if turns and turns[-1].role == message.role:
            text = f"{turns.pop().text}\n\n{text}"[:_LONGEST_TURN].strip()
        turns.append(Message(message.role, text))
    return [*turns, Message("assistant", _ACKNOWLEDGEMENT)] if len(turns) % 2 else turns
