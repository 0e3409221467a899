"""Each package manager's manifest and commands, so that a refusal can name the project's own equivalent."""

from sayso.programs.records import ADDS, FETCHES, INSTALLS


class Manager:
    """`commands` maps an operation to its command. `dev_flag` adds a package for development only."""

    def __init__(self, manifest: str, commands: dict[str, str] | None = None, dev_flag: str = "") -> None:
        self.manifest = manifest
        self.commands = commands or {}
        self.dev_flag = dev_flag


def _build_commands(name: str, install: str = "install", add: str = "add", remove: str = "remove") -> dict[str, str]:
    return {INSTALLS: f"{name} {install}", ADDS: f"{name} {add}", "remove": f"{name} {remove}", "run": f"{name} run"}


def _build_node_manager(name: str, add: str, execute: str, fetch: str) -> Manager:
    return Manager("package.json", _build_commands(name, add=add) | {"execute": execute, FETCHES: fetch}, "-D")


MANAGERS = {
    "pip": Manager("", _build_commands("pip", "install -r requirements.txt", "install", "uninstall") | {"run": ""}),
    "uv": Manager("pyproject.toml", _build_commands("uv", "sync"), "--dev"),
    "poetry": Manager("pyproject.toml", _build_commands("poetry"), "--group dev"),
    "pdm": Manager("pyproject.toml", _build_commands("pdm"), "--dev"),
    "rye": Manager("pyproject.toml", _build_commands("rye", "sync"), "--dev"),
    "pixi": Manager("pyproject.toml", _build_commands("pixi")),
    "pipenv": Manager("Pipfile", _build_commands("pipenv", add="install", remove="uninstall")),
    "conda": Manager("", _build_commands("conda", "env update", "install")),
    "npm": _build_node_manager("npm", "install", "npx", "npx"),
    "pnpm": _build_node_manager("pnpm", "add", "pnpm exec", "pnpm dlx"),
    "yarn": _build_node_manager("yarn", "add", "yarn run", "yarn dlx"),
    "bun": _build_node_manager("bun", "add", "bunx", "bunx"),
    "bundler": Manager("Gemfile", {INSTALLS: "bundle install", ADDS: "bundle add", "remove": "bundle remove"}),
    "go": Manager("go.mod"),
    "cargo": Manager("Cargo.toml"),
    "composer": Manager("composer.json"),
    "pub": Manager("pubspec.yaml"),
}


def get_manifest_name(manager: str) -> str:
    """Return the name of the file in which `manager` declares dependencies, or ""."""
    return MANAGERS[manager].manifest if manager in MANAGERS else ""
