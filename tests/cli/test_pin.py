import pytest

from sayso.config.load import load_pin
from sayso.config.proposal import save_proposal
from sayso.errors import SaysoError

GO = {"go.mod": "module example.com/svc\n", "cmd/main.go": "package main\n", "README.md": "# svc\n"}


def get_out_of_scope_paths(repo):
    return [subject for rule, subject in repo.run_sayso("check", "--json").stops if rule == "scope"]


def test_with_no_policy_the_stacks_toolchain_is_granted(make_repo):
    repo = make_repo({"api/pyproject.toml": "[project]\n", "api/uv.lock": "", "api/app.py": ""})
    ledger = repo.run_sayso("pin", "--json", "--task", "throttle", "--check", "make test", "--budget", "9").json
    pin = load_pin(repo.root)
    assert (ledger["status"], ledger["stack"], ledger["task"]) == ("pinned", "python", "throttle")
    assert [(entry.path, entry.allow) for entry in pin.projects] == [("api", ("uv", "python", "python3", "pytest"))]
    assert (pin.unknown, pin.write_roots, pin.budget) == ("record", (".",), 9)
    assert {"git commit", "make test"} <= set(pin.allow)


def test_the_policys_grants_stay_unless_others_are_listed(make_repo):
    repo = make_repo({**GO, "sayso.toml": 'write_roots = ["."]\nunknown = "record"\nallow = ["mage"]\n'})
    repo.run_sayso("pin", "--write-root", "cmd")
    assert (load_pin(repo.root).allow, load_pin(repo.root).unknown) == (("mage",), "record")
    repo.run_sayso("pin", "--allow", "go test")
    pin = load_pin(repo.root)
    assert (pin.allow, pin.unknown, pin.write_roots) == (("go test",), "ask", ("cmd",))


@pytest.mark.parametrize(
    "flags", [pytest.param(("--stack", "go"), id="stack"), pytest.param(("--reject", "package.json"), id="reject")]
)
def test_a_conflict_needs_an_explicit_flag(make_repo, flags):
    repo = make_repo({**GO, "package.json": "{}"})
    refused = repo.run_sayso("pin", "--task", "health")
    assert (refused.code, "--stack go" in refused.err, load_pin(repo.root).pinned) == (2, True, False)
    assert repo.run_sayso("pin", *flags).code == 0
    assert (load_pin(repo.root).stacks, repo.run_sayso("scan", "--json").json["conflict"]) == (("go",), False)


def test_only_a_new_task_moves_the_baseline(make_repo):
    repo = make_repo(GO)
    repo.write({"README.md": "a person's edit\n"})
    repo.run_sayso("pin", "--task", "one", "--write-root", "cmd")
    repo.write({"stray.txt": "the agent's\n"})
    for flags in ([], ["--task", "one", "--budget", "5"], ["--answer", "PORT=80"]):
        assert repo.run_sayso("pin", *flags).code == 0
        assert get_out_of_scope_paths(repo) == ["stray.txt"]
    repo.run_sayso("pin", "--task", "two", "--write-root", "cmd")
    assert (get_out_of_scope_paths(repo), load_pin(repo.root).budget, load_pin(repo.root).answers) == ([], None, {})


def test_an_answer_alone_pins_nothing_and_hides_nothing(make_repo):
    repo = make_repo({"app.py": ""})
    repo.write({"app.py": "import os\nimport flask_limiter\n\nURL = os.environ['REDIS_URL']\n"})
    assert len(repo.run_sayso("check", "--json").stops) == 2
    repo.run_sayso("pin", "--answer", "REDIS_URL=set by the platform")
    assert repo.run_sayso("check", "--json").stops == [("import", "flask_limiter")]
    assert not load_pin(repo.root).pinned


def test_a_read_only_task_keeps_only_its_checks(make_repo):
    repo = make_repo(GO)
    repo.run_sayso("pin", "--read-only", "--check", "go vet ./...")
    pin = load_pin(repo.root)
    assert (pin.pinned, pin.write_roots, pin.allow, pin.projects[0].allow) == (True, (), ("go vet ./...",), ())


def test_ending_a_task_clears_even_a_damaged_ledger(make_repo):
    repo = make_repo(GO)
    repo.run_sayso("pin")
    repo.write({".sayso/ledger.json": "{"})
    assert "sayso pin --end" in repo.run_sayso("pin", "--task", "next").err
    assert (repo.run_sayso("pin", "--end").code, load_pin(repo.root).pinned) == (0, False)


def test_paths_may_be_given_from_a_subdirectory(make_repo):
    repo = make_repo(GO)
    paths = (".", "main.go", "../docs", "README.md", f"{repo.root}/api")
    ledger = repo.run_sayso("pin", "--json", *(f"--write-root={path}" for path in paths), directory="cmd").json
    assert ledger["write_roots"] == ["cmd", "cmd/main.go", "docs", "README.md", "api"]


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--stack", "og"),
        ("--write-root", "../x"),
        ("--write-root", ""),
        ("--check", "a | b"),
        ("--budget", "-1"),
        ("--answer", "A"),
    ],
)
def test_a_bad_flag_is_named_and_pins_nothing(make_repo, flag, value):
    repo = make_repo(GO)
    refused = repo.run_sayso("pin", f"{flag}={value}")
    assert (refused.code, flag in refused.err, load_pin(repo.root).pinned) == (2, True, False)


def test_a_proposal_counts_only_once_a_person_accepts_it(make_repo):
    repo = make_repo(GO)
    save_proposal(repo.root, {"task": "health", "write_roots": ["cmd/"]})
    assert (repo.run_sayso("pin").code, load_pin(repo.root).pinned) == (3, False)
    assert repo.run_sayso("pin", "--accept-proposal").code == 0
    assert (load_pin(repo.root).task, load_pin(repo.root).write_roots) == ("health", ("cmd",))
    assert repo.run_sayso("pin", "--accept-proposal").code == 2


def test_an_agent_cannot_propose_answers(make_repo):
    with pytest.raises(SaysoError, match="answers: unknown key"):
        save_proposal(make_repo(GO).root, {"task": "x", "answers": {"KEY": "trust me"}})
