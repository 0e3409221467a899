import pytest


@pytest.fixture
def get_stop_subjects(make_repo):
    """Return a function that applies `edits` over `files` and returns the subjects for which the gate stops."""

    def get_subjects(files, edits):
        repo = make_repo(files)
        return sorted({subject for _, subject in repo.run_gate(edits).stops})

    return get_subjects
