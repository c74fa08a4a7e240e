"""The verdicts as JUnit XML: a test case for each rule and series."""

from collections.abc import Collection
from xml.etree import ElementTree

from sentinel.report.terminal import example_lines
from sentinel.report.view import Report, RuleResult
from sentinel.report.wording import interval_words, printable, value_words


def render_junit(report: Report, failing: Collection[str], *, strict: bool) -> str:
    """A case fails only where the exit status would: at a `failing` severity."""
    suite = ElementTree.Element("testsuite", name="sentinel")
    for result in report.rules:
        name = printable(f"{result.rule} [{result.slice}]")
        case = ElementTree.SubElement(suite, "testcase", classname=printable(result.model), name=name)
        message, gating = _message(result), result.severity in failing
        if gating and (result.state == "crossed" or (strict and result.state == "inconclusive")):
            proof = "\n\n".join("\n".join(example_lines(example)) for example in result.examples)
            ElementTree.SubElement(case, "failure", type=result.severity, message=message).text = proof
        elif result.state == "inconclusive":
            ElementTree.SubElement(case, "skipped", message=message)
        else:
            ElementTree.SubElement(case, "system-out").text = message
    return suite_text(suite)


def suite_text(suite: ElementTree.Element) -> str:
    counts = {"tests": "testcase", "failures": "testcase/failure", "skipped": "testcase/skipped"}
    suite.attrib |= {name: str(len(suite.findall(path))) for name, path in counts.items()} | {"errors": "0"}
    root = ElementTree.Element("testsuites")
    root.append(suite)
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"


def _message(result: RuleResult) -> str:
    signal, reading = result.signal, result.reading
    return (
        f"{result.state}: {signal} is {value_words(signal, reading)} ({interval_words(signal, reading)}, "
        f"{reading.trials} trials); the rule is {result.limit}"
    )
