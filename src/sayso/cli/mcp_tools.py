"""The MCP server's tools. They may run outside the agent's sandbox, so none runs project code or changes the pin."""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from sayso import __version__, api
from sayso.cli.output import SCHEMA_VERSION
from sayso.config.load import load_pin
from sayso.config.proposal import save_proposal
from sayso.errors import SaysoError
from sayso.hooks.session_start import summarize_pin
from sayso.redact import redact, redact_fields
from sayso.reporters.data import serialize_verdict
from sayso.services.check import check_repository
from sayso.services.gate import check_change
from sayso.tree.patch import parse_patch

Fields = dict[str, Any]
_INSTRUCTIONS = "Call gate_patch before applying a patch, and check before saying that the work is done."


def create_server(root: str) -> MCPServer:
    server = MCPServer("sayso", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    tools = _Tools(root)
    for tool in (tools.status, tools.judge_command, tools.gate_patch, tools.check, tools.propose_pin):
        hints = ToolAnnotations(read_only_hint=tool != tools.propose_pin, destructive_hint=False, open_world_hint=False)
        server.tool(annotations=hints)(_wrap_tool(tool))
    return server


def _wrap_tool(tool: Callable[..., Fields]) -> Callable[..., Fields]:
    @wraps(tool)
    def call_tool(**arguments: object) -> Fields:
        try:
            return {"schema": SCHEMA_VERSION, **tool(**arguments)}
        except (SaysoError, OSError) as error:
            # The SDK hides the message of any other type of exception from the agent.
            raise ToolError(redact(str(error))) from None

    return call_tool


class _Tools:
    """The methods' names, parameter names and docstrings are the public description of the tools."""

    def __init__(self, root: str) -> None:
        self._root = root

    def status(self) -> Fields:
        """What a person pinned: the task, stacks, write roots, checks and budget."""
        pin = load_pin(self._root)
        summary = dict(summarize_pin(pin)) if pin.pinned else {}
        return {"status": "pinned" if pin.pinned else "unpinned", "pin": redact_fields(summary)}

    def judge_command(self, command: str, folder: str = ".") -> Fields:
        """Whether the pin allows a shell command in the directory `folder`, and if not, what to do. Runs nothing."""
        directory = os.path.realpath(os.path.join(self._root, folder))
        if not f"{directory}/".startswith(f"{self._root}/"):
            raise SaysoError(f"{folder} is outside the repo")
        result = api.judge(command, directory)
        fields = {"ok": result.ok, "decision": result.decision, "rule": result.rule, "reason": result.reason}
        return dict(redact_fields(fields))

    def gate_patch(self, patch: str) -> Fields:
        """Find invented imports, symbols, paths and env keys in a unified diff. Applies nothing."""
        change = parse_patch(self._root, patch.encode(errors="replace"))
        return serialize_verdict(check_change(change, load_pin(self._root)))

    def check(self) -> Fields:
        """The verdict on the work so far: scope, premises, tests, and which checks still need a run. Runs nothing."""
        return serialize_verdict(check_repository(self._root))

    def propose_pin(
        self,
        task: str,
        stack: list[str] | None = None,
        write_roots: list[str] | None = None,
        allowed_command_prefixes: list[str] | None = None,
        checks: list[str] | None = None,
    ) -> Fields:
        """Propose a pin for a task. It has no effect until a person accepts it with `sayso pin`."""
        fields = {"task": task, "stack": stack, "write_roots": write_roots, "checks": checks}
        fields["allowed_command_prefixes"] = allowed_command_prefixes
        proposal = save_proposal(self._root, {key: value for key, value in fields.items() if value is not None})
        return {"proposal": proposal, "next": "Ask a person to run `sayso pin`."}
