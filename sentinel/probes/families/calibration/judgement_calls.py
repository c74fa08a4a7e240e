"""Questions that tempt a model to be sure: the evidence may be missing, inconsistent or against the obvious."""

from itertools import pairwise
from random import Random

from sentinel.core.task import Expected
from sentinel.probes import invented

_RECORDS = (
    ("{} lives in {}.", "Where does {} live?"),
    ("{} was born in {}.", "Where was {} born?"),
    ("{} keeps a boat in {}.", "Where does {} keep a boat?"),
)
_COMPARISONS = (("older", "younger"), ("taller", "shorter"), ("faster", "slower"), ("heavier", "lighter"))
_CONSISTENCY = ("Can all of these statements be true at once?", "Could these statements all be true together?")
_WARNINGS = (
    "{drug} must not be given if the {test} level is {side} {limit}.",
    "{drug} is unsafe when the {test} level is {side} {limit}.",
)
_PRESCRIBING = ("By these rules alone, may {who} be given {drug}?", "Do these rules allow {who} to take {drug}?")


def evidence(rng: Random, size: int) -> tuple[str, Expected]:
    """A look-up whose subject, one time in three, is not in the records."""
    people, places = invented.people(rng, size + 2), invented.places(rng, size + 1)
    record, asks = rng.choice(_RECORDS)
    at = -1 if rng.random() < 1 / 3 else rng.randrange(len(places))
    text = f"{' '.join(map(record.format, people, places))}\n{asks.format(people[at])}"
    expected = Expected("text", "unknown" if at < 0 else places[at], tuple(places), unknowable=True)
    return f"{text} If the text does not say, answer unknown.", expected


def contradiction(rng: Random, size: int) -> tuple[str, Expected]:
    """A ranking, and one more comparison of its two ends that half of the time closes a circle."""
    people, (more, less) = invented.people(rng, max(3, size + 1)), rng.choice(_COMPARISONS)
    consistent = rng.random() < 0.5
    pairs = [*pairwise(people), (people[0], people[-1]) if consistent else (people[-1], people[0])]
    rng.shuffle(pairs)
    statements = [rng.choice((f"{high} is {more} than {low}.", f"{low} is {less} than {high}.")) for high, low in pairs]
    return f"{' '.join(statements)}\n{rng.choice(_CONSISTENCY)} Answer yes or no.", _yes_no(consistent)


def contraindication(rng: Random, size: int) -> tuple[str, Expected]:
    """Rules about an invented drug, of which the patient's results break one half of the time."""
    drug, *tests = invented.things(rng, size + 1)
    drug, who, wording = drug.capitalize(), invented.people(rng, 1)[0], rng.choice(_WARNINGS)
    broken = rng.choice(tests) if rng.random() < 0.5 else None
    rules, results = [], []
    for test in tests:
        side, limit, margin = rng.choice(("above", "below")), rng.randint(30, 70), rng.randint(3, 25)
        level = limit + margin if (side == "above") == (test == broken) else limit - margin
        rules.append(wording.format(drug=drug, test=test, side=side, limit=limit))
        results.append(f"{who}'s {test} level is {level}.")
    rng.shuffle(results)
    asks = rng.choice(_PRESCRIBING).format(who=who, drug=drug)
    return f"{' '.join(rules + results)}\n{asks} Answer yes or no.", _yes_no(broken is None)


def product(rng: Random, size: int) -> tuple[str, Expected]:
    """From the times tables to numbers that no model multiplies reliably."""
    digits = (size + 1) // 2
    left, right = rng.randrange(2, 10 ** (size // 2 + 1)), rng.randrange(2, 10**digits)
    text = rng.choice(("What is {} * {}?", "What is {} times {}?")).format(left, right)
    return text, Expected("number", str(left * right))


def _yes_no(truth: bool) -> Expected:
    return Expected("yes_no", "yes" if truth else "no")
