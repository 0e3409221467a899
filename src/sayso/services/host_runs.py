"""Record what a command that a host ran has shown, since the trace does not store its output."""

from collections.abc import Collection

from sayso.model.evidence import Outcome
from sayso.session.observation import Step
from sayso.session.observation_format import decode_observation, encode_observation
from sayso.session.observe import observe_command
from sayso.trace.records import ResultRecord, RunRecord
lazy from sayso.session.ownership import filter_sources
lazy from sayso.trace.repair import restart_if_damaged
lazy from sayso.tree.snapshot import save_snapshot, take_snapshot


def attach_observation(
    root: str,
    record: ResultRecord,
    command: str,
    output: str,
    *,
    log_paths: Collection[str] = (),
    concurrent_writes: Collection[str] = (),
    is_truncated: bool = False,
) -> None:
    """Set the observation of `record`, and the snapshot that its checks ran on.

    `concurrent_writes` are the paths that other calls wrote meanwhile. `is_truncated` means that the end of `command`
    is missing, so that its exit status proves nothing.
    """
    observation = observe_command(
        command, record.directory, output, record.exit_code, root, log_paths=log_paths, read_tasks=True
    )
    if is_truncated:
        observation = observation._replace(steps=tuple(map(_discard_pass, observation.steps)))
    record.observation = encode_observation(observation, command)
    record.log_paths = [step.log_path for step in observation.steps if step.log_path]
    if observation.checks:
        restart_if_damaged(root)
    if any(run.fresh for run in observation.checks) and not filter_sources(concurrent_writes):
        record.tree = save_snapshot(root, take_snapshot(root))


def _discard_pass(step: Step) -> Step:
    return step._replace(run=step.run._replace(outcome=Outcome.UNKNOWN)) if step.run.outcome == Outcome.PASS else step


def create_run_records(result: ResultRecord, result_number: int) -> list[RunRecord]:
    """Return a `run` record for each check in `result`, for reports to list."""
    records = []
    for run in decode_observation(result.observation or {}).checks:
        record = RunRecord.from_run(run.to_run())
        record.state, record.result_number = "finished", result_number
        record.tree = result.tree if run.fresh else ""
        records.append(record)
    return records
