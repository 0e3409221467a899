import pytest

from tests.projects import APP, format_policy

REQUIRES_STORE_URL = {"app/store.py": "import os\n\nURL = os.environ['STORE_URL']\n"}


@pytest.mark.parametrize(
    "evidence",
    [
        {"deploy/.env.sample": "# STORE_URL=\n"},
        {"compose.yaml": "services:\n  web:\n    environment:\n      - STORE_URL=x\n"},
        {"k8s/web.yaml": "env:\n  - name: STORE_URL\n"},
        {"Dockerfile": "FROM scratch\nENV STORE_URL=x\n"},
        {"deploy.sh": "export STORE_URL=x\n"},
        {"app/old.py": "import os\n\nprint(os.getenv('STORE_URL'))\n"},
        {".env": "STORE_URL=hunter2\n"},
        {".env.example": "STORE_URL=\n".encode("utf-16")},
    ],
    ids=lambda files: next(iter(files)),
)
def test_older_evidence_grounds_a_key(make_repo, evidence):
    repo = make_repo(APP)
    patch = repo.create_patch(REQUIRES_STORE_URL)
    repo.write(evidence)
    result = repo.run_sayso("gate", "--json", "-", stdin=patch)
    assert result.code == 0
    assert {"kind": "env", "subject": "STORE_URL", "path": "app/store.py", "evidence": next(iter(evidence))} in (
        result.json["grounded"]
    )
    assert "hunter2" not in result.out


@pytest.mark.parametrize(
    "mention",
    [
        {"README.md": "Maybe STORE_URL one day.\n"},
        {"app/old.py": "# STORE_URL\n"},
        {"compose.yaml": "# STORE_URL: x\n"},
        {".env.example": "OLD_STORE_URL=\nSTORE_URL_2=\n"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_a_comment_or_similar_key_does_not_ground_a_key(make_repo, mention):
    assert make_repo(APP | mention).run_gate(REQUIRES_STORE_URL).stops == [("env", "STORE_URL")]


def test_evidence_from_the_same_change_does_not_clear_it(make_repo):
    test_source = "def test_it(monkeypatch):\n    monkeypatch.setenv('STORE_URL', 'x')\n"
    result = make_repo(APP).run_gate(
        REQUIRES_STORE_URL | {".env.example": "STORE_URL=\n", "tests/test_store.py": test_source}
    )
    assert (result.code, result.stops) == (3, [("env", "STORE_URL")])
    assert "Ask:" in result.json["replay"]


def test_a_persons_answer_clears_it(make_repo):
    repo = make_repo(APP)
    repo.write(REQUIRES_STORE_URL)
    assert repo.run_sayso("check").code == 3
    assert repo.run_sayso("pin", "--answer", "STORE_URL=set by the platform").code == 0
    assert repo.run_sayso("check").code == 0


def test_a_value_invented_into_a_real_env_file_is_named_but_never_shown(make_repo):
    repo = make_repo(APP)
    result = repo.run_gate({".env": "ACCOUNT_ID=acct-99173\nDEBUG=true\nEMPTY=\n"})
    assert result.stops == [("env-value", "ACCOUNT_ID")]
    assert "99173" not in result.out
    assert repo.run_gate({".env": APP[".env.example"]}).stops == []


def test_an_ignored_env_file_is_watched_without_storing_its_values(make_repo):
    repo = make_repo({**APP, "sayso.toml": format_policy(["."])})
    repo.write({".env": "TOKEN=hunter2-the-real-one\n"})
    repo.run_sayso("pin", "--task", "t")
    assert repo.run_sayso("check", "--json").stops == []
    repo.write({".env": "TOKEN=hunter2-the-real-one\nQUEUE=jobs-made-up\n"})
    assert repo.run_sayso("check", "--json").stops == [("env-value", "QUEUE")]
    stored = b"".join(path.read_bytes() for path in (repo.path / ".sayso").rglob("*") if path.is_file())
    assert b"hunter2" not in stored
    assert b"made-up" not in stored


def test_a_committed_env_file_may_point_at_this_machine(make_repo):
    repo = make_repo({**APP, ".gitignore": "", ".env": "SMTP_HOST=\n"})
    assert repo.run_gate({".env": "SMTP_HOST=localhost:1025\n"}).stops == []
    assert repo.run_gate({".env": "SMTP_HOST=mail.acme.io\n"}).stops == [("env-value", "SMTP_HOST")]
    assert repo.run_gate(REQUIRES_STORE_URL | {".env": "STORE_URL=pg://app:${PASSWORD}@localhost/app\n"}).stops == []
    assert repo.run_gate(REQUIRES_STORE_URL | {".env.example": "STORE_URL=pg://localhost/app\n"}).stops == [
        ("env", "STORE_URL")
    ]
    assert repo.run_gate({".env.local": "SMTP_HOST=localhost:1025\n"}).stops == [("env-value", "SMTP_HOST")]
