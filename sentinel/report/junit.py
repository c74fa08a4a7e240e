"""The report as JUnit XML: a test case for the verdict, and one for each rule and series."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from sentinel.alerting.views import Alert
from sentinel.report.phrases import finding
from sentinel.report.terminal import comparison_table, difference_lines, example_lines, flip_lines, table_words
from sentinel.report.view import LaunchVerdict, Report
from sentinel.report.wording import printable

_MAX_FLIPS = 20


def render_junit(report: Report) -> str:
    """Some case fails exactly when the exit status is not 0."""
    launch, root = report.launch, Element("testsuites")
    assert launch is not None
    suite = SubElement(root, "testsuite", name="sentinel compare" if report.mode == "compare" else "sentinel")
    properties = SubElement(suite, "properties")
    for key, value in (("verdict", launch.verdict), ("title", launch.title), ("reasons", " ".join(launch.reasons))):
        SubElement(properties, "property", name=key, value=printable(value))
    failing = {_key(it) for it in launch.failing}
    # Where the rules' own cases fail, one more would count the same fault twice.
    if not failing:
        _add_verdict(suite, report, launch)
    for alert in sorted(report.rules, key=lambda it: _key(it) not in failing):
        _add_alert(suite, alert, launch, has_failed=_key(alert) in failing)
    counts = {"tests": "testcase", "failures": "testcase/failure", "skipped": "testcase/skipped"}
    suite.attrib |= {name: str(len(suite.findall(path))) for name, path in counts.items()} | {"errors": "0"}
    indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode") + "\n"


def _key(alert: Alert) -> tuple[str, str, str]:
    return alert.rule, alert.model, alert.slice


def _add_verdict(suite: Element, report: Report, launch: LaunchVerdict) -> None:
    subject, name = (report.candidate.model, "no worse") if report.candidate else ("sentinel", "verdict")
    case = SubElement(suite, "testcase", classname=printable(subject), name=name)
    details = _comparison_lines(report) if report.mode == "compare" else ()
    message = printable(" ".join([f"{launch.title}.", *launch.reasons[:1]]))
    text = printable("\n".join([launch.title, *launch.reasons, *details]))
    if launch.exit_status:
        SubElement(case, "failure", type=report.verdict or launch.verdict, message=message).text = text
    elif launch.verdict == "launch":
        SubElement(case, "system-out").text = text
    else:
        SubElement(case, "skipped", message=message).text = text


def _comparison_lines(report: Report) -> Iterator[str]:
    yield from difference_lines(report, _MAX_FLIPS, 3)
    headers, rows = comparison_table(report)
    for cells in rows:
        yield ", ".join(map(": ".join, zip(headers, cells, strict=True)))
    yield from (table_words(report), *report.notices)
    for flip in report.lost[:_MAX_FLIPS]:
        yield from ("", *flip_lines(flip))


def _add_alert(suite: Element, alert: Alert, launch: LaunchVerdict, *, has_failed: bool) -> None:
    why = f" ({alert.reason})" if alert.reason and alert.reading.trials else ""
    name, message = printable(f"{alert.rule} [{alert.slice}]"), printable(f"{alert.state}{why}: {finding(alert)}")
    case = SubElement(suite, "testcase", classname=printable(alert.model), name=name)
    if has_failed:
        proof = ("\n".join(example_lines(example)) for example in alert.examples)
        text = "\n\n".join([printable(launch.title), *proof])
        SubElement(case, "failure", type=alert.severity, message=message).text = text
    elif alert.state == "inconclusive":
        SubElement(case, "skipped", message=message)
    else:
        SubElement(case, "system-out").text = message
