import contextlib
import itertools
import os
from unittest import mock

import pytest

from sayso.errors import SaysoError
from sayso.runner.atomic_apply import JOURNAL, apply_atomically, get_file_state, try_lock_apply
from sayso.services.recovery import recover_interrupted_apply
from sayso.tree.base import EXECUTABLE, SYMLINK
from sayso.tree.views import Blob
from tests.faults import MODES, iter_faults

BEFORE = {"edited": "uncommitted", "private": "mine", "gone/file": "1", "swap": "a file", "directory/only": "2"}
PATCH = {
    "edited": Blob(b"patched"),
    "private": Blob(b"run me", EXECUTABLE),
    "gone/file": None,
    "swap": None,
    "swap/inside": Blob(b"3"),
    "directory/only": None,
    "directory": Blob(b"now a file"),
    "new/deep/link": Blob(b"../../edited", SYMLINK),
}


@pytest.fixture
def make_tree(tmp_path):
    numbers = itertools.count()

    def make():
        root = tmp_path / str(next(numbers))
        for name, text in BEFORE.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        (root / "private").chmod(0o600)
        return root

    return make


def get_file_states(root):
    paths = (path for path in root.rglob("*") if ".sayso" not in path.parts)
    return {str(path.relative_to(root)): state for path in paths if (state := get_file_state(str(path)))}


def apply_patch(root):
    with try_lock_apply(str(root)):
        apply_atomically(str(root), PATCH, {path: get_file_state(f"{root}/{path}") for path in PATCH})


def apply_or_fail(root):
    try:
        apply_patch(root)
    except OSError:
        return
    assert (root / "edited").read_text() == "patched"


def test_a_patch_is_applied_in_full_and_keeps_permissions(make_tree):
    root = make_tree()
    apply_patch(root)
    assert sorted(get_file_states(root)) == ["directory", "edited", "new/deep/link", "private", "swap/inside"]
    assert (root / "private").stat().st_mode & 0o777 == 0o700
    assert (root / "new/deep/link").read_text() == "patched" and not (root / "gone").exists()


@pytest.mark.parametrize("mode", MODES)
def test_a_fault_at_any_write_leaves_all_or_nothing(make_tree, mode):
    before, applied = get_file_states(make_tree()), make_tree()
    apply_patch(applied)
    for root in iter_faults(mode, make_tree, apply_or_fail):
        recover_interrupted_apply(str(root))
        assert get_file_states(root) in (before, get_file_states(applied))
        assert not (root / ".sayso/apply").exists()


def create_interrupted_apply(make_tree):
    """As a kill leaves it just before the journal is removed."""
    root, unlink = make_tree(), os.unlink

    def exit_on_journal_removal(path):
        if path.endswith(JOURNAL):
            raise SystemExit
        unlink(path)

    no_rollback = mock.patch("sayso.runner.atomic_apply.roll_back")
    with mock.patch("os.unlink", exit_on_journal_removal), no_rollback, contextlib.suppress(SystemExit):
        apply_patch(root)
    return root


@pytest.mark.parametrize("mode", MODES)
def test_recovery_itself_survives_any_fault(make_tree, mode):
    before = get_file_states(make_tree())

    def recover_or_fail(root):
        try:
            recover_interrupted_apply(str(root))
        except OSError:
            assert (root / JOURNAL).exists()

    for root in iter_faults(mode, lambda: create_interrupted_apply(make_tree), recover_or_fail):
        recover_interrupted_apply(str(root))
        assert get_file_states(root) == before


def test_an_edit_made_after_the_kill_is_kept_and_so_is_the_original(make_tree):
    root = create_interrupted_apply(make_tree)
    (root / "edited").write_text("newer work")
    assert "except in edited" in recover_interrupted_apply(str(root))
    assert ((root / "edited").read_text(), (root / "swap").read_text()) == ("newer work", "a file")
    assert "uncommitted" in [path.read_text() for path in root.glob(".sayso/unapplied-*/*.old")]


def test_a_running_apply_is_not_rolled_back(make_tree):
    root = create_interrupted_apply(make_tree)
    with try_lock_apply(str(root)):
        assert recover_interrupted_apply(str(root)) is None
    assert (root / JOURNAL).exists()


@pytest.mark.parametrize(
    ("text", "expected_message"), [("{", "not valid JSON"), ('{"format": 2}', "format 2 is newer")]
)
def test_an_unreadable_journal_is_refused_and_nothing_is_removed(make_tree, text, expected_message):
    root = create_interrupted_apply(make_tree)
    (root / JOURNAL).write_text(text)
    staged = os.listdir(root / ".sayso/apply")
    with pytest.raises(SaysoError, match=expected_message):
        recover_interrupted_apply(str(root))
    assert os.listdir(root / ".sayso/apply") == staged
