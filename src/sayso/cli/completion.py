"""Print a shell completion script.

examples:
  eval "$(sayso completion bash)"       in ~/.bashrc
  eval "$(sayso completion zsh)"        in ~/.zshrc, after compinit
  sayso completion fish > ~/.config/fish/completions/sayso.fish
"""

import argparse
import shlex
from collections.abc import Iterator

from sayso.cli.main import VERBS, create_parser

_BASH_TEMPLATE = """\
_sayso() {{
    local words="{verbs} --help --version"
    if [ "$COMP_CWORD" -gt 1 ]; then
        case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD-1]}}" in
{cases}
        esac
    fi
    COMPREPLY=($(compgen -W "$words" -- "${{COMP_WORDS[COMP_CWORD]}}"))
}}
complete -o default -F _sayso sayso"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))


def run(args: argparse.Namespace) -> int:
    actions = {verb: create_parser(verb).actions for verb in VERBS}
    if args.shell == "fish":
        print(*(line for verb in VERBS for line in _format_fish_lines(verb, actions[verb])), sep="\n")
        return 0
    if args.shell == "zsh":
        print("autoload -U +X bashcompinit && bashcompinit")
    cases = "\n".join(f"            {case}" for verb in VERBS for case in _format_bash_cases(verb, actions[verb]))
    print(_BASH_TEMPLATE.format(verbs=" ".join(VERBS), cases=cases))
    return 0


def _format_choices(action: argparse.Action) -> str:
    return " ".join(action.choices or ())


def _format_bash_cases(verb: str, actions: list[argparse.Action]) -> Iterator[str]:
    for action in actions:
        if action.option_strings and action.nargs != 0:
            yield f'"{verb} {action.option_strings[-1]}") words="{_format_choices(action)}" ;;'
    candidates = (action.option_strings[-1] if action.option_strings else _format_choices(action) for action in actions)
    yield f'"{verb} "*) words="{" ".join(filter(None, candidates))}" ;;'


def _format_fish_lines(verb: str, actions: list[argparse.Action]) -> Iterator[str]:
    yield f"complete -c sayso -f -n __fish_use_subcommand -a {verb} -d {shlex.quote(VERBS[verb])}"
    for action in actions:
        flag = f" -l {action.option_strings[-1].lstrip('-')}" if action.option_strings else ""
        values = " -r" if flag and action.nargs != 0 else ""
        if action.choices:
            values = f" -x -a '{_format_choices(action)}'"
        if flag or values:
            description = shlex.quote(action.help or action.dest)
            yield f"complete -c sayso -n '__fish_seen_subcommand_from {verb}'{flag}{values} -d {description}"
