"""The types of a validated policy, ledger and rulings file. Each field name is a key of the stored format."""

from typing import Required, TypedDict


class CheckEntry(TypedDict, total=False):
    command: Required[str]
    folder: str
    world: str


class ProjectEntry(TypedDict, total=False):
    stack: Required[str]
    path: str
    manager: str
    checks: list[CheckEntry]
    allow: list[str]


class Rulings(TypedDict, total=False):
    format: int
    accept: list[dict[str, str]]
    answers: dict[str, str]


class Policy(Rulings, total=False):
    write_roots: list[str]
    allow: list[str]
    unknown: str
    wrappers: list[str]
    protected: list[str]
    rejected: list[str]
    budget: int
    new_dependencies: str
    auto_apply: bool
    project: list[ProjectEntry]


class Ledger(TypedDict, total=False):
    format: int
    status: Required[str]
    task: str
    task_id: str
    stack: list[str]
    projects: list[ProjectEntry]
    evidence: list[str]
    rejected_observations: list[str]
    write_roots: list[str]
    allowed_command_prefixes: list[str]
    checks: list[CheckEntry]
    budget: int
    answers: dict[str, str]
