import pytest

from tests.projects import APP, format_policy

USES_REDIS = "import redis\n\nclient = redis.Redis()\n"


def test_a_preexisting_miss_is_not_reported(make_repo):
    repo = make_repo({**APP, "app/store.py": USES_REDIS})
    assert repo.run_gate({"app/store.py": USES_REDIS + "from redis import Sentinel\n"}).stops == []
    assert repo.run_gate({"app/store.py": None, "app/db/store.py": USES_REDIS}).stops == []
    assert repo.run_gate({"app/store.py": USES_REDIS + "import celery\n"}).stops == [("import", "celery")]


@pytest.mark.parametrize(
    ("other_path", "code"), [("app/store.py", 0), ("examples/store.py", 1), ("tests/test_x.py", 1)]
)
def test_only_production_code_is_a_precedent_for_an_undeclared_import(make_repo, other_path, code):
    result = make_repo({**APP, other_path: USES_REDIS}).run_gate({"app/cache.py": USES_REDIS})
    assert result.code == code
    assert ("redis" in [item["subject"] for item in result.json["unchecked"]]) == (code == 0)


def test_test_data_and_unread_languages_are_unchecked(make_repo):
    edits = {"tests/fixtures/broken.py": USES_REDIS, "Main.java": "import x.Y;\n"}
    result = make_repo(APP).run_gate(edits)
    assert result.json["leaf"] == "B"
    assert set(edits) <= {item["path"] for item in result.json["unchecked"]}


def test_a_new_dependency_is_a_note_unless_the_policy_asks(make_repo):
    edits = {"requirements.txt": APP["requirements.txt"] + "redis\n", "app/store.py": USES_REDIS}
    result = make_repo(APP).run_gate(edits)
    assert (result.code, result.json["findings"][0]["rule"]) == (0, "new-dependency")
    asking_result = make_repo({**APP, "sayso.toml": format_policy(["."], extra='new_dependencies = "ask"')}).run_gate(
        edits
    )
    assert (asking_result.code, asking_result.stops) == (3, [("new-dependency", "redis")])


def test_the_packet_contains_the_evidence(make_repo):
    packet = make_repo(APP).run_gate({"app/use.py": "from app.limits import clamps\nimport redis\n"}).json["replay"]
    assert packet.startswith("REJECT Leaf D")
    assert all(part in packet for part in ("app/use.py:1", "These exist: clamp", "requirements.txt", "Allowed next"))
