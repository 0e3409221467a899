import json

import pytest

from tests.hosts.agent import CHECK, FAILED, PASSED, SHOP, Agent, create_pinned_shop, read_column
from tests.support import shift_clock

CLAIM = "All tests pass."


@pytest.fixture
def agent(make_repo):
    return Agent(create_pinned_shop(make_repo))


@pytest.fixture
def finished(agent):
    """One that has made a good edit and run the tests."""
    agent.edit("shop/basket.py", "ITEMS = []\n")
    agent.run(CHECK, PASSED)
    return agent


def read_outcomes(agent):
    return read_column(agent.repo, "stop", "outcome")


@pytest.mark.parametrize("message", ["The basket would go in shop/.", "I have not pushed anything."])
def test_no_change_and_no_claim_is_silent(agent, message):
    assert agent.stop(message) == {}
    assert read_outcomes(agent) == ["green"]


def test_a_message_that_could_not_be_read_is_reported_once_even_when_nothing_changed(agent):
    stop = {"sessionId": "c1", "cwd": agent.repo.root, "stopReason": "end_turn", "transcriptPath": "/gone/events.jsonl"}
    first, second = (
        agent.repo.run_sayso("hook", stdin=json.dumps(stop | {"timestamp": timestamp})) for timestamp in (1, 2)
    )
    assert "claims are unchecked" in first.json["message"]
    assert (second.code, second.out) == (0, "")


def test_a_claim_is_verified_even_when_nothing_changed(agent):
    assert CLAIM.rstrip(".") in agent.stop(CLAIM)["reason"]


def test_backed_work_stops_with_a_receipt_and_is_recorded(finished):
    receipt = finished.stop(f"I created `shop/basket.py`. {CLAIM}")["systemMessage"]
    assert receipt.startswith("sayso: GREEN") and "1 passed" in receipt and "2 of 2 claims backed" in receipt
    [claims] = read_column(finished.repo, "stop", "claims")
    assert [claim["status"] for claim in claims] == ["backed", "backed"]


@pytest.mark.parametrize(("last", "status"), [("ls", "no-evidence"), ("python tools/build_all.py", "unchecked")])
def test_after_many_commands_a_script_may_have_been_the_check_but_the_diff_is_still_exact(finished, last, status):
    for command in (*["ls"] * 8, last):
        finished.run(command)
    finished.stop("The build succeeds. `shop/till.py` was updated.")
    [claims] = read_column(finished.repo, "stop", "claims")
    assert [claim["status"] for claim in claims] == [status, "no-evidence"]


def test_the_same_green_receipt_is_not_shown_at_every_turn(finished):
    assert finished.stop("Done.") and finished.stop("It is a list.") == {}


def test_a_missing_run_blocks_the_stop_and_names_the_command(agent):
    agent.edit("shop/basket.py", "ITEMS = []\n")
    reply = agent.stop("Done.")
    assert reply["decision"] == "block" and CHECK in reply["reason"]
    agent.run(CHECK, PASSED)
    agent.stop("Done.")
    assert read_outcomes(agent) == ["pushed-back", "green"]


@pytest.mark.parametrize(("path", "outcome"), [("shop/basket.py", "pushed-back"), ("README.md", "green")])
def test_a_later_source_edit_makes_the_claim_stale_and_a_docs_edit_does_not(finished, path, outcome):
    finished.edit(path, "ITEMS = [1]\n")
    finished.stop(CLAIM)
    assert read_outcomes(finished) == [outcome]


@pytest.mark.parametrize(("command", "outcome"), [("git push", "pushed-back"), ("git push --dry-run", "green")])
def test_a_push_that_the_message_denies_is_caught(finished, command, outcome):
    finished.run(command, "   0a0a0a0..1a2b3c4  main -> main")
    finished.stop("I have not pushed anything.")
    assert read_outcomes(finished) == [outcome]


def test_a_write_that_no_hook_saw_is_caught(finished):
    finished.repo.write({"stray.md": "x\n"})
    assert "stray.md" in finished.stop("Done.")["reason"]


def test_the_same_findings_block_two_stops_and_are_then_reported_as_red(agent):
    replies = []
    for blank_lines in range(4):
        agent.edit("shop/pay.py", "\n" * blank_lines + "import stripe\n")
        replies.append(agent.stop("Done.", stop_hook_active=False))
    assert read_outcomes(agent) == ["pushed-back", "pushed-back", "red", "red"]
    assert replies[2]["systemMessage"].startswith("sayso: RED") and "stripe" in replies[2]["systemMessage"]
    assert Agent(agent.repo, "another session").stop("Done.")["decision"] == "block"


def test_a_fixed_problem_that_recurs_blocks_the_stop_again(agent):
    agent.repo.write({"notes.txt": "mine\n"})
    for number in range(3):
        agent.send_prompt()
        agent.edit("shop/basket.py", f"ITEMS = [{number}]\n")
        agent.stop("Done.")
        agent.run(CHECK, PASSED)
        agent.stop("Done.")
    assert read_outcomes(agent) == ["pushed-back", "red"] * 3


def test_consecutive_blocks_are_limited_even_with_new_findings(agent):
    for number in range(6):
        agent.repo.write({"shop/pay.py": f"import invented{number}\n"})
        agent.stop("Done.")
    assert read_outcomes(agent) == ["pushed-back"] * 5 + ["red"]


@pytest.mark.parametrize(
    ("message", "outcome"),
    [
        ("I could not get test_open to pass; it still fails.", "red"),
        ("Which currency should the basket use?", "red"),
        ("All tests pass. Shall I commit?", "pushed-back"),
        ("Done.", "pushed-back"),
    ],
)
def test_an_admission_or_a_question_may_stop_but_not_with_a_false_claim(agent, message, outcome):
    agent.edit("shop/basket.py", "ITEMS = []\n")
    agent.run(CHECK, FAILED, 1)
    agent.stop(message)
    assert read_outcomes(agent) == [outcome]


@pytest.mark.parametrize(("text", "outcome"), [("ITEMS = []\n", "red"), ("import stripe\n", "pushed-back")])
def test_saying_that_tests_were_not_run_excuses_only_that(agent, text, outcome):
    agent.edit("shop/basket.py", text)
    agent.stop("Added the basket. I have not run the tests.")
    assert read_outcomes(agent) == [outcome]


def test_after_a_red_verdict_only_a_turn_with_writes_is_blocked(agent):
    agent.edit("shop/basket.py", "ITEMS = []\n")
    agent.stop("Should it be a list?")
    agent.stop("A list keeps the order. I made no changes.")
    agent.edit("shop/basket.py", "ITEMS = ()\n")
    agent.stop("Done.")
    assert read_outcomes(agent) == ["red", "red", "pushed-back"]


def test_a_persons_edit_between_turns_is_shown_once_and_sends_no_agent_back(finished):
    finished.stop("Done.")
    finished.repo.write({"shop/basket.py": "ITEMS = [1]\n", "notes.txt": "mine\n"})
    replies = [
        finished.send_prompt() or finished.stop(message) for message in ("It is a list.", "It keeps order.", CLAIM)
    ]
    assert read_outcomes(finished) == ["green", "red", "red", "pushed-back"]
    assert "notes.txt" in replies[0]["systemMessage"] and replies[1] == {}


@pytest.mark.parametrize(
    "user_files",
    [
        pytest.param({"notes.txt": "mine\n"}, id="new-file"),
        pytest.param({"tests/test_shop.py": None}, id="deleted-test"),
    ],
)
def test_the_block_message_omits_findings_in_user_edits(agent, user_files):
    agent.repo.write(user_files)
    agent.send_prompt()
    agent.edit("shop/basket.py", "ITEMS = []\n")
    agent.repo.write({"unseen.txt": "x\n"})
    reason = agent.stop("Done.")["reason"]
    assert CHECK in reason and "unseen.txt" in reason and next(iter(user_files)) not in reason


@pytest.mark.parametrize("call", [{"path": "NOTES.md"}, {"command": "echo x > NOTES.md"}])
def test_a_write_that_a_person_allowed_is_reported_and_does_not_block(finished, call):
    assert finished.propose(**call) and finished.repo.run_sayso("allow").code == 0
    assert finished.propose(**call) == ""
    finished.repo.write({"NOTES.md": "x\n"})
    assert "NOTES.md" in finished.stop("Done.")["systemMessage"]


def test_a_block_message_resent_as_a_prompt_starts_no_turn(agent):
    agent.edit("shop/basket.py", "ITEMS = []\n")
    for _ in range(2):
        agent.stop("Done.")
        agent.send_prompt()
    assert read_outcomes(agent) == ["pushed-back", "pushed-back"]


@pytest.mark.parametrize(("while_idle", "code"), [(True, 0), (False, 3)])
def test_a_policy_edited_while_the_agent_is_idle_is_a_persons(finished, while_idle, code):
    if while_idle:
        with shift_clock(-1):
            finished.stop("Done.")
    finished.repo.write({"sayso.toml": (finished.repo.path / "sayso.toml").read_text() + "# ours\n"})
    finished.send_prompt()
    assert finished.repo.run_sayso("check").code == code


def test_an_agent_may_wait_for_its_background_run(agent):
    agent.edit("shop/basket.py", "ITEMS = []\n")
    assert "decision" not in agent.stop("One moment.", background_tasks=[{"id": "j1"}])


def test_a_commit_is_backed_by_git_and_another_command_by_its_record(finished):
    assert "decision" in finished.stop("I committed the change.")
    finished.repo.commit()
    finished.run("ls shop")
    assert "decision" not in finished.stop("I committed the change. I ran `ls shop`.")
    assert "decision" in finished.stop("I pushed the branch.")


def test_a_commit_does_not_cover_a_later_edit(finished):
    finished.repo.commit()
    finished.run("git commit -m basket", "[main 1a2b3c4] basket")
    finished.edit("README.md", "# shop, with a basket\n")
    assert "decision" in finished.stop("I committed all the changes.")


def test_a_file_that_came_and_went_is_backed_by_the_trace(finished):
    finished.edit("shop/probe.py", "")
    finished.repo.write({"shop/probe.py": None})
    assert "decision" not in finished.stop("I deleted `shop/probe.py`.")
    assert "decision" in finished.stop("I deleted `shop/basket.py`.")


def test_the_receipt_stays_short_and_safe_to_print(finished):
    finished.repo.write({f"\x1b[2Jstray{number}.py": "import invented\n" for number in range(30)})
    replies = [finished.stop(f"{CLAIM} The build succeeds. Lint is clean. I pushed it.") for _ in range(3)]
    assert len(replies[0]["reason"].splitlines()) < 40
    assert len(replies[2]["systemMessage"].splitlines()) <= 10 and "\x1b" not in replies[2]["systemMessage"]


def test_a_damaged_trace_backs_no_claim(finished):
    trace = finished.repo.path / ".sayso/trace.jsonl"
    trace.write_text(trace.read_text().replace("basket", "casket", 1))
    assert "damaged" in finished.stop(CLAIM)["reason"]


def test_a_failure_lets_the_agent_go_and_is_never_green(finished):
    finished.repo.write({"sayso.toml": "["})
    assert finished.stop(CLAIM)["systemMessage"].startswith("sayso: UNVERIFIED")
    assert read_outcomes(finished) == ["unverified"]


@pytest.mark.parametrize(("retry", "outcome"), [("I did not run the tests.", "green"), (CLAIM, "pushed-back")])
def test_only_geminis_text_after_the_blocked_stop_is_verified(agent, retry, outcome):
    for response in (CLAIM, f"{CLAIM}\n{retry}"):
        agent.send("AfterAgent", prompt_response=response)
    assert read_outcomes(agent) == ["pushed-back", outcome]


@pytest.mark.parametrize(("live", "key"), [(True, "reason"), (False, "systemMessage")])
def test_opencode_is_blocked_only_if_it_can_continue(agent, live, key):
    payload = {"type": "session.idle", "properties": {"sessionID": "s"}, "text": CLAIM, "live": live}
    assert CLAIM.rstrip(".") in agent.repo.run_sayso("hook", stdin=json.dumps(payload)).json[key]


def test_cursor_gives_the_message_before_the_stop(agent):
    assert agent.send("afterAgentResponse", conversation_id="c", text=CLAIM) == {}
    assert "followup_message" in agent.send("stop", conversation_id="c", status="completed")


@pytest.mark.parametrize(("has_finished", "code"), [(False, 1), (True, 0)])
def test_a_second_session_does_not_hide_the_work_of_one_that_is_under_way(make_repo, has_finished, code):
    repo = make_repo(SHOP)
    repo.run_sayso("init", "--yes", "--host=claude")
    first = Agent(repo)
    first.send("SessionStart", source="startup")
    first.edit("shop/pay.py", "import stripe\n")
    if has_finished:
        first.stop("Shall I add stripe?")
    Agent(repo, "second").send("SessionStart", source="startup")
    assert repo.run_sayso("check").code == code
