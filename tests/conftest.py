import itertools
import json
import os
import sys

import pytest
from hypothesis import settings

from sayso.redact import set_known_secrets
from tests.support import Repo

MAX_ID_CHARACTERS = 80
EXTERNAL_VARIABLE_PREFIXES = ("GIT_", "GITHUB_", "CLAUDE", "CODEX", "GEMINI", "COPILOT", "CURSOR", "OPENCODE", "XDG_")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val):
    """Name a list, tuple or dict parameter by its JSON text, where pytest would only number it."""
    if not isinstance(val, list | tuple | dict):
        return None
    try:
        return json.dumps(val)[:MAX_ID_CHARACTERS]
    except TypeError:
        return None


@pytest.fixture(autouse=True, scope="session")
def isolated_environment(tmp_path_factory):
    """No test or shared fixture sees the real home directory, git settings or an enclosing agent host."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        for key in list(os.environ):
            if key.startswith(EXTERNAL_VARIABLE_PREFIXES):
                monkeypatch.delenv(key)
        monkeypatch.delenv("CI", raising=False)
        monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])
        monkeypatch.setenv("SAYSO_DEBUG", "1")
        monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        for role in ("AUTHOR", "COMMITTER"):
            monkeypatch.setenv(f"GIT_{role}_NAME", "test")
            monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
        yield


@pytest.fixture(autouse=True)
def isolated_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(autouse=True)
def reset_known_secrets():
    set_known_secrets(())


@pytest.fixture
def make_repo(tmp_path):
    """Builds a git repo whose one commit holds the given files."""
    numbers = itertools.count()
    return lambda files=None: Repo(tmp_path.resolve() / f"repo{next(numbers)}", files)
