"""The after-tool hook: evidence from runs that a host reports, and advice on edits."""

import pytest

from tests.hosts.agent import CHECK, FAILED, PASSED, Agent, create_pinned_shop, read_column


@pytest.fixture
def agent(make_repo):
    """One that has edited code, and so owes a run."""
    agent = Agent(create_pinned_shop(make_repo))
    assert agent.edit("shop/basket.py", "ITEMS = []\n") == ""
    return agent


def is_green(agent):
    return agent.repo.run_sayso("check").code == 0


@pytest.mark.parametrize(
    ("command", "output", "code", "green"),
    [
        (CHECK, PASSED, 0, True),
        (CHECK, FAILED, 1, False),
        (f"{CHECK} 2>&1 | tail -3", PASSED, 0, True),
        (f"{CHECK} 2>&1 | tail -3", FAILED, 0, False),
        (f"{CHECK} > /dev/null || true", "", 0, False),
        (f"cat > /dev/null <<E\n{'x' * 5000}\nE\n{CHECK}", PASSED, 0, True),
        (f"{CHECK} -k open", PASSED, 0, False),
        (f"echo '{PASSED}'", PASSED, 0, False),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_run_counts_only_if_it_shows_the_whole_check_passing(agent, command, output, code, green):
    assert agent.run(command, output, code) == {}
    assert is_green(agent) == green


def test_a_run_is_recorded_in_its_starting_directory(agent):
    agent.run(f"{CHECK} && cd shop", PASSED, cwd=f"{agent.repo.root}/shop")
    assert is_green(agent)


def test_a_linter_counts_though_it_only_reads(agent):
    agent.run("cat README.md | head", "# shop")
    agent.run("ruff check .", "All checks passed!")
    assert read_column(agent.repo, "run", "kinds") == [["lint"]]


def test_a_new_run_counts_after_the_trace_was_damaged(agent):
    agent.run(CHECK, PASSED)
    trace = agent.repo.path / ".sayso/trace.jsonl"
    trace.write_text(trace.read_text().replace("basket", "casket", 1))
    assert not is_green(agent)
    agent.run(CHECK, PASSED)
    assert is_green(agent)


@pytest.mark.parametrize(("meanwhile", "green"), [(None, True), ("README.md", True), ("shop/basket.py", False)])
def test_a_background_run_counts_at_its_end_unless_code_changed_meanwhile(agent, tmp_path, meanwhile, green):
    (tmp_path / "output").write_text(PASSED)
    notice = (
        f"<task-notification><task-id>j1</task-id><output-file>{tmp_path}/output</output-file>"
        "<status>completed</status><summary>Background command completed (exit code 0)</summary></task-notification>"
    )
    agent.run(CHECK, tool_response={"stdout": "", "backgroundTaskId": "j1"})
    assert not is_green(agent)
    if meanwhile:
        agent.edit(meanwhile, "ITEMS = [1]\n")
    for _ in range(2):
        agent.send("UserPromptSubmit", prompt=notice)
    assert is_green(agent) == green
    assert read_column(agent.repo, "result", "job").count("j1") == 2


def test_an_unresolved_import_is_advised_on_once_and_blocks_nothing(agent):
    assert "shop/pay.py:1" in agent.edit("shop/pay.py", "import stripe\n")
    assert agent.edit("shop/pay.py", "\nimport stripe\n") == ""
    advice = agent.edit("shop/pay.py", "import stripe\nimport redis\n")
    assert "redis" in advice and "stripe" not in advice


def test_a_failure_after_a_call_is_shown_to_the_person(agent):
    agent.propose(CHECK)
    agent.repo.write({".sayso/trace.jsonl": '{"format": 2}\n'})
    reply = agent.send("PostToolUse", **agent.call(CHECK), tool_response={"stdout": PASSED})
    assert "format 2" in reply["systemMessage"]


@pytest.mark.parametrize(
    ("log_text", "is_edited", "green"),
    [
        pytest.param(PASSED, False, True, id="passed"),
        pytest.param(FAILED, False, False, id="failed"),
        pytest.param(PASSED, True, False, id="edited before the log was read"),
    ],
)
def test_a_run_that_printed_to_a_file_counts_once_that_is_shown(agent, log_text, is_edited, green):
    agent.run(f"{CHECK} > shop/test.log 2>&1; echo done", "done")
    assert not is_green(agent)
    if is_edited:
        agent.edit("shop/basket.py", "ITEMS = [1]\n")
    agent.run("tail -5 shop/test.log", log_text)
    assert is_green(agent) == green


def test_the_names_of_failed_tests_are_stored_and_the_output_is_not(agent):
    agent.run(CHECK, f"some private text\nFAILED tests/test_shop.py::test_open - assert 0\n{FAILED}", 1)
    [step] = read_column(agent.repo, "result", "observation")[-1]["steps"]
    assert step["failed_tests"] == ["tests/test_shop.py::test_open"]
    assert "private" not in (agent.repo.path / ".sayso/trace.jsonl").read_text()


@pytest.mark.parametrize(
    "command",
    ["echo k3yb0ardc4t | docker login --password-stdin", "API_TOKEN=k3yb0ardc4t; python3 tool.py $API_TOKEN"],
)
def test_a_secret_is_masked_in_each_step_of_a_command(agent, command):
    agent.send("PostToolUse", **agent.call(command), tool_response={"stdout": ""})
    assert read_column(agent.repo, "result", "observation")[-1]["steps"]
    assert "k3yb0ardc4t" not in (agent.repo.path / ".sayso/trace.jsonl").read_text()
