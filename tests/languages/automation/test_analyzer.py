"""Each invention stops, and the nearest valid change passes."""

import json

import pytest

CI = ".github/workflows/ci.yml"


def build_package(**scripts):
    return json.dumps({"name": "till", "scripts": {"test": "node --test", "lint:css": "stylelint .", **scripts}})


def build_workflow(*steps, job=""):
    lines = [step if step.startswith(("uses:", "if:")) else f"run: {step}" for step in steps]
    body = "".join("      - " + line.replace("\n", "\n        ") + "\n" for line in lines)
    return f"on: push\njobs:\n  check:\n{job}    steps:\n      - uses: actions/checkout@v4\n{body}"


MAKEFILE = "TOOLS := scripts\ntest:\n\tpytest\nlint:\n\t$(TOOLS)/lint.sh\n"
FILES = {
    ".gitignore": "/ignored/\n",
    "package.json": build_package(),
    "Makefile": MAKEFILE,
    "justfile": "fmt *paths:\n    ruff format {{paths}}\n",
    "mise.toml": '[tasks.fmt]\nrun = "ruff format"\n',
    "Taskfile.yml": "version: 3\ntasks:\n  fmt:\n    cmds: [ruff format]\n",
    "requirements.txt": "pytest\n",
    "scripts/lint.sh": "#!/bin/sh\nruff check\n",
    "scripts/seed.js": "console.log(1);\n",
    "scripts/load.py": "print(1)\n",
    "cmd/server/notes.txt": "",
    "config/app.json": "{}\n",
    "rules/base.mk": "",
    "site/package.json": '{"name": "site", "scripts": {"render": "echo"}}',
    "site/Makefile": "html:\n\techo\n",
    ".github/actions/setup/action.yml": "runs:\n  using: composite\n  steps: []\n",
    ".github/workflows/shared.yml": "on: workflow_call\n",
    "ci/base.yml": "{}\n",
}

# The file, its text with `@@` for the name, an invented name, and a real one.
NAME_CASES = [
    (CI, build_workflow("npm run @@"), "lint:strict", "lint:css"),
    (CI, build_workflow("yarn @@"), "lint:strict", "lint:css"),
    (CI, build_workflow("pnpm @@"), "typecheck", "install"),
    (CI, build_workflow("pn @@"), "typecheck", "install"),
    (CI, build_workflow("pn -C site run @@"), "lint:css", "render"),
    (CI, build_workflow("node --run @@"), "lint:strict", "lint:css"),
    (CI, build_workflow("node --run=@@ -- --fix"), "lint:strict", "lint:css"),
    (CI, build_workflow("bun @@"), "format", "fmt"),
    (CI, build_workflow("bun run @@"), "build", "test"),
    (CI, build_workflow("npm ci", "npm test", "npm run @@ -- --fix"), "format", "lint:css"),
    (CI, build_workflow("npm run @@\nworking-directory: site"), "test", "render"),
    (CI, build_workflow("npm run @@", job="    defaults: {run: {working-directory: site}}\n"), "test", "render"),
    (CI, build_workflow("cd site && npm run @@"), "lint:css", "render"),
    (CI, build_workflow("npm --prefix site run @@"), "lint:css", "render"),
    (CI, build_workflow("pnpm --filter site run @@"), "publish:site", "render"),
    (CI, build_workflow("make -j4 CI=1 test @@"), "integration", "lint"),
    (CI, build_workflow("make -C site @@"), "lint", "html"),
    (CI, build_workflow("just @@ src"), "tidy", "fmt"),
    (CI, build_workflow("mise run @@"), "tidy", "fmt"),
    (CI, build_workflow("task @@"), "tidy", "fmt"),
    (CI, build_workflow("make test", "./@@ --all"), "scripts/verify.sh", "scripts/lint.sh"),
    (CI, build_workflow("bash @@ ${{ github.sha }}"), "tools/verify.sh", "scripts/lint.sh"),
    (CI, build_workflow("chmod +x @@ && ./@@"), "scripts/verify.sh", "scripts/lint.sh"),
    (CI, build_workflow("${{ github.workspace }}/@@"), "scripts/verify", "scripts/lint.sh"),
    (CI, build_workflow("uv run --frozen python3 -u @@"), "scripts/seed.py", "scripts/load.py"),
    (CI, build_workflow("python -m pip install -r @@"), "requirements-dev.txt", "requirements.txt"),
    (CI, build_workflow("pytest -q @@"), "scripts/test_load.py", "scripts/load.py"),
    (CI, build_workflow("go build -o worker ./@@"), "cmd/worker", "cmd/server"),
    (CI, build_workflow("ls\nworking-directory: @@"), "frontend", "site"),
    (CI, build_workflow("uses: ./@@"), ".github/actions/deploy", ".github/actions/setup"),
    (CI, "jobs:\n  a:\n    uses: ./@@\n", ".github/workflows/lint.yml", ".github/workflows/shared.yml"),
    (".gitlab-ci.yml", "a:\n  before_script: [cd site]\n  script: [npm run @@]\n", "test", "render"),
    (".gitlab-ci.yml", ".b:\n  before_script: [cd site]\na:\n  extends: .b\n  script: make @@\n", "lint", "html"),
    (".gitlab-ci.yml", "include:\n  - local: /@@\n", "ci/deploy.yml", "ci/base.yml"),
    ("Makefile", MAKEFILE + "seed:\n\t@python @@\n", "scripts/seed.py", "scripts/load.py"),
    ("Makefile", MAKEFILE + "worker:\n\tgo run ./@@\n", "cmd/worker", "cmd/server"),
    ("Makefile", MAKEFILE + "all:\n\t$(MAKE) @@\n", "docs-html", "lint"),
    ("Makefile", MAKEFILE + "conf:\n\tcp @@ /tmp/\n", "config/prod.json", "config/app.json"),
    ("Makefile", MAKEFILE + "ci: test @@\n", "typecheck", "lint"),
    ("Makefile", MAKEFILE + "include @@\n", "rules/docker.mk", "rules/base.mk"),
    ("justfile", "a:\n    true\nci: @@\n", "typecheck", "a"),
    (CI, build_workflow("sh -c ./@@"), "bin/check.sh", "scripts/lint.sh"),
    (CI, build_workflow("npm @@"), "start", "test"),
    ("package.json", build_package(ci="concurrently npm:test npm:@@"), "lint:js", "lint:css"),
    ("Dockerfile", "FROM a\nCOPY @@ /app\n", "migrations", "config"),
    ("justfile", "seed:\n    python @@\n", "scripts/seed.py", "scripts/load.py"),
    ("package.json", build_package(seed="cross-env A=1 node @@"), "scripts/fill.js", "scripts/seed.js"),
    ("package.json", build_package(ci="npm test && npm run @@"), "lint:js", "lint:css"),
    ("package.json", build_package(ci="run-s test @@"), "lint:js", "lint:css"),
    ("scripts/ci.sh", "#!/bin/sh\nset -e\npython @@\n", "scripts/seed.py", "scripts/load.py"),
    ("scripts/ci.sh", 'cd "$(dirname "$0")/.."\n. ./@@\n', "scripts/common.sh", "scripts/lint.sh"),
    (
        "scripts/ci.sh",
        'D="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"\n"$D/@@"\n',
        "scripts/a.sh",
        "scripts/lint.sh",
    ),
    ("scripts/ci.sh", "make @@\n", "integration", "html"),
    ("Dockerfile", "FROM python\nCOPY --chown=1 \\\n  @@ /app/\n", "requirements-prod.txt", "requirements.txt"),
    ("Dockerfile", 'FROM node\nCOPY ["@@/", "/app/"]\n', "migrations", "config"),
    ("Dockerfile", "FROM node\nRUN npm run @@\n", "build:prod", "render"),
]


def list_stops(repo, edits):
    return [(rule, subject) for rule, subject in repo.run_gate(edits).stops if rule in ("path", "script", "removed")]


@pytest.mark.parametrize(
    ("path", "text", "invented", "real"), NAME_CASES, ids=[f"{path}-{invented}" for path, _, invented, _ in NAME_CASES]
)
def test_an_invented_name_stops_and_a_real_one_passes(make_repo, path, text, invented, real):
    repo = make_repo(FILES)
    invalid_text = text.replace("@@", invented)
    findings = [
        finding
        for finding in repo.run_gate({path: invalid_text}).json["findings"]
        if finding["leaf"] == "D" and finding["rule"] != "removed"
    ]
    assert [finding["subject"] for finding in findings] == [invented]
    assert invented in "".join(invalid_text.split("\n")[findings[0]["line"] - 1 :][:2])
    assert list_stops(repo, {path: text.replace("@@", real)}) == []


UNCERTAIN_CASES = {
    "curl": (CI, build_workflow("curl -o scripts/get.sh https://example.com/x", "sh scripts/get.sh")),
    "wget": (CI, build_workflow("wget https://example.com/get.sh && sh get.sh")),
    "redirect": (CI, build_workflow("echo true > scripts/run.sh", "bash scripts/run.sh")),
    "git-clone": (CI, build_workflow("git clone https://example.com/kit.git", "cd kit && make install && ./setup.sh")),
    "tar": (CI, build_workflow("tar xzf kit.tgz", "./install.sh")),
    "download-artifact": (CI, build_workflow("uses: actions/download-artifact@v4", "./scripts/verify.sh")),
    "other-repository": (
        CI,
        build_workflow("uses: actions/checkout@v4\nwith: {repository: a/kit, path: kit}", "./kit/verify.sh"),
    ),
    "other-ref": (CI, build_workflow("uses: actions/checkout@v4\nwith: {ref: gh-pages}", "make pages")),
    "build-outputs": (
        CI,
        build_workflow("npm run lint:css", "node dist/index.js", "./server", "cat coverage.xml", "sh ignored/x.sh"),
    ),
    "dependency-programs": (CI, build_workflow("npm run docs --if-present", "yarn tsc", "pnpm eslint .", "bun test")),
    "bun-builtins": (CI, build_workflow("bun check", "bun lint", "bun fmt --check", "bun compile")),
    "guarded": (CI, build_workflow("'[ -f scripts/opt.sh ] && sh scripts/opt.sh'")),
    "hash-files": (CI, build_workflow("if: hashFiles('extra.txt') != ''\nrun: pip install -r extra.txt")),
    "expressions": (
        CI,
        build_workflow("sh scripts/${{ matrix.job }}.sh", "make ${{ matrix.job }}", "sh $SCRIPT", "sh /opt/x.sh"),
    ),
    "computed-directory": (CI, build_workflow("npm run x\nworking-directory: ${{ matrix.dir }}")),
    "powershell": (CI, build_workflow("./x.ps1\nshell: pwsh")),
    "non-operands": (
        CI,
        build_workflow("echo ./scripts/nope.sh", "docker run img python nope.py", "pytest --junitxml out/a.xml"),
    ),
    "gitlab-artifacts": (
        ".gitlab-ci.yml",
        "a:\n  script: [gen]\n  artifacts: {paths: [kit/]}\nb:\n  script: [sh kit/x.sh]\n",
    ),
    "make-file-target": ("Makefile", MAKEFILE + "gen.py:\n\ttool\nrun: gen.py\n\tpython gen.py\n"),
    "make-pattern-rule": ("Makefile", MAKEFILE + "%.o: %.c\n\tcc $<\napp: main.o config/app.json\n-include local.mk\n"),
    "make-variable": ("Makefile", MAKEFILE + "run:\n\tsh scripts/$(NAME).sh\n\t# sh scripts/old.sh\n"),
    "package-generator": (
        "package.json",
        build_package(gen="tool --out scripts/gen.js", run="node scripts/gen.js", start="node lib/main.js"),
    ),
    "outside-repo": ("scripts/ci.sh", "cd /tmp\n./configure && make install\ncat <<EOF\n./scripts/nope.sh\nEOF\n"),
    "docker-stages": (
        "Dockerfile",
        "FROM a\nCOPY --from=b /src/x.py .\nCOPY server /\nCOPY dist/ *.lock /\nRUN sh ./in-image.sh\n",
    ),
    "shell-function": ("scripts/ci.sh", "kit/util/import core\n"),
    "docker-context": ("site/Dockerfile", "FROM a\nCOPY Makefile requirements.txt /\n"),
}


@pytest.mark.parametrize(("path", "text"), UNCERTAIN_CASES.values(), ids=UNCERTAIN_CASES)
def test_a_generated_or_computed_name_passes(make_repo, path, text):
    assert list_stops(make_repo(FILES), {path: text}) == []


def test_a_python_module_is_a_path_only_inside_the_repos_packages(make_repo):
    repo = make_repo(FILES)
    assert list_stops(repo, {CI: build_workflow("python -m scripts.backfill")}) == [("path", "scripts/backfill")]
    assert (
        list_stops(
            repo, {CI: build_workflow("python -m scripts.load", "python -m http.server", "python -m config.cli")}
        )
        == []
    )


def test_a_generators_output_is_unchecked_and_not_grounded(make_repo):
    repo = make_repo({**FILES, "scripts/load.py": "open('scripts/made.sh', 'w')\n"})
    result = repo.run_gate({CI: build_workflow("python scripts/load.py", "sh scripts/made.sh")})
    assert result.stops == []
    assert "scripts/made.sh" in [item["subject"] for item in result.json["unchecked"]]


@pytest.mark.parametrize(
    ("source_path", "text", "removal", "subject"),
    [
        pytest.param(
            CI, build_workflow("python scripts/load.py"), {"scripts/load.py": None}, "scripts/load.py", id="script"
        ),
        pytest.param(
            CI, build_workflow("make test"), {"Makefile": MAKEFILE.replace("test:", "unit:")}, "test", id="make-target"
        ),
        pytest.param(
            CI,
            build_workflow("npm run lint:css"),
            {"package.json": build_package().replace("lint:css", "lint")},
            "lint:css",
            id="package-script",
        ),
        pytest.param(
            CI,
            build_workflow("uses: ./.github/actions/setup"),
            {".github/actions/setup/action.yml": None},
            ".github/actions/setup",
            id="local-action",
        ),
        pytest.param(
            "Dockerfile", "FROM a\nCOPY config /etc/app\n", {"config/app.json": None}, "config", id="copied-directory"
        ),
    ],
)
def test_a_removal_stops_unless_its_dependent_is_removed_too(make_repo, source_path, text, removal, subject):
    repo = make_repo({**FILES, source_path: text})
    assert list_stops(repo, removal) == [("removed", subject)]
    assert list_stops(repo, {**removal, source_path: None}) == []


def test_a_preexisting_miss_is_not_reported(make_repo):
    repo = make_repo({**FILES, CI: build_workflow("make gone")})
    assert list_stops(repo, {CI: build_workflow("npm test", "make gone")}) == []


@pytest.mark.parametrize(("path", "text"), [(CI, "jobs: [\n"), ("scripts/ci.sh", "if true; then\nsh nope.sh\n")])
def test_a_file_that_cannot_be_parsed_is_unchecked(make_repo, path, text):
    result = make_repo(FILES).run_gate({path: text})
    assert result.stops == []
    assert path in [item["path"] for item in result.json["unchecked"]]


@pytest.mark.parametrize(
    ("path", "required_text", "optional_text"),
    [
        pytest.param("scripts/up.sh", 'psql "${STORE_URL:?}"\n', 'psql "${STORE_URL:-local}"\n', id="default-value"),
        pytest.param(
            "scripts/up.sh",
            'STORE_URL="${STORE_URL:?unset}"\n',
            'STORE_URL=$1\npsql "${STORE_URL:?}"\n',
            id="assigned-earlier",
        ),
        pytest.param(
            "scripts/up.sh", ': "${STORE_URL?}"\n', '. scripts/lint.sh\n: "${STORE_URL?}"\n', id="sourced-file"
        ),
        pytest.param(
            "compose.yaml", "x-db:\n  STORE_URL: ${STORE_URL:?}\n", "x-db: {}\n# ${STORE_URL:?}\n", id="compose"
        ),
    ],
)
def test_a_key_that_a_script_or_compose_file_requires_needs_evidence(make_repo, path, required_text, optional_text):
    repo = make_repo(FILES)
    assert repo.run_gate({path: required_text}).stops == [("env", "STORE_URL")]
    assert repo.run_gate({path: optional_text}).stops == []
    assert make_repo({**FILES, ".env.example": "STORE_URL=\n"}).run_gate({path: required_text}).stops == []


def test_a_new_secret_and_a_script_with_no_suffix_are_unchecked(make_repo):
    repo = make_repo({**FILES, ".github/workflows/old.yml": build_workflow("echo ${{ secrets.KNOWN }}")})
    step = "echo ${{ secrets.KNOWN }} ${{ secrets.GITHUB_TOKEN }} ${{ secrets.NOVEL }}"
    result = repo.run_gate({CI: build_workflow(step), "bin/tool": "#!/usr/bin/env python3\n", "bin/NOTES": "words\n"})
    assert {item["subject"] for item in result.json["unchecked"]} - {"scope"} == {"NOVEL", "bin/tool"}
