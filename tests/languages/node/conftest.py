import pytest

from sayso.model.pin import Pin
from sayso.services.gate import check_change
from sayso.tree.change import Change, pair_files
from sayso.tree.views import Blob, Overlay, WorkTree


@pytest.fixture
def make_gate(make_repo):
    """`make_gate(files)(edits)` returns the verdict. The edits are not written, so one repo serves many."""

    def create_gate(files):
        root = make_repo(files).root

        def run_gate(edits):
            before = WorkTree(root)
            blobs = {path: None if text is None else Blob(text.encode()) for path, text in edits.items()}
            after = Overlay(before, blobs)
            return check_change(Change(before, after, pair_files(before, after, edits)), Pin())

        return run_gate

    return create_gate


@pytest.fixture
def make_stop_lister(make_gate):
    """`make_stop_lister(files)(edits)` returns each stopping finding as `rule subject`."""

    def create_lister(files):
        run_gate = make_gate(files)
        return lambda edits: [f"{finding.rule} {finding.subject}" for finding in run_gate(edits).stops]

    return create_lister
