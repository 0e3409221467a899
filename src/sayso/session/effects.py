"""Infer what the commands of a shell string did to files, from the string and its output."""

import os
import re
from collections.abc import Iterator

from sayso.languages.artefacts import find_marker
from sayso.languages.registry import get_source_language
from sayso.paths.classification import SOURCE_DIRECTORIES, is_code_path
from sayso.programs import records as programs
from sayso.programs.classification import classify_argv
from sayso.programs.invocation import Invocation
from sayso.programs.managers import get_manifest_name
from sayso.programs.summaries import normalize_line
from sayso.programs.unwrap import unwrap
from sayso.session.facts import WriteKind
from sayso.session.observation import Effect, UnnamedWrite
from sayso.shell import UNKNOWN, ShellError

_SOME_SOURCE = Effect("", UnnamedWrite.SOME_SOURCE, changes_source=True)
_ANYTHING = Effect("", UnnamedWrite.ANYTHING)
_WRITE_KINDS = {
    programs.REMOVE: WriteKind.DELETED,
    programs.RESTORE: WriteKind.RESTORED,
    programs.MAKE_DIRECTORY: WriteKind.CREATED,
    programs.PUT: WriteKind.WRITTEN,
}
_RUNS_CODE = (programs.RUNS, programs.INTERPRETS, programs.OPAQUE, programs.FETCHES)
_FIX_FLAGS = frozenset({"--fix", "--write", "--autocorrect", "-a", "-A", "-u"})
_SETTINGS_SUFFIXES = (".json", ".toml", ".yaml", ".yml", ".ini", ".cfg", ".html", ".css", ".snap", ".sh", ".env")
_REPORT_FILE = re.compile(r"(?:report|results?|coverage|output)\.\w+$")
_BACKUP_FILE = re.compile(r"(?:[._-]|^/tmp/)(?:bak|orig|original|backup|good|save|saved)\b")

_TREE_SUBCOMMANDS = ("merge", "rebase", "pull", "cherry-pick", "revert", "apply", "am", "checkout", "switch")
_TREE_PRESERVING_FLAGS = frozenset(
    {"-b", "-B", "-c", "--", "--abort", "--continue", "--check", "--stat", "--cached", "--autosquash"}
)
_UP_TO_DATE = re.compile(r"lready up to date|Already on | is up to date\.")
_PATCH_REJECTED = re.compile(r"^error: (?:.*patch does not apply|corrupt patch|No valid patches)", re.MULTILINE)

_GENERATOR_ARGUMENTS = frozenset({"generate", "g", "gen", "makemigrations", "new", "revision"})
_GENERATED_FILE = re.compile(
    r"^ *(create|CREATE|UPDATE|remove|force|insert|Generating|-|\+) +([\w./-]+\.\w+)\b", re.MULTILINE
)
_INLINE_WRITE = re.compile(r"""write_text|writeFile|File\.write|open\([^()\n]{1,200}['"][wa]b?['"]|inplace=True""")
_QUOTED_PATH = re.compile(r"""['"]([\w./-]{1,200}\.\w{1,8})['"]""")
_OPEN_CALL = r"\b(?:Path|open|\w+File(?:Sync)?|File\.\w+)\("
_OPENED_PATH = re.compile(_OPEN_CALL + _QUOTED_PATH.pattern)
_OPENED_VARIABLE = re.compile(_OPEN_CALL + r"\w")


def get_effects(command: str, directory: str, output: str, root: str) -> dict[str, list[Effect]]:
    """Return the effects by the text of each simple command, with paths relative to `root`."""
    try:
        invocations = unwrap(command, directory)
    except ShellError:
        return {command: [_ANYTHING]}
    effects: dict[str, list[Effect]] = {}
    for invocation in invocations:
        text = invocation.command.text
        for effect in _infer_effects(invocation, output):
            path = os.path.relpath(os.path.join(root, effect.path), root) if effect.path else ""
            effects.setdefault(text, []).append(effect._replace(path=path, by_git=text.startswith("git ")))
    return effects


def _infer_effects(invocation: Invocation, output: str) -> Iterator[Effect]:
    classification = classify_argv(invocation.argv)
    if classification.tool:
        # A formatter's operands are only the files that it may rewrite, so its output decides.
        pattern = classification.tool.rewrite_pattern
        if pattern and any(re.search(pattern, normalize_line(line)) for line in output.splitlines()):
            yield _SOME_SOURCE
        if not _FIX_FLAGS.isdisjoint(invocation.argv):
            yield _ANYTHING
        return
    if classification.is_formatter or _leaves_files_unchanged(invocation, output):
        return
    if invocation.canonical_argv[:1] == ["git"] and _may_replace_tree(invocation, output):
        yield _SOME_SOURCE
    yield from _infer_named_writes(invocation, output)
    if invocation.effect in (programs.INSTALLS, programs.ADDS):
        yield from _infer_manifest_writes(invocation)
    elif invocation.effect in _RUNS_CODE and not classification.kinds:
        yield from _infer_script_writes(invocation, output)
        yield _ANYTHING


def _leaves_files_unchanged(invocation: Invocation, output: str) -> bool:
    """`git rm --cached` changes only the index, and `git apply` applies all of a patch or none."""
    words = invocation.canonical_argv
    if words[:2] == ["git", "apply"] and {"--reject", "--3way", "-3"}.isdisjoint(words):
        return bool(_PATCH_REJECTED.search(output))
    return (words[:2] == ["git", "rm"] and "--cached" in words) or invocation.argv[:1] in (["chmod"], ["chown"])


def _may_replace_tree(invocation: Invocation, output: str) -> bool:
    words = invocation.canonical_argv
    known_subcommands = (*_TREE_SUBCOMMANDS, "reset", "commit", "log", "stash")
    subcommand = next((word for word in words[1:] if word in known_subcommands), "")
    if subcommand == "reset":
        return "--hard" in words
    if subcommand not in _TREE_SUBCOMMANDS or not _TREE_PRESERVING_FLAGS.isdisjoint(words):
        return False
    restored_paths = [path for path, kind in invocation.writes if kind == programs.RESTORE]
    restores_files = subcommand == "checkout" and any(map(_is_likely_source, restored_paths))
    return not (restores_files or _UP_TO_DATE.search(output))


def _infer_named_writes(invocation: Invocation, output: str) -> Iterator[Effect]:
    if not invocation.writes:
        return
    prefixes = tuple(f"{name}:" for name in (*invocation.argv[:1], "bash", "/bin/bash", "sh", "zsh", "(eval)"))
    error_lines = [line for line in output.splitlines() if line.startswith(prefixes)]
    for path, operation in invocation.writes:
        if not path.startswith("/dev/") and not any(os.path.basename(path) in line for line in error_lines):
            yield _describe_write(invocation, path, operation)


def _describe_write(invocation: Invocation, path: str, operation: str) -> Effect:
    program, name = next(iter(invocation.argv), ""), os.path.basename(path)
    is_edit = operation == programs.EDIT and bool(program)
    if UNKNOWN in path or (is_edit and name in (".", "")):
        is_in_place_edit = program in ("sed", "perl", "patch") and not path.startswith("/tmp/")
        return _SOME_SOURCE if is_in_place_edit else _ANYTHING
    default_kind = WriteKind.CHANGED if is_edit or invocation.command.appends else WriteKind.WRITTEN
    kind = _WRITE_KINDS.get(operation, default_kind)
    is_copy = program in ("cp", "mv") and kind in (WriteKind.WRITTEN, WriteKind.CHANGED)
    if is_copy and _BACKUP_FILE.search(invocation.argv[-2]):
        kind = WriteKind.FROM_BACKUP
    is_source = _is_likely_source(path) or _is_source_directory(invocation, path, operation)
    return Effect(os.path.normpath(path), kind, is_source and program not in ("touch", "rmdir"))


def _is_source_directory(invocation: Invocation, path: str, operation: str) -> bool:
    name = os.path.basename(path)
    if operation == programs.RESTORE:
        return "." not in name.strip(".")
    top_directory = os.path.normpath(path).removeprefix(f"{invocation.directory}/").partition("/")[0]
    return operation == programs.REMOVE and top_directory in SOURCE_DIRECTORIES and "." not in name


def _infer_manifest_writes(invocation: Invocation) -> Iterator[Effect]:
    yield Effect("", UnnamedWrite.MANIFESTS)
    manifest = get_manifest_name(invocation.program.manager)
    if manifest and invocation.effect == programs.ADDS and invocation.operands:
        yield Effect(os.path.join(invocation.directory, manifest), WriteKind.CHANGED, changes_source=True)


def _infer_script_writes(invocation: Invocation, output: str) -> Iterator[Effect]:
    """Yield the files that a generator reports, and those that an inline script opens for writing."""
    writes = []
    if not _GENERATOR_ARGUMENTS.isdisjoint(invocation.argv):
        for verb, path in _GENERATED_FILE.findall(output):
            writes.append((path, WriteKind.DELETED if verb == "remove" else WriteKind.WRITTEN))
    if invocation.effect == programs.INTERPRETS:
        script = invocation.command.heredoc or " ".join(invocation.argv[1:])
        writes += [(path, WriteKind.WRITTEN) for path in _find_written_sources(script)]
    for path, kind in writes:
        yield Effect(os.path.join(invocation.directory, path), kind, _is_likely_source(path))


def _find_written_sources(script: str) -> list[str]:
    if not _INLINE_WRITE.search(script):
        return []
    paths = dict.fromkeys(_QUOTED_PATH.findall(script))
    sources = [path for path in paths if get_source_language(path)]
    opened_paths = _OPENED_PATH.findall(script)
    # A script that writes some other file may only be listing the sources in a report.
    if 1 < len(sources) < len(paths):
        return []
    if opened_paths and not any(map(get_source_language, opened_paths)) and not _OPENED_VARIABLE.search(script):
        return []
    return sources


def _is_likely_source(path: str) -> bool:
    """Whether `path` is source or settings, as opposed to a log, a report or a binary."""
    if _REPORT_FILE.search(path) and not get_source_language(path):
        return False
    return is_code_path(path) or path.endswith(_SETTINGS_SUFFIXES) or bool(find_marker(path))
