import pytest

from tests.hosts.agent import Agent

FILES = {"ui/package.json": "{}\n", "ui/a.js": "export const a = 1\n", "migrations/1.sql": "select 1;\n"}
FILES |= {".gitignore": "generated/\n"}


def format_project(path, check='"npm test"'):
    return f'[[project]]\npath = "{path}"\nstack = "node"\nchecks = [{check}]\n'


def format_acceptance(rule, path="ui"):
    return f'[[accept]]\nrule = "{rule}"\npath = "{path}"\nreason = "known"\n'


def create_repo(make_repo, policy):
    return make_repo({**FILES, "sayso.toml": f'write_roots = ["."]\n{policy}'})


def list_reported_mistakes(repo, *flags):
    unchecked = repo.run_sayso("check", "--json", *flags).json["unchecked"]
    return [item["reason"] for item in unchecked if item["subject"] == "pin"]


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        pytest.param(format_project("iu"), "`iu` is not a directory on any branch", id="missing-project"),
        pytest.param(format_project("UI"), "did you mean `ui`?", id="wrong-case"),
        pytest.param(format_project("ui/a.js"), "`ui/a.js` is a file", id="project-is-file"),
        pytest.param(
            format_project("ui", '{ command = "npm test", folder = "uii" }'), "did you mean `ui`?", id="check-directory"
        ),
        pytest.param(format_project("ui") * 2, "listed 2 times", id="duplicate-project"),
        pytest.param('protected = ["migration"]', "did you mean `migrations`?", id="protected-path"),
        pytest.param('rejected = ["ui/pakage.json"]', "did you mean `ui/package.json`?", id="rejected-path"),
        pytest.param(format_acceptance("imports"), "did you mean `import`?", id="unknown-rule"),
        pytest.param(format_acceptance("deploy"), "applies to commands", id="command-rule"),
        pytest.param(
            format_acceptance("scope", "migratons/1.sql"), "did you mean `migrations/1.sql`?", id="accepted-path"
        ),
    ],
)
def test_a_value_without_effect_is_reported_and_blocks_nothing(make_repo, policy, expected):
    repo = create_repo(make_repo, policy)
    status = repo.run_sayso("status")
    assert status.code == 1 and expected in status.out
    [mistake] = list_reported_mistakes(repo)
    assert expected in mistake and repo.run_sayso("check").code == 0
    agent = Agent(repo)
    assert expected in agent.send("SessionStart", source="startup")["hookSpecificOutput"]["additionalContext"]
    assert agent.propose(path="ui/b.js") == ""


@pytest.mark.parametrize(
    "policy",
    [format_project("ui"), format_project("generated"), 'protected = ["secrets"]', format_acceptance("import")],
)
def test_valid_values_are_not_reported(make_repo, policy):
    assert create_repo(make_repo, policy).run_sayso("status").code == 0


def test_a_project_on_another_branch_is_valid(make_repo):
    repo = create_repo(make_repo, format_project("ui"))
    repo.run_git("switch", "-qc", "backend")
    repo.run_git("rm", "-rq", "ui")
    repo.commit()
    assert repo.run_sayso("status").code == 0


def test_a_project_outside_a_sparse_checkout_is_valid(make_repo):
    repo = create_repo(make_repo, format_project("ui"))
    repo.run_git("sparse-checkout", "set", "migrations")
    assert not (repo.path / "ui").exists() and repo.run_sayso("status").code == 0


def test_a_project_that_the_change_adds_or_removes_is_valid(make_repo):
    repo = create_repo(make_repo, format_project("ui") + format_project("admin"))
    repo.run_git("tag", "base")
    repo.run_git("mv", "ui", "admin")
    assert list_reported_mistakes(repo) == []
    repo.commit()
    assert list_reported_mistakes(repo, "--base", "base") == []


@pytest.mark.parametrize(("path", "expected_rule"), [("iu", "policy"), ("ui", "evidence-missing")])
def test_a_misspelt_project_path_does_not_make_untested_source_green(make_repo, path, expected_rule):
    project = f'[[project]]\npath = "{path}"\nstack = "node"\nchecks = ["npm test"]\n'
    repo = make_repo({"sayso.toml": f'write_roots = ["."]\n{project}', "ui/package.json": "{}", "ui/a.js": ""})
    repo.write({"README.md": "# ui\n"})
    assert repo.run_sayso("check").code == 0
    repo.write({"ui/a.js": "export const a = 1\n"})
    verdict = repo.run_sayso("check", "--json").json
    assert [finding["rule"] for finding in verdict["findings"] if finding["stops"]] == [expected_rule]
