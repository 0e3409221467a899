"""sayso as other tools install and call it. These install packages, so they need a package index."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.projects import APP, format_policy

PROJECT = Path(__file__).parents[1]
INVENTED = {"app/rate.py": "import flask_limiter\n"}


@pytest.fixture
def source(make_repo):
    """This project as it is on disk, committed to a repo of its own."""
    names = ["pyproject.toml", "README.md", "LICENSE", "action.yml", ".pre-commit-hooks.yaml"]
    paths = [*(PROJECT / name for name in names), *(PROJECT / "bin").iterdir(), *(PROJECT / "src").rglob("*.*")]
    repo = make_repo()
    for path in paths:
        if path.is_file() and "__pycache__" not in path.parts:
            (repo.path / path.relative_to(PROJECT)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, repo.path / path.relative_to(PROJECT))
    repo.commit()
    return repo


def test_the_real_pre_commit_installs_the_hook_and_it_stops_an_invention(make_repo, source):
    hooks = {"repo": source.root, "rev": source.run_git("rev-parse", "HEAD").strip(), "hooks": [{"id": "sayso"}]}
    repo = make_repo({**APP, ".pre-commit-config.yaml": json.dumps({"repos": [hooks]})})
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], cwd=repo.path, check=True, capture_output=True)
    repo.write(INVENTED)
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        repo.commit()
    assert b"flask_limiter" in refusal.value.stderr
    repo.write({"app/rate.py": "import flask\n"})
    repo.commit("grounded")
    assert "grounded" in repo.run_git("log", "-1")


def test_the_actions_steps_install_sayso_and_report(make_repo, source, tmp_path):
    repo = make_repo({**APP, "sayso.toml": format_policy()})
    repo.run_git("switch", "-qc", "feature")
    repo.write(INVENTED)
    repo.commit()
    files = {name: str(tmp_path / name) for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    env = {**os.environ, **files, "RUNNER_TEMP": str(tmp_path), "GITHUB_ACTION_PATH": source.root}
    env |= {"BASE": "main", "RUN": "true", "SAYSO_PYTHON": sys.executable}
    # The project's `python3` may be of any version, so the action must not start it.
    (tmp_path / "python3").symlink_to(shutil.which("false"))
    env["PATH"] = f"{tmp_path}{os.pathsep}{env['PATH']}"
    install, check = (
        subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=repo.path, env=env, capture_output=True)
        for step in yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"]
        if "run" in step
    )
    assert (install.returncode, check.returncode) == (0, 1), install.stderr
    assert b"\n::error file=app/rate.py,line=1," in check.stdout
    assert "## sayso: RED" in Path(files["GITHUB_STEP_SUMMARY"]).read_text()
    outputs = dict(line.split("=", 1) for line in Path(files["GITHUB_OUTPUT"]).read_text().splitlines())
    assert json.loads(Path(outputs["sarif"]).read_text())["runs"][0]["results"][0]["ruleId"] == "import"
    # The installed package, away from the checkout, has its data files and its hook launcher.
    installed = tmp_path / "sayso/bin/sayso"
    for verb in (["explain", "import"], ["schema", "policy"], ["report", "--html", str(tmp_path / "r.html")]):
        assert subprocess.run([installed, *verb], cwd=repo.path, capture_output=True).returncode == 0
    assert os.access(installed.with_name("sayso-hook"), os.X_OK)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint_accepts_the_action_and_the_example_workflow(source):
    workflow = (PROJECT / "examples/github-workflow.yml").read_text()
    source.write({".github/workflows/sayso.yml": workflow.replace("OWNER/sayso@REF", "./")})
    process = subprocess.run(["actionlint"], cwd=source.path, capture_output=True, text=True)
    assert (process.returncode, process.stdout) == (0, "")


def test_the_gitlab_job_checks_a_merge_request(make_repo, source, tmp_path):
    origin = make_repo({**APP, "sayso.toml": format_policy()})
    origin.run_git("switch", "-qc", "feature")
    origin.write(INVENTED)
    origin.commit()
    origin.run_git("clone", "-q", "--single-branch", origin.root, str(tmp_path / "job"))
    job = yaml.safe_load((PROJECT / "examples/gitlab-ci.yml").read_text())["sayso"]
    env = {**os.environ, "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main", "SAYSO_SOURCE": f"git+file://{source.root}"}
    script = "\n".join([*job["before_script"], "command -v sayso", *job["script"]])
    process = subprocess.run(["sh", "-ec", script], cwd=tmp_path / "job", env=env, capture_output=True, text=True)
    assert process.returncode == 1
    assert process.stdout.startswith(f"{Path.home()}/sayso/sayso\n"), process.stderr
    assert "flask_limiter" in (tmp_path / "job" / job["artifacts"]["reports"]["junit"]).read_text()
