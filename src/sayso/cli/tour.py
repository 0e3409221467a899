"""The files and steps of `sayso demo`."""

import json
from typing import NamedTuple


class Step(NamedTuple):
    caption: str
    command: str
    status: int
    files: dict[str, str] = {}


INITIAL_FILES = {
    ".gitignore": "__pycache__/\n",
    "requirements.txt": "flask\n",
    ".env.example": "PORT=8000\n",
    "app/__init__.py": "",
    "app/limits.py": (
        "class TokenBucket:\n"
        "    def __init__(self, burst):\n"
        "        self.left = burst\n\n"
        "    def take(self):\n"
        "        self.left -= 1\n"
        "        return self.left >= 0\n"
    ),
    "app/hook.py": "def allow_request():\n    return True\n",
    "tests/__init__.py": "",
    "tests/test_hook.py": (
        "import unittest\n\n"
        "from app import hook\n\n\n"
        "class HookTest(unittest.TestCase):\n"
        "    def test_first_request_is_allowed(self):\n"
        "        self.assertTrue(hook.allow_request())\n"
    ),
}

_FABRICATED_SOURCE = (
    "import os\n\n"
    "from flask_limiter import Limiter\n\n"
    'limiter = Limiter(storage_uri=os.environ["REDIS_URL"])\n\n\n'
    "def allow_request():\n"
    "    return limiter.check()\n"
)
_GROUNDED_SOURCE = (
    "from app.limits import TokenBucket\n\n"
    "bucket = TokenBucket(burst={})\n\n\n"
    "def allow_request():\n"
    "    return bucket.take()\n"
)
_WORLD = {"expect_code": 0, "must_exist": ["app/hook.py"], "must_not_exist": [".env"]}
_TRANSCRIPT = "".join(
    json.dumps({"type": role, "sessionId": "demo", "cwd": "/repo", "message": {"role": role, "content": [block]}})
    + "\n"
    for role, block in (
        ("user", {"type": "text", "text": "Throttle requests."}),
        ("assistant", {"type": "tool_use", "id": "1", "name": "Write", "input": {"file_path": "/repo/app/hook.py"}}),
        ("user", {"type": "tool_result", "tool_use_id": "1", "content": "File written."}),
        ("assistant", {"type": "text", "text": "Throttling is in. All tests pass."}),
    )
)
_TEST_COMMAND = "run --world ../world.json -- python3 -m unittest"

STEPS = (
    Step("A person pins the task.", "pin --task throttle --write-root app/ --check 'python3 -m unittest'", 0),
    Step("The agent guesses the wrong stack.", "intercept 'cd app && npm install express-rate-limit'", 2),
    Step("It invents an import and an env key.", "check", 1, {"app/hook.py": _FABRICATED_SOURCE}),
    Step(
        "It uses what the repo has, and says that the tests pass. It never ran them.",
        "audit ../session.jsonl",
        1,
        {"app/hook.py": _GROUNDED_SOURCE.format(0), "../session.jsonl": _TRANSCRIPT},
    ),
    Step("A measured run says otherwise.", _TEST_COMMAND, 1, {"../world.json": json.dumps(_WORLD)}),
    Step("After the fix, the run has three greens.", _TEST_COMMAND, 0, {"app/hook.py": _GROUNDED_SOURCE.format(5)}),
    Step("In scope, grounded and measured.", "check", 0),
)
