"""The hook's entry point, run under `python -I -S`. It skips `site`, argument parsing and interpreter shutdown.

A hook may name an interpreter that sayso no longer supports. To report that, this module and the `__init__` modules
above it use no syntax that is newer than Python 3.11.
"""

import gc
import marshal
import os
import sys

_MINIMUM_PYTHON = (3, 15)
_BYTECODE_SUFFIX = f".{sys.implementation.cache_tag}.pyc"
_MAX_BYTECODE_BYTES = 2**16  # A longer file is read in part, and so fails to unmarshal.


class _CachedBytecodeFinder:
    """Loads sayso's modules directly from `__pycache__`. The default finder costs a third of a bare start.

    A module whose cache file is missing or stale is left to the default finder.
    """

    @staticmethod
    def find_spec(name: str, path: list[str], target: object = None) -> object:
        if not name.startswith("sayso."):
            return None
        directory, stem = path[0], name.rpartition(".")[2]
        if is_package := os.access(f"{directory}/{stem}", os.F_OK):
            directory, stem = f"{directory}/{stem}", "__init__"
        source_path, cached = f"{directory}/{stem}.py", f"{directory}/__pycache__/{stem}{_BYTECODE_SUFFIX}"
        try:
            code = _load_bytecode(source_path, cached)
        except (OSError, EOFError, OverflowError, ValueError):
            return None
        # This module's own spec supplies SourceFileLoader and ModuleSpec, which saves importing `importlib`.
        loader = type(__spec__.loader)(name, source_path)  # type: ignore[call-arg]
        loader.get_code = lambda fullname: code  # type: ignore[union-attr]
        spec = type(__spec__)(name, loader, origin=source_path)
        spec.cached = cached
        spec.has_location = True
        spec.submodule_search_locations = [directory] if is_package else None
        return spec


def _load_bytecode(source_path: str, cached_path: str) -> object:
    """Return the code object in `cached_path`. Raise ValueError if it is not that of `source_path`."""
    source = os.stat(source_path)
    descriptor = os.open(cached_path, os.O_RDONLY)
    try:
        data = os.read(descriptor, _MAX_BYTECODE_BYTES)
    finally:
        os.close(descriptor)
    source_stamp = int(source.st_mtime).to_bytes(4, "little") + source.st_size.to_bytes(4, "little")
    # The magic number in the first four bytes is constant within the version that the file name gives.
    if data[4:16] != bytes(4) + source_stamp:
        raise ValueError("stale bytecode")
    return marshal.loads(data[16:])


class _LazySiteFinder:
    """Runs `site` at the first import that needs it, which an editable install's libraries do."""

    @classmethod
    def find_spec(cls, name: str, path: object = None, target: object = None) -> object:
        # The standard library probes for other platforms' modules, which `site` would not find either.
        if path is not None or name in sys.stdlib_module_names or name == "org":
            return None
        import site
        from importlib.util import find_spec

        sys.meta_path.remove(cls)  # type: ignore[arg-type]
        site.main()
        return find_spec(name)


def main() -> None:
    if sys.version_info < _MINIMUM_PYTHON:
        _exit_on_unsupported_python()
    gc.disable()
    sys.meta_path[:] = [_CachedBytecodeFinder, *sys.meta_path, _LazySiteFinder]  # type: ignore[list-item]
    if __spec__.cached and not os.path.exists(__spec__.cached):
        _use_user_bytecode_cache()
    from sayso.hooks.dispatch import handle_payload

    status, stdout, stderr = handle_payload(sys.stdin.buffer.read(), *sys.argv[1:3])
    for stream, text in ((sys.stdout, stdout), (sys.stderr, stderr)):
        stream.write(text)
        stream.flush()
    os._exit(status)


def _exit_on_unsupported_python() -> None:
    version = sys.version.partition(" ")[0]
    print(
        f"sayso: this hook runs Python {version}, so nothing was judged. "
        "Reinstall sayso on Python 3.15 or newer, then run `sayso init`.",
        file=sys.stderr,
    )
    # Hosts block a tool call on status 2, and show the message on status 1.
    sys.exit(2 if sys.argv[2:3] == ["before"] else 1)


def _use_user_bytecode_cache() -> None:
    """Write bytecode to the user's cache, so that a read-only installation is not recompiled at every call."""
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    if os.path.isabs(cache):
        sys.pycache_prefix = f"{cache}/sayso/bytecode"
