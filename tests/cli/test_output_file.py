import pytest

from sayso.cli.verdicts import FORMATS
from tests.runner.helpers import APP, TESTS, format_policy
from tests.services.test_attest import make_key

PROJECT = APP | {"sayso.toml": format_policy(TESTS)}
COMMANDS = {
    "report": ("report", "--html={}"),
    "run": ("run", "--verdict={}"),
    "attest": ("attest", "--key=../key.pem", "--output={}"),
    "classic-link": ("attest", "--key=../key.pem", "--type=classic-link", "--output={}"),
    **{name: ("check", f"--save={name}={{}}") for name in FORMATS},
}
USER_FILES = {
    "notes.md": "# sayso: GREEN means that it passed\n",
    "index.html": "<!doctype html>\n<html><head><title>Shop</title></head></html>\n",
    "verdicts.json": '{"user": "dev", "pass": "example"}\n',
}


@pytest.fixture
def repo(make_repo):
    repo = make_repo(PROJECT)
    make_key(repo)
    assert repo.run_sayso("run").code == 0
    return repo


def write_output(repo, command, path):
    return repo.run_sayso(*(argument.format(path) for argument in COMMANDS[command]))


@pytest.mark.parametrize("command", ["report", "run", "attest", "json"])
def test_a_file_of_the_user_is_not_overwritten(repo, command):
    repo.write(USER_FILES)
    (repo.path / "link").symlink_to("notes.md")
    for path in (*USER_FILES, "link"):
        result = write_output(repo, command, path)
        assert result.code == 2 and "was not overwritten" in result.err
    assert {path: (repo.path / path).read_text() for path in USER_FILES} == USER_FILES


@pytest.mark.parametrize("command", COMMANDS)
def test_an_empty_file_and_an_earlier_output_are_replaced(repo, tmp_path, command):
    (tmp_path / "output").touch()
    for source in ("BURST = 5\n", "import invented\n", "BURST = 5\n"):
        repo.write({"app/limits.py": source})
        previous_inode = (tmp_path / "output").stat().st_ino
        assert write_output(repo, command, tmp_path / "output").code in (0, 1)
        assert command == "run" or (tmp_path / "output").stat().st_ino != previous_inode


@pytest.mark.parametrize("path", ["README.md", "app"])
def test_apply_refuses_a_bad_output_path_before_it_applies_the_patch(repo, path):
    patch = repo.create_patch({"app/limits.py": "BURST = 6\n"})
    assert repo.run_sayso("apply", "--yes", f"--save=json={path}", "-", stdin=patch).code == 2
    assert repo.run_git("status", "--porcelain") == ""
