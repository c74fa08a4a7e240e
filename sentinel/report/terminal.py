"""The report as terminal text. Everything from a model goes in as plain text, never as markup."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from sentinel.alerting.verdicts import CHANGES
from sentinel.alerting.views import Alert
from sentinel.core.observation import ALL, Example
from sentinel.core.signals import EVERY_FAMILY, SIGNALS
from sentinel.report import comparison, requests
from sentinel.report.noise_curve import ACCURACY, CURVES, ENTROPY, noise_curve
from sentinel.report.phrases import at_slice, listed, reading_words, share_words
from sentinel.report.view import Flip, LaunchVerdict, Report
from sentinel.report.wording import command_note, interval_words, plural, printable, value_words

_STYLES = {"crossed": "bold red", "firing": "bold red", "within": "green", "ok": "green", "pending": "yellow"}
_VERDICT_STYLES = {"launch": "bold green", "dont_launch": "bold red", "not_known": "bold yellow"}
_WORDS = {"inconclusive": "not settled", "no_data": "no data"}
_WORST_FIRST = ("crossed", "inconclusive", "within")
_MAX_FINDINGS, _LONGEST_TEXT = 3, 400
_MAX_FLIPS, _MAX_DIFFERENCES, _LONGEST_FIELD = 3, 5, 240
_WIDTH_IN_A_LOG, _BAR = 130, 20


def example_lines(example: Example, *, curl: bool = True, is_short: bool = False) -> Iterator[str]:
    fields = {"Asked": example.question, "Expected": example.expected, "Reply": example.reply, "Note": example.note}
    for name, text in fields.items():
        if text:
            shown = _shortened(text, _LONGEST_TEXT) if is_short else text
            yield f"{name + ':':<10}" + printable(shown).replace("\n", "\n" + " " * 10)
    if curl and example.curl:
        yield f"Repeat:   {printable(example.curl)}"
        if note := command_note(example.curl):
            yield " " * 10 + note


def _shortened(text: str, longest: int) -> str:
    """On one line, with both its ends."""
    line = " ".join(text.split())
    return line if len(line) <= longest else f"{line[: longest // 2]} … {line[-longest // 2 :]}"


def _table_of(*headers: str) -> Table:
    """Narrow enough for 80 columns."""
    columns = (Column(header, overflow="fold", no_wrap=index == 0) for index, header in enumerate(headers))
    return Table(*columns, box=box.SIMPLE_HEAD, padding=0, pad_edge=False)


def rules_table(results: Iterable[Alert], slices: Sequence[str] = ()) -> Table:
    """`slices` stand in for the results' own."""
    table = _table_of("Rule", "Slice", "Reading", "95% interval", "Trials", "Alerts when", "Result")
    for index, result in enumerate(results):
        is_plain = result.before is not None or result.signal in CHANGES
        interval = "" if is_plain else interval_words(result.signal, result.reading)
        cells = result.rule, slices[index] if slices else result.slice, reading_words(result), interval
        limit = f"falls {result.limit}" if result.signal == "accuracy_drop" else result.limit
        state = Text(_WORDS.get(result.state, result.state), _STYLES.get(result.state, "dim"))
        table.add_row(*(Text(printable(cell)) for cell in (*cells, str(result.reading.trials), limit)), state)
    return table


def _print_launch(launch: LaunchVerdict, console: Console) -> None:
    _say(console, launch.title, style=_VERDICT_STYLES[launch.verdict])
    _say(console, *(f"  {reason}" for reason in launch.reasons))


def print_finding(result: Alert, console: Console, *, in_full: bool = True, longest_curl: int = 1000) -> None:
    title = f"{result.rule} ({result.severity}){at_slice(result)}: {result.summary}"
    console.print(Text(printable(title), "bold red"), soft_wrap=True)
    for example in result.examples[:1]:
        for line in example_lines(example, curl=len(example.curl) <= longest_curl, is_short=not in_full):
            console.print(Text(f"  {line}".replace("\n", "\n  ")), soft_wrap=True)
    if result.advice:
        console.print(Text(f"  Advice:   {result.advice}"), soft_wrap=True)
    console.print()


def print_report(report: Report, console: Console, *, in_full: bool = False) -> None:
    if not console.is_terminal:
        console.width = _WIDTH_IN_A_LOG
    with console:  # One write, so that `| head` breaks no pipe.
        if report.launch:
            _print_launch(report.launch, console)
            console.print()
        if report.mode == "compare":
            _print_comparison(report, console)
        elif report.mode == "limits":
            _print_limits(report, console)
        else:
            for model in report.models:
                _print_model(report, model, console, in_full=in_full)
            _say(console, *_notes(report, in_full=in_full))


def _say(console: Console, *lines: str, style: str = "") -> None:
    for line in lines:
        console.print(Text(printable(line), style), soft_wrap=True)


def _print_comparison(report: Report, console: Console) -> None:
    _say(console, *difference_lines(report, _MAX_DIFFERENCES, 1))
    if (change := report.change) and change.before != change.after:
        _say(console, *_fields({"Asked": change.prompt, "Before": change.before, "Now": change.after}))
    headers, rows = comparison_table(report)
    table = _table_of(*headers)
    table.columns[0].no_wrap = not report.requests
    for cells in rows:
        table.add_row(*map(Text, cells))
    console.print(table if report.trials else "")
    for title, flips in (("Lost", report.lost), ("Gained", report.gained)):
        if flips:
            more = f", of which the first {_MAX_FLIPS}; --json and --html have all" if flips[_MAX_FLIPS:] else ""
            _say(console, f"{title}: {plural(len(flips), 'question')}{more}", style="bold")
        for flip in flips[:_MAX_FLIPS]:
            _say(console, *flip_lines(flip), "")
    sides = " against ".join(f"{it.model} at {it.source}" for it in (report.candidate, report.reference) if it)
    asked = plural(report.requests.compared, "request") if report.requests else plural(report.trials, "question")
    spent = f"{sides}: {asked}, {plural(report.tokens, 'token')}."
    _say(console, table_words(report), *report.notices, spent)


def comparison_table(report: Report) -> tuple[Sequence[str], list[tuple[str, ...]]]:
    if report.requests:
        return requests.HEADERS, requests.rows(report.requests, report.families)
    return comparison.HEADERS, [*map(comparison.cells, report.families)]


def table_words(report: Report) -> str:
    return requests.LEGEND * bool(report.trials) if report.requests else comparison.missed_words(report)


def difference_lines(report: Report, most: int, examples: int) -> Iterator[str]:
    """In the replies to users' requests, or else in the server."""
    if not report.requests:
        yield comparison.change_words(report)
        return
    differences = report.requests.differences
    for difference in differences[:most]:
        yield difference.words
        for it in difference.examples[:examples]:
            shown = {"Request": f"{it.request}: {it.before} → {it.now}", "Asked": it.asked}
            yield from (*_fields(shown | {"Before": it.reference_reply, "Now": it.reply}), "")
    if more := len(differences[most:]):
        yield f"And {plural(more, 'more part')}. --json and --html have all, with more replies."


def _print_limits(report: Report, console: Console) -> None:
    _say(console, *(f"{limit.words}." for limit in report.limits.values()), style="bold")
    for name, limit in ((name, it) for name, it in report.limits.items() if it.curve):
        _say(console, "", f"{name} (90% interval of the limit: {limit.interval_words or 'not known'})")
        for rung in limit.curve:
            filled = round(_BAR * rung.right / rung.trials)
            bar = f"{'#' * filled}{'.' * (_BAR - filled)} {rung.right:>3} of {rung.trials:<3}"
            _say(console, f"{rung.size:>9,} {bar}{'  <- limit' * (rung.size == limit.holds_to)}".rstrip())
    spent = f"{''.join(report.models)} at {report.upstream}: {plural(report.tokens, 'token')}."
    _say(console, "", *report.notices, spent)


def flip_lines(flip: Flip) -> Iterator[str]:
    shown = {"Question": f"{flip.probe} {flip.id}", "Asked": flip.question, "Expected": flip.expected}
    return _fields(shown | {"Before": flip.reference_reply, "Now": flip.reply, "Note": flip.note})


def _fields(fields: dict[str, str]) -> Iterator[str]:
    for name, text in fields.items():
        if line := _shortened(text, _LONGEST_FIELD):
            yield f"  {name + ':':<10}{line}"


def _print_model(report: Report, model: str, console: Console, *, in_full: bool) -> None:
    console.print(Text(printable(f"Model {model} at {report.upstream}"), "bold"))
    results = [result for result in report.rules if result.model == model]
    if results:
        console.print(rules_table(results) if in_full else _brief_table(results))
    # The curve is long, and no rule reads it: it is news only to one who asked for its family alone.
    sources = {SIGNALS[it.signal].source for it in report.signals} - {EVERY_FAMILY}
    curve = _curve_table(report, model) if in_full or len(sources) == 1 else None
    for table in filter(None, (_unruled_table(report, model, in_full=in_full), curve)):
        console.print(table)
    crossed = defaultdict[str, list[Alert]](list)
    for result in sorted(results, key=lambda result: (result.severity != "critical", result.severity == "info")):
        if result.state == "crossed":
            crossed[result.rule].append(result)
    for first, *_ in list(crossed.values())[: None if in_full else _MAX_FINDINGS]:
        print_finding(first, console, in_full=in_full)


def _brief_table(results: Sequence[Alert]) -> Table:
    """Every crossed limit, and of each other rule the pool or else its worst slice."""
    by_rule = defaultdict[str, list[Alert]](list)
    for result in results:
        if result.signal not in CHANGES or result.state != "within":
            by_rule[result.rule].append(result)
    rows: list[tuple[Alert, str]] = []
    for own in by_rule.values():
        worst = min(own, key=_badness)
        label = worst.slice
        if len(own) > 1 and label != ALL:
            is_even = all(_badness(it) == _badness(worst) for it in own)
            label = f"each of {len(own)}" if is_even else f"{label} (worst of {len(own)})"
        rows += [(it, it.slice) for it in own if it.state == "crossed"] or [(worst, label)]
    rows.sort(key=lambda row: _WORST_FIRST.index(row[0].state))
    return rules_table([result for result, _ in rows], [label for _, label in rows])


def _badness(result: Alert) -> tuple[int, bool, float]:
    value, worse = result.reading.value or 0.0, SIGNALS[result.signal].worse
    return _WORST_FIRST.index(result.state), result.slice != ALL, {"low": value, "high": -value}.get(worse, -abs(value))


def _unruled_table(report: Report, model: str, *, in_full: bool) -> Table | None:
    ruled = {(result.signal, result.model, result.slice) for result in report.rules}
    readings = defaultdict[str, list[str]](list)
    for found in report.signals:
        signal = SIGNALS[found.signal]
        is_news = found.reading.value if signal.source == EVERY_FAMILY else in_full or signal.worse == "low"
        is_shown = found.signal in CURVES or (found.signal, model, found.slice) in ruled
        if is_news and found.model == model and not is_shown:
            words = share_words(found.signal, found.reading)
            readings[found.signal].append(words if found.slice == ALL else f"{words} at {found.slice}")
    table = _table_of("Signal with no rule", "Reading")
    for name, each in readings.items():
        table.add_row(name, Text(printable(", ".join(each))))
    return table if table.row_count else None


def _curve_table(report: Report, model: str) -> Table | None:
    table = _table_of("Hard negatives", ENTROPY, "95% interval", ACCURACY, "95% interval", "Trials")
    for negatives, entropy, accuracy in noise_curve(report, model):
        cells = [value_words(ENTROPY, entropy), interval_words(ENTROPY, entropy)]
        cells += value_words(ACCURACY, accuracy), interval_words(ACCURACY, accuracy)
        table.add_row(negatives, *cells, str(entropy.trials))
    return table if table.row_count else None


def _notes(report: Report, *, in_full: bool) -> Iterator[str]:
    changes = [result for result in report.rules if result.signal == "server_change"]
    if changes and all(result.state == "within" for result in changes):
        yield "The fingerprints show no change in the server."
    for found in report.calibration if in_full else ():
        yield f"Brier score of {found.model}: {found.brier:.3f}"
    is_compared = any(result.signal == "accuracy_drop" for result in report.rules)
    for level in report.baselines if in_full or not is_compared else ():
        limit = (
            "" if level.effective_limit is None else f"; effective limit {level.effective_limit:.0%} on new questions"
        )
        yield (
            f"Baseline of {level.model}, {level.probe} {level.level}: "
            f"{level.right} of {level.trials} right within {level.allowance} tokens{limit}"
        )
    unmeasured = defaultdict[str, list[str]](list)
    for problem in report.problems:
        unmeasured[problem.reason].append(f"{problem.probe} {problem.level}".strip())
    for reason, names in unmeasured.items():
        yield f"Not measured: {', '.join(names) if in_full else listed(names)}: {reason}"
    yield from dict.fromkeys(report.notices)
    states = Counter[str](result.state for result in report.rules)
    counts = ", ".join(f"{states[state]:,} {_WORDS.get(state, state)}" for state in _WORST_FIRST)
    spent = f"{plural(len(report.answers), 'request')}, {plural(report.tokens_spent, 'token')}."
    yield f"Limits: {counts}. {spent}{'' if in_full else ' --full prints every reading.'}" if states else spent
