import pytest

from sayso.config.load import load_pin

INVENTED = {"app.py": "import flask_limiter\nimport redis_pool\n"}


def test_only_the_accepted_finding_passes_and_only_until_the_task_ends(make_repo):
    repo = make_repo({"requirements.txt": "", "app.py": ""})
    repo.write(INVENTED)
    assert repo.run_sayso("accept", "import", "flask_limiter", "--reason", "in the image").code == 0
    assert repo.run_sayso("check", "--json").stops == [("import", "redis_pool")]
    repo.run_sayso("pin", "--end")
    assert len(repo.run_sayso("check", "--json").stops) == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_the_policy_keeps_its_text_and_gains_one_table(make_repo, encoding):
    policy = '# café\r\nwrite_roots = ["."]\r\n[answers]\r\nA = "b"'.encode(encoding)
    repo = make_repo({"sayso.toml": policy})
    for _ in range(2):
        assert repo.run_sayso("accept", "import", "yaml", "--reason", 'naïve "→"', "--policy").code == 0
    assert (repo.path / "sayso.toml").read_bytes().startswith(policy)
    assert [(item.subject, item.reason) for item in load_pin(repo.root).accepted] == [("yaml", 'naïve "→"')]


@pytest.mark.parametrize(
    "argv",
    [
        pytest.param(("import", "--reason", "all"), id="no-subject"),
        pytest.param(("import", "a"), id="no-reason"),
        pytest.param(("import", "a", "--reason", " "), id="blank-reason"),
        pytest.param(("import", "a", "--reason", "b", "--policy"), id="no-policy"),
    ],
)
def test_accept_requires_a_subject_a_reason_and_a_destination(make_repo, argv):
    repo = make_repo()
    assert (repo.run_sayso("accept", *argv).code, load_pin(repo.root).accepted) == (2, ())
