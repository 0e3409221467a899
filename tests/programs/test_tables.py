"""Every pattern does what its example says, and the index agrees with the tables."""

import os
import pkgutil
import subprocess
import sys
from collections import Counter
from importlib import import_module

import pytest

from sayso.programs import tables
from sayso.programs.catalogue import INDEX, find_program, list_programs
from sayso.programs.managers import MANAGERS
from sayso.programs.records import Program
from sayso.programs.tools import LANGUAGE_NAMES, list_tools
from sayso.programs.unwrap import Unwrapper
from sayso.shell import format_for_display

PROGRAMS = [program for program, _ in list_programs()]
PATTERNS = [pattern for program in PROGRAMS for pattern in program.patterns]


@pytest.mark.parametrize("pattern", PATTERNS, ids=lambda pattern: pattern.example)
def test_a_pattern_matches_its_example(pattern):
    example, _, expected_child = pattern.example.partition(" => ")
    command, _, expected_paths = example.partition(" -> ")
    invocations = Unwrapper(None, enter_containers=True).follow_text(command, ".")
    invocation = next(invocation for invocation in invocations if invocation.pattern is pattern)
    paths = [format_for_display(os.path.normpath(path)).removesuffix("/...") for path, _ in invocation.writes]
    assert paths == expected_paths.split()
    children = invocations[invocations.index(invocation) + 1 :][:1]
    assert "".join(format_for_display(" ".join(child.argv)) for child in children) == expected_child


@pytest.mark.parametrize("entry", INDEX, ids=lambda entry: entry[2].split()[0])
def test_the_index_lists_the_names_of_a_table(entry):
    _, get_programs, names = entry
    assert set(names.split()) == {name for program in get_programs() for name in program.names}


def test_the_index_has_every_table_but_basics():
    names = {module.name for module in pkgutil.iter_modules(tables.__path__)} - {"basics"}
    values = [value for name in names for value in vars(import_module(f"{tables.__name__}.{name}")).values()]
    defined = {value for value in values if isinstance(value, tuple) and isinstance(value[0], Program)}
    assert {get_programs() for _, get_programs, _ in INDEX} == defined


def test_every_name_finds_its_program():
    for program in PROGRAMS:
        for name in program.names:
            assert find_program(name.replace("#", "3.12"))[0] is program, name


def test_no_program_is_listed_twice():
    names = Counter(name for program in PROGRAMS for name in program.names)
    assert [name for name, count in names.items() if count > 1] == []


def test_every_handler_reference_resolves():
    references = [record.handler for record in (*PROGRAMS, *PATTERNS)] + [pattern.lister for pattern in PATTERNS]
    assert all(callable(get_handler()) for get_handler in references if get_handler)


def test_a_tool_is_named_after_its_program():
    for program in PROGRAMS:
        for tool in program.tools() if program.tools else ():
            assert tool.command.split()[0] in program.names
    assert {language for language, _ in list_tools()} == set(LANGUAGE_NAMES)


def test_every_manager_has_a_program():
    assert set(MANAGERS) <= {program.manager for program in PROGRAMS}


@pytest.mark.parametrize(
    ("command", "expected_modules"),
    [
        ("python3 -m pytest -q", "tables.python"),
        ("git status", "tables.git"),
        ("frobnicate --all", "tables.basics"),
        ("sed -n 1p a", "handlers.editors tables.basics"),
    ],
)
def test_a_command_loads_only_the_tables_and_handlers_that_it_needs(command, expected_modules):
    code = "import sys; from sayso.programs.unwrap import unwrap; unwrap(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, command], text=True).split()
    names = sorted(name.removeprefix("sayso.programs.") for name in modules)
    assert [name for name in names if name.startswith(("tables.", "handlers.", "tools"))] == expected_modules.split()
