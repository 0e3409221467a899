"""Find a program by name, importing only the table that lists it."""

lazy from sayso.programs.records import Lazy, Program
lazy from sayso.programs.tables import (
    basics,
    files,
    git,
    go,
    node,
    node_packages,
    other_stacks,
    python,
    python_packages,
    ruby,
    rust,
    services,
    system,
    wrappers,
)

VERSION_CHARACTERS = "0123456789."

# (stack, table, the names of its programs). tests/programs/test_tables.py checks the names against the tables.
# Nearly every command loads `basics`, so it needs no index: a name that is not here is looked up there.
INDEX: tuple[tuple[str, Lazy[tuple[Program, ...]], str], ...] = (
    ("", lambda: git.PROGRAMS, "git"),
    ("", lambda: wrappers.PROGRAMS,
     "sh bash zsh dash ksh ash fish csh tcsh pwsh nu env sudo doas command flock su runuser script nix-shell nix "
     "watch hyperfine parallel fd fdfind nohup setsid builtin busybox chronic unbuffer noglob ccache sccache "
     "exec timeout gtimeout gtime time nice ionice taskset chrt stdbuf caffeinate xvfb-run strace ltrace direnv "
     "aws-vault asdf rbenv pyenv nodenv goenv fnm fnox flox nvm volta op infisical dotenvx devbox doppler dotenv "
     "rtk make gmake just task go-task mise bazel sayso-hook sayso"),
    ("", lambda: files.PROGRAMS,
     "rm unlink rmdir trash shred mkdir touch mkfifo truncate sponge dos2unix unix2dos mktemp cp gcp mv gmv ln "
     "link install rsync scp chmod chown chgrp chattr chflags dd split csplit shuf iconv tree base64 less scc "
     "xmllint cloc man bat file history rename xxd yq sd shfmt clang-format perl ed ex vi vim nvim nano emacs "
     "patch apply_patch applypatch tar gtar bsdtar unzip zip gzip gunzip bzip2 bunzip2 xz unxz zstd curl wget "
     "date hostname cc gcc g++ c++ clang clang++ pandoc openssl"),
    ("", lambda: services.PROGRAMS,
     "gh glab kubectl oc helm helmfile terraform tofu terragrunt docker podman docker-compose nerdctl aws gcloud "
     "az gsutil doctl vercel fly flyctl netlify firebase wrangler serverless sls cdk sam pulumi railway kamal eb "
     "skaffold amplify sst heroku argocd flux supabase ansible-playbook cap surge gh-pages goreleaser"),
    ("", lambda: system.PROGRAMS, "apt apt-get apt-cache brew dnf yum apk port kill systemctl"),
    ("go", lambda: go.PROGRAMS,
     "go gofmt goimports gofumpt golines golangci-lint gotestsum mockgen ko staticcheck govulncheck gosec gopls "
     "dlv ginkgo"),
    ("node", lambda: node.PROGRAMS,
     "cross-env npm-run-all run-s run-p concurrently node nodejs tsx ts-node deno prettier eslint stylelint "
     "oxlint biome ultracite tsc vue-tsc tsgo vite esbuild tsup jest vitest mocha playwright ava react-scripts "
     "ng cypress next astro nuxt webpack rollup svelte-check rimraf husky lerna changeset vsce jsr "
     "semantic-release release-it np turbo nx c8 nyc bower nodemon pm2 babel parcel gulp grunt nest expo "
     "storybook karma"),
    ("node", lambda: node_packages.PROGRAMS, "npm pnpm pn yarn yarnpkg bun npx bunx pnpx pnx corepack"),
    ("python", lambda: python.PROGRAMS,
     "python python# pypy# py pytest py.test unittest manage.py django django-admin ruff black isort pyupgrade "
     "autopep8 yapf autoflake coverage site sysconfig platform py_compile ast tokenize json.tool venv virtualenv "
     "mkdocs pre-commit prek lefthook flake8 pyflakes pylint mypy pyright basedpyright ty compileall "
     "sphinx-build build setup.py tox nox poe invoke bandit ensurepip easy_install flask uvicorn alembic "
     "gunicorn celery streamlit jupyter ipython"),
    ("python", lambda: python_packages.PROGRAMS,
     "uv uvx pipx pip pip# pip-compile pip-sync poetry pdm pipenv hatch rye pixi conda mamba micromamba twine "
     "flit maturin"),
    ("ruby", lambda: ruby.PROGRAMS, "bundle bundler gem ruby rspec rubocop standardrb rake rails spring srb steep"),
    ("rust", lambda: rust.PROGRAMS, "cargo rustfmt rustc rustup"),
    ("dart", lambda: other_stacks.DART, "dart flutter"),
    ("dotnet", lambda: other_stacks.DOTNET, "dotnet nuget"),
    ("elixir", lambda: other_stacks.ELIXIR, "mix elixir iex"),
    ("jvm", lambda: other_stacks.JVM, "mvn mvnw gradle gradlew sbt lein java javac kotlinc"),
    ("php", lambda: other_stacks.PHP, "composer php phpunit phpstan pest"),
    ("swift", lambda: other_stacks.SWIFT, "swift pod xcodebuild"),
)  # fmt: skip

_loaded_programs: dict[str, tuple[Program, str]] = {}


def find_program(name: str) -> tuple[Program, str] | None:
    """Return the program `name` and its stack. `python3.12` is found as `python#`."""
    versioned_name = name.rstrip(VERSION_CHARACTERS) + "#"
    if name not in _loaded_programs and versioned_name not in _loaded_programs:
        stack, programs = _load_table(name, versioned_name)
        for program in programs:
            _loaded_programs.update(dict.fromkeys(program.names, (program, stack)))
    return _loaded_programs.get(name) or _loaded_programs.get(versioned_name)


def list_programs() -> list[tuple[Program, str]]:
    """Return every program with its stack. This imports all tables."""
    indexed = [(program, stack) for stack, get_programs, _ in INDEX for program in get_programs()]
    return [(program, "") for program in basics.PROGRAMS] + indexed


def _load_table(name: str, versioned_name: str) -> tuple[str, tuple[Program, ...]]:
    for stack, get_programs, names in INDEX:
        if f" {name} " in f" {names} " or f" {versioned_name} " in f" {names} ":
            return stack, get_programs()
    return "", basics.PROGRAMS
