import shutil

import pytest

from tests.projects import APP, LIMITS, format_policy

INVENTED = {"app/rate.py": "import flask_limiter\n"}
CHECK = "python -m pytest -q"


@pytest.fixture
def branch(make_repo):
    repo = make_repo({**APP, "sayso.toml": format_policy(checks=[CHECK])})
    repo.run_git("switch", "-qc", "feature")
    return repo


def check_against_main(repo, *more):
    return repo.run_sayso("check", "--json", "--base", "main", *more)


def test_a_branch_cannot_loosen_its_own_rules(branch):
    accepts = '\n[[accept]]\nrule = "import"\nreason = "trust me"\n'
    branch.write({"sayso.toml": format_policy(["."]) + accepts, "stray.txt": "x\n", **INVENTED})
    branch.commit()
    answer = check_against_main(branch)
    assert answer.stops == [("import", "flask_limiter"), ("scope", "stray.txt")]
    assert {"policy", "evidence-missing"} <= {finding["rule"] for finding in answer.json["findings"]}


def test_ci_ignores_recorded_runs_and_makes_its_own(branch):
    branch.write({"app/limits.py": LIMITS + "LIMIT = 3\n"})
    branch.commit()
    assert branch.run_sayso("run").code == 0
    assert check_against_main(branch).code == 1
    assert check_against_main(branch, "--run").code == 0


def test_the_diff_is_from_the_merge_base(branch):
    branch.write({"app/own.md": "x\n"})
    branch.commit()
    branch.run_git("switch", "-q", "main")
    branch.write({"later.txt": "x\n"})
    branch.commit()
    branch.run_git("switch", "-q", "feature")
    assert [file["path"] for file in check_against_main(branch).json["files"]] == ["app/own.md"]


def test_a_missing_base_or_shallow_clone_says_how_to_fetch(branch, tmp_path):
    missing = branch.run_sayso("check", "--json", "--base", "origin/trunk")
    assert missing.code == 2
    assert "git fetch origin +trunk:refs/remotes/origin/trunk" in missing.json["error"]
    branch.commit()
    branch.run_git("clone", "-q", "--depth=1", f"file://{branch.root}", str(tmp_path / "shallow"))
    shallow = branch.run_sayso("check", "--base", "origin/main", "--root", str(tmp_path / "shallow"))
    assert shallow.code == 2
    assert "git fetch --unshallow" in shallow.err


def test_staged_checks_the_index_not_the_disk(make_repo):
    repo = make_repo(APP)
    repo.write(INVENTED)
    assert repo.run_sayso("gate", "--staged").code == 0
    repo.run_git("add", "-A")
    repo.write({"app/rate.py": "import flask\n"})
    assert repo.run_sayso("gate", "--staged", "--json").stops == [("import", "flask_limiter")]


def test_concluding_a_merge_answers_only_for_what_the_merge_itself_breaks(make_repo):
    repo = make_repo({**APP, "sayso.toml": format_policy()})
    repo.run_git("checkout", "-qb", "theirs")
    repo.write({"README.md": "# theirs\n", "app/conf.py": "import os\n\nKEY = os.environ['KEY']\n"})
    repo.write({"app/limits.py": "def clamp(value, low, high):\n    return high\n", "tests/test_limits.py": None})
    repo.commit()
    repo.run_git("checkout", "-q", "main")
    repo.write({"app/ours.py": "from app.limits import double\n"})
    repo.commit()
    repo.run_git("merge", "--no-commit", "theirs")
    assert repo.run_sayso("gate", "--staged", "--json").stops == [("removed", "double")]
    repo.write({"app/ours.py": "from app.limits import clamp\n"})
    repo.run_git("add", "-A")
    assert repo.run_sayso("gate", "--staged").code == 0
    assert repo.run_sayso("intercept", "git commit -m merge", "--json").json["rule"] != "commit"
    repo.write({"README.md": "# ours\n"})
    repo.run_git("add", "-A")
    assert repo.run_sayso("gate", "--staged", "--json").stops == [("scope", "README.md")]


def test_a_linked_worktree_with_spaces_and_accents(make_repo, tmp_path):
    repo = make_repo(APP)
    linked = tmp_path / "mon dépôt"
    repo.run_git("worktree", "add", "-q", "--detach", str(linked))
    (linked / "app/rate.py").write_text(INVENTED["app/rate.py"])
    assert repo.run_sayso("check", "--json", "--root", str(linked)).stops == [("import", "flask_limiter")]
    assert repo.run_sayso("check").code == 0


def test_files_outside_a_sparse_checkout_still_exist(make_repo):
    repo = make_repo({**APP, "shared/__init__.py": "", "shared/money.py": "def cents():\n    return 1\n"})
    repo.run_git("sparse-checkout", "set", "app")
    repo.write({"app/pay.py": "from shared.money import cents, dollars\n"})
    answer = repo.run_sayso("check", "--json")
    assert [file["path"] for file in answer.json["files"]] == ["app/pay.py"]
    assert [rule for rule, subject in answer.stops if "dollars" in subject] == ["symbol"] == [answer.stops[-1][0]]


def test_an_edit_inside_a_submodule_is_a_change(make_repo):
    repo, library = make_repo({**APP, "sayso.toml": format_policy()}), make_repo({"a.txt": "1\n"})
    repo.run_git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib")
    repo.commit()
    assert repo.run_sayso("check").code == 0
    repo.write({"lib/a.txt": "2\n"})
    assert repo.run_sayso("check", "--json").stops == [("scope", "lib")]


def test_without_git_check_says_why_and_gate_works(make_repo):
    repo = make_repo(APP)
    patch = repo.create_patch(INVENTED)
    shutil.rmtree(repo.path / ".git")
    assert "not a git repository" in repo.run_sayso("check", "--json").json["error"]
    assert repo.run_sayso("gate", "--json", "-", stdin=patch).stops == [("import", "flask_limiter")]


def test_history_names_the_commit_that_would_have_stopped(make_repo):
    repo = make_repo(APP)
    for subject, edits in [("invent", INVENTED), ("document", {"README.md": "more\n"})]:
        repo.write(edits)
        repo.commit(subject)
    answer = repo.run_sayso("history", "--json").json
    assert (answer["commits"], [row["subject"] for row in answer["stopped"]]) == (2, ["invent"])
    assert "stopped 0 of 1 commit." in repo.run_sayso("history", "--commits", "1").out
