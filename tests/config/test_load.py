import json

import pytest

from sayso.config.load import load_pin, load_pin_from_tree
from sayso.errors import SaysoError
from sayso.tree.views import CommitTree

POLICY = """\
write_roots = ["."]
allow = ["git commit"]
unknown = "record"

[[project]]
stack = "go"
allow = ["go"]
checks = [{ command = "go test ./...", world = "checks/world.json" }]

[[project]]
path = "ui/"
stack = "node"
manager = "yarn"
checks = ["yarn test"]
"""
SHARED = "assumption_ledger.json"


def format_ledger(**fields):
    return json.dumps({"status": "pinned", **fields}, indent=2)


def get_grants(pin):
    return {project.path: project.allow for project in pin.projects} | {"everywhere": pin.allow}


def test_the_policy_alone_is_a_pin_and_its_checks_are_granted(make_repo):
    pin = load_pin(make_repo({"sayso.toml": POLICY}).root)
    assert (pin.pinned, pin.stacks, pin.protected) == (True, ("go", "node"), ("checks/world.json",))
    assert [(check.command, check.directory) for check in pin.checks] == [("go test ./...", "."), ("yarn test", "ui")]
    assert get_grants(pin) == {".": ("go",), "ui": ("yarn test",), "everywhere": ("git commit", "go test ./...")}


def test_a_deleted_line_takes_its_grant_away(make_repo):
    pin = load_pin(make_repo({"sayso.toml": "# nothing\n"}).root)
    assert (pin.pinned, pin.write_roots, pin.allow, pin.unknown) == (True, (), (), "ask")


def test_listed_prefixes_replace_the_grants_and_make_the_rest_ask(make_repo):
    task = format_ledger(stack="Golang", write_roots=["./cmd/**"], allowed_command_prefixes=["gofmt"])
    pin = load_pin(make_repo({"sayso.toml": POLICY, SHARED: task}).root)
    assert (pin.stacks, pin.write_roots, pin.unknown) == (("go",), ("cmd",), "ask")
    assert get_grants(pin) == {".": (), "everywhere": ("gofmt", "go test ./...")}


@pytest.mark.parametrize(("prefixes", "manager"), [(["pytest"], "poetry"), (["uv sync"], "uv")])
def test_a_ledgers_manager_comes_from_its_grants_and_then_the_lockfile(make_repo, prefixes, manager):
    repo = make_repo({"poetry.lock": "", SHARED: format_ledger(stack="python", allowed_command_prefixes=prefixes)})
    assert [project.manager for project in load_pin(repo.root).projects] == [manager]


def test_scans_output_is_a_pin_once_edited(make_repo):
    repo = make_repo(
        {"go.mod": "", "main.go": "", "ui/package.json": "{}", "ui/yarn.lock": "", "ui/a.js": "", SHARED: ""}
    )
    scanned = repo.run_sayso("scan", "--json").json
    repo.write({SHARED: json.dumps(scanned)})
    assert not load_pin(repo.root).pinned
    repo.write({SHARED: json.dumps({**scanned, "status": "pinned", "stack": "node"})})
    assert get_grants(load_pin(repo.root))["ui"] == ("yarn", "node")
    assert load_pin(repo.root).stacks == ("node",)


def test_a_commits_pin_ignores_everything_local(make_repo):
    repo = make_repo({"sayso.toml": POLICY})
    repo.run_sayso("pin", "--write-root", "cmd")
    repo.run_sayso("accept", "import", "yaml", "--reason", "local")
    repo.write({"sayso.toml": ""})
    pin = load_pin_from_tree(CommitTree(repo.root, "HEAD"))
    assert (pin.write_roots, pin.accepted) == ((".",), ())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "latin-1"])
def test_encodings_and_line_ends_make_no_difference(make_repo, encoding):
    files = {"sayso.toml": 'protected = ["café"]\n' + POLICY, SHARED: '{\n"status": "pinned",\n"task": "café"}'}
    pin = load_pin(make_repo({name: text.replace("\n", "\r\n").encode(encoding) for name, text in files.items()}).root)
    assert (pin.protected[0], pin.task, pin.stacks) == ("café", "café", ("go", "node"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("sayso.toml", "write_root = []", "sayso.toml:1: write_root: unknown key; did you mean `write_roots`?"),
        (
            "sayso.toml",
            POLICY.replace('checks = ["y', 'cheks = ["y'),
            ":14: project[2].cheks: unknown key; did you mean `checks`?",
        ),
        ("sayso.toml", POLICY + "budget = 3\n", "goes above the first [[table]]"),
        (
            "sayso.toml",
            POLICY.replace('"node"', '"nod"'),
            ":12: project[2].stack: `nod` is not a stack; did you mean `node`?",
        ),
        ("sayso.toml", POLICY.replace('"yarn"', '"yran"'), "did you mean `yarn`?"),
        ("sayso.toml", '\nallow = "go"', ':2: allow: expected a list, such as ["go"]'),
        ("sayso.toml", '[project]\nstack = "go"', "each headed [[project]]"),
        ("sayso.toml", "budget = true", "expected a whole number"),
        ("sayso.toml", 'auto_apply = "false"', "expected true or false"),
        ("sayso.toml", 'write_roots = ["../x"]', "is not inside the repo"),
        ("sayso.toml", 'write_roots = ["src/*.py"]', "is a pattern"),
        ("sayso.toml", 'allow = ["cd ui && yarn"]', "contains `&&`"),
        ("sayso.toml", '[[accept]]\nrule = "import"', ":1: accept[1]: needs `reason`"),
        ("sayso.toml", "format = 2\nnovel = 1", "format 2 is newer than this sayso"),
        ("sayso.toml", "allow = [", "not valid TOML"),
        ("sayso.toml", "allow = " + "[" * 5000, "nested too deeply"),
        (
            SHARED,
            format_ledger(allowed_commands=[]),
            ":3: allowed_commands: unknown key; did you mean `allowed_command_prefixes`?",
        ),
        (SHARED, '{"status": "pined"}', "did you mean `pinned`?"),
        (SHARED, '{"status": "pinned", "status": "unpinned"}', "given twice"),
        (SHARED, '{"status": "pinned",}', "no comma before a closing bracket"),
        (SHARED, format_ledger(write_roots=None), "write_roots: expected a list, found null"),
        (SHARED, "```json\n{}\n```", "Markdown fence"),
        (SHARED, "[]", "expected a table"),
        (SHARED, "", "is empty"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_refused_with_its_location_and_the_fix(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(SaysoError) as error:
        load_pin(str(tmp_path))
    assert message in str(error.value)


def test_a_broken_link_is_not_treated_as_a_missing_policy(tmp_path):
    (tmp_path / "sayso.toml").symlink_to("gone")
    with pytest.raises(SaysoError, match="broken link"):
        load_pin(str(tmp_path))
