"""The verdicts of `sayso run` as terminal text."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sayso.reporters.text import Styler, format_details
from sayso.state import STATE_DIRECTORY
from sayso.text import format_list

_MAX_ITEMS = 8
_GREEN_LABELS = {True: ("green", "green"), False: ("red", "red"), None: ("not measured", "dim")}
_STATE_LABELS = {"refused": ("REFUSED", "red"), "asked": ("NEEDS A PERSON", "yellow")}


def render(verdicts: Sequence[Mapping[str, Any]], notes: Sequence[str], *, colour: bool = False) -> str:
    stylize = Styler(colour)
    blocks = ["\n".join(_format_verdict(verdict, stylize)) for verdict in verdicts]
    if notes:
        rows = [f"  {stylize(note)}" for note in notes[:_MAX_ITEMS]]
        blocks.append("\n".join([stylize("Preflight", "bold"), *rows]))
    return "\n\n".join(blocks)


def _format_verdict(verdict: Mapping[str, Any], stylize: Styler) -> Iterator[str]:
    status = ("GREEN", "green") if verdict["pass"] else _STATE_LABELS.get(verdict["state"], ("RED", "red"))
    command = f"{shlex.join(verdict['argv'])}: " if verdict["argv"] else ""
    yield f"{stylize(*status)}  {stylize(command + verdict['decision'])}"
    yield "  " + ", ".join(f"{name} {stylize(*_GREEN_LABELS[green])}" for name, green in verdict["greens"].items())
    if verdict["reason"] and not (verdict["mismatches"] and verdict["greens"]["process"]):
        reason = verdict["reason"].partition("; ")[0] if verdict["mismatches"] else verdict["reason"]
        yield f"  {stylize(reason)}"
    for mismatch in verdict["mismatches"][:_MAX_ITEMS]:
        yield from _format_mismatch(mismatch, stylize)
    yield from format_details(_get_details(verdict), stylize)


def _format_mismatch(mismatch: Mapping[str, Any], stylize: Styler) -> Iterator[str]:
    yield f"  {stylize(mismatch['key'] + ':', 'red')} {stylize(mismatch['message'])}"
    hashes = (f"{side:<8} {mismatch[f'{side}_sha']}" for side in ("expected", "actual") if mismatch[f"{side}_sha"])
    yield from (f"    {stylize(line, 'dim')}" for line in (*hashes, *mismatch["diff"].splitlines()))


def _get_details(verdict: Mapping[str, Any]) -> dict[str, str]:
    tests, tree = verdict["tests"], verdict["tree"]
    changed = [file["path"] for file in tree["changed"] if not file["ignored"]] if tree else []
    orphans = [
        f"{process['name']} ({process['pid']}, {'ended' if process['ended'] else 'still running'})"
        for process in verdict["survivors"]
    ]
    drift = format_list(verdict["drift"] or (), _MAX_ITEMS)
    return {
        "counts": "{passed} passed, {failed} failed, {skipped} skipped, says {runner}".format(**tests) if tests else "",
        "changed": format_list(changed, _MAX_ITEMS),
        "left behind": format_list(orphans, _MAX_ITEMS),
        "contaminated": f"nothing recorded explains {drift}" if drift else "",
        "confined": "by bubblewrap" if verdict["confined"] else "",
        "record": f"{STATE_DIRECTORY}/runs/{verdict['id']}.json",
    }
