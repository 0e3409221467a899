"""The file names and build constraints that exclude a file from a build."""

import re
from itertools import compress, product

_PLATFORMS = (
    "aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows|zos|"
    "386|amd64|arm|arm64|loong64|mips|mips64|mips64le|mipsle|ppc64|ppc64le|riscv64|s390x|wasm"
)
_TOOLCHAIN_TAG = re.compile(
    rf"{_PLATFORMS}|unix|cgo|gc|gccgo|race|msan|asan|boringcrypto|go1\.\d+|goexperiment\.\w+|(amd64|arm64|arm|386)\.\S+"
)
_MAX_TAGS = 10


def is_excluded_path(path: str) -> bool:
    """Return whether `go build ./...` skips `path` because of its name or directory."""
    return any(part.startswith(("_", ".")) or part in ("testdata", "vendor") for part in path.split("/"))


def get_build_suffix(path: str) -> str:
    """Return the part of the file name that limits it to a platform or to tests, such as `_linux_arm64_test`."""
    return "".join(re.findall(rf"((?:_(?:{_PLATFORMS})){{0,2}}(?:_test)?)\.go$", path))


def find_custom_tags(constraint: str) -> set[str]:
    return {tag for tag in re.findall(r"[\w.]+", constraint) if not _TOOLCHAIN_TAG.fullmatch(tag)}


def is_satisfiable(constraint: str, custom_tags: set[str]) -> bool:
    """Return whether some build satisfies `constraint`, if `-tags` only ever receives `custom_tags`."""
    tokens = re.findall(r"[\w.]+|&&|\|\||[!()]", constraint)
    tags = sorted({token for token in tokens if token in custom_tags or _TOOLCHAIN_TAG.fullmatch(token)})
    if not tokens or len(tags) > _MAX_TAGS:
        return True
    selections = product((False, True), repeat=len(tags))
    return any(_evaluate_expression(tokens[::-1], set(compress(tags, selection))) for selection in selections)


def _evaluate_expression(stack: list[str], enabled_tags: set[str]) -> bool:
    alternatives = [_evaluate_operand(stack, enabled_tags)]
    while stack and (operator := stack.pop()) != ")":
        operand = _evaluate_operand(stack, enabled_tags)
        alternatives.append(operand if operator == "||" else alternatives.pop() and operand)
    return any(alternatives)


def _evaluate_operand(stack: list[str], enabled_tags: set[str]) -> bool:
    token = stack.pop() if stack else ""
    if token == "!":
        return not _evaluate_operand(stack, enabled_tags)
    return _evaluate_expression(stack, enabled_tags) if token == "(" else token in enabled_tags
