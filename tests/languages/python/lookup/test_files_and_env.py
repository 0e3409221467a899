"""Files that the code reads, and environment keys that it needs."""

import pytest

FILES = {
    "requirements.txt": "flask\npandas\npydantic-settings\npython-decouple\ndjango-environ\n",
    ".gitignore": "var/\n",
    "app/__init__.py": "",
    "app/data/plans.json": "{}\n",
    "app/templates/plans.html": "",
    "scripts/plans.py": "",
    "app/conf.py": """\
import os

from pydantic_settings import BaseSettings


class Base(BaseSettings, env_prefix="APP_"): ...


def need(name):
    value = os.getenv(name)
    if not value:
        raise RuntimeError(name)
    return value
""",
}
PRELUDE = "import os, subprocess, sys\nfrom pathlib import Path\nHERE = Path(__file__).resolve().parent\n"


@pytest.mark.parametrize(
    "code",
    [
        "open('app/data/{}.json')",
        "Path('app/data/{}.json').read_text()",
        "FILE = HERE / 'data' / '{}.json'\ndef f():\n    return FILE.open('rb')",
        "open(os.path.join(os.path.dirname(os.path.abspath(__file__)), 'data', '{}.json'))",
        "Path(__file__).parents[1].joinpath('app/data/{}.json').read_bytes()",
        "from importlib.resources import files\n(files('app.data') / '{}.json').read_text()",
        "import pandas as pd\npd.read_json(f'{{HERE}}/data/{}.json')",
        "from flask import render_template\nrender_template('{}.html')",
        "subprocess.run([sys.executable, 'scripts/{}.py'])",
    ],
)
def test_a_file_that_is_read_must_exist(get_stop_subjects, code):
    [subject] = get_stop_subjects(
        FILES, {"app/good.py": PRELUDE + code.format("plans"), "app/bad.py": PRELUDE + code.format("tiers")}
    )
    assert "/tiers." in subject


@pytest.mark.parametrize(
    "code",
    [
        "open('out.json', 'w')\nopen('out.json')",
        "open('var/out.json')",
        "open('/etc/hosts')",
        "LOCAL = HERE / 'local.json'\nif LOCAL.exists():\n    LOCAL.read_text()",
        "try:\n    open('local.json')\nexcept FileNotFoundError:\n    pass",
        "def f(directory):\n    (directory / 'out.json').read_text()",
        "OUT = HERE / 'out.json'",
    ],
)
def test_a_file_that_is_written_optional_or_outside_passes(get_stop_subjects, code):
    assert get_stop_subjects(FILES, {"app/new.py": PRELUDE + code}) == []


SETTINGS = "from pydantic import Field\nfrom app.conf import Base\nclass Settings(Base):\n    "


@pytest.mark.parametrize(
    "code",
    [
        "from os import environ as env\nenv['APP_KEY']",
        "PREFIX = 'APP'\nos.environ[f'{PREFIX}_KEY']",
        "values = {name: os.environ[name] for name in ('HOME', 'APP_KEY')}",
        "os.environ.pop('APP_KEY')",
        "int(os.getenv('APP_KEY'))",
        "os.environ.get('APP_KEY').strip()",
        "def f(client):\n    return client(api_key=os.getenv('APP_KEY'))",
        "key = os.getenv('APP_KEY')\nheader = f'Bearer {key}'",
        "key = os.environ.get('APP_KEY', '')\nif not key:\n    raise SystemExit('set it')",
        "if 'APP_KEY' not in os.environ:\n    sys.exit(1)",
        "try:\n    os.environ['APP_KEY']\nexcept KeyError:\n    raise RuntimeError('set it')",
        "from decouple import config\nconfig('APP_KEY', cast=int)",
        "import environ\nenv = environ.Env()\nenv.str('APP_KEY')",
        "from app.conf import need\nneed('APP_KEY')",
        SETTINGS + "key: str",
        SETTINGS + "key: str | None = Field(..., description='a')",
        SETTINGS + "other: str = Field(validation_alias='APP_KEY')",
    ],
)
def test_a_required_key_needs_evidence(get_stop_subjects, code):
    assert get_stop_subjects(FILES, {"app/new.py": PRELUDE + code}) == ["APP_KEY"]


@pytest.mark.parametrize(
    "code",
    [
        "int(os.getenv('APP_KEY', '1'))",
        "os.getenv('APP_KEY') or 'a'",
        "DEBUG = os.getenv('APP_KEY') == '1'",
        "if key := os.getenv('APP_KEY'):\n    key.strip()",
        "key = os.getenv('APP_KEY')\nif key is not None:\n    int(key)",
        "if 'APP_KEY' in os.environ:\n    os.environ['APP_KEY']",
        "try:\n    os.environ['APP_KEY']\nexcept KeyError:\n    pass",
        "os.environ.setdefault('APP_KEY', 'a')\nos.environ['APP_KEY']",
        "def app(environ):\n    return environ['APP_KEY']",
        "from unittest import mock\nwith mock.patch.dict(os.environ, {'APP_KEY': 'a'}):\n    os.environ['APP_KEY']",
        "from decouple import config\nconfig('APP_KEY', default=1)",
        SETTINGS + "key: str = Field(default_factory=str)",
        "from pydantic import BaseModel\nclass Body(BaseModel):\n    app_key: str",
    ],
)
def test_an_optional_key_passes(get_stop_subjects, code):
    assert get_stop_subjects(FILES, {"app/new.py": PRELUDE + code}) == []
