"""Imports from outside the repo and modules inside it."""

import pytest

from tests.languages.python.conformance import build_pyproject

APP = {"app/__init__.py": "", "app/limits.py": "RATE = 5\n"}
MANIFESTS = {
    "extras": {"pyproject.toml": '[project]\nname = "x"\n[project.optional-dependencies]\nfast = ["PyYAML>=6"]\n'},
    "groups": {"pyproject.toml": '[dependency-groups]\na = [{include-group = "b"}]\nb = ["pyyaml"]\n'},
    "poetry": {"pyproject.toml": '[tool.poetry.group.dev.dependencies]\nPyYAML = {version = "^6"}\n'},
    "pdm": {"pyproject.toml": '[tool.pdm.dev-dependencies]\ntest = ["pyyaml"]\n'},
    "uv": {"pyproject.toml": '[tool.uv]\ndev-dependencies = ["pyyaml"]\n'},
    "hatch": {"pyproject.toml": '[tool.hatch.envs.default]\ndependencies = ["pyyaml"]\n'},
    "pixi": {"pixi.toml": '[dependencies]\npyyaml = "*"\n'},
    "dynamic": {
        "pyproject.toml": '[tool.setuptools.dynamic]\ndependencies = {file = ["deps.list"]}\n',
        "deps.list": "pyyaml\n",
    },
    "hashes": {
        "requirements.txt": "# redis\n-c limits.txt\npyyaml==6.0 \\\n  --hash=sha256:ab\n",
        "limits.txt": "redis<5",
    },
    "directory": {"requirements/base.txt": "PyYAML ; python_version > '3'  # not redis\n"},
    "deploy": {"deploy/requirements.txt": "pyyaml\n"},
    "vcs": {"requirements.txt": "-e git+https://example.org/yaml/py.git@v6#egg=PyYAML\n"},
    "url": {"requirements.txt": "pyyaml @ https://example.org/a.zip\n"},
    "utf-16": {"requirements.txt": "pyyaml\r\n".encode("utf-16")},
    "setup.py": {
        "setup.py": "from setuptools import setup\nR = []\nR.append('pyyaml')\nsetup(name='redis', install_requires=R)"
    },
    "setup.py reading": {
        "setup.py": "from setuptools import setup\nsetup(install_requires=open('deps.txt').readlines())\n",
        "deps.txt": "pyyaml\n",
    },
    "setup.cfg": {"setup.cfg": "[metadata]\nkeywords = redis\n[options.extras_require]\nconf =\n  PyYAML>=6\n"},
    "TOML 1.1": {"pyproject.toml": '[tool.poetry]\ndependencies = {\n  pyyaml = "*",  # a comment\n}\n'},
    "tox": {"tox.ini": "[testenv]\ndeps =\n  py311: pyyaml\n"},
    "Pipfile": {"Pipfile": '[dev-packages]\npyyaml = "*"\n[scripts]\nredis = "redis-server"\n'},
    "conda": {"environment.yml": "dependencies:\n  - python=3.11\n  - conda-forge::pyyaml=6\n"},
    "conda pip": {"environment.yml": "dependencies:\n  - pip:\n    - pyyaml\n"},
    "Dockerfile": {
        "Dockerfile": "FROM python\n# pip install redis\nRUN pip install -U \\\n  pyyaml==6 && echo redis\n"
    },
}


@pytest.mark.parametrize("dialect", MANIFESTS)
def test_each_manifest_declares_what_it_lists_and_no_more(get_stop_subjects, dialect):
    assert get_stop_subjects(APP | MANIFESTS[dialect], {"app/new.py": "import yaml\nimport redis\n"}) == ["redis"]


@pytest.mark.parametrize(
    ("declared", "supplied", "other"),
    [
        ("scikit-learn", "sklearn.svm", "skimage"),
        ("Flask", "flask.json", "flask_limiter"),
        ("flask-cors", "flask_cors", "flask_caching"),
        ("ruamel.yaml", "ruamel.yaml", "yaml"),
        ("django-storages", "storages", "celery"),
        ("pytest-redis", "pytest_redis", "redis"),
        ("types-requests", "json", "requests"),
        ("python-frobnicate", "frobnicate", "requests"),
        ("acme-billing-sdk", "acme", "stripe"),
        ("google-cloud-secret-manager", "google.cloud.secretmanager_v1", "google.cloud.storage"),
        ("azure-storage-blob", "azure.storage.blob.aio", "azure.identity"),
        ("opentelemetry-sdk", "opentelemetry.trace", "opentelemetry.instrumentation.flask"),
        ("psycopg[binary]", "psycopg", "psycopg2"),
        ("psycopg2-binary", "psycopg2.extras", "psycopg"),
        ("celery[redis]", "redis", "boto3"),
        ("fastapi", "pydantic", "pydantic_settings"),
        ("PyJWT", "jwt", "jose"),
        ("httpx", "httpx", "httpx_retries"),
    ],
)
def test_a_distribution_supplies_its_own_modules(get_stop_subjects, declared, supplied, other):
    edits = {"app/new.py": f"import {supplied}\nimport {other}\n"}
    assert get_stop_subjects(APP | {"requirements.txt": declared}, edits) == [other]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("try:\n    import ujson\nexcept ImportError:\n    ujson = None\nif ujson:\n    import ujson.x", []),
        ("import contextlib\nwith contextlib.suppress(ImportError):\n    import ujson", []),
        ("import importlib.util\nif importlib.util.find_spec('ujson'):\n    import ujson", []),
        ("import sys\nif sys.platform == 'win32':\n    import win32api", []),
        ("def f():\n    try:\n        import ujson\n    except ImportError:\n        raise OSError('install it')", []),
        ("try:\n    import json\nexcept ImportError:\n    import simplejson", []),
        ("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from _typeshed import StrPath", []),
        ("import sys\nif sys.version_info < (3, 11):\n    import tomli", []),
        ("import sys\nif sys.version_info < (3, 12):\n    import tomli", ["tomli"]),
        ("try:\n    import ujson\nexcept ValueError:\n    pass", ["ujson"]),
        ("try:\n    import ujson\nexcept ImportError:\n    raise", ["ujson"]),
        ("try:\n    import ujson\nexcept ImportError:\n    import simplejson", ["simplejson"]),
        ("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from redis import Redis", ["redis"]),
        ("import json, redis as r", ["redis"]),
        ("__import__('redis')", ["redis"]),
        ("import pytest", ["pytest"]),
        ("# /// script\n# dependencies = ['rich']\n# ///\nimport rich, redis", ["redis"]),
        ("type Pair[T] = tuple[T, T]\nimport redis\nprint(f'{'a'}')", ["redis"]),
        ("from . import limits, cache", ["cache"]),
        ("from .limits.deep import x", ["app.limits.deep"]),
        ("from importlib import import_module\nimport_module('.cache', __package__)", ["app.cache"]),
        ("try:\n    from .local import *\nexcept ImportError:\n    pass", []),
    ],
)
def test_only_an_import_that_must_succeed_stops(get_stop_subjects, code, expected):
    assert get_stop_subjects(APP | {"pyproject.toml": build_pyproject()}, {"app/new.py": code + "\n"}) == expected


@pytest.mark.parametrize(
    ("files", "module"),
    [
        pytest.param({"protos/user.proto": ""}, "app.user_pb2", id="protoc"),
        pytest.param({"app/fast.pyx": ""}, "app.fast", id="cython"),
        pytest.param({"app/native.pyi": ""}, "app.native", id="stub"),
        pytest.param({".gitignore": "secret.py\n"}, "app.secret", id="ignored"),
        pytest.param(
            {"pyproject.toml": '[tool.hatch.build.hooks.vcs]\nversion-file = "app/version.py"\n'},
            "app.version",
            id="build-hook",
        ),
        pytest.param({"libs/shared/tidy/__init__.py": ""}, "tidy", id="other-root"),
        pytest.param({"pyproject.toml": "[project\n"}, "redis", id="invalid-toml"),
        pytest.param(
            {"setup.py": "import setuptools, x\nsetuptools.setup(install_requires=x.needs())\n"}, "redis", id="computed"
        ),
    ],
)
def test_a_module_that_something_else_may_supply_passes(get_stop_subjects, files, module):
    edits = {"app/new.py": f"import {module}\n"}
    assert get_stop_subjects(APP | files, edits) == []
    assert get_stop_subjects(APP, edits) == [module]


@pytest.mark.parametrize(
    "similar_path", ["redis/redis.conf", "app/store/redis.py", "app/redis.py", "docs/redis/demo.py"]
)
def test_a_file_that_shares_a_package_s_name_does_not_supply_it(get_stop_subjects, similar_path):
    files = APP | {"requirements.txt": "flask\n", "app/store/__init__.py": "", similar_path: ""}
    assert get_stop_subjects(files, {"app/new.py": "import redis\n"}) == ["redis"]


def test_a_directory_named_after_a_dependency_does_not_hide_it(get_stop_subjects):
    files = {"requirements.txt": "alembic\n", "alembic/env.py": ""}
    assert get_stop_subjects(files, {"alembic/versions/a1.py": "from alembic import op\n"}) == []


def test_a_project_gets_nothing_from_its_sibling_unless_it_declares_it(get_stop_subjects):
    files = {
        "pyproject.toml": '[tool.uv.workspace]\nmembers = ["packages/*"]\n',
        "packages/core/pyproject.toml": '[project]\nname = "core"\ndependencies = ["redis"]\n',
        "packages/core/src/kernel/__init__.py": "RATE = 1\n",
        "packages/api/pyproject.toml": '[project]\nname = "api"\n',
    }
    view = {"packages/api/src/api/view.py": "import redis\nfrom kernel import RATE, BURST\n"}
    assert get_stop_subjects(files, view) == ["BURST", "kernel", "redis"]
    declaring = {"packages/api/pyproject.toml": '[project]\nname = "api"\ndependencies = ["core", "redis"]\n'}
    assert get_stop_subjects(files, view | declaring) == ["BURST"]


def test_an_import_that_only_the_lockfile_supplies_passes_with_a_note(make_repo):
    repo = make_repo(
        APP | {"pyproject.toml": build_pyproject(), "poetry.lock": '[[package]]\nname = "idna"\nversion = "3"\n'}
    )
    result = repo.run_gate({"app/new.py": "import idna\n"})
    assert result.stops == []
    assert any("poetry.lock" in finding["message"] for finding in result.json["findings"])


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        pytest.param({"requirements.txt": "flask\n"}, ["PIL"], id="include-removed"),
        pytest.param({"deps/base.txt": "six\n"}, ["PIL"], id="included-requirement-removed"),
        pytest.param(
            {"requirements.txt": "-r deps/base.txt\n-r deps/more.txt\n"}, ["deps/more.txt"], id="absent-include"
        ),
        pytest.param({"requirements.txt": "pillow\n"}, [], id="include-inlined"),
        pytest.param({"app/limits.py": None}, ["app.limits"], id="module-deleted"),
        pytest.param(
            {"pyproject.toml": '[project.scripts]\nshop = "app.limits:main"\n'}, ["main"], id="absent-entry-point"
        ),
    ],
)
def test_removing_a_dependency_of_unchanged_code_stops(get_stop_subjects, edits, expected):
    files = {
        "requirements.txt": "-r deps/base.txt\n",
        "deps/base.txt": "Pillow\n",
        "run.py": "import PIL, app.limits\n",
    }
    assert get_stop_subjects(APP | files, edits) == expected


@pytest.mark.parametrize(
    ("python", "code", "expected"),
    [
        (">=3.10", "import tomllib\ntomllib.loads('')", ["tomllib"]),
        (">=3.11", "import tomllib\ntomllib.loads('')", []),
        (">=3.11", "from itertools import batched", ["itertools.batched"]),
        (">=3.11", "import sys, itertools\nif sys.version_info >= (3, 12):\n    itertools.batched", []),
        (">=3.11", "import itertools\nif hasattr(itertools, 'batched'):\n    itertools.batched", []),
        (">=3.10", "import typing\nif typing.TYPE_CHECKING:\n    from typing import Self", []),
        (">=3.10", "import datetime as dt\ndt.UTC", ["datetime.UTC"]),
        (">=3.11", "from pathlib import Path\nPath('.').walk()", ["pathlib.Path.walk"]),
        (">=3.8", "def f(name: str):\n    return name.removeprefix('a')", ["str.removeprefix"]),
        (">=3.12", "import imp", ["imp"]),
        (">=3.10", "from collections import Mapping", ["collections.Mapping"]),
        (
            ">=3.12",
            "import unittest\nclass T(unittest.TestCase):\n    def f(self):\n        self.assertEquals(1, 2)",
            ["unittest.case.TestCase.assertEquals"],
        ),
        (">=3.11", "import os\nos.path.exist('a')\nos.startfile\nos.path.join('a')", ["os.path.exist"]),
        (">=3.11", "from datetime import datetime\ndatetime.fromiso('a')", ["datetime.datetime.fromiso"]),
        (">=3.11", "import asyncio.pool\nimport os.path\nimport concurrent.futures", ["asyncio.pool"]),
        (">=3.11", "items = []\nitems.push(1)", ["list.push"]),
        (">=3.40", "import os\nos.something_new", []),
        (">=3.40", "import novel\nimport yaml\nprint(new_builtin())", ["yaml"]),
        (">=3.15", "import novel\nprint(new_builtin())", ["new_builtin", "novel"]),
        (">=3.40", "import unittest\nclass T(unittest.TestCase):\n    def f(self):\n        self.assertNovel()", []),
        (">=3.15", "import sys\nif sys.version_info >= (3, 40):\n    import novel", []),
        (">=3.15", "import profiling.sampling\nprint(frozendict(a=1), sentinel('A'))", []),
        (">=3.14", "import math.integer\nprint(frozendict(a=1))", ["frozendict", "math.integer"]),
        (">=3.15", "import sre_parse\nimport json\njson.parse_text('1')", ["json.parse_text", "sre_parse"]),
        (">=3.14", "import sre_parse", []),
    ],
)
def test_the_standard_library_is_that_of_the_project_s_python(get_stop_subjects, python, code, expected):
    assert get_stop_subjects({"pyproject.toml": build_pyproject(python=python)}, {"new.py": code + "\n"}) == expected


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({".python-version": "3.10.4\n"}, id="pyenv"),
        pytest.param({"Dockerfile": "FROM python:3.10-slim\n"}, id="docker"),
        pytest.param({"Pipfile": '[requires]\npython_version = "3.10"\n'}, id="pipenv"),
        pytest.param({"pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.10"\n'}, id="poetry"),
        pytest.param({"setup.cfg": "[options]\npython_requires = >=3.10, !=3.9.*\n"}, id="setuptools"),
    ],
)
def test_the_version_is_read_from_wherever_the_project_states_it(get_stop_subjects, files):
    assert get_stop_subjects(files, {"new.py": "import tomllib, zoneinfo\n"}) == ["tomllib"]
