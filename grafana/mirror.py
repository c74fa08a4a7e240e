"""The panels of `sentinel run --mirror`."""

from grafana import queries as q
from grafana.panels import FIRST_WORD, WORD, Column, Json, graph, table, words

_STATES = {"no_worse": "text", "running": "blue", "undecided": "orange", "idle": "orange", "paused": "orange"}
_STATES |= {"unanswered": "orange", "worse": "red"}


def verdicts() -> Json:
    labels = ("namespace", "model", "pod", "instance")
    states = [q.select("mirror_state", f'state="{state}"') for state in _STATES]
    style = words({state.replace("_", " "): colour for state, colour in _STATES.items()})
    about = "Each pod's verdict on the candidate. Its status page has the differences."
    column = Column("Verdict", q.last_of(states, labels, FIRST_WORD), WORD)
    return table("The mirrored candidate", about, labels, [column], sort="Verdict", style=style)


def agreement() -> Json:
    def lately(*matchers: str) -> str:
        return q.counted(q.select("mirror_requests_total", *matchers), "model", "1h")

    lines = {"{{model}} " + side: q.share(lately(f'{side}="agrees"'), lately()) for side in ("reference", "candidate")}
    about = "Each point pools the hour before it. A candidate that is no worse agrees as often as the reference does."
    return graph("Agreement with the live reply", about, "percentunit", lines)
