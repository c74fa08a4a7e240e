"""A check as JUnit XML: its verdict, and a test case for each rule and series."""

from collections.abc import Collection
from xml.etree import ElementTree

from sentinel.alerting.views import Alert
from sentinel.report.phrases import finding
from sentinel.report.terminal import example_lines
from sentinel.report.view import LaunchVerdict, Report
from sentinel.report.wording import printable


def render_junit(report: Report, failing: Collection[str], *, status: int, strict: bool) -> str:
    """Some case fails if and only if the exit `status` is not 0. A rule's does only at a `failing` severity."""

    def fails(result: Alert) -> bool:
        return result.severity in failing and (result.state == "crossed" or (strict and result.state == "inconclusive"))

    assert report.launch is not None
    suite = suite_for("sentinel", report.launch)
    # Where the rules' own cases fail the check, one more would count the same fault twice.
    if status in (0, 2):
        _add_verdict(suite, report.launch, has_failed=status == 2)
    for result in sorted(report.rules, key=lambda result: not fails(result)):
        name, message = printable(f"{result.rule} [{result.slice}]"), printable(_message(result))
        case = ElementTree.SubElement(suite, "testcase", classname=printable(result.model), name=name)
        if fails(result):
            proof = ("\n".join(example_lines(example)) for example in result.examples)
            text = "\n\n".join([printable(report.launch.title), *proof])
            ElementTree.SubElement(case, "failure", type=result.severity, message=message).text = text
        elif result.state == "inconclusive":
            ElementTree.SubElement(case, "skipped", message=message)
        else:
            ElementTree.SubElement(case, "system-out").text = message
    return suite_text(suite)


def suite_for(name: str, launch: LaunchVerdict) -> ElementTree.Element:
    suite = ElementTree.Element("testsuite", name=name)
    properties = ElementTree.SubElement(suite, "properties")
    for key, value in (("verdict", launch.verdict), ("title", launch.title), ("reasons", " ".join(launch.reasons))):
        ElementTree.SubElement(properties, "property", name=key, value=printable(value))
    return suite


def suite_text(suite: ElementTree.Element) -> str:
    counts = {"tests": "testcase", "failures": "testcase/failure", "skipped": "testcase/skipped"}
    suite.attrib |= {name: str(len(suite.findall(path))) for name, path in counts.items()} | {"errors": "0"}
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"


def _add_verdict(suite: ElementTree.Element, launch: LaunchVerdict, *, has_failed: bool) -> None:
    case = ElementTree.SubElement(suite, "testcase", classname="sentinel", name="verdict")
    title, text = printable(launch.title), printable("\n".join([launch.title, *launch.reasons]))
    if has_failed:
        ElementTree.SubElement(case, "failure", type=launch.verdict, message=title).text = text
    elif launch.verdict == "launch":
        ElementTree.SubElement(case, "system-out").text = text
    else:
        ElementTree.SubElement(case, "skipped", message=title).text = text


def _message(result: Alert) -> str:
    why = f" ({result.reason})" if result.reason and result.reading.trials else ""
    return f"{result.state}{why}: {finding(result)}"
