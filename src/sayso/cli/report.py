"""Show the trace as a timeline, or write it with the verdict and the diff as one HTML file.

The exit status is 1 if the trace's hash chain is broken, and otherwise 0.

examples:
  sayso report --last 50
  sayso report --state refused --since 2h
  sayso report --html report.html
  sayso report --verify
"""

import argparse
import os
import re
import time
from datetime import datetime

from sayso.cli.output import print_json, print_result, should_use_colour
from sayso.cli.output_file import require_replaceable
from sayso.redact import redact_fields
from sayso.reporters import timeline
from sayso.reporters.escaping import escape_control_characters
from sayso.reporters.timeline import Event
from sayso.state import write_atomically
from sayso.text import format_count
from sayso.trace.base_records import Record
from sayso.trace.reader import Damage, find_damage, iter_records
lazy from sayso.hooks.session_start import summarize_pin
lazy from sayso.reporters.page import Page, render
lazy from sayso.services.check import add_last_claims, check_work, load_work

_SECONDS_PER_UNIT = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--html", metavar="FILE", help="write a self-contained page")
    parser.add_argument("--verify", action="store_true", help="only check the hash chain; name the first bad record")
    parser.add_argument("--state", action="append", help="only such events, as refused, applied or fail; repeats")
    parser.add_argument("--kind", action="append", help="only such records, as call, run or stop; repeats")
    parser.add_argument("--host", help="only this host's events")
    parser.add_argument("--session", metavar="ID", help="only sessions whose id starts like this")
    parser.add_argument("--since", type=_parse_since, default=0.0, metavar="WHEN", help="such as 30m, 3d or 2026-01-31")
    parser.add_argument("--grep", default="", metavar="TEXT", help="only events that mention this")
    parser.add_argument("--last", type=int, default=0, metavar="N", help="only the newest N events")


def run(args: argparse.Namespace) -> int:
    damage = find_damage(args.root)
    exit_status = 1 if damage else 0
    records = iter_records(args.root, Record)
    if args.verify:
        record_count = sum(1 for _ in records)
        text = f"Unverified: {damage}" if damage else f"The hash chain holds: {format_count(record_count, 'record')}."
        return print_result(args, {**_serialize_damage(damage), "records": record_count}, text, exit_status)
    events = [event for event in timeline.build_events(records) if _matches_filters(event, args)]
    events = events[-args.last :] if args.last > 0 else events
    if args.html:
        _write_page(args, events, damage)
    if args.json:
        print_json({**_serialize_damage(damage), "events": redact_fields(list(map(_serialize_event, events)))})
    elif args.html:
        print(escape_control_characters(f"Wrote {args.html}"))
    else:
        lines = timeline.format_events(events, colour=should_use_colour())
        print(*lines, timeline.format_event_counts(events), sep="\n")
    if damage and not args.json:
        print(escape_control_characters(f"Unverified: {damage}"))
    return exit_status


def _serialize_damage(damage: Damage | None) -> dict[str, object]:
    fields = damage and {"number": damage.number, "path": damage.path, "line": damage.line, "problem": damage.problem}
    return {"ok": damage is None, "damage": fields}


def _serialize_event(event: Event) -> dict[str, object]:
    return {
        "number": event.number,
        "time": event.time,
        "kind": event.kind,
        "state": event.state,
        "host": event.host,
        "session": event.session,
        "what": event.subject,
        "detail": event.detail,
    }


def _parse_since(text: str) -> float:
    if duration := re.fullmatch(r"(\d{1,9})([smhd])", text):
        return time.time() - int(duration[1]) * _SECONDS_PER_UNIT[duration[2]]
    try:
        return datetime.fromisoformat(text).timestamp()
    except ValueError:
        message = f"`{text}` is neither a duration such as 2h nor a date such as 2026-01-31"
        raise argparse.ArgumentTypeError(message) from None


def _matches_filters(event: Event, args: argparse.Namespace) -> bool:
    return (
        event.state in (args.state or (event.state,))
        and event.kind in (args.kind or (event.kind,))
        and args.host in (None, event.host)
        and event.session.startswith(args.session or "")
        and event.time >= args.since
        and args.grep.lower() in f"{event.subject}\n{event.detail}".lower()
    )


def _write_page(args: argparse.Namespace, events: list[Event], damage: Damage | None) -> None:
    require_replaceable(args.html, "--html")
    change, pin = load_work(args.root)
    # An earlier copy of the page is not part of the work.
    page_path = os.path.relpath(os.path.realpath(args.html), args.root)
    change = change._replace(files=tuple(file for file in change.files if file.path != page_path))
    verdict = add_last_claims(args.root, check_work(args.root, change, pin))
    rows = summarize_pin(pin) if pin.pinned else []
    page = Page(os.path.basename(args.root), verdict, change, rows, events, str(damage or ""))
    write_atomically(os.path.abspath(args.html), render(page).encode(), private=True)
