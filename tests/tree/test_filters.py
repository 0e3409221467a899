"""Files whose stored content differs from their content on disk."""

import pytest

from tests.projects import APP, TEST_HEAD

TEST_FILE = "tests/test_limits.py"


def get_unchecked_reasons(repo, *arguments):
    unchecked = repo.run_sayso(*arguments, "--json").json["unchecked"]
    return {item["path"]: item["reason"] for item in unchecked if item["path"] != "."}


@pytest.mark.parametrize("clean_command", ["base64", "gzip -n", "tr a-z b-za", "head -3"])
def test_an_emptied_test_behind_a_clean_filter_is_listed(make_repo, clean_command):
    repo = make_repo()
    repo.run_git("config", "filter.hide.clean", clean_command)
    repo.write({**APP, ".gitattributes": "tests/* filter=hide\n"})
    repo.commit()
    assert get_unchecked_reasons(repo, "check") == {}
    repo.write({TEST_FILE: TEST_HEAD})
    assert "filter `hide`" in get_unchecked_reasons(repo, "check")[TEST_FILE]


def test_a_filter_on_other_files_lists_nothing(make_repo):
    repo = make_repo({**APP, ".gitattributes": "*.bin filter=lfs\n"})
    repo.write({TEST_FILE: APP[TEST_FILE] + "# comment\n"})
    assert get_unchecked_reasons(repo, "check") == {}


def test_a_test_file_whose_earlier_version_does_not_parse_is_listed(make_repo):
    repo = make_repo({**APP, TEST_FILE: APP[TEST_FILE] + "def (\n"})
    repo.write({TEST_FILE: TEST_HEAD})
    assert "earlier version" in get_unchecked_reasons(repo, "check")[TEST_FILE]
