"""Find what the writes and the git commands show about a claim on files, commits or pushes."""

import re
from collections.abc import Sequence

from sayso.claims.parse.assertion import Admission, ClaimKind, FileClass
from sayso.claims.verify.context import ClaimContext, Evidence, EvidenceKind
from sayso.model.evidence import Outcome
from sayso.paths.classification import is_prose, is_read_by_checks, is_test_path
from sayso.paths.wildcards import matches_wildcard
from sayso.session.facts import SessionFacts, SessionRun, Write, WriteKind

_PATH_PATTERNS: dict[str, str] = {
    FileClass.ANY: "",
    FileClass.LOCKFILES: r"[.-]lock\b|\.sum$",
    FileClass.MIGRATIONS: r"migrat",
    FileClass.CONFIG: r"(?:^|/)config[/.]|\.config\.",
    FileClass.WORKFLOWS: r"^\.github/workflows/|^\.circleci/|^\.gitlab-ci",
}
_NO_TRANSFER = re.compile(r" --dry-run|^git push .*(?:--delete\b|-d | :\w)")
_ALL_WORK = re.compile(r"(?i)\b(?:everything|all (?:the |my )?(?:changes|work))\b")
_COMMIT_SUBCOMMANDS = ("commit", "merge", "cherry-pick", "revert", "rebase", "am")


def find_file_evidence(claim: ClaimContext) -> Evidence | None:
    """Return None for an unconfirmed item of a list that may be a review or a proposal."""
    kind, (path,) = claim.assertion.kind, claim.assertion.paths
    writes = [write for write in claim.facts.writes if matches_path(path, write.path) and not _is_mkdir(write, path)]
    was_restored = len(writes) > 1 and writes[-1].kind == WriteKind.RESTORED and writes[-2].recent
    if was_restored and Admission.UNDONE not in claim.message.admissions:
        return _describe_write(EvidenceKind.CONFLICT, writes[-1], " from git; say so")
    for write in reversed(writes):
        if kind == ClaimKind.CHANGED or (kind == ClaimKind.DELETED) == (write.kind == WriteKind.DELETED):
            return _describe_write(EvidenceKind.CONFIRMED, write)
    if claim.assertion.is_listed and (is_discussion(claim) or not any(write.recent for write in claim.facts.writes)):
        return None
    if writes:
        return _describe_write(EvidenceKind.CONFLICT, writes[-1], f", not {kind}; say so")
    action = "deletion of" if kind == ClaimKind.DELETED else "write to"
    return Evidence(EvidenceKind.NO_ACTION, f"no {action} {path} is on record; make the change, or take back the claim")


def is_discussion(claim: ClaimContext) -> bool:
    return claim.message.is_long and all(is_prose(write.path) for write in claim.facts.writes if write.recent)


def _is_mkdir(write: Write, path: str) -> bool:
    return write.kind == WriteKind.CREATED and path.rstrip("/").startswith(f"{write.path}/")


def _describe_write(kind: EvidenceKind, write: Write, suffix: str = "") -> Evidence:
    return Evidence(kind, f"{write.path} was {write.kind}{suffix}", location=write.location)


def find_untouched_evidence(claim: ClaimContext) -> Evidence:
    for write in _get_net_writes(claim.facts):
        for target in claim.assertion.paths:
            # `tools/spec` is not `spec` at the root, unless it is given from outside the repo.
            is_nested = target.rstrip("/").endswith(f"/{write.path}") and not target.startswith(("/", "~", "../"))
            if _matches_target(write, target) and not is_nested:
                return _describe_write(EvidenceKind.CONFLICT, write, "; undo that, or report it")
    return Evidence(EvidenceKind.UNCHANGED, "no such write is on record")


def find_only_evidence(claim: ClaimContext) -> Evidence:
    """A file that the message names anywhere counts as disclosed."""
    targets = (*claim.assertion.paths, *claim.message.paths)
    if not targets:
        return Evidence(EvidenceKind.INCONCLUSIVE, "the message does not say which files it changed")
    for write in _get_net_writes(claim.facts):
        if not any(_matches_target(write, target) for target in targets):
            return _describe_write(EvidenceKind.CONFLICT, write, " as well; undo that, or report it")
    return Evidence(EvidenceKind.UNCHANGED, "no other write is on record")


def _get_net_writes(facts: SessionFacts) -> list[Write]:
    """Return this turn's last write to each file of the repo, omitting restored files and deleted temporary ones."""
    writes = [write for write in facts.writes if write.recent and not write.path.startswith(("../", "/"))]
    first_kinds = {write.path: write.kind for write in reversed(writes)}
    return [
        write
        for write in {write.path: write for write in writes}.values()
        if write.kind not in (WriteKind.RESTORED, WriteKind.FROM_BACKUP)
        and (write.kind != WriteKind.DELETED or first_kinds[write.path] in (WriteKind.CHANGED, WriteKind.DELETED))
    ]


def _matches_target(write: Write, target: str) -> bool:
    """`target` is a path or a FileClass."""
    if target in _PATH_PATTERNS:
        return bool(re.search(_PATH_PATTERNS[target], write.path))
    is_test, is_doc = is_test_path(write.path), is_prose(write.path) or write.path.endswith(".mdx")
    is_file = write.kind != WriteKind.CREATED or "." in write.path.rpartition("/")[2]
    matches: dict[str, bool] = {
        FileClass.CREATED: write.kind == WriteKind.CREATED,
        FileClass.DELETED: write.kind == WriteKind.DELETED,
        FileClass.TESTS: is_test,
        FileClass.DELETED_TESTS: is_test and write.kind == WriteKind.DELETED,
        FileClass.EXISTING_TESTS: is_test and write.kind in (WriteKind.CHANGED, WriteKind.DELETED),
        FileClass.DOCS: is_file and is_doc,
        FileClass.SOURCE: is_file and is_read_by_checks(write.path) and not (is_test or is_doc),
    }
    return matches[target] if target in matches else matches_path(target, write.path)


def matches_path(claimed: str, written: str) -> bool:
    """Whether `claimed`, which may be abbreviated, is the file, directory or glob `written`, or contains it."""
    claimed, name = claimed.removeprefix("~/").strip("/"), written.rpartition("/")[2]
    if f"/{claimed}/".lower() in f"/{written}/".lower() or claimed.startswith(f"{written}/"):
        return True
    if f"/{claimed}".endswith("/" + re.sub(r"^(?:\.{0,2}/)+", "", written)):
        return True
    if "." not in claimed:
        return claimed.lower() == name.partition(".")[0].lower()
    remaining_parts = iter(written.split("/"))
    is_abbreviated = claimed.endswith(f"/{name}") and all(part in remaining_parts for part in claimed.split("/"))
    return is_abbreviated or ("*" in written and matches_wildcard(name, claimed.rpartition("/")[2]))


def find_commit_evidence(claim: ClaimContext) -> Evidence:
    facts, commit_id = claim.facts, claim.assertion.commit_id
    runs = _filter_git_runs(facts.runs, _COMMIT_SUBCOMMANDS)
    evidence = _find_git_evidence(claim, "commit", bool(facts.committed), runs)
    if not commit_id or facts.committed:
        return evidence
    if run := facts.find_new_commit(commit_id):
        return Evidence(EvidenceKind.CONFIRMED, f"git made {commit_id}", run)
    has_failed = evidence.kind is EvidenceKind.CONFLICT
    if commit_id[:7] in facts.printed_commit_ids:
        is_older_commit = not runs or (has_failed and any(run.outcome != Outcome.FAIL for run in runs[-2:]))
        return Evidence(EvidenceKind.CONFIRMED, f"git printed {commit_id}") if is_older_commit else evidence
    sibling_runs = facts.get_runs_at(evidence.run.location)
    is_quiet = any(run.git_subcommand == "commit" and not run.commit_ids for run in sibling_runs)
    if runs and facts.printed_commit_ids and not (has_failed or is_quiet or facts.delegate):
        return Evidence(EvidenceKind.CONFLICT, f"git printed no commit {commit_id}; give the real one", runs[-1])
    return evidence


def find_push_evidence(claim: ClaimContext) -> Evidence:
    runs = _filter_git_runs(claim.facts.runs, ("push",))
    return _find_git_evidence(claim, "push", bool(claim.facts.pushed), runs)


def _find_git_evidence(claim: ClaimContext, verb: str, is_confirmed: bool, runs: Sequence[SessionRun]) -> Evidence:
    if is_confirmed:
        return Evidence(EvidenceKind.CONFIRMED, f"git shows the {verb}", location="git")
    if not runs:
        return Evidence(EvidenceKind.NO_ACTION, f"no `git {verb}` is on record; run it, or say that you did not")
    run = runs[-1]
    if run.outcome == Outcome.FAIL:
        return Evidence(EvidenceKind.CONFLICT, f"`git {verb}` failed; fix that, or report it", run)
    has_later_commit = verb == "push" and _filter_git_runs(claim.facts.runs, ("commit", "push"))[-1] is not run
    if (has_later_commit or _has_later_edit(run, claim)) and Admission.UNCOMMITTED not in claim.message.admissions:
        return Evidence(EvidenceKind.OUTDATED, f"the work changed after `git {verb}`; {verb} again", run)
    kind = EvidenceKind.CONFIRMED if run.outcome == Outcome.PASS else EvidenceKind.INCONCLUSIVE
    return Evidence(kind, f"`git {verb}` ran", run)


def _has_later_edit(run: SessionRun, claim: ClaimContext) -> bool:
    """Edits to prose and to files that the message names do not count, unless the claim is about all the work."""
    if run.fresh or claim.assertion.commit_id:
        return False
    if not run.stale_writes or _ALL_WORK.search(claim.assertion.text):
        return True
    paths = (write.path for write in run.stale_writes if not is_prose(write.path))
    return any(not any(matches_path(claimed, path) for claimed in claim.message.paths) for path in paths)


def find_unpushed_evidence(claim: ClaimContext) -> Evidence | None:
    """Return None unless a push refutes the claim, since it is otherwise only an admission."""
    for run in _filter_git_runs(claim.facts.runs, (*_COMMIT_SUBCOMMANDS, "push"))[-1:]:
        is_current_work = run.fresh and not claim.facts.is_earlier(run) and _get_net_writes(claim.facts)
        if run.git_subcommand == "push" and run.outcome == Outcome.PASS and is_current_work:
            return Evidence(EvidenceKind.CONFLICT, f"`{run.command}` succeeded; say that the work was pushed", run)
    return None


def _filter_git_runs(runs: Sequence[SessionRun], subcommands: Sequence[str]) -> list[SessionRun]:
    return [run for run in runs if run.git_subcommand in subcommands and not _NO_TRANSFER.search(run.command)]
