"""Results in the JUnit XML that CI services show."""

from collections.abc import Sequence
from itertools import groupby
from xml.etree import ElementTree

from siderail.evaluation.testing.runner import CaseResult
from siderail.printable import printable


def junit(results: Sequence[CaseResult]) -> bytes:
    root = ElementTree.Element("testsuites", _totals("siderail", results))
    for name, group in groupby(results, key=lambda result: result.case.policy.name):
        members = list(group)
        suite = ElementTree.SubElement(root, "testsuite", _totals(name, members))
        properties = ElementTree.SubElement(suite, "properties")
        ElementTree.SubElement(properties, "property", name="revision", value=members[0].case.policy.revision)
        for result in members:
            case, failure = result.case, result.failure
            facts = {"classname": name, "name": case.name, "file": str(case.file), "line": str(case.line)}
            element = ElementTree.SubElement(suite, "testcase", {key: _xml_safe(text) for key, text in facts.items()})
            element.set("time", f"{result.seconds:.3f}")
            if failure:
                lines = [f"{case.file}:{failure.line} {failure.where}".strip(), *failure.differences]
                summary = _xml_safe(failure.differences[0].partition("\n")[0])
                ElementTree.SubElement(element, "failure", message=summary).text = _xml_safe("\n".join(lines))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _totals(name: str, results: Sequence[CaseResult]) -> dict[str, str]:
    return {
        "name": _xml_safe(name),
        "tests": str(len(results)),
        "failures": str(sum(result.failure is not None for result in results)),
        "errors": "0",
        "time": f"{sum(result.seconds for result in results):.3f}",
    }


def _xml_safe(text: str) -> str:
    return printable(text, keep="\n")
