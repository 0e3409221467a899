"""Names, methods, arguments and patch targets inside the repo."""

import pytest

LIMITS = """\
import enum
import time
from contextlib import contextmanager
from dataclasses import dataclass

from pydantic import BaseModel, Field
from requests import Session


class Base:
    def reset(self): ...


class Bucket(Base):
    def __init__(self, rate, burst=1):
        self.rate = rate

    def take(self, cost=1, *, wait=False): ...

    @classmethod
    def full(cls) -> "Bucket":
        return cls(1)


class Leaky(Bucket):
    def drip(self): ...


class Gate:
    def __init__(self):
        self.bucket = Bucket(1)

    def __enter__(self):
        return self


@contextmanager
def borrow():
    yield Bucket(1)


class Proxy:
    def __getattr__(self, name): ...


class Client(Session): ...


class Refused(Exception): ...


class Tier(enum.Enum):
    FREE = 1


@dataclass
class Rule:
    name: str


class Plan(BaseModel):
    seats: int = Field(alias="seatCount")


def make(rate):
    return Bucket(rate)


async def fetch() -> Bucket: ...


def wraps(function): ...


@wraps
def wrapped(): ...


DEFAULT = Bucket(1)
"""
FILES = {
    "requirements.txt": "pydantic\nrequests\npytest\n",
    "app/__init__.py": "from .limits import *\nfrom .limits import make as build\n",
    "app/limits.py": LIMITS,
    "app/lazy.py": "def __getattr__(name): ...\n",
    "app/old.py": "def __getattr__(name):\n    if name == 'Pail':\n        return 1\n    raise AttributeError(name)\n",
    "app/foreign.py": "from requests import *\n",
}
PRELUDE = "from unittest.mock import patch\nimport app\nfrom app import limits\nfrom app.limits import *\n"


@pytest.mark.parametrize(
    ("code", "valid", "invalid"),
    [
        ("from app import {}", "Bucket", "Window"),
        ("from app.old import {}", "Pail", "Jug"),
        ("app.limits.{}", "make", "remake"),
        ("{}(1)", "make", "remake"),
        ("app.build(1).{}()", "reset", "refill"),
        ("Bucket.full().{}()", "take", "refill"),
        ("Bucket(1).{}()", "take", "drip"),
        ("DEFAULT.{}", "rate", "speed"),
        ("Gate().bucket.{}()", "take", "refill"),
        ("def f(bucket: Bucket | None):\n    bucket.{}()", "drip", "refill"),
        ("async def f():\n    (await fetch()).{}()", "take", "refill"),
        ("class Mine(Bucket):\n    def f(self):\n        self.{}()", "reset", "refill"),
        ("class Mine(Bucket):\n    def f(self):\n        super().{}()", "take", "refill"),
        (
            "class Mine:\n    def __init__(self, b: Bucket):\n        self.b = b\n"
            "    def f(self):\n        self.b.{}()",
            "take",
            "refill",
        ),
        ("def f(buckets: list[Bucket]):\n    for b in buckets:\n        b.{}()", "take", "refill"),
        ("def f(buckets: dict[str, Bucket]):\n    buckets.get('a').{}()", "take", "refill"),
        ("def f():\n    with borrow() as b:\n        b.{}()", "take", "refill"),
        ("def f():\n    with Gate() as gate:\n        gate.{}", "bucket", "pail"),
        ("__all__ = ['{}']", "make", "remake"),
        ("patch.multiple(limits, {}=1)", "DEFAULT", "CLOCK"),
        ("Refused().{}", "args", "code"),
        ("Tier.{}.value", "FREE", "GOLD"),
        ("Plan(seatCount=1).{}()", "model_dump", "to_dict"),
        ("Plan({}=1)", "seats", "price"),
        ("Rule({}='a')", "name", "title"),
        ("Leaky(1, {}=2)", "burst", "size"),
        ("DEFAULT.take({}=True)", "wait", "block"),
        ("patch('app.limits.{}')", "time.monotonic", "clock"),
        ("patch('app.limits.{}')", "open", "now"),
        ("patch('app.limits.Bucket.{}')", "take", "refill"),
        ("patch('app.{}.make')", "limits", "caches"),
        ("patch.object(Bucket, '{}')", "reset", "refill"),
        ("def test_it(monkeypatch):\n    monkeypatch.setattr(limits, '{}', 1)", "DEFAULT", "CLOCK"),
        ("def test_it(mocker):\n    mocker.patch('app.limits.{}')", "make", "remake"),
        ("import pytest\n@pytest.fixture\ndef b():\n    yield make(1)\ndef test_it(b):\n    b.{}()", "take", "refill"),
    ],
)
def test_an_invented_name_stops_and_a_real_one_passes(get_stop_subjects, code, valid, invalid):
    edits = {"good.py": PRELUDE + code.format(valid), "bad.py": PRELUDE + code.format(invalid)}
    assert get_stop_subjects(FILES, edits) == [invalid]


@pytest.mark.parametrize(
    "code",
    [
        "from app.lazy import anything",
        "from app.foreign import anything",
        "Proxy().anything()",
        "Client().anything()",
        "wrapped(anything=1)",
        "b = Bucket(1)\nb.anything = 1\nb.anything",
        "def f(flag):\n    b = Bucket(1)\n    if flag:\n        b = flag\n    b.anything()",
        "def f(b: Bucket):\n    if hasattr(b, 'anything'):\n        b.anything()",
        "def f():\n    b = Bucket(1)\n    if hasattr(b, 'anything'):\n        b.anything()",
        "class CacheMixin:\n    def f(self):\n        self.anything()",
        "patch('app.limits.anything', create=True)",
        "import pytest\nwith pytest.raises(TypeError):\n    make(1, anything=2)",
        "try:\n    anything\nexcept NameError:\n    pass",
        "def f(limits):\n    limits.anything",
        "class A:\n    anything = [1]\n    twice = [n * 2 for n in anything]",
        "def f():\n    global anything\n    anything = 1\nprint(anything)",
        "import requests\nrequests.patch('app.limits.anything')",
    ],
)
def test_a_name_known_only_at_run_time_passes(get_stop_subjects, code):
    assert get_stop_subjects(FILES, {"new.py": PRELUDE + code}) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("def take(", "def spend(", ["take"]),
        ("wait=False", "block=False", ["wait"]),
        ("rate, burst=1", "rate, size=1", ["burst"]),
        ("def make(rate)", "def make(rate, clock)", ["make"]),
        ("def make(rate)", "def make(rate, clock=None)", []),
        ("class Bucket(Base)", "class Bucket", ["reset"]),
    ],
)
def test_a_changed_definition_is_checked_against_its_callers(get_stop_subjects, old, new, expected):
    caller = "from app.limits import Bucket, make\nmake(1).take(wait=True)\nBucket(1, burst=2).reset()\n"
    assert get_stop_subjects(FILES | {"run.py": caller}, {"app/limits.py": LIMITS.replace(old, new)}) == expected


def test_removing_a_used_re_export_stops(get_stop_subjects):
    assert get_stop_subjects(FILES | {"run.py": "from app import Bucket\n"}, {"app/__init__.py": ""}) == ["Bucket"]


def test_removing_a_used_import_stops(get_stop_subjects):
    assert get_stop_subjects({"run.py": "import json\njson.loads('1')\n"}, {"run.py": "json.loads('1')\n"}) == ["json"]


def test_circular_definitions_terminate(get_stop_subjects):
    files = {
        "a.py": "from b import x, B\nfrom b import *\nclass A(B): ...\n",
        "b.py": "from a import x, A\nfrom a import *\nclass B(A): ...\n",
    }
    assert get_stop_subjects(files, {"c.py": "from a import x, y, A\nx.z\nA().z\n"}) == ["y"]


def test_a_finding_lists_similar_members(make_repo):
    findings = make_repo(FILES).run_gate({"new.py": PRELUDE + "make(1).tak()"}).json["findings"]
    [finding] = [finding for finding in findings if finding["leaf"] == "D"]
    assert (finding["line"], finding["near"], finding["searched"]) == (5, ["take"], ["app/limits.py"])
