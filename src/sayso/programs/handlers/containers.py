"""The command that `docker run` and its equivalents start in a container."""

lazy from sayso.programs.invocation import Invocation
lazy from sayso.programs.unwrap import Unwrapper

# Most flags of `run` and `exec` take a value, so the others are listed.
_SHORT_SWITCHES = "diPqtT"
_LONG_SWITCHES = (
    "--build --detach --help --init --interactive --no-TTY --no-tty --no-deps --no-healthcheck --oom-kill-disable "
    "--privileged --publish-all --quiet --quiet-build --quiet-pull --read-only --remove-orphans --replace --rm "
    "--service-ports --sig-proxy --tty --use-aliases --use-api-socket"
)


def handle_run(invocation: Invocation, unwrapper: Unwrapper) -> None:
    if not unwrapper.enter_containers:
        return
    subcommand = invocation.options.operands[len(invocation.pattern.subcommand.split()) - 1]
    arguments = invocation.argv[invocation.argv.index(subcommand) + 1 :]
    entrypoint = ""
    while arguments and arguments[0].startswith("-"):
        flag, equals, value = arguments.pop(0).partition("=")
        if arguments and not equals and _has_separate_value(flag):
            value = arguments.pop(0)
        if flag == "--detach" or ("d" in flag and not flag[1:].strip(_SHORT_SWITCHES)):
            return  # it does not wait for the command
        if flag == "--entrypoint":
            entrypoint = value
    argv = [*entrypoint.split(), *arguments[1:]]  # the first operand is the image, container or service
    is_compose = "compose" in invocation.canonical_argv[0] or invocation.options.operands[0] == "compose"
    # A service is often named after its default command, as in `docker compose run rspec`.
    unwrapper.follow_argv(invocation, arguments[:1] if is_compose and not argv else argv)


def _has_separate_value(flag: str) -> bool:
    if flag.startswith("--"):
        return flag != "--" and flag not in _LONG_SWITCHES.split()
    return len(flag[1:].lstrip(_SHORT_SWITCHES)) == 1
