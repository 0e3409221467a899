import json
import shutil
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.config.hook_settings import HOOK_SETTINGS
from sayso.errors import SaysoError
from sayso.hosts import HOST_NAMES, get_host, install, jsonedit
from sayso.model.pin import is_within
from tests.faults import iter_faults

OTHER_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./lint.sh"}]}
SETTINGS = ".gemini/settings.json"


def read_files(repo):
    return {path: path.is_file() and path.read_bytes() for path in repo.path.rglob("*")}


def install_hooks(repo, *names):
    install.apply_edits(repo.root, install.plan_installation(repo.root, names))


def remove_hooks(repo, *names):
    install.apply_edits(repo.root, install.plan_removal(repo.root, names or HOST_NAMES))


def test_installing_twice_changes_nothing_and_removal_leaves_nothing(make_repo):
    repo = make_repo({".github/workflows/ci.yml": "on: push\n"})
    before = read_files(repo)
    install_hooks(repo, *HOST_NAMES)
    assert all(install.is_installed(repo.root, name) for name in HOST_NAMES)
    assert install.plan_installation(repo.root, HOST_NAMES) == []
    remove_hooks(repo)
    assert read_files(repo) == before


def test_what_git_would_commit_names_no_path_of_this_machine(make_repo):
    repo = make_repo()
    install_hooks(repo, *HOST_NAMES)
    new = repo.run_git("ls-files", "--others", "--exclude-standard").split()
    assert set(new) == set(install.FILES) - {".claude/settings.local.json"}
    for path in new:
        text = (repo.path / path).read_text()
        assert repo.root not in text and sys.prefix not in text and "site-packages" not in text


def test_every_file_written_is_protected():
    assert all(any(is_within(path, guarded) for guarded in HOOK_SETTINGS) for path in install.FILES)


WITH_BOM = b'\xef\xbb\xbf{\r\n\t"theme": "dark"\r\n}\r\n'
WITH_COMMENTS = b'{\n  // why: "hooks", [\n  "url": "http://x" /* } */ // last\n}\n'
IN_LATIN_1 = b'{"name": "caf\xe9"}'
IN_UTF_16 = '{"theme": "dark"}\n'.encode("utf-16")


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        pytest.param(
            "gemini",
            json.dumps({"hooks": {"BeforeTool": [OTHER_HOOK]}, "a": "café"}, indent=4, ensure_ascii=False).encode(),
            id="indented",
        ),
        pytest.param(
            "codex",
            json.dumps({"hooks": {"Notification": [OTHER_HOOK]}, "description": "http://x"}).encode(),
            id="other-event",
        ),
        pytest.param("claude", WITH_BOM, id="bom"),
        pytest.param("gemini", WITH_COMMENTS, id="comments"),
        pytest.param("gemini", IN_LATIN_1, id="latin-1"),
        pytest.param("claude", IN_UTF_16, id="utf-16"),
    ],
)
def test_other_settings_are_kept_and_removal_restores_every_byte(make_repo, name, content, is_committed):
    path = get_host(name).SETTINGS[0]
    repo = make_repo({path: content} if is_committed else {})
    repo.write({path: content})
    install_hooks(repo, name)
    assert install.is_installed(repo.root, name) and install.plan_installation(repo.root, [name]) == []
    assert (b"lint.sh" in (repo.path / path).read_bytes()) == (b"lint.sh" in content)
    remove_hooks(repo)
    assert (repo.path / path).read_bytes() == content


@pytest.mark.parametrize("content", ["", "{}", '{"hooks": {}}\n', '{"hooks": {"BeforeTool": [ ]}}'])
def test_removal_restores_a_committed_file_with_empty_parts(make_repo, content):
    repo = make_repo({SETTINGS: content})
    install_hooks(repo, "gemini")
    remove_hooks(repo)
    assert repo.run_git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("name", "content", "expected_error"),
    [
        pytest.param("claude", WITH_COMMENTS, "comments", id="claude-comments"),
        pytest.param("codex", WITH_COMMENTS, "comments", id="codex-comments"),
        pytest.param("codex", WITH_BOM, "byte-order mark", id="codex-bom"),
        pytest.param("codex", IN_LATIN_1, "not UTF-8", id="codex-latin-1"),
        pytest.param("gemini", IN_UTF_16, "UTF-16", id="gemini-utf-16"),
    ],
)
def test_settings_that_the_host_itself_would_skip_are_refused_with_the_cause(make_repo, name, content, expected_error):
    with pytest.raises(SaysoError, match=expected_error):
        install.plan_installation(make_repo({get_host(name).SETTINGS[0]: content}).root, [name])


def test_a_hook_that_someone_added_to_our_group_stays(make_repo):
    repo = make_repo()
    install_hooks(repo, "gemini")
    settings = json.loads((repo.path / SETTINGS).read_text())
    settings["hooks"]["BeforeTool"][0]["hooks"] += OTHER_HOOK["hooks"]
    repo.write({SETTINGS: json.dumps(settings)})
    remove_hooks(repo)
    [[group]] = json.loads((repo.path / SETTINGS).read_text())["hooks"].values()
    assert group["hooks"] == OTHER_HOOK["hooks"]


@pytest.mark.parametrize("path", [path for path in install.FILES if path.endswith(".json")])
@pytest.mark.parametrize("content", ["", "{}", '{"hooks": {\n}}\r\n', '{"version": 1}'])
def test_removal_restores_a_file_that_git_has_only_with_the_hooks(make_repo, path, content):
    repo = make_repo()
    repo.write({path: content.encode()})
    install_hooks(repo, *HOST_NAMES)
    repo.commit()
    remove_hooks(repo)
    assert (repo.path / path).read_bytes() == content.encode()


@pytest.mark.parametrize(
    "command",
    [
        "./lint.sh && exec sayso-hook gemini before",
        "echo 'exec sayso-hook is slow'",
        "exec sayso-hook gemini | tee log",
    ],
)
def test_a_user_hook_that_mentions_sayso_is_kept(make_repo, command):
    content = json.dumps({"hooks": {"BeforeTool": [{"hooks": [{"type": "command", "command": command}]}]}})
    repo = make_repo()
    repo.write({SETTINGS: content})
    install_hooks(repo, "gemini")
    assert command in (repo.path / SETTINGS).read_text()
    remove_hooks(repo)
    assert (repo.path / SETTINGS).read_text() == content


def test_an_older_hook_is_replaced_not_duplicated(make_repo):
    old = {"hooks": [{"type": "command", "command": "exec sayso-hook gemini"}]}
    repo = make_repo({SETTINGS: json.dumps({"hooks": {"BeforeTool": [old, OTHER_HOOK], "Gone": [old]}})})
    install_hooks(repo, "gemini")
    hooks = json.loads((repo.path / SETTINGS).read_text())["hooks"]
    assert "Gone" not in hooks and len(hooks["BeforeTool"]) == 2 and old not in hooks["BeforeTool"]


@pytest.mark.parametrize("text", ["{", "[]", '{"hooks": []}', '{"hooks": {"BeforeTool": {}}}', '{"a": 1, "a": 2}'])
def test_settings_that_cannot_be_changed_safely_are_refused_by_name(make_repo, text):
    with pytest.raises(SaysoError, match=SETTINGS):
        install.plan_installation(make_repo({SETTINGS: text}).root, ["claude", "gemini"])


def test_a_link_out_of_the_repo_is_not_written_through(make_repo, tmp_path):
    repo = make_repo()
    (tmp_path / "shared").mkdir()
    (repo.path / ".gemini").symlink_to(tmp_path / "shared")
    with pytest.raises(SaysoError, match="symbolic link"):
        install.plan_installation(repo.root, ["gemini"])


def test_a_file_edited_since_the_plan_is_not_overwritten(make_repo):
    repo = make_repo()
    edits = install.plan_installation(repo.root, ["gemini"])
    repo.write({SETTINGS: '{"theme": "new"}'})
    with pytest.raises(SaysoError, match="changed"):
        install.apply_edits(repo.root, edits)


@pytest.mark.parametrize("mode", ["kill", "full"])
@pytest.mark.parametrize(
    "flags", [pytest.param(("--host=claude", "--host=gemini"), id="install"), pytest.param(("--remove",), id="remove")]
)
def test_an_error_at_any_write_damages_nothing_and_the_next_try_finishes(make_repo, mode, flags):
    repo = make_repo({SETTINGS: '{"theme": "dark"}', "go.mod": "module shop\n"})
    untouched = read_files(repo)

    def run_init(*flags):
        return repo.run_sayso("init", "--yes", *flags).code

    def prepare_repo():
        assert "--remove" not in flags or run_init("--host=claude", "--host=gemini") == 0

    for _ in iter_faults(mode, prepare_repo, lambda _: run_init(*flags)):
        assert json.loads((repo.path / SETTINGS).read_text())["theme"] == "dark"
        assert run_init(*flags) == 0
        assert "--remove" in flags or (
            install.plan_installation(repo.root, ["claude", "gemini"]),
            run_init("--remove"),
        ) == ([], 0)
        assert {path for path, _ in read_files(repo).items() ^ untouched.items() if not path.is_dir()} == set()


def test_removal_from_one_worktree_leaves_the_others_guarded(make_repo, tmp_path):
    repo, other = make_repo({"sayso.toml": ""}), str(tmp_path / "other")
    install_hooks(repo, "claude")
    repo.commit()
    repo.run_git("worktree", "add", "-q", "--detach", other)
    install.apply_edits(other, install.plan_removal(other))
    assert not install.is_installed(other, "claude") and install.plan_installation(repo.root, ["claude"]) == []
    remove_hooks(repo)
    assert not (repo.path / ".git/sayso-hook").exists()


def test_removing_one_host_keeps_the_launcher_for_the_others(make_repo):
    repo = make_repo()
    install_hooks(repo, "claude", "codex")
    remove_hooks(repo, "claude")
    assert not (repo.path / ".claude").exists() and (repo.path / ".git/sayso-hook").exists()


def test_the_change_is_shown_before_it_is_made(make_repo):
    repo = make_repo({SETTINGS: '{\n  "theme": "dark"\n}\n'})
    preview = install.format_edits(repo.root, install.plan_installation(repo.root, ["gemini", "codex"]))
    assert (
        f"change {SETTINGS}" in preview and '+    "BeforeTool": [' in preview and "create .codex/hooks.json" in preview
    )
    assert repo.run_git("status", "--porcelain") == ""


def test_hosts_are_found_by_their_files_or_their_programs(make_repo, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: name == "codex")
    assert install.find_hosts_in_use(make_repo({"CLAUDE.md": "", ".github/CODEOWNERS": ""}).root) == ["claude", "codex"]


TEXTS = st.text('{}[]",:/*\\ a\n', max_size=5)
VALUES = st.recursive(
    TEXTS | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner), max_leaves=6
)


@given(st.dictionaries(TEXTS, VALUES, min_size=1), VALUES, st.sampled_from([None, 0, 2, "\t"]))
def test_editing_in_place_agrees_with_editing_the_value(settings, value, indent):
    text = json.dumps(settings, indent=indent)
    added = jsonedit.insert_value(text, (), value, "new")
    assert json.loads(added) == settings | {"new": value}
    assert jsonedit.remove_value(added, ("new",)) == text
    for key in settings:
        assert json.loads(jsonedit.remove_value(text, (key,))) == {k: v for k, v in settings.items() if k != key}
