"""Show the pin, the trace, and for each host whether its hook is installed, trusted and has fired.

Exit status 1 means that there is a problem; each line that starts with "Fix:" says what to do.

examples:
  sayso status
  sayso status --json
"""

import argparse
from collections.abc import Iterator

from sayso.cli.output import print_result
from sayso.config.baseline import load_baseline
from sayso.config.load import load_pin
from sayso.errors import SaysoError
from sayso.hooks.session_start import summarize_pin
from sayso.model.pin import Pin
from sayso.redact import redact, redact_fields
from sayso.services.health import HostHealth, TraceHealth, get_host_health, get_trace_health
from sayso.services.policy_mistakes import find_policy_mistakes
from sayso.state import is_opted_in
from sayso.text import format_count
from sayso.trace.overrides import format_time, get_pause_end
from sayso.trace.writer import count_mutating_calls
from sayso.tree.views import WorkTree


def run(args: argparse.Namespace) -> int:
    pin, problems = _load_pin(args.root)
    trace = get_trace_health(args.root)
    hosts = get_host_health(args.root, trace.fired)
    problems += [trace.problem] if trace.problem else []
    problems += [f"{host.host}: {host.problem}" for host in hosts if host.problem]
    budget_used = 0 if trace.problem else count_mutating_calls(args.root, pin.task_id)
    pause_end = get_pause_end(args.root)
    fields: dict[str, object] = {"ok": not problems, "problems": problems, "paused_until": pause_end}
    fields |= _serialize_status(pin, budget_used, trace, hosts)
    rows = [*_format_pin_rows(args.root, pin, budget_used), *_format_trace_rows(trace)]
    if pause_end:
        rows.append(("Paused", f"until {format_time(pause_end)}; `sayso resume` ends that"))
    lines = [*(f"{label:<12} {redact(text)}" for label, text in rows), "", *_format_host_table(hosts)]
    if problems:
        lines += ["", *(f"Fix: {redact(problem)}" for problem in problems)]
    return print_result(args, redact_fields(fields), "\n".join(lines), 1 if problems else 0)


def _load_pin(root: str) -> tuple[Pin, list[str]]:
    """Return the pin, and the problems with it and with its baseline."""
    pin, problems = Pin(), []
    try:
        pin = load_pin(root)
        problems += find_policy_mistakes(root, pin, [WorkTree(root)])
        load_baseline(root, pin)
    except SaysoError as error:
        problems.append(str(error))
    return pin, problems


def _serialize_status(pin: Pin, budget_used: int, trace: TraceHealth, hosts: list[HostHealth]) -> dict[str, object]:
    stop = trace.last_stop
    return {
        "pin": {
            "status": "pinned" if pin.pinned else "unpinned",
            "sources": pin.sources,
            "task": pin.task,
            "stacks": pin.stacks,
            "write_roots": pin.write_roots,
            "checks": [{"command": check.command, "folder": check.directory} for check in pin.checks],
            "budget": pin.budget,
            "budget_used": budget_used,
        },
        "trace": {"records": trace.records, "intact": not trace.problem},
        "last_stop": stop and {"time": stop.time, "outcome": stop.outcome, "receipt": stop.receipt or None},
        "hosts": [_serialize_host(host) for host in hosts],
    }


def _serialize_host(health: HostHealth) -> dict[str, object]:
    return {
        "host": health.host,
        "installed": health.installed,
        "trusted": health.trusted,
        "last_fired": health.last_fired,
        "can_block": health.can_block,
        "problem": health.problem,
    }


def _format_pin_rows(root: str, pin: Pin, budget_used: int) -> Iterator[tuple[str, str]]:
    if not pin.pinned:
        yield "Pin", "none in force, so agents may only read" if is_opted_in(root) else "none; `sayso init` sets one up"
        return
    yield "Pin", ", ".join(pin.sources)
    for label, text in summarize_pin(pin):
        yield label, f"{budget_used} of {text} used" if label == "Budget" else text


def _format_trace_rows(trace: TraceHealth) -> Iterator[tuple[str, str]]:
    yield "Trace", f"{format_count(trace.records, 'record')}, {'unverified' if trace.problem else 'chain intact'}"
    if stop := trace.last_stop:
        receipt = (stop.receipt or "nothing changed").removeprefix("sayso: ").replace("\n  ", "\n" + " " * 13)
        yield "Last stop", f"{format_time(stop.time)}, {receipt}"


def _format_host_table(hosts: list[HostHealth]) -> Iterator[str]:
    format_row = "{:<12} {:<10} {:<8} {:<17} {}".format
    yield format_row("Host", "Installed", "Trusted", "Last fired", "Can block")
    for host in hosts:
        trusted = {True: "yes", False: "no", None: "unknown"}[host.trusted] if host.installed else "-"
        never_fired = "never" if host.installed else "-"
        last_fired = format_time(host.last_fired) if host.last_fired else never_fired
        yield format_row(host.host, "yes" if host.installed else "no", trusted, last_fired, host.can_block)
