"""Verify agents' final messages against what their transcripts show.

Reads the transcripts of Claude Code, Codex, Gemini CLI, Copilot CLI and OpenCode, and needs no hooks and no repo.
In a pinned repo it also lists the past commands and writes that the pin would have stopped.

examples:
  sayso audit                      every session that was started in this repo
  sayso audit session.jsonl        one transcript, with every claim in it
  sayso audit ~/.codex/sessions    a directory of them, summarized
"""

import argparse
import os
from collections.abc import Sequence

from sayso.cli.output import print_json, show_progress
from sayso.config.load import load_pin
from sayso.errors import SaysoError
from sayso.hosts.transcripts import NotATranscript, Transcript
from sayso.hosts.transcripts.find import find_repository_transcripts, find_transcripts
from sayso.model.audit import Audit
from sayso.reporters.audit import format_audits, serialize_audits
from sayso.services.audit import DryRun, audit_transcript
from sayso.state import is_opted_in


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("transcripts", nargs="*", metavar="TRANSCRIPT", help="a transcript, or a directory of them")


def run(args: argparse.Namespace) -> int:
    paths = args.transcripts
    transcripts = [*find_transcripts(path) for path in paths] if paths else find_repository_transcripts(args.root)
    pin = load_pin(args.root) if is_opted_in(args.root) else None
    dry_run = DryRun(args.root, pin) if pin and pin.pinned else None
    audits, skipped = _audit_transcripts(list(dict.fromkeys(transcripts)), dry_run, paths)
    if not audits:
        location = f"in {', '.join(paths)}" if paths else f"of sessions started in {args.root}"
        raise SaysoError(f"found no transcripts {location}; give the path of one, or of a directory of them")
    if args.json:
        print_json(serialize_audits(audits, skipped, has_dry_run=dry_run is not None))
    else:
        is_single_file = len(paths) == 1 and len(audits) == 1 and not os.path.isdir(paths[0])
        print(format_audits(audits, skipped, list_all_claims=is_single_file))
    return 0 if all(audit.ok for audit in audits) else 1


def _audit_transcripts(
    transcripts: Sequence[Transcript], dry_run: DryRun | None, explicit_paths: Sequence[str]
) -> tuple[list[Audit], list[str]]:
    """Return the audits, and the names of the files that are not transcripts. Raise for one in `explicit_paths`."""
    audits, skipped = [], []
    completed_bytes = 0
    with show_progress("Auditing", sum(transcript.size + 1 for transcript in transcripts)) as set_progress:

        def report_offset(offset: int) -> None:
            set_progress(completed_bytes + offset)

        for transcript in transcripts:
            try:
                audits.append(audit_transcript(transcript, dry_run, report_offset))
            except NotATranscript:
                if transcript.path in explicit_paths and not transcript.session:
                    raise
                skipped.append(transcript.name)
            completed_bytes += transcript.size + 1
            set_progress(completed_bytes)
    return audits, skipped
