"""The verdict, pin, diff and trace as one HTML file that loads nothing."""

import base64
import hashlib
import time
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import batched
from string.templatelib import Template
from typing import NamedTuple

from sayso.model.evidence import Claim
from sayso.model.verdict import Verdict
from sayso.reporters.page.diff import get_finding_id, render_diff, render_finding_badge
from sayso.reporters.page.markup import Markup, render_badge, render_html, render_prose, render_table
from sayso.reporters.summary import (
    format_headline,
    format_location,
    format_resolution,
    format_run_result,
    format_status,
)
from sayso.reporters.timeline import Event, Tone, format_event_counts
from sayso.tree.change import Change

_EVENT_BATCH_SIZE = 100


class Page(NamedTuple):
    repo: str
    verdict: Verdict
    change: Change
    pin: Sequence[tuple[str, str]]  # label and text
    events: Sequence[Event]
    damage: str  # the error in the trace's hash chain, or ""


def render(page: Page) -> str:
    style, script = (files(__name__).joinpath(name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    policy = f"default-src 'none'; style-src '{_hash_inline_source(style)}'; script-src '{_hash_inline_source(script)}'"
    status = format_status(page.verdict)
    tone = {0: Tone.GOOD, 1: Tone.BAD, 3: Tone.WARNING}[page.verdict.exit_status]
    chain = f"The trace is unverified: {page.damage}." if page.damage else "The trace's hash chain is intact."
    links, sections = [], []
    for title, content in _render_sections(page).items():
        if content:
            section_id = title.lower().replace(" ", "-")
            links.append(t'<a href="#{section_id}">{title}</a>')
            sections.append(t'<section id="{section_id}"><h2>{title}</h2>{content}</section>')
    return render_html(
        t'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        t'<meta name="viewport" content="width=device-width, initial-scale=1">'
        t'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        t"<title>sayso: {status}, {page.repo}</title><style>{Markup(style)}</style></head>"
        t'<body><header class="{tone}"><p class="quiet">sayso · {page.repo}</p><h1>{status}</h1>'
        t'<p>{format_headline(page.verdict)}</p><p class="{"" if page.damage else "quiet"}">{chain}</p></header>'
        t'<nav aria-label="Sections">{links}</nav><main>{sections}</main>'
        t"<script>{Markup(script)}</script></body></html>\n"
    )


def _hash_inline_source(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _render_sections(page: Page) -> dict[str, Template | list[Template] | None]:
    verdict, event_numbers = page.verdict, {event.number for event in page.events}
    runs = [(t"<code>{run.command}</code>", run.directory, format_run_result(run)) for run in verdict.runs]
    claims = [_render_claim_row(claim, event_numbers) for claim in verdict.claims]
    unchecked = [(t"<code>{item.path}</code>", item.subject, render_prose(item.reason)) for item in verdict.unchecked]
    pin = [t"<dt>{label}</dt><dd>{render_prose(text)}</dd>" for label, text in page.pin]
    return {
        "Findings": render_table(("Rule", "Where", "What"), _render_finding_rows(page)),
        "Pin": t"<dl>{pin}</dl>" if pin else t"<p>Nothing is pinned.</p>",
        "Claims": render_table(("The agent said", "Status", "Evidence"), claims),
        "Runs": render_table(("Command", "Directory", "Result"), runs),
        "Diff": list(render_diff(page.change, verdict.findings)),
        "Timeline": _render_timeline(page.events) if page.events else t"<p>Nothing is recorded yet.</p>",
        "Not checked": render_table(("Path", "Subject", "Why"), unchecked),
    }


def _render_finding_rows(page: Page) -> Iterator[tuple[Template, ...]]:
    changed_paths = {file.path for file in page.change.files}
    for finding in page.verdict.findings:
        location = t"<code>{format_location(finding)}</code>"
        if finding.path in changed_paths:
            location = t'<a href="#{get_finding_id(page.verdict.findings, finding)}">{location}</a>'
        message, resolution = render_prose(finding.message), render_prose(format_resolution(finding))
        yield render_finding_badge(finding), location, t'<div>{message}<p class="quiet">{resolution}</p></div>'


def _render_claim_row(claim: Claim, event_numbers: set[int]) -> tuple[Template, ...]:
    number = claim.record.partition("#")[2]
    is_on_page = number.isdigit() and int(number) in event_numbers
    citation = t'<a href="#event-{number}">{claim.record}</a>' if is_on_page else claim.record
    badge = render_badge(claim.status, {"backed": Tone.GOOD, "unchecked": Tone.WARNING}.get(claim.status, Tone.BAD))
    return t"<q>{claim.text}</q>", badge, t"<span>{render_prose(claim.reason)} {citation}</span>"


def _render_timeline(events: Sequence[Event]) -> Template:
    options = [t"<option>{state}</option>" for state in sorted({event.state for event in events})]
    lists = [t"<ol>{map(_render_event, batch)}</ol>" for batch in batched(events, _EVENT_BATCH_SIZE, strict=False)]
    return (
        t'<div class="filters"><label>Find <input type="search" id="find" placeholder="press /"></label>'
        t'<label>State <select id="state"><option value="">any</option>{options}</select></label>'
        t'<output id="shown" class="quiet">{format_event_counts(events)}</output></div>'
        t'<div id="events" tabindex="0" role="region" aria-label="Events">{lists}</div>'
    )


def _render_event(event: Event) -> Template:
    detail = t"<p>{render_prose(event.detail)}</p>" if event.detail else ""
    return (
        t'<li id="event-{event.number}" data-state="{event.state}"><span>#{event.number}</span>'
        t"<time>{time.strftime('%b %d %H:%M:%S', event.local_time)}</time><span>{event.host or 'sayso'}</span>"
        t"{render_badge(event.state, event.tone)}<div><code>{event.subject}</code>{detail}</div></li>"
    )
