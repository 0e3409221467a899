"""The parser against two oracles: real bash, with stub programs that log their calls, and tree-sitter."""

import os
import shutil
import subprocess

import pytest

from sayso.shell import parse_commands
from sayso.shell.parser import parse
from sayso.shell.syntax import Node, get_literal_text
from sayso.tree.disk import Disk
from tests.shell.generate import FILES, PROGRAMS, Generator

SEEDS = range(int(os.environ.get("SAYSO_TEST_SEEDS", "150")))
# One write for each call, so that the stages of a pipeline do not interleave.
LOGGER = r"""log() { local IFS=$'\1'; local line="$PWD$IFS$*"; printf '%s\2' "${line//$'\n'/\\n}" >>"$LOG"; }; """
STUBS = LOGGER + "".join(f'{name}() {{ log {name} "$@"; }}; ' for name in PROGRAMS)


def has_recent_bash():
    probe = ["bash", "-c", "((BASH_VERSINFO >= 4))"]
    return bool(shutil.which("bash")) and subprocess.run(probe, check=False).returncode == 0


@pytest.mark.skipif(not has_recent_bash(), reason="bash 4 or newer is not installed")
def test_bash_runs_the_same_commands_and_writes_the_same_files(tmp_path):
    root, log = tmp_path.resolve() / "work", tmp_path / "log"
    for name in FILES:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    for seed in SEEDS:
        text = Generator(seed).generate_script()
        commands = parse_commands(text, str(root), Disk())
        log.write_text("")
        environment = {"PATH": os.environ["PATH"], "LOG": str(log), "LC_ALL": "C"}
        subprocess.run(
            ["bash", "-c", STUBS + text], cwd=root, env=environment, input=b"", capture_output=True, check=False
        )
        executed = {tuple(line.split("\1")) for line in log.read_text(encoding="utf-8").split("\2")[:-1]}
        calls = [command for command in commands if command.argv[:1] and command.argv[0] in PROGRAMS]
        assert {
            (command.directory, *(word.replace("\n", "\\n") for word in command.argv)) for command in calls
        } == executed, text
        written = set(root.rglob("out*"))
        expected = {
            root / command.directory / path for command in commands for path in command.writes if path != "/dev/null"
        }
        assert expected == written, text
        for path in written:
            path.unlink()


def iter_simple_commands(value):
    """Every simple command in a tree, reached or not."""
    if isinstance(value, Node):
        if value.kind == "simple":
            yield value
        yield from iter_simple_commands([value.words, value.children, [item.target for item in value.redirects]])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from iter_simple_commands(item)


def iter_tree_sitter_programs(node):
    if node.type == "command_name":
        yield node.text.decode()
    for child in node.children:
        yield from iter_tree_sitter_programs(child)


def test_tree_sitter_finds_the_same_programs():
    grammar = pytest.importorskip("tree_sitter_bash")
    from tree_sitter import Language, Parser

    parser, compared_count = Parser(Language(grammar.language())), 0
    for seed in SEEDS:
        text = Generator(seed).generate_script()
        tree = parser.parse(text.encode())
        if not tree.root_node.has_error:
            compared_count += 1
            actual = [get_literal_text(word) for node in iter_simple_commands(parse(text)) for word in node.words]
            expected = iter_tree_sitter_programs(tree.root_node)
            assert sorted(name for name in actual if name in PROGRAMS) == sorted(
                n for n in expected if n in PROGRAMS
            ), text
    assert compared_count > len(SEEDS) // 2
