"""The secret values in the repo's env and credential files, for redaction. On the hook's path."""

import os
lazy from collections.abc import Iterable

from sayso.redact import set_known_secrets
from sayso.state import STATE_DIRECTORY, ensure_state_directory, write_atomically
from sayso.text import decode
lazy from sayso.tree import dotenv
lazy from sayso.tree.secret_values import extract_credentials, extract_env_secrets

CREDENTIAL_FILES = (".netrc", "_netrc", ".pgpass", "pgpass.conf", ".git-credentials", ".htpasswd", ".my.cnf", ".pypirc")
MAX_DIRECTORIES = 200
_INDEX_FILE = f"{STATE_DIRECTORY}/env-files"
_MAX_FILE_BYTES = 2**18
_SKIPPED_DIRECTORIES = ("node_modules", "vendor", "target", "venv", "__pycache__")


def load_secrets(root: str, max_directories: int = MAX_DIRECTORIES) -> None:
    """Make `redact` mask the secrets of the files in the index and in the `max_directories` shallowest directories."""
    indexed = _read_text(f"{root}/{_INDEX_FILE}").split("\0")
    set_known_secrets(read_secrets(root, {*_find_candidates(root, max_directories), *filter(None, indexed)}))


def read_secrets(root: str, paths: Iterable[str]) -> set[str]:
    """The secret values in those of `paths` that are real env files or credential files."""
    secrets: set[str] = set()
    public_values = {os.path.basename(root)}
    for path in paths:
        if os.path.basename(path) in CREDENTIAL_FILES:
            secrets.update(extract_credentials(_read_text(f"{root}/{path}")))
        elif dotenv.is_real_env(path):
            secrets.update(extract_env_secrets(_read_text(f"{root}/{path}")))
        elif dotenv.is_env_file(path):
            public_values.update(value for value, _ in dotenv.parse_settings(_read_text(f"{root}/{path}")).values())
    # A default from an example file is public, and so is a password that is the name of the project or of its package.
    defaults = {value for value in secrets if value in public_values or os.path.lexists(f"{root}/{value}")}
    return secrets - {value for value in defaults if value.replace("_", "").replace("-", "").isalpha()}


def write_index(root: str, env_files: Iterable[str]) -> None:
    """Store the paths of the env files below the root directory, because the tool hooks have no time to search."""
    data = "\0".join(path for path in env_files if "/" in path)
    if data != _read_text(f"{root}/{_INDEX_FILE}"):
        ensure_state_directory(root)
        write_atomically(f"{root}/{_INDEX_FILE}", data.encode(errors="replace"), durable=False)


def _read_text(path: str) -> str:
    """Empty unless `path` is a readable regular file. Secret managers mount `.env` as a FIFO, which would block."""
    try:
        if os.path.isfile(path):
            with open(path, "rb", buffering=0) as file:
                return decode(file.read(_MAX_FILE_BYTES))
    except OSError:
        pass
    return ""


def _find_candidates(root: str, max_directories: int) -> list[str]:
    """Breadth first, the paths whose names may be those of env or credential files."""
    paths, prefixes = [], [""]
    for prefix in prefixes:
        try:
            entries = list(os.scandir(f"{root}/{prefix}"))
        except OSError:
            continue
        for entry in entries:
            name = entry.name
            if entry.is_dir(follow_symlinks=False):
                if len(prefixes) < max_directories and name[0] != "." and name not in _SKIPPED_DIRECTORIES:
                    prefixes.append(f"{prefix}{name}/")
            elif "env" in name.lower() or name == ".dev.vars" or name in CREDENTIAL_FILES:
                paths.append(prefix + name)
    return paths
