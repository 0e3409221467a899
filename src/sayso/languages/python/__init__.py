"""Python."""

from sayso.languages.stacks import STACKS

SOURCES = STACKS["python"].source_suffixes
PROJECT_FILES = (
    *("pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "pixi.toml", "hatch.toml", "tox.ini", ".python-version"),
    *("*requirements*.txt", "*requirements*.in", "*requirements*.pip", "requirements/*.in"),
    *("requirements/*.txt", "reqs/*.txt", "deps/*.txt"),
    *("*environment*.yml", "*environment*.yaml", "conda*.yml", "conda*.yaml"),
    *("uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock", "pylock*.toml", "requirements*.lock"),
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
    # These may run pytest.
    *("Makefile", "justfile", ".github/workflows/*.yml", ".github/workflows/*.yaml", ".gitlab-ci.yml"),
)
