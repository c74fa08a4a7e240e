"""A comparison as terminal text, JSON and JUnit XML. Everything from a model goes in as plain text."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from xml.etree import ElementTree

from rich.console import Console
from rich.text import Text

from sentinel.report.comparison import ComparisonReport, FamilyResult, Flip
from sentinel.report.junit import suite_for, suite_text
from sentinel.report.terminal import WIDTH_IN_A_LOG, print_launch, shortened, table_of
from sentinel.report.wording import plural, printable

VERSION = 1
HEADERS = "Family", "Questions", "Before", "Now", "Lost", "Gained", "Could have missed"
_SHOWN, _LONGEST = 3, 240
_MIN_FOR_SHARE = 10


def cells(family: FamilyResult) -> tuple[str, ...]:
    before, now = (_share(right, family.trials) for right in (family.before, family.now))
    missed = "any fall" if family.could_have_missed is None else f"a fall of {family.could_have_missed:.0%}"
    missed = "–" if family.verdict == "worse" else missed
    return (
        f"{family.probe} {family.level}",
        f"{family.trials:,}",
        before,
        now,
        str(family.lost),
        str(family.gained),
        missed,
    )


def _share(right: int, trials: int) -> str:
    if trials < _MIN_FOR_SHARE:
        return f"{right} of {trials}" if trials else "–"
    return f"{right / trials:.0%}"


def print_comparison(found: ComparisonReport, console: Console) -> None:
    with console:  # One write, so that `| head` breaks no pipe.
        _print_comparison(found, console)


def _print_comparison(found: ComparisonReport, console: Console) -> None:
    def say(line: str = "", style: str = "") -> None:
        console.print(Text(printable(line), style), soft_wrap=True)

    if not console.is_terminal:
        console.width = WIDTH_IN_A_LOG
    print_launch(found.launch, console)
    say(f"\n{found.change_words}")
    if (change := found.change) and change.before != change.after:
        for line in _fields({"Asked": change.prompt, "Before": change.before, "Now": change.after}):
            say(line)
    table = table_of(*HEADERS)
    for family in found.families:
        table.add_row(*map(Text, cells(family)))
    console.print(table if found.trials else "")
    for title, flips in (("Lost", found.lost), ("Gained", found.gained)):
        if flips:
            more = f", of which the first {_SHOWN}; --json and --html have all" if len(flips) > _SHOWN else ""
            say(f"{title}: {plural(len(flips), 'question')}{more}", "bold")
        for flip in flips[:_SHOWN]:
            say("\n".join(_flip_lines(flip)) + "\n")
    for line in (found.missed_words, *found.notices):
        say(line)
    sides = (f"{side.model} at {side.source}" for side in (found.candidate, found.reference))
    say(f"{' against '.join(sides)}: {plural(found.trials, 'question')}, {plural(found.tokens, 'token')}.")


def _flip_lines(flip: Flip) -> Iterator[str]:
    shown = {"Question": f"{flip.probe} {flip.id}", "Asked": flip.question, "Expected": flip.expected}
    return _fields(shown | {"Before": flip.reference_reply, "Now": flip.reply, "Note": flip.note})


def _fields(fields: dict[str, str]) -> Iterator[str]:
    for name, text in fields.items():
        if line := shortened(text, _LONGEST):
            yield f"  {name + ':':<10}{line}"


def comparison_json(found: ComparisonReport) -> str:
    document = {"version": VERSION, **asdict(found)}
    del document["status"]
    for flip in (*document["lost"], *document["gained"]):
        del flip["is_lost"]
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def comparison_junit(found: ComparisonReport) -> str:
    """The verdict is one case, which fails unless it is a pass, as the exit status does."""
    suite = suite_for("sentinel compare", found.launch)
    case = ElementTree.SubElement(suite, "testcase", classname=printable(found.candidate.model), name="no worse")
    rows = [", ".join(map(": ".join, zip(HEADERS, cells(family), strict=True))) for family in found.families]
    lost = [line for flip in found.lost[:20] for line in ("", *_flip_lines(flip))]
    text = printable(
        "\n".join(
            [found.launch.title, found.summary, found.change_words, *rows, found.missed_words, *found.notices, *lost]
        )
    )
    if found.verdict == "no_worse":
        ElementTree.SubElement(case, "system-out").text = text
    else:
        message = printable(f"{found.launch.title}. {found.summary}")
        ElementTree.SubElement(case, "failure", type=found.verdict, message=message).text = text
    return suite_text(suite)
