"""The same records as prose, as a table and as JSON."""

import json
from random import Random

from sentinel.probes import invented

FORMATS = {"prose": "prose", "table": "a table", "json": "JSON"}
_SETTINGS = (
    ("driver", "depot", "deliveries"),
    ("player", "club", "goals"),
    ("farmer", "village", "goats"),
    ("agent", "office", "tickets"),
)
_SENTENCES = (
    "{name} is from the {group} of {place} and has {n} {measure}.",
    "{name}, of the {place} {group}, has {n} {measure}.",
)
_OPENINGS = ("Here are our {}s.", "These are the records of all our {}s.")
_LOOKUPS = ("How many {measure} does {name} have?", "What is the number of {measure} for {name}?")
_TOTALS = (
    "How many {measure} do the {role}s from {place} have in total?",
    "Add up the {measure} of every {role} from {place}.",
)
_INSTRUCTION = 'Keep your working short, and put the number last, after "Answer:".'


def records(rng: Random, count: int, groups: int, *, total: bool) -> tuple[dict[str, str], int]:
    """One question's text in each format, and its answer: one record's number, or the total of a group."""
    columns = role, group, measure = rng.choice(_SETTINGS)
    places, sentence = invented.places(rng, groups), rng.choice(_SENTENCES)
    numbers = rng.sample(range(2, max(60, 2 * count)), count)
    rows = [(name, places[at % groups], numbers[at]) for at, name in enumerate(invented.people(rng, count))]
    rng.shuffle(rows)
    data = {
        "prose": " ".join(sentence.format(name=a, place=b, n=n, group=group, measure=measure) for a, b, n in rows),
        "table": "\n".join(f"| {' | '.join(map(str, row))} |" for row in (columns, ("---",) * 3, *rows)),
        "json": json.dumps([dict(zip(columns, row, strict=True)) for row in rows]),
    }
    name, place, number = rng.choice(rows)
    asked = rng.choice(_TOTALS if total else _LOOKUPS).format(measure=measure, role=role, name=name, place=place)
    opening, ending = rng.choice(_OPENINGS).format(role), f"{asked} {_INSTRUCTION}" if total else asked
    answer = sum(row[2] for row in rows if row[1] == place) if total else number
    return {format_: f"{opening}\n\n{text}\n\n{ending}" for format_, text in data.items()}, answer
