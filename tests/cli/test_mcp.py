import asyncio
import os
import sys

from mcp import Client, StdioServerParameters

from tests.projects import APP, LIMITS, format_policy


def call_tools(repo, calls):
    """Return the tool list and the result of each of `calls`, from a real server over stdio."""

    async def talk():
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "sayso", "mcp"], cwd=repo.path / "app", env=dict(os.environ)
        )
        async with Client(server) as client:
            tools = [tool.name for tool in (await client.list_tools()).tools]
            return tools, [await client.call_tool(name, arguments) for name, arguments in calls]

    return asyncio.run(talk())


def test_the_sdks_client_can_evaluate_and_propose_but_not_pin_or_run(make_repo):
    repo = make_repo({**APP, "sayso.toml": format_policy(checks=["python -m pytest -q"])})
    patch = repo.create_patch({"app/x.py": "import redis\n"})
    repo.write({"app/limits.py": LIMITS + "LIMIT = 3\n"})
    tools, results = call_tools(
        repo,
        [
            ("propose_pin", {"task": "go wide", "write_roots": ["."]}),
            ("status", {}),
            ("judge_command", {"command": "npm install"}),
            ("judge_command", {"command": "touch x", "folder": "app"}),
            ("gate_patch", {"patch": patch}),
            ("check", {}),
            ("gate_patch", {"patch": "not a diff"}),
        ],
    )
    assert tools == ["status", "judge_command", "gate_patch", "check", "propose_pin"]
    _, status, foreign, inside, gated, checked = (result.structured_content for result in results[:-1])
    assert (status["status"], "tests" in str(status["pin"]), "go wide" in str(status)) == ("pinned", True, False)
    assert (foreign["decision"], inside["decision"], gated["leaf"]) == ("deny", "allow", "D")
    assert ([finding["rule"] for finding in checked["findings"]], checked["runs"]) == (["evidence-missing"], [])
    assert results[-1].is_error
    assert "holds no diff" in results[-1].content[0].text

    assert repo.run_sayso("pin", "--accept-proposal").code == 0
    assert repo.run_sayso("status", "--json").json["pin"]["task"] == "go wide"
