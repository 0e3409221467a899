"""Seeded shell strings in which every command runs exactly as often as it is reported.

The programs are `p0` to `p3`. Each call has a unique number as its first argument.
"""

import itertools
import random

PROGRAMS = ("p0", "p1", "p2", "p3")
FILES = ("a.txt", "b.txt", "sub/c.txt", "sub/deep/.hidden")
PRELUDE = "one=x; two='y  z'; none=; path=sub/c.tar.gz; list=(k 'l m')\n"

_WORDS = (
    *("plain", "-f", "--name=a", "'a b'", '"a b"', "a\\ b", "''", "a'b'\"c\"", "'$one'", "\\$one", "a#b", "'#'"),
    *("$one", '"$two"', "$two", "a${two}b", "$none", '"$none"', "${none:-else}", '"${none:-a b}"', "${one:+set}"),
    *("${path%%.*}", "${path##*/}", "${path%.gz}", "${path/c/d}", '"${list[@]}"', "${list[@]}", '"${list[*]}"'),
    *("{a,b}", "x{1..3}", "{a,{b,c}}d", "'{a,b}'", "{}", "{a}", "{08..10}", "*.txt", "'*.txt'", "*/?.txt", "[ab].t*"),
    *("*.none", "$'a\\tb\\x41'", '"a\\"b\\n"', '"p0; p1 | p2"', "'$(p0)'", '"\\$(p0)"', "'a\nb'", "a\\\nb", "é"),
    *("$(echo a b)", '"$(echo a  b)"', "`echo q`", "$(printf '%s-' a b)", "$(basename a/b)", "done", "if", "!", "a=b"),
)


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = itertools.count()

    def generate_script(self):
        return PRELUDE + self.generate_command(3)

    def generate_simple_command(self):
        number = next(self.numbers)
        program = self.random.choice(PROGRAMS)
        words = self.random.choices(_WORDS, k=self.random.randint(0, 3))
        prefix = self.random.choice(("", "", "A=1 ", "2>/dev/null "))
        suffix = self.random.choice(("", "", "", f" >out{number}", f" 2>> 'out {number}'", " 2>&1", " </dev/null"))
        return f"{prefix}{program} {number} {' '.join(words)}".rstrip(" ") + suffix

    def generate_command(self, depth):
        if not depth:
            return self.generate_simple_command()
        name = f"f{next(self.numbers)}"
        template = self.random.choice(_TEMPLATES).replace("NAME", name)
        segments = template.split("%")
        text = segments[0]
        for segment in segments[1:]:
            text += (
                self.generate_simple_command()
                if segment[0] == "S"
                else self.generate_command(self.random.randrange(depth))
            ) + segment[1:]
        return text


# %C is any command, and %S a simple one.
_TEMPLATES = (
    "%C; %C",
    "%C\n%C",
    "%S && %C",
    "%S &&\n%S",
    "! %S || %S",
    "%S | %S",
    "%S |& %S | %S",
    "( %C )",
    "{ %C; }",
    "{ %C; } 2>&1 | %S",
    "( cd sub 2>/dev/null || cd .; %S )",
    "( two=other; %C )",
    "if %S; then %C; fi",
    "if ! %S; then :; elif %S; then %C; fi",
    "for each in 1 'b c'; do p1 NAME \"$each\"; %C; done",
    "while %S; do %C; break; done",
    "case $one in a|x) %C;; esac",
    'NAME() { p2 NAME "$@" $1; %C; }; NAME a "b c"',
    "function NAME { %C; }\nNAME",
    'ignored="$( %C )"',
    ": $( %C )",
    "cat <( %C )",
    "[[ a < b && -n $one ]] && %S",
    "(( 2 > 1 )) && %S",
    "{ p3 NAME <<'NAME'\n$(p0 never) `p1` \"\nNAME\n}",
    "{ cat <<NAME | %S\n$(p0 NAME) \\$(p1 never) '\nNAME\n}",
    "{ cat <<-NAME\n\tp1 never\n\tNAME\n%C; }",
    "# p0 never\n%C",
    "eval 'p0 NAME \"$two\"'",
    "{ %S & wait; }",
    "{ %C; }\\\n && %S",
    "NAME() { local one=inner; p1 NAME $one; }; NAME; p2 NAME $one",
    "NAME() { p1 NAME $one; }; one=given NAME; p2 NAME $one",
    "{ : a 'b c'; p1 NAME \"$_\"; }",
    "( exec {NAME}>outNAME; %S )",
    "{ cat <<NAME\nNA\\\nME x\n$(p0 NAME \\\n a)\nNAME\\\n\n%S; }",
)
