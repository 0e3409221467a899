"""No secret, private file or CI command gets out through the state directory or any output."""

import io
import os
import re
import stat
import sys
from xml.etree import ElementTree

import pytest

from sayso.cli.output import EscapingStream
from sayso.cli.verdicts import FORMATS
from sayso.redact import MASK, redact
from sayso.runner.output import Scrubber
from sayso.state import write_atomically
from sayso.tree.secrets import load_secrets
from tests.hosts.agent import CHECK, PASSED, SHOP, Agent, read_column

SECRET = "madeupvalue"
CI_COMMAND = re.compile(r"(?m)^\s*::error::forged|##\[|##vso\[|\x1b")


def start_session(make_repo, files, check=CHECK):
    repo = make_repo(SHOP | {".gitignore": ".env\n"})
    repo.write(files)
    assert repo.run_sayso("init", "--yes", "--host=claude").code == 0
    assert repo.run_sayso("pin", "--task=add a basket", "--write-root=.", "--check", check).code == 0
    agent = Agent(repo)
    agent.send("SessionStart", source="startup")
    return repo, agent


def get_mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


@pytest.fixture
def default_umask():
    previous = os.umask(0o022)
    yield
    os.umask(previous)


@pytest.mark.parametrize(
    ("path", "content", "value"),
    [
        pytest.param(".env", "DB_PASSWORD={}\n", SECRET, id="dotenv"),
        pytest.param(".env", '\ufeffexport SALT="{}" # note\r\n', SECRET, id="bom-crlf-export"),
        pytest.param("apps/web/.env.local", "STRIPE={}\n", "made4up7value", id="nested-dotenv"),
        pytest.param(".env", "DATABASE_URL=postgres://ann:{}@localhost/shop\n", SECRET, id="url"),
        pytest.param(".env", "DB=Server=db;Password={};\n", SECRET, id="connection-string"),
        pytest.param(".env", "DB_URL=jdbc:mysql://db/shop?password={}\n", SECRET, id="jdbc-query"),
        pytest.param(".env", "API_USER={}\n", "q7Zr4kLw9XpT2vNb8HsD", id="high-entropy"),
        pytest.param(".netrc", "machine example.test\nlogin ann\npassword {}\n", SECRET, id="netrc"),
        pytest.param(".pgpass", "localhost:5432:shop:ann:{}\n", SECRET, id="pgpass"),
    ],
)
def test_a_value_from_a_secret_file_is_masked_anywhere(tmp_path, path, content, value):
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_text(content.format(value))
    load_secrets(str(tmp_path))
    assert redact(f"got {value} from localhost") == f"got {MASK} from localhost"


@pytest.mark.parametrize(
    "line",
    ["DEBUG=true", "PORT=3000", "NODE_ENV=development", "QUEUE=payments", "REGION=us-east-1", "TOKEN_TTL=3600000",
     "DB_PASSWORD=postgres", "API_URL=http://localhost:3000/api", "API_KEY=placeholder", "DB_PASSWORD=storefront"],
)  # fmt: skip
def test_an_ordinary_or_example_value_is_not_masked(tmp_path, line):
    (tmp_path / ".env").write_text(line)
    (tmp_path / ".env.example").write_text("API_KEY=placeholder\n")
    (tmp_path / "storefront").mkdir()
    load_secrets(str(tmp_path))
    text = f"got {line.partition('=')[2]} here"
    assert redact(text) == text


def test_an_env_file_that_is_a_fifo_does_not_block(tmp_path):
    os.mkfifo(tmp_path / ".env")
    load_secrets(str(tmp_path))
    assert redact(SECRET) == SECRET


@pytest.mark.parametrize("path", [".env", "apps/api/.env"])
def test_an_env_value_reaches_neither_the_state_nor_a_report(make_repo, tmp_path, path):
    repo, agent = start_session(make_repo, {path: f"DB_PASSWORD={SECRET}\n"})
    agent.edit("shop/basket.py", f"NAME = '{SECRET}'\n")
    agent.propose(f"python3 cli.py login {SECRET}")
    agent.run(CHECK, PASSED)
    outputs = [str(agent.stop(f"All tests pass with {SECRET}."))]
    outputs += [repo.run_sayso("check", "--format", name).out for name in FORMATS]
    outputs += [repo.run_sayso("run", "--", "echo", SECRET).out, repo.run_sayso("report").out]
    repo.run_sayso("report", "--html", str(tmp_path / "page.html"))
    files = [tmp_path / "page.html", *(file for file in (repo.path / ".sayso").rglob("*") if file.is_file())]
    assert f"python3 cli.py login {MASK}" in read_column(repo, "call", "command")
    assert [output for output in outputs if SECRET in output] == []
    assert [file for file in files if SECRET.encode() in file.read_bytes()] == []


def test_run_output_keeps_an_ordinary_value_and_masks_an_unknown_one(tmp_path):
    (tmp_path / ".env").write_text("NODE_ENV=development\nDB=correct-horse\nDB_URL=postgres://ann:hunter2@db/shop\n")
    scrubbed = Scrubber(str(tmp_path), [".env"]).scrub("development correct-horse hunter2")
    assert scrubbed == f"development {MASK} {MASK}"


@pytest.mark.parametrize("check", [f"{CHECK} -k {SECRET}", f"make verify LOGIN={SECRET}"])
def test_a_check_that_contains_a_secret_is_credited(make_repo, check):
    repo, agent = start_session(
        make_repo, {".env": f"DB_PASSWORD={SECRET}\n", "Makefile": "verify:\n\tpytest\n"}, check
    )
    agent.edit("shop/basket.py", "ITEMS = []\n")
    assert repo.run_sayso("check").code == 1
    agent.run(check, PASSED)
    assert repo.run_sayso("check").code == 0
    assert SECRET not in repo.run_sayso("status").out + repo.run_sayso("status", "--json").out


def test_a_claim_that_quotes_a_command_with_a_secret_is_backed(make_repo):
    repo, agent = start_session(make_repo, {".env": f"DB_PASSWORD={SECRET}\n", "cli.py": ""})
    agent.run(f"python3 cli.py login {SECRET}")
    agent.stop(f"I ran `python3 cli.py login {SECRET}`.")
    assert [claim["status"] for claim in read_column(repo, "stop", "claims")[-1]] == ["backed"]


def test_the_html_diff_omits_credential_files(make_repo, tmp_path):
    repo = make_repo(SHOP)
    repo.write({"ops/.pgpass": "db:5432:a:b:pw1\n", ".netrc": "default password pw2\n"})
    repo.write({"a.yml": "pass: pw3x\nb: shown\n"})
    repo.run_sayso("report", "--html", str(tmp_path / "page.html"))
    page = (tmp_path / "page.html").read_text()
    assert "b: shown" in page and not re.search("pw[123]", page)


def test_the_state_and_the_html_report_are_for_the_owner_only(make_repo, tmp_path, default_umask):
    repo, agent = start_session(make_repo, {})
    assert (get_mode(repo.path / ".sayso"), get_mode(repo.path / ".sayso/trace.jsonl")) == (0o700, 0o600)
    (repo.path / ".sayso").chmod(0o755)
    agent.propose("ls")
    repo.run_sayso("report", "--html", str(tmp_path / "page.html"))
    assert (get_mode(repo.path / ".sayso"), get_mode(tmp_path / "page.html")) == (0o700, 0o600)
    assert get_mode(repo.path / "sayso.toml") == 0o644


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode(tmp_path, mode):
    path = tmp_path / "settings.json"
    path.touch()
    path.chmod(mode)
    write_atomically(str(path), b"{}")
    assert get_mode(path) == mode


FORGED_NAMES = ["shop/a\n::error::forged.py", "shop/##[error]forged.py", "shop/##vso[task.complete]\x1b[2J.py"]


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_name_is_no_ci_command(make_repo, tmp_path, name):
    repo = make_repo(SHOP)
    repo.write(dict.fromkeys(FORGED_NAMES, "import nope\n"))
    result = repo.run_sayso("check", "--format", name, "--save", f"{name}={tmp_path}/saved")
    assert result.code == 1 and "forged" in result.out
    assert not CI_COMMAND.search(result.out + result.err + (tmp_path / "saved").read_text())


def test_escaping_keeps_parsed_values_and_own_annotations(make_repo):
    repo = make_repo(SHOP)
    repo.write({FORGED_NAMES[1]: "import nope\n"})
    assert repo.run_sayso("check", "--json").json["findings"][0]["path"] == FORGED_NAMES[1]
    junit = ElementTree.fromstring(repo.run_sayso("check", "--format=junit").out)
    assert junit.find(".//testcase").get("file") == FORGED_NAMES[1]
    assert repo.run_sayso("check", "--format=github").out.startswith("::error file=")


def test_run_output_is_no_ci_command(make_repo):
    script = "import sys\nfor s in sys.stdout, sys.stderr: print('  ::error::forged\\n##vso[a] t.py::test_a', file=s)"
    repo, _ = start_session(make_repo, {"emit.py": script}, f"{sys.executable} emit.py")
    result = repo.run_sayso("run")
    assert "t.py::test_a" in result.out and "t.py::test_a" in result.err
    assert not CI_COMMAND.search(result.out + result.err)


@pytest.mark.parametrize("text", ["::error::forged", "a ##vso[a.b]", "\u00a0" * 40 + "::error::forged", "\x1b[2J"])
def test_a_ci_command_split_between_writes_is_escaped(text):
    for index in range(len(text)):
        stream = EscapingStream(io.StringIO())
        stream.write(text[:index])
        stream.write(text[index:])
        assert not CI_COMMAND.search(stream.getvalue())
