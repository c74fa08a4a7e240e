"""The panels that follow a page: what fell, since when, on which pods, and the likely cause."""

from grafana import queries as q
from grafana.panels import BAR, FIRST_WORD, PERCENT, WHOLE, WORD, Column, Json, graph, mark, table, words
from sentinel.alerting.series import RECENT
from sentinel.core.signals import SIGNALS

_LATELY = "1h"
_CAUSES = SIGNALS["server_change"].slices
_COMPARISONS = {
    "not_compared": "gray",
    "not_pinned": "gray",
    "no_worse": "text",
    "as_learnt": "text",
    "running": "blue",
    "undecided": "orange",
    "cached": "orange",
    "paused": "orange",
    "unanswered": "orange",
    "mismatched": "orange",
    "uncovered": "orange",
    "worse": "red",
}
"""A later one hides an earlier one, so an old pass doesn't outlast lost sight."""
_STATE_COLOURS = {"ok": "green", "no_data": "gray", "pending": "yellow", "firing": "red"}
STATE_WORDS = words({state.replace("_", " "): _STATE_COLOURS[state] for state in q.STATES})
_WHERE = ("model", "slice", "namespace", "revision", "pod", "instance")


def _server_alerts(state: str, *matchers: str) -> str:
    """By signal, since a rule may have any name."""
    return f"({q.in_state(state, *matchers)} {q.on_signal('server_change')})"


def _compared(state: str) -> str:
    """Only the canary's state knows of lost sight, and only the comparison's of a self-learnt baseline."""
    return " or ".join(q.select(metric, f'state="{state}"') for metric in ("canary_state", "comparison_state"))


CHANGED = _server_alerts("firing") + " == 1"


def accuracy_over_time() -> Json:
    def total(part: str) -> str:
        counter = q.select(f"signal_{part}_total", 'signal="accuracy_drop"', 'slice="all"')
        return f"sum by (model, revision) (increase({counter}[{_LATELY}]))"

    lines = {
        "{{model}} {{revision}}": q.share(total("value"), total("trials")),
        "{{model}} {{revision}} baseline, at least": q.share(total("control"), total("trials")),
    }
    about = "Each point pools the hour before it, on fresh questions. A healthy model is usually above its baseline."
    return graph("Right answers over time", about, "percentunit", lines)


def before_and_now() -> Json:
    def shown(query: str) -> str:
        """Of the many slices, the whole, and those that have fallen."""
        whole, fallen = q.select("accuracy", 'slice="all"'), q.select("regression_since_seconds")
        return f"({query})\nand on ({q.POD}, rule, model, slice) ({whole} or {fallen})"

    def share(when: str) -> str:
        return f"100 * min by ({', '.join(_WHERE)}) (" + shown(q.select("accuracy", f'when="{when}"')) + ")"

    states = [shown(q.in_state(state) + " == 1") for state in q.STATES]
    columns = [
        Column("Before %", share("before"), BAR),
        Column("Now %", share("now"), BAR),
        Column("State", q.last_of(states, _WHERE, FIRST_WORD), WORD),
    ]
    about = f"A pod's last questions, at most {RECENT}, in the baseline and now. A family or path shows once it falls."
    style = PERCENT | STATE_WORDS
    return table("Right answers before and now", about, _WHERE, columns, sort="Now %", lowest_first=True, style=style)


def findings() -> Json:
    labels = ("model", "slice", "pod", "instance", "path", "cause", "command")
    since = q.select("regression_since_seconds", 'state="firing"')
    minutes = Column("Minutes", f"max by ({', '.join(labels)}) (time() - {since}) / 60")
    style = WHOLE | {"noValue": "No regression is firing, or no Sentinel is scraped"}
    about = "How long each has fired, its likely cause, and a command that asks a failing question again."
    return table("Regressions", about, labels, [minutes], sort="Minutes", style=style)


def pods() -> Json:
    labels = ("namespace", "model", "revision", "pod", "instance")
    # For each column, from best to worst: a word, its colour, and the series for which it holds.
    cases_by_column = {
        "Comparison": [(state, colour, _compared(state)) for state, colour in _COMPARISONS.items()],
        "Server change": [
            ("no alert", "text", _server_alerts("ok") + " == 1"),
            *((cause, "orange", _server_alerts("firing", f'slice="{cause}"') + " == 1") for cause in reversed(_CAUSES)),
        ],
        "Cannot page": [
            ("-", "text", q.select("signal_trials_total", 'signal="probe_errors"', 'slice="all"')),
            ("see its status page", "orange", q.select("cannot_page")),
            *(
                (why, "orange", q.select("cannot_page", f'reason="{why}"'))
                for why in ("budget", "no_baseline", "no_rule")
            ),
        ],
    }
    colours: dict[str, str] = {}
    columns = []
    for title, cases in cases_by_column.items():
        columns.append(
            Column(title, q.last_of([query for *_, query in cases], labels, FIRST_WORD + len(colours)), WORD)
        )
        colours |= {word.replace("_", " "): colour for word, colour, _ in cases}
    about = (
        "A new pod or a changed server starts a comparison with the baseline. A change is named by its likely cause."
    )
    return table("Each pod against its baseline", about, labels, columns, sort="Comparison", style=words(colours))


def server_changes() -> Json:
    by_pod = f"max by (slice, {q.POD}) " + _server_alerts("firing", 'slice!=""')
    lines = {"{{slice}}": f"sum by (slice) ({by_pod})"}
    return graph("Pods with a changed server", "By likely cause. Change is not harm.", "short", lines)


def _lately(title: str, about: str, label: str, counters: tuple[str, str]) -> Json:
    labels = ("model", "revision", label)
    columns = []
    for name, window in (("last hour", _LATELY), ("range", q.RANGE)):
        right, trials = (q.counted(counter, ", ".join(labels), window) for counter in counters)
        columns.append(Column(f"Right %, {name}", f"100 * ({right} or 0 * {trials})\n/ ({trials} > 0)", BAR))
        columns.append(Column(f"Trials, {name}", f"{trials} > 0"))
    return table(title, about, labels, columns, sort=columns[0].title, lowest_first=True)


def paths() -> Json:
    # No one signal has them all: a path that the baseline has feeds accuracy_drop, and any other path_accuracy.
    right, scored = (
        q.select("probe_answers_total", 'probe=~"path_.+|shape.*"', f'outcome=~"{outcomes}"')
        for outcomes in ("correct", "correct|wrong|no_answer")
    )
    about = (
        "Easy questions, sent in each way that callers send theirs. One low shape points to the server, not the model."
    )
    return _lately("Shapes", about, "probe", (right, scored))


def tasks() -> Json:
    right, trials = (q.select(f"signal_{part}_total", 'signal="task_accuracy"') for part in ("value", "trials"))
    return _lately("Your own tasks", "By group. Empty without a tasks file.", "slice", (right, trials))


def marks() -> list[Json]:
    """Shown on every graph."""
    paging = q.in_state("firing", 'severity="critical"')
    return [
        mark("Pages", "red", f"group by (rule, model, revision) ({paging} == 1)", "{{rule}}: {{model}} {{revision}}"),
        mark(
            "Server changes",
            "orange",
            f"group by (slice, model, revision) ({CHANGED})",
            "Server change ({{slice}}): {{model}} {{revision}}",
        ),
    ]
