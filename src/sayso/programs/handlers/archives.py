"""Archive tools. The members that they extract are unknown."""

import os

from sayso.programs.options import Options
from sayso.programs.records import READS, REMOVE, RUNS
from sayso.shell import UNKNOWN
lazy from sayso.programs.invocation import Invocation
lazy from sayso.programs.unwrap import Unwrapper


def handle_tar(invocation: Invocation, unwrapper: Unwrapper) -> None:
    arguments = invocation.argv[1:]
    if arguments and arguments[0].isalpha():
        # In the traditional style, as in `tar xfz a.tgz`, `f` may be anywhere among the letters.
        letters = arguments[0]
        arguments[0] = "-" + letters.replace("f", "") + ("f" if "f" in letters else "")
    options = Options(arguments, invocation.program)
    if options.has("-t --list -d --diff -O --to-stdout"):
        invocation.effect = READS
    elif options.has("-x --extract --get") and not options.has("-P --absolute-names --transform"):
        invocation.add_write(os.path.join(*options.get_values("-C --directory"), "./" + UNKNOWN))
    elif options.has("-c --create -r --append -u --update"):
        for path in options.get_values("-f --file"):
            invocation.add_write(path)
        if options.has("--remove-files"):
            for path in options.operands:
                invocation.add_write(path, REMOVE)
    else:
        invocation.effect = RUNS


def handle_unzip(invocation: Invocation, unwrapper: Unwrapper) -> None:
    invocation.add_write(os.path.join(*invocation.options.get_values("-d"), "./" + UNKNOWN))
