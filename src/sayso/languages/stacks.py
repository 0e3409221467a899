"""One record for each stack that sayso recognises. The before-tool hook reads it, so it imports nothing."""

type ManagerByName = dict[str, str]


class Stack:
    """The files and programs that identify a project of one stack.

    A `ManagerByName` maps a file name, which may contain one `*`, to the package manager that the file implies, or to
    "". Earlier names take precedence.
    """

    def __init__(
        self,
        *,
        source_suffixes: tuple[str, ...],
        manifests: ManagerByName,
        lockfiles: ManagerByName,
        managers: dict[str, tuple[str, ...]],
        toolchain_files: ManagerByName | None = None,
        install_directories: ManagerByName | None = None,
        tools: tuple[str, ...] = (),
        ci_tools: tuple[str, ...] = (),
        aliases: tuple[str, ...] = (),
        test_commands: dict[str, str] | None = None,
    ) -> None:
        self.source_suffixes = source_suffixes
        self.manifests = manifests
        self.lockfiles = lockfiles
        self.managers = managers  # the programs of each manager
        self.default_manager = next(iter(managers))
        self.toolchain_files = toolchain_files or {}
        self.install_directories = install_directories or {}
        self.tools = tools  # programs that every project of the stack needs
        self.ci_tools = ci_tools  # optional programs whose use in CI shows that a project is live
        self.aliases = aliases  # other names that a policy may use for the stack
        self.test_commands = test_commands or {}  # by manager, for a stack without a `detection.py`


STACKS = {
    "dart": Stack(
        source_suffixes=(".dart",),
        manifests={"pubspec.yaml": "pub"},
        lockfiles={"pubspec.lock": "pub"},
        managers={"pub": ("dart", "flutter")},
        install_directories={".dart_tool": "pub"},
        aliases=("flutter",),
    ),
    "dotnet": Stack(
        source_suffixes=(".cs", ".fs", ".vb"),
        manifests={"*.sln": "", "*.slnx": "", "*.csproj": "", "*.fsproj": "", "*.vbproj": ""},
        lockfiles={"packages.lock.json": "nuget", "paket.lock": "paket"},
        managers={"nuget": ("dotnet", "nuget"), "paket": ("dotnet", "paket")},
        aliases=(".net", "csharp", "c#", "fsharp"),
        test_commands={"nuget": "dotnet test", "paket": "dotnet test"},
    ),
    "elixir": Stack(
        source_suffixes=(".ex", ".exs"),
        manifests={"mix.exs": "mix"},
        lockfiles={"mix.lock": "mix"},
        managers={"mix": ("mix",)},
        tools=("elixir",),
        test_commands={"mix": "mix test"},
    ),
    "go": Stack(
        source_suffixes=(".go",),
        manifests={"go.mod": "go", "go.work": "go"},
        lockfiles={"go.sum": "go", "go.work.sum": "go"},
        managers={"go": ("go",)},
        toolchain_files={".go-version": ""},
        tools=("gofmt",),
        ci_tools=("golangci-lint", "goreleaser", "gotestsum"),
        aliases=("golang",),
    ),
    "jvm": Stack(
        source_suffixes=(".java", ".kt", ".scala", ".groovy", ".clj"),
        manifests={
            "settings.gradle.kts": "gradle", "settings.gradle": "gradle", "build.gradle.kts": "gradle",
            "build.gradle": "gradle", "pom.xml": "maven", "build.sbt": "sbt", "project.clj": "leiningen",
            "deps.edn": "clojure",
        },
        lockfiles={"gradle.lockfile": "gradle"},
        managers={
            "maven": ("mvn", "./mvnw"), "gradle": ("gradle", "./gradlew"), "sbt": ("sbt",), "leiningen": ("lein",),
            "clojure": ("clojure", "clj"),
        },
        toolchain_files={"gradlew": "gradle", "mvnw": "maven", ".java-version": ""},
        install_directories={".gradle": "gradle"},
        tools=("java", "javac"),
        aliases=("java", "kotlin", "scala", "clojure"),
        test_commands={"maven": "mvn test", "gradle": "gradle test", "sbt": "sbt test", "leiningen": "lein test"},
    ),
    "node": Stack(
        source_suffixes=(".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte"),
        manifests={"package.json": "", "deno.json": "deno", "deno.jsonc": "deno"},
        lockfiles={
            "pnpm-lock.yaml": "pnpm", "bun.lock": "bun", "bun.lockb": "bun", "yarn.lock": "yarn",
            "package-lock.json": "npm", "npm-shrinkwrap.json": "npm", "deno.lock": "deno",
        },
        managers={"npm": ("npm",), "pnpm": ("pnpm",), "yarn": ("yarn",), "bun": ("bun",), "deno": ("deno",)},
        toolchain_files={
            ".nvmrc": "", ".node-version": "", "pnpm-workspace.yaml": "pnpm", ".yarnrc.yml": "yarn", ".yarnrc": "yarn",
            ".pnp.cjs": "yarn", "bunfig.toml": "bun",
        },
        install_directories={"node_modules": "", "bower_components": "", ".pnpm-store": "pnpm", ".yarn": "yarn"},
        tools=("node",),
        aliases=("javascript", "typescript", "js", "ts", "nodejs", "node.js"),
    ),
    "php": Stack(
        source_suffixes=(".php",),
        manifests={"composer.json": "composer"},
        lockfiles={"composer.lock": "composer"},
        managers={"composer": ("composer",)},
        tools=("php", "vendor/bin/phpunit"),
    ),
    "python": Stack(
        source_suffixes=(".py", ".pyi"),
        manifests={
            "pyproject.toml": "", "setup.py": "", "setup.cfg": "", "Pipfile": "pipenv", "pixi.toml": "pixi",
            "environment.yml": "conda", "environment.yaml": "conda", "requirements*.txt": "", "requirements*.in": "",
            "*-requirements.txt": "", "dev_requirements.txt": "", "test_requirements.txt": "",
        },
        lockfiles={
            "uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv", "pixi.lock": "pixi",
            "conda-lock.yml": "conda", "pylock.toml": "", "requirements.lock": "",
        },
        managers={
            "pip": ("pip", "pip3"), "uv": ("uv",), "poetry": ("poetry",), "pdm": ("pdm",), "pipenv": ("pipenv",),
            "hatch": ("hatch",), "rye": ("rye",), "pixi": ("pixi",), "conda": ("conda", "mamba", "micromamba"),
        },
        toolchain_files={".python-version": "", "uv.toml": "uv", "poetry.toml": "poetry", "hatch.toml": "hatch"},
        install_directories={".venv": "", "site-packages": "", "__pypackages__": "", ".pixi": "pixi"},
        tools=("python", "python3", "pytest"),
        ci_tools=("tox", "nox", "mkdocs", "sphinx-build", "uvicorn", "gunicorn"),
        aliases=("py", "python3"),
    ),
    "ruby": Stack(
        source_suffixes=(".rb", ".rake", ".ru"),
        manifests={"Gemfile": "bundler", "gems.rb": "bundler", "*.gemspec": ""},
        lockfiles={"Gemfile.lock": "bundler", "gems.locked": "bundler"},
        managers={"bundler": ("bundle",)},
        toolchain_files={".ruby-version": ""},
        install_directories={".bundle": "bundler"},
        tools=("ruby", "rake"),
        ci_tools=("rspec", "rails", "rubocop", "jekyll"),
        aliases=("rails",),
    ),
    "rust": Stack(
        source_suffixes=(".rs",),
        manifests={"Cargo.toml": "cargo"},
        lockfiles={"Cargo.lock": "cargo"},
        managers={"cargo": ("cargo",)},
        toolchain_files={"rust-toolchain": "", "rust-toolchain.toml": ""},
        tools=("rustc", "rustfmt"),
    ),
    "swift": Stack(
        source_suffixes=(".swift",),
        manifests={"Package.swift": "swiftpm", "Podfile": "cocoapods"},
        lockfiles={"Package.resolved": "swiftpm", "Podfile.lock": "cocoapods"},
        managers={"swiftpm": ("swift",), "cocoapods": ("pod",)},
        toolchain_files={".swift-version": ""},
        install_directories={"Pods": "cocoapods"},
        tools=("xcodebuild",),
        test_commands={"swiftpm": "swift test"},
    ),
}  # fmt: skip
