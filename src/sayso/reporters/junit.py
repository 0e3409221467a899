"""The verdict as JUnit XML: a failure for each stop, and a skip for each unchecked item."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from sayso.model.verdict import Verdict
from sayso.reporters.escaping import XML_ESCAPE, escape_ci_commands, sanitize_text
from sayso.reporters.summary import format_advice, format_headline, format_location


def render(verdict: Verdict) -> str:
    suites = Element("testsuites")
    suite = SubElement(suites, "testsuite", name="sayso")
    for finding in verdict.findings:
        case = _add_test_case(suite, finding.rule, f"{format_location(finding)}: {finding.subject}")
        case.set("file", sanitize_text(finding.path))
        if finding.stops:
            detail = SubElement(case, "failure", type=f"leaf {finding.leaf}", message=sanitize_text(finding.message))
        else:
            detail = SubElement(case, "system-out")
        detail.text = sanitize_text(format_advice(finding))
    for item in verdict.unchecked:
        case = _add_test_case(suite, "unchecked", f"{item.path}: {item.subject}")
        SubElement(case, "skipped", message=sanitize_text(item.reason))
    if verdict.ok:
        _add_test_case(suite, "verdict", format_headline(verdict))
    totals = {"tests": len(suite), "failures": len(verdict.stops), "errors": 0, "skipped": len(verdict.unchecked)}
    suite.attrib.update({name: str(number) for name, number in totals.items()})
    indent(suites)
    return escape_ci_commands(str(tostring(suites, encoding="us-ascii", xml_declaration=True), "ascii"), XML_ESCAPE)


def _add_test_case(suite: Element, group: str, name: str) -> Element:
    return SubElement(suite, "testcase", classname=f"sayso.{group}", name=sanitize_text(name))
