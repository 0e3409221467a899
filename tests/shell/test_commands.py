import pytest

from sayso.shell import ShellError, format_for_display, parse_commands
from sayso.tree.disk import Disk


def list_programs(text, field):
    return " ".join(
        command.argv[0] for command in parse_commands(text) if command.argv[0] in "abc" and getattr(command, field)
    )


@pytest.mark.parametrize(
    ("text", "proven"),
    [
        ("a", "a"),
        ("a && b", "a b"),
        ("a; b", "b"),
        ("a || b", ""),
        ("a || b && c", "c"),
        ("a | b", "b"),
        ("set -o pipefail; a | b", "a b"),
        ("set -e; a; b", "a b"),
        ("set -e; a && b; c", "c"),
        ("set -e; set +e; a; b", "b"),
        ("set -e; (a; b) && c", "b c"),
        ("a || exit 1; b", "a b"),
        ("a || { echo failed; exit 2; }; b", "a b"),
        ("a || exit 0; b", ""),
        ("! a", ""),
        ("a &", ""),
        ("b $(a)", "b"),
        ("if a; then b; fi", ""),
        ("for x in 1; do a; done", ""),
        ("f() { a; b; }; f", "b"),
    ],
)
def test_what_exit_zero_proves(text, proven):
    assert list_programs(text, "proves") == proven


def test_how_commands_are_joined():
    assert list_programs("(a && b) & c", "background") == "a b"
    assert list_programs("a | b; x=$(c)", "captured") == "a c"
    assert list_programs("a | b", "piped") == "b"
    assert list_programs("a || b; [ -f x ] && c", "conditional") == "b c"


@pytest.mark.parametrize(
    ("text", "directories"),
    [
        ("cd x/y && cd .. && a", ["x"]),
        ("(cd x); a", ["."]),
        ("cd x || exit; a", ["x"]),
        ("pushd x; pushd y; popd; a", ["x"]),
        ("test -d x && cd x; a", ["x", "."]),
        ("if b; then cd x; else cd y; fi; a", ["y", "x"]),
        ("cd $x; a", ["…"]),
    ],
)
def test_where_a_command_may_run(text, directories):
    call = next(command for command in parse_commands(text) if command.argv == ["a"])
    assert [format_for_display(directory) for directory in call.directories] == directories


def test_a_cd_to_a_missing_directory_may_fail(tmp_path):
    existing, missing = str(tmp_path), str(tmp_path / "x")
    for operator, directories in [("&&", (missing,)), ("||", (existing,)), (";", (missing, existing))]:
        assert parse_commands(f"cd x {operator} a", existing, Disk())[-1].directories == directories


def test_what_only_running_would_tell_is_unknown():
    last = parse_commands('if b; then x=1; else x=2; fi; y=3; a $x "p/$(date)" $y $((1 + 1))')[-1]
    assert [format_for_display(argument) for argument in last.argv] == ["a", "…", "p/…", "3", "…"]
    assert not last.is_literal


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\nb 'c", "a single quote is not closed on line 2"),
        ('a "b', "a double quote is not closed"),
        ("a `b", "a ` is not closed"),
        ("a ${b", "`}` is missing"),
        ("for x in a; do b", "`done` is missing"),
        ("a | | b", "`|` is unexpected"),
        ("a &&", "a command is missing"),
        ("fi", "`fi` is unexpected"),
        ("a >", "a word is missing"),
    ],
)
def test_a_syntax_error_names_its_cause(text, message):
    with pytest.raises(ShellError) as caught:
        parse_commands(text)
    assert message in str(caught.value)
