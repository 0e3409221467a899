"""The manual says what the product does."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from sayso.reporters.catalogue import load_rules
from tests.projects import APP

PROJECT = Path(__file__).parents[1]
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]


def test_the_rules_page_is_current():
    page = runpy.run_path(str(PROJECT / "scripts/generate_docs.py"))["format_page"]()
    assert (PROJECT / "docs/rules.md").read_text() == page, "run `make docs`"


def test_every_rule_that_a_finding_or_the_manual_names_can_be_looked_up():
    source = "".join(path.read_text() for path in (PROJECT / "src").rglob("*.py"))
    refusals = re.findall(r"(?m)^\| `([a-z-]+)` \| (?:deny|ask)", (PROJECT / "docs/commands.md").read_text())
    assert refusals
    assert {*re.findall(r'[Ff]inding\(\s*"([a-z-]+)"', source), *refusals} <= load_rules().keys()


def list_anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        assert not anchor or anchor in list_anchors(linked), f"{target}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in (PROJECT / "docs").glob("*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_readmes_examples_print_what_it_shows(make_repo):
    readme = PAGES[0].read_text()
    repo = make_repo(APP)
    repo.write({"app/throttle.py": re.search(r"(?s)```python\n(.*?)```", readme)[1]})
    sessions = "".join(re.findall(r"(?s)```console\n(.*?)```", readme))
    examples = re.findall(r"(?m)^\$ sayso (.*)\n((?:(?!\$ ).*\n)*)", sessions)
    assert len(examples) >= 3
    for command, expected_output in examples:
        output = " ".join(repo.run_sayso(*shlex.split(command)).out.split())
        pattern = ".*".join(re.escape(part.strip()) for part in " ".join(expected_output.split()).split("..."))
        assert re.search(pattern, output), output
