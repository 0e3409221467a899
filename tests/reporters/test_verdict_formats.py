import json
import os
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import jsonschema
import pytest
from markdown_it import MarkdownIt

from sayso.cli.verdicts import FORMATS
from sayso.model.evidence import Claim, Run
from sayso.model.verdict import FileChange, Finding, Grounded, Unchecked, Verdict
from sayso.reporters import github, junit, markdown, packet, sarif, text
from tests.projects import APP, format_policy

SECRET = "gh" + "p_" + "Z9y8X7w6" * 5
HOSTILE = (
    f"\x1b[2J\x07\u202e\r\n::error::forged\n##[error]x `<b>` <img src=x> "
    f"[a](http://x.invalid) | **b** @team {SECRET} \udcff"
)
EVERYWHERE = Verdict(
    findings=(Finding("import", "D", HOSTILE, 3, HOSTILE, HOSTILE, (HOSTILE,), (HOSTILE,), HOSTILE, HOSTILE, HOSTILE),),
    unchecked=(Unchecked(HOSTILE, HOSTILE, HOSTILE),),
    files=(FileChange(None, HOSTILE),),
    grounded=(Grounded("env", HOSTILE, HOSTILE, HOSTILE),),
    tests_touched=(HOSTILE,),
    runs=(Run(HOSTILE, HOSTILE, ("test",), "fail", "host"),),
    claims=(Claim("test", HOSTILE, "stale", HOSTILE),),
    task=HOSTILE,
    baseline=HOSTILE,
)
CHANGES = {
    0: {"app/new.py": "import flask\n"},
    1: {"app/new.py": "import redis\n"},
    3: {"app/new.py": "import os\n\nKEY = os.environ['NEW_KEY']\n"},
}


@pytest.mark.parametrize(
    "render",
    [
        pytest.param(text.render, id="text"),
        pytest.param(packet.format_replay_packet, id="packet"),
        pytest.param(markdown.render, id="markdown"),
        pytest.param(github.render, id="github"),
        pytest.param(junit.render, id="junit"),
        pytest.param(sarif.render, id="sarif"),
    ],
)
def test_no_format_carries_a_secret_or_an_escape_sequence(render):
    output = render(EVERYWHERE)
    assert "forged" in output
    assert not re.search(f"[\x1b\x07\r\u202e\udcff]|{SECRET}", output)


def test_outside_text_makes_no_markup_in_markdown():
    tags = set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    html = MarkdownIt("commonmark").enable("table").render(markdown.render(EVERYWHERE))
    parser.feed(html)
    assert tags <= {"h2", "h3", "p", "strong", "table", "thead", "tbody", "tr", "th", "td", "details", "summary"}
    assert (html.count("<strong>"), "@team" in html, "http://" in html) == (1, False, False)


def test_outside_text_makes_no_workflow_command():
    lines = github.render(EVERYWHERE).split("\n")
    assert [line.split(" ")[0] for line in lines] == ["::error", "::notice", "sayso:"]
    assert "##[" not in "".join(lines)


def test_junit_is_well_formed_and_counts_stops_and_unchecked():
    suite = ElementTree.fromstring(junit.render(EVERYWHERE))[0]
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["2", "1", "1"]


def test_sarif_fingerprints_survive_a_move_down_the_file(make_repo):
    repo = make_repo(APP)

    def get_sarif_result(code):
        patch = repo.create_patch({"app/new é.py": code})
        return json.loads(repo.run_sayso("gate", "--format", "sarif", stdin=patch).out)["runs"][0]["results"][0]

    first, moved, other = (
        get_sarif_result("import redis\n"),
        get_sarif_result("\n\nimport redis\n"),
        get_sarif_result("import celery\n"),
    )
    assert first["partialFingerprints"] == moved["partialFingerprints"] != other["partialFingerprints"]
    location = moved["locations"][0]["physicalLocation"]
    assert (location["artifactLocation"]["uri"], location["region"]) == ("app/new%20%C3%A9.py", {"startLine": 3})


@pytest.mark.parametrize("status", CHANGES)
def test_the_exit_status_is_the_same_in_every_format(make_repo, status):
    repo = make_repo(APP)
    repo.write(CHANGES[status])
    assert {repo.run_sayso("check", "--format", name).code for name in FORMATS} == {status}


def test_json_fits_its_published_schema_on_errors_too(make_repo):
    repo = make_repo({**APP, "sayso.toml": format_policy(checks=["python -m pytest -q"])})
    schema = repo.run_sayso("schema", "verdict").json
    repo.write(CHANGES[1])
    documents = [
        repo.run_sayso("check", "--json", *more).json for more in (["--run"], ["--base", "nowhere"], ["--nonsense"])
    ]
    for document in documents:
        jsonschema.validate(document, schema)
    assert set(documents[0]) == set(schema["anyOf"][0]["properties"])
    assert documents[0]["runs"]


def test_the_receipt_lists_what_a_reviewer_needs(make_repo, tmp_path):
    repo = make_repo({**APP, "sayso.toml": format_policy(["."], checks=["python -m pytest -q"])})
    repo.run_sayso("pin", "--task", "serve a port")
    repo.write(
        {
            "requirements.txt": APP["requirements.txt"] + "redis\n",
            "app/new.py": "import os\n\n\ndef port():\n    return os.environ['PORT']\n",
            "tests/test_new.py": "from app.new import port\n\n\ndef test_port():\n    assert callable(port)\n",
        }
    )
    assert repo.run_sayso("check", "--run", "--save", f"markdown={tmp_path}/receipt.md").code == 0
    receipt = (tmp_path / "receipt.md").read_text()
    expected = ["GREEN", "serve a port", "| app/new.py | added |", "3 passed", "| PORT |", "| redis |", "test&#95;port"]
    assert [part for part in expected if part not in receipt] == []


def test_text_leads_with_the_verdict_and_shows_the_line(make_repo):
    repo = make_repo(APP)
    repo.write(CHANGES[1])
    lines = repo.run_sayso("check").out.splitlines()
    assert lines[0].startswith("RED  leaf D, Fabricated: 1 finding in 1 file")
    assert lines[2:4] == ["app/new.py:1  D import", "  | import redis"]


def test_a_pipe_is_written_to_and_not_replaced(make_repo, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    read_descriptor = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert make_repo(APP).run_sayso("check", "--save", f"json={tmp_path}/pipe").code == 0
    assert json.loads(os.read(read_descriptor, 2**16))["ok"]
    os.close(read_descriptor)
