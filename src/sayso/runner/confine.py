"""Run under bubblewrap, where only the write roots, temp and caches are writable and other stacks are blocked."""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator

from sayso.errors import SaysoError
from sayso.languages.artefacts import get_managers
from sayso.languages.stacks import STACKS
from sayso.model.pin import Pin
from sayso.paths.tool_output import is_cache
from sayso.runner.scratch import ScratchCopy
from sayso.state import STATE_DIRECTORY
from sayso.tree.snapshot import Snapshot

_SHARED_CACHES = ("/tmp", "/var/tmp", "$TMPDIR", "~/.cache", "$XDG_CACHE_HOME")
_STACK_CACHES = {
    "python": ("$PIP_CACHE_DIR", "$UV_CACHE_DIR"),
    "node": ("~/.npm", "~/.local/share/pnpm/store", "~/.yarn/berry/cache", "~/.bun/install/cache"),
    "go": ("~/go/pkg", "$GOPATH/pkg", "$GOCACHE", "$GOMODCACHE"),
    "rust": ("~/.cargo/registry", "~/.cargo/git", "$CARGO_HOME/registry", "$CARGO_HOME/git", "$CARGO_TARGET_DIR"),
    "ruby": ("~/.bundle/cache",),
    "jvm": ("~/.gradle", "~/.m2/repository"),
    "dotnet": ("~/.nuget",),
}
_NODE_CACHES = ("node_modules/.cache", "node_modules/.vite", "node_modules/.vite-temp")
_PROJECT_CACHES = {"rust": ("target",), "node": _NODE_CACHES}
_BASE_ARGUMENTS = ("--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev")
_BLOCKING_SCRIPT = (
    '#!/bin/sh\necho "sayso: ${0##*/} is blocked, because it belongs to a stack that is not pinned" >&2\nexit 126\n'
)


def require_bubblewrap(pin: Pin) -> str:
    if not pin.pinned:
        raise SaysoError("--confine takes its write roots and stacks from the pin; run `sayso init` or `sayso pin`")
    if sys.platform != "linux":
        raise SaysoError("--confine needs bubblewrap, which runs only on Linux")
    program = shutil.which("bwrap")
    if program is None:
        raise SaysoError("--confine needs bubblewrap, and `bwrap` is not on PATH; install the `bubblewrap` package")
    argv = [program, *_BASE_ARGUMENTS, "/bin/sh", "-c", ":"]
    trial = subprocess.run(argv, capture_output=True, text=True, errors="replace")
    if trial.returncode:
        raise SaysoError(f"--confine needs user namespaces, and bubblewrap cannot start here: {trial.stderr.strip()}")
    return program


@contextlib.contextmanager
def confine_command(
    root: str, scratch: ScratchCopy | None, pin: Pin, snapshot: Snapshot, protected: Iterable[str]
) -> Iterator[list[str]]:
    """Yield the argv prefix that confines a command. With `scratch`, the work tree itself is read-only."""
    tree, build_directory = (scratch.root, scratch.build_directory) if scratch else (root, "")
    # Later mounts override earlier ones.
    arguments = [require_bubblewrap(pin), *_BASE_ARGUMENTS]
    arguments += _build_mount_arguments("--bind", _list_external_caches(pin))
    arguments += _build_mount_arguments("--ro-bind", [root, tree])
    arguments += _build_mount_arguments("--bind", [*_prepare_writable_paths(tree, pin, snapshot), build_directory])
    protected_paths = (f"{tree}/{path}" for path in (".git", STATE_DIRECTORY, *pin.sources, *protected))
    arguments += _build_mount_arguments("--ro-bind", protected_paths)
    with tempfile.TemporaryDirectory(prefix="sayso-confine-") as stub_directory:
        yield [*arguments, *_block_other_stacks(pin, stub_directory), "--"]


def _build_mount_arguments(option: str, paths: Iterable[str]) -> list[str]:
    real_paths = dict.fromkeys(os.path.realpath(path) for path in paths if os.path.exists(path))
    return [argument for path in real_paths for argument in (option, path, path)]


def _list_external_caches(pin: Pin) -> list[str]:
    with contextlib.suppress(OSError):
        os.mkdir(os.path.expanduser("~/.cache"))
    names = [*_SHARED_CACHES, *(name for stack in pin.stacks for name in _STACK_CACHES.get(stack, ()))]
    paths = (os.path.expanduser(os.path.expandvars(name)) for name in names)
    return [path for path in paths if os.path.isabs(path)]


def _prepare_writable_paths(root: str, pin: Pin, snapshot: Snapshot) -> list[str]:
    """Create the missing directories, which cannot be mounted, and omit the symlinks that lead out of `root`."""
    caches = [f"{project.path}/{name}" for project in pin.projects for name in _PROJECT_CACHES.get(project.stack, ())]
    for path in (*caches, *(path for path in pin.write_roots if "." not in os.path.basename(path))):
        with contextlib.suppress(OSError):
            os.mkdir(f"{root}/{path}")
    paths = (*pin.write_roots, *caches, *filter(is_cache, snapshot.list_ignored_paths()))
    real_paths = (os.path.realpath(f"{root}/{path}") for path in paths)
    return [path for path in real_paths if f"{path}/".startswith(f"{root}/")]


def _block_other_stacks(pin: Pin, stub_directory: str) -> list[str]:
    """Return the arguments that shadow other stacks' programs on PATH, and mount a stub over each executable."""
    granted = (*pin.allow, *(prefix for project in pin.projects for prefix in project.allow))
    allowed = _get_stack_programs(pin.stacks) | {prefix.partition(" ")[0] for prefix in granted}
    blocked = sorted(name for name in _get_stack_programs(STACKS) - allowed if "/" not in name)
    for name in blocked:
        with open(f"{stub_directory}/{name}", "w") as stub:
            stub.write(_BLOCKING_SCRIPT)
        os.chmod(stub.name, 0o755)
    # A version manager's single binary can be the target of every stack's programs.
    shared = _locate_programs(allowed)
    search_path = os.pathsep.join([stub_directory, *os.get_exec_path()])
    arguments = []
    for path, name in _locate_programs(blocked).items():
        if path not in shared:
            arguments += ["--ro-bind", f"{stub_directory}/{name}", path]
    return [*arguments, "--ro-bind", stub_directory, stub_directory, "--setenv", "PATH", search_path]


def _get_stack_programs(stacks: Iterable[str]) -> set[str]:
    known = [stack for stack in stacks if stack in STACKS]
    managers = {program for stack in known for programs in get_managers(stack).values() for program in programs}
    return managers.union(*(STACKS[stack].tools for stack in known))


def _locate_programs(names: Iterable[str]) -> dict[str, str]:
    """Map the real path of each of `names` on PATH to that name."""
    candidates = ((os.path.join(directory, name), name) for name in names for directory in os.get_exec_path())
    return {os.path.realpath(path): name for path, name in candidates if os.path.isfile(path)}
