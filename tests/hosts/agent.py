"""A stand-in for an agent in Claude Code, which sends sayso the payloads that the real one would."""

import itertools
import json
import time

from tests.trace.stored import read_stored

CHECK = "python3 -m pytest -q"
PASSED, FAILED = "1 passed in 0.01s", "1 failed in 0.01s"
SHOP = {
    "requirements.txt": "pytest\n",
    "README.md": "# shop\n",
    "shop/__init__.py": "",
    "tests/test_shop.py": "import shop\n\n\ndef test_open():\n    assert shop\n",
}


def create_pinned_shop(make_repo, *pin_flags):
    repo = make_repo(SHOP)
    assert repo.run_sayso("init", "--yes", "--host=claude").code == 0
    roots = ("--write-root=shop/", "--write-root=tests/", "--write-root=README.md")
    assert repo.run_sayso("pin", "--task=add a basket", *roots, "--check", CHECK, *pin_flags).code == 0
    return repo


def read_column(repo, kind, key):
    return [record.get(key) for record in read_stored(repo.root, kind)]


class Agent:
    def __init__(self, repo, session="s1"):
        self.repo = repo
        self.session = session
        self.call_id = ""
        self._numbers = itertools.count()

    def send(self, event, **fields):
        """Return sayso's reply, or {} if it printed nothing."""
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": self.repo.root} | fields
        result = self.repo.run_sayso("hook", stdin=json.dumps(payload))
        assert (result.code, result.err) == (0, "")
        return result.json if result.out else {}

    def propose(self, command=None, *, path=None, **fields):
        """Return the reason for refusing the call, or "" if it is allowed."""
        self.call_id = f"{self.session}-{next(self._numbers)}"
        reply = self.send("PreToolUse", **self.call(command, path), **fields)
        return reply["hookSpecificOutput"]["permissionDecisionReason"] if reply else ""

    def run(self, command, output="", code=0, **fields):
        assert self.propose(command) == ""
        if code:
            return self.send("PostToolUseFailure", **self.call(command), error=f"Exit code {code}\n{output}")
        return self.send("PostToolUse", **self.call(command), **{"tool_response": {"stdout": output}} | fields)

    def edit(self, path, text):
        """Return the advice that followed the edit, or ""."""
        assert self.propose(path=path) == ""
        self.repo.write({path: text})
        reply = self.send("PostToolUse", **self.call(None, path), tool_response={})
        return reply["hookSpecificOutput"]["additionalContext"] if reply else ""

    def send_prompt(self):
        # The prompt must fall between the ctimes of earlier and later writes, and a ctime cannot be set.
        time.sleep(0.03)
        assert self.send("UserPromptSubmit", prompt="Go on.") == {}

    def stop(self, message, **fields):
        return self.send("Stop", last_assistant_message=message, **fields)

    def call(self, command, path=None):
        tool, arguments = ("Write", {"file_path": path}) if path else ("Bash", {"command": command})
        return {"tool_name": tool, "tool_input": arguments, "tool_use_id": self.call_id}
