"""Write docs/rules.md from the rule catalogue and each language's CHECKS."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path

from sayso.languages.registry import LANGUAGES
from sayso.reporters.catalogue import load_rules

PAGE = Path(__file__).resolve().parent.parent / "docs/rules.md"
INTRO = """\
# Rules

<!-- Written by `make docs`. Edit src/sayso/reporters/rules.toml or a language's analyzer.py. -->

`sayso explain RULE` prints one of these. A person can let any finding through with
`sayso accept RULE SUBJECT --reason TEXT`, and one refused command with `sayso allow`."""


def format_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def format_page() -> str:
    rules, blocks = load_rules(), [INTRO]
    for group in dict.fromkeys(rule.group for rule in rules.values()):
        rows = [
            (f"`{name}`", rule.effect, rule.summary, rule.example, rule.fix)
            for name, rule in rules.items()
            if rule.group == group
        ]
        blocks += [f"## {group}", format_table(("Rule", "Effect", "What", "Example", "Fix"), rows)]
    names = [language.name for language in LANGUAGES]
    checks = {name: import_module(f"sayso.languages.{name}.analyzer").CHECKS for name in names}
    families = dict.fromkeys(
        family for name in sorted(checks, key=lambda n: -len(checks[n])) for family in checks[name]
    )
    rows = [(family, *(checks[name].get(family, "") for name in checks)) for family in families]
    blocks += [
        "## What is checked in each language",
        "Removals that break other code, and hard-coded hosts and credentials, follow from these in every language.",
        format_table(("", *(f"[{name}](languages/{name}.md)" for name in checks)), rows),
    ]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(format_page(), encoding="utf-8")
