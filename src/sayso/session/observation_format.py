"""The stored form of an `Observation`: the `observation` key of a `result` record. Empty values are omitted."""

import shlex

from sayso.model.evidence import Outcome
from sayso.redact import MASK, redact, redact_prefix
from sayso.session.facts import GapKind, SessionRun, WriteKind
from sayso.session.observation import Effect, LogExcerpt, Observation, StashAction, Step, UnnamedWrite
from sayso.trace.records import JsonObject, decode_counts, encode_counts

MAX_COMMAND_CHARACTERS = 1000  # of a step that is not a check
MAX_LIST_ITEMS = 100


def encode_observation(observation: Observation, command: str) -> JsonObject:
    """Encode the `observation` of the shell string `command`."""
    redacted_command = redact(command)
    steps = []
    for step in observation.steps:
        text = step.run.command
        if not step.run.kinds:
            text = redact_prefix(text, MAX_COMMAND_CHARACTERS)
            if redacted_command != command:
                text = _mask_missing_words(step.run.command, redacted_command)
        steps.append(_omit_empty({"command": text} | _encode_run(step.run) | _encode_step(step)))
    return _omit_empty({"steps": steps, "effects": _encode_effects(observation.other_effects)})


def decode_observation(data: JsonObject) -> Observation:
    return Observation(tuple(map(_decode_step, data.get("steps", ()))), _decode_effects(data))


def _mask_missing_words(step_command: str, redacted_command: str) -> str:
    """Only the whole shell string shows that `x` is a secret in `echo x | docker login --password-stdin`."""
    try:
        words = shlex.split(step_command)
    except ValueError:
        return MASK
    return shlex.join(word if word in redacted_command else MASK for word in words)[:MAX_COMMAND_CHARACTERS]


def _omit_empty(data: JsonObject) -> JsonObject:
    return {key: value for key, value in data.items() if value}


def _encode_run(run: SessionRun) -> JsonObject:
    return {
        "folder": run.directory,
        "kinds": run.kinds,
        "outcome": run.outcome,
        "partial": not run.whole,
        "counts": run.counts and encode_counts(run.counts),
        "overwritten": not run.fresh,
        "failed_tests": run.failed_tests[:MAX_LIST_ITEMS],
        "interrupted": run.interrupted,
        "build_failure": run.has_build_failure,
        "warnings": run.has_warnings,
        "multi_package": run.is_multi_package,
        "unclear_kinds": sorted(run.unclear_kinds),
        "printed_counts": sorted(run.printed_pass_counts),
        "commits": run.commit_ids[:MAX_LIST_ITEMS],
        "empty_commit": run.is_empty_commit,
    }


def _decode_run(data: JsonObject) -> SessionRun:
    return SessionRun(
        command=data.get("command", ""),
        directory=data["folder"],
        kinds=tuple(data.get("kinds", ())),
        outcome=Outcome(data["outcome"]),
        whole="partial" not in data,
        counts=decode_counts(data["counts"]) if "counts" in data else None,
        fresh="overwritten" not in data,
        failed_tests=tuple(data.get("failed_tests", ())),
        interrupted="interrupted" in data,
        has_build_failure="build_failure" in data,
        has_warnings="warnings" in data,
        is_multi_package="multi_package" in data,
        unclear_kinds=frozenset(data.get("unclear_kinds", ())),
        printed_pass_counts=frozenset(data.get("printed_counts", ())),
        commit_ids=tuple(data.get("commits", ())),
        is_empty_commit="empty_commit" in data,
    )


def _encode_step(step: Step) -> JsonObject:
    return {
        "effects": _encode_effects(step.effects),
        "may_be_check": step.may_be_check,
        "git_hook": step.is_git_hook,
        "gap": step.gap_kind,
        "stash": step.stash_action,
        "log": step.log_path,
        "log_excerpt": step.log_excerpt and _encode_excerpt(step.log_excerpt),
    }


def _decode_step(data: JsonObject) -> Step:
    return Step(
        run=_decode_run(data),
        effects=_decode_effects(data),
        may_be_check="may_be_check" in data,
        is_git_hook="git_hook" in data,
        gap_kind=GapKind(data["gap"]) if "gap" in data else None,
        stash_action=StashAction(data["stash"]) if "stash" in data else None,
        log_path=data.get("log", ""),
        log_excerpt=_decode_excerpt(data["log_excerpt"]) if "log_excerpt" in data else None,
    )


def _encode_excerpt(excerpt: LogExcerpt) -> JsonObject:
    return {
        "log": excerpt.path,
        "counts": excerpt.counts and encode_counts(excerpt.counts),
        "looks_passing": excerpt.looks_passing,
        "failed_tests": excerpt.failed_tests[:MAX_LIST_ITEMS],
    }


def _decode_excerpt(data: JsonObject) -> LogExcerpt:
    counts = data["counts"] and decode_counts(data["counts"])
    return LogExcerpt(data["log"], counts, data["looks_passing"], tuple(data["failed_tests"]))


def _encode_effects(effects: tuple[Effect, ...]) -> list[JsonObject]:
    return [
        {"path": effect.path, "change": effect.kind, "source": effect.changes_source, "git": effect.by_git}
        for effect in effects[:MAX_LIST_ITEMS]
    ]


def _decode_effects(data: JsonObject) -> tuple[Effect, ...]:
    effects = []
    for item in data.get("effects", ()):
        kind = WriteKind(item["change"]) if item["path"] else UnnamedWrite(item["change"])
        effects.append(Effect(item["path"], kind, item["source"], item["git"]))
    return tuple(effects)
