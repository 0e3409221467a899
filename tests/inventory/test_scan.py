import json

import pytest

GO = {"go.mod": "module example.com/svc\n", "main.go": "package main\n\nfunc main() {}\n", "main_test.go": ""}
APP = json.dumps({"scripts": {"test": "vitest run", "lint": "eslint ."}, "dependencies": {"vue": "3"}})
PYPROJECT = '[project]\nname = "app"\ndependencies = ["pytest"]\n'


def make_workflow(*commands):
    steps = "".join(f"      - run: {command}\n" for command in commands)
    return {".github/workflows/ci.yml": f"jobs:\n  a:\n    steps:\n{steps}"}


def make_sources(directory, suffix):
    return {f"{directory}/{name}{suffix}": "" for name in "abc"}


def scan_files(make_repo, files):
    return make_repo(files).run_sayso("scan", "--json").json


def get_projects(inventory):
    return [(project["path"], project["stack"], project["manager"]) for project in inventory["projects"]]


def get_roles(inventory):
    return {observation["path"]: observation["role"] for observation in inventory["observations"]}


@pytest.mark.parametrize(
    ("files", "stack", "manager"),
    [
        pytest.param({"requirements.txt": ""}, "python", "pip", id="requirements"),
        pytest.param({"requirements/base.txt": ""}, "python", "pip", id="requirements-directory"),
        pytest.param(
            {"pyproject.toml": PYPROJECT, "uv.lock": "", "requirements.txt": ""}, "python", "uv", id="uv-lockfile"
        ),
        pytest.param({"pyproject.toml": "[tool.poetry]\n"}, "python", "poetry", id="poetry-table"),
        pytest.param({"pyproject.toml": PYPROJECT, "pdm.lock": ""}, "python", "pdm", id="pdm-lockfile"),
        pytest.param({"pyproject.toml": PYPROJECT + "[tool.hatch.envs.default]\n"}, "python", "hatch", id="hatch-envs"),
        pytest.param({"pyproject.toml": PYPROJECT + "[tool.hatch.build]\n"}, "python", "pip", id="hatch-build-only"),
        pytest.param(
            {"pyproject.toml": PYPROJECT, **make_workflow("pip install uv", "uv run pytest")},
            "python",
            "uv",
            id="uv-in-ci",
        ),
        pytest.param(
            {"pyproject.toml": PYPROJECT, **make_workflow("pip install -e .", "uv publish")},
            "python",
            "pip",
            id="uv-only-publishes",
        ),
        pytest.param({"Pipfile": ""}, "python", "pipenv", id="pipfile"),
        pytest.param({"environment.yml": ""}, "python", "conda", id="conda"),
        pytest.param({"package.json": APP}, "node", "npm", id="npm-default"),
        pytest.param({"package.json": APP, "bun.lockb": ""}, "node", "bun", id="bun-lockfile"),
        pytest.param(
            {"package.json": '{"packageManager": "pnpm@9.0.0"}', "package-lock.json": ""},
            "node",
            "pnpm",
            id="declared-manager-wins",
        ),
        pytest.param(
            {"package.json": APP, "yarn.lock": "", "package-lock.json": "", **make_workflow("npm ci")},
            "node",
            "npm",
            id="ci-picks-lockfile",
        ),
        pytest.param(
            {"package.json": APP, "yarn.lock": "", "package-lock.json": "", **make_workflow("npm i -g yarn", "yarn")},
            "node",
            "yarn",
            id="global-install-ignored",
        ),
        pytest.param({"package.json": "{broken"}, "node", "npm", id="invalid-json"),
        pytest.param({"deno.json": "{}"}, "node", "deno", id="deno"),
        pytest.param({"Cargo.toml": ""}, "rust", "cargo", id="cargo"),
        pytest.param({"kit.gemspec": ""}, "ruby", "bundler", id="gemspec"),
        pytest.param({"pom.xml": "", "core/pom.xml": ""}, "jvm", "maven", id="maven"),
        pytest.param({"build.gradle.kts": ""}, "jvm", "gradle", id="gradle"),
        pytest.param({"App.sln": "", "src/App/App.csproj": ""}, "dotnet", "nuget", id="dotnet"),
        pytest.param({"composer.json": "{}"}, "php", "composer", id="composer"),
        pytest.param({"Package.swift": ""}, "swift", "swiftpm", id="swiftpm"),
        pytest.param({"mix.exs": ""}, "elixir", "mix", id="mix"),
        pytest.param(
            {"pubspec.yaml": "", "lib/main.dart": "", "android/build.gradle": ""},
            "dart",
            "pub",
            id="flutter-with-android-shell",
        ),
    ],
)
def test_stack_and_manager(make_repo, files, stack, manager):
    inventory = scan_files(make_repo, files)
    assert (get_projects(inventory), inventory["conflict"]) == ([(".", stack, manager)], False)


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("examples/basic/package.json", "example"),
        ("kit/template-vue/package.json", "example"),
        ("internal/testdata/app/package.json", "fixture"),
        ("tests/cases/one/package.json", "fixture"),
        ("third_party/vue/package.json", "vendored"),
        ("ui/node_modules/vue/package.json", "vendored"),
        ("copied/vue/package.json", "vendored"),
        ("api/generated/package.json", "generated"),
    ],
)
def test_an_excluded_manifest_is_no_candidate(make_repo, path, role):
    code = make_sources(path.rpartition("/")[0], ".js")
    inventory = scan_files(make_repo, {**GO, ".gitattributes": "copied/** linguist-vendored\n", path: APP, **code})
    assert (get_roles(inventory)[path], inventory["candidate_stacks"], get_projects(inventory)) == (
        role,
        ["go"],
        [(".", "go", "go")],
    )


@pytest.mark.parametrize(
    "automation",
    [
        pytest.param(make_workflow("go test -v ./...", "cd ui && yarn test"), id="github-cd"),
        pytest.param(make_workflow("go test ./...", "yarn --cwd ui test"), id="github-cwd-flag"),
        pytest.param({"Makefile": "YARN := yarn\nall:\n\tgo build\n\tcd ui && $(YARN) build\n"}, id="makefile"),
        pytest.param({"Dockerfile": "FROM a\nCOPY ui/package.json .\nRUN yarn\nRUN go build\n"}, id="dockerfile"),
        pytest.param({".gitlab-ci.yml": "a:\n  script: [go test, cd ui, yarn]\n"}, id="gitlab"),
        pytest.param(
            {".circleci/config.yml": "jobs:\n  a:\n    steps:\n      - run: go test && cd ui && yarn\n"}, id="circleci"
        ),
    ],
)
def test_automation_makes_a_project_live(make_repo, automation):
    inventory = scan_files(make_repo, {**GO, "package.json": APP, "ui/package.json": APP, **automation})
    assert get_projects(inventory) == [(".", "go", "go"), ("ui", "node", "yarn")]
    assert next(iter(automation)) in inventory["projects"][1]["evidence"][0]
    assert get_roles(inventory)["package.json"] == "leftover"


def test_a_prototype_is_a_leftover_however_many_manifests_it_has(make_repo):
    prototype = {
        f"{directory}{name}": APP for directory in ("", "a/", "b/") for name in ("package.json", "package-lock.json")
    }
    inventory = scan_files(
        make_repo, {**GO, **prototype, "server.js": "", **make_workflow("go test ./...", "npm install -g cspell")}
    )
    assert (get_projects(inventory), inventory["candidate_stacks"], inventory["conflict"]) == (
        [(".", "go", "go")],
        ["go", "node"],
        True,
    )


@pytest.mark.parametrize(
    ("files", "member"),
    [
        pytest.param(
            {"package.json": '{"workspaces": ["libs/*"]}', "libs/template-kit/package.json": APP},
            "libs/template-kit",
            id="npm",
        ),
        pytest.param(
            {"package.json": "{}", "pnpm-workspace.yaml": "packages: ['libs/**']", "libs/a/b/package.json": APP},
            "libs/a/b",
            id="pnpm",
        ),
        pytest.param(
            {"Cargo.toml": '[workspace]\nmembers = ["crates/*"]', "crates/test-kit/Cargo.toml": ""},
            "crates/test-kit",
            id="cargo",
        ),
        pytest.param({"go.work": "use (\n\t./api // core\n)\n", "api/go.mod": "", "api/go.sum": ""}, "api", id="go"),
        pytest.param(
            {"pyproject.toml": '[tool.uv.workspace]\nmembers = ["api"]', "api/pyproject.toml": PYPROJECT},
            "api",
            id="uv",
        ),
    ],
)
def test_a_member_belongs_to_its_workspace(make_repo, files, member):
    inventory = scan_files(make_repo, files)
    assert [(project["path"], project["members"]) for project in inventory["projects"]] == [(".", [member])]
    assert get_roles(inventory)[list(files)[-1]] == "workspace member"


def test_a_nested_project_with_another_manager_is_independent(make_repo):
    files = {"package.json": APP, "pnpm-lock.yaml": "", "docs/package.json": APP, "docs/yarn.lock": ""}
    inventory = scan_files(make_repo, {**files, **make_sources("src", ".ts"), **make_sources("docs", ".ts")})
    assert get_projects(inventory) == [(".", "node", "pnpm"), ("docs", "node", "yarn")]


def test_tool_settings_are_no_project_and_ignored_directories_do_not_count(make_repo):
    files = {**GO, "pyproject.toml": "[tool.codespell]\n", ".gitignore": "web/\n", "web/package.json": APP}
    assert get_roles(scan_files(make_repo, files)) == {"go.mod": "live", "pyproject.toml": "leftover"}


@pytest.mark.parametrize(
    ("files", "commands", "entry_points"),
    [
        pytest.param(
            {**GO, "Makefile": "lint:\n\tvet\n"},
            ["go test ./...", "go vet ./...", "make lint"],
            ["main.go"],
            id="go-and-make",
        ),
        pytest.param({"package.json": APP, "bun.lock": ""}, ["bun run test", "bun run lint"], [], id="bun"),
        pytest.param(
            {"package.json": '{"bin": "./cli.js", "scripts": {"test": "jest --watch"}}'},
            [],
            ["cli.js"],
            id="watch-script",
        ),
        pytest.param(
            {"pyproject.toml": PYPROJECT, "uv.lock": "", "tests/test_a.py": ""}, ["uv run pytest"], [], id="uv"
        ),
        pytest.param(
            {"requirements.txt": "", "manage.py": "", "a/tests.py": ""},
            ["python3 manage.py test"],
            ["manage.py"],
            id="django",
        ),
        pytest.param(
            {"Cargo.toml": "", "src/main.rs": "#[test]"}, ["cargo test", "cargo clippy"], ["src/main.rs"], id="cargo"
        ),
        pytest.param(
            {"Gemfile": "", "spec/a_spec.rb": "", "config.ru": ""}, ["bundle exec rspec"], ["config.ru"], id="rspec"
        ),
        pytest.param({"pom.xml": "", "mvnw": "", "src/test/A.java": ""}, ["./mvnw test"], [], id="maven-wrapper"),
    ],
)
def test_checks_and_entry_points(make_repo, files, commands, entry_points):
    [project] = scan_files(make_repo, files)["projects"]
    assert ([check["command"] for check in project["check_commands"]], project["entry_points"]) == (
        commands,
        entry_points,
    )


def test_the_text_says_what_is_live_and_how_to_resolve_a_conflict(make_repo):
    assert make_repo({**GO, "package.json": "{}", **make_workflow("go test ./...")}).run_sayso("scan").out == (
        "1 live project.\n\n"
        ".  go, with go\n"
        "  why      .github/workflows/ci.yml runs `go test ./...`; 2 source files\n"
        "  entry    main.go\n"
        "  checks   go test ./...; go vet ./...\n\n"
        "Not live:\n"
        "  leftover  package.json: declares no dependencies and no scripts, and has no lockfile\n\n"
        "Conflict: go, node. Settle it with `sayso init` or `sayso pin --stack`.\n"
    )
