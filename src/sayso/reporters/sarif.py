"""The verdict as SARIF 2.1.0, for code scanning."""

import hashlib
import json
import os
from urllib.parse import quote

from sayso import __version__
from sayso.model.verdict import Finding, Verdict
from sayso.redact import redact
from sayso.reporters.catalogue import load_rules
from sayso.reporters.escaping import JSON_ESCAPE, escape_ci_commands, sanitize_text
from sayso.reporters.summary import format_advice


def render(verdict: Verdict) -> str:
    rules = sorted({finding.rule for finding in verdict.findings})
    notifications = [
        {"level": "note", "message": _serialize_message(f"Not checked: {item.path}: {item.subject}: {item.reason}")}
        for item in verdict.unchecked
    ]
    driver = {"name": "sayso", "version": __version__, "rules": [_serialize_rule(rule) for rule in rules]}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [_serialize_result(finding, rules.index(finding.rule)) for finding in verdict.findings],
        "properties": {"ok": verdict.ok, "leaf": verdict.leaf},
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return escape_ci_commands(json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2), JSON_ESCAPE)


def _serialize_rule(name: str) -> dict[str, object]:
    rule = load_rules().get(name)
    return {"id": name, **({"shortDescription": {"text": rule.summary}, "help": {"text": rule.fix}} if rule else {})}


def _serialize_result(finding: Finding, rule_index: int) -> dict[str, object]:
    location = {
        "artifactLocation": {"uri": quote(os.fsencode(redact(finding.path))), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": finding.line or 1},
    }
    # Without the line, a finding keeps its identity when code above it moves.
    identity = os.fsencode(redact("\0".join((finding.rule, finding.path, finding.subject))))
    suppressions = [{"kind": "external", "justification": _serialize_message(finding.accepted)["text"]}]
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": "error" if finding.stops else "note",
        "message": _serialize_message(format_advice(finding)),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"sayso/v1": hashlib.sha256(identity).hexdigest()},
        "properties": {"leaf": finding.leaf},
        **({"suppressions": suppressions} if finding.accepted else {}),
    }


def _serialize_message(text: str) -> dict[str, str]:
    """Escape `text`: in a SARIF message, brackets denote links and braces denote placeholders."""
    escapes = {"[": r"\[", "]": r"\]", "{": "{{", "}": "}}"}
    return {"text": sanitize_text(text).translate(str.maketrans(escapes))}
