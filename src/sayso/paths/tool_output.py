"""Names of the files and directories that tools create. Unless tracked, they count as ignored in every repo."""

CACHE_NAMES = frozenset((
    "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".coverage",
    ".nyc_output", ".eslintcache", ".turbo", ".parcel-cache", ".gradle", ".DS_Store",
))  # fmt: skip
TOOL_OUTPUT_NAMES = CACHE_NAMES | {"node_modules", ".venv"}


def is_cache(path: str) -> bool:
    return not CACHE_NAMES.isdisjoint(path.split("/"))
