import json

import pytest

from sayso.languages.node.project.versions import satisfies_range
from tests.languages.node.conformance import format_manifest, format_npm_lock


def format_pnpm_lock(directory=".", **versions):
    rows = "".join(f"      {name}:\n        specifier: {v}\n        version: {v}\n" for name, v in versions.items())
    packages = "".join(f"  {name}@{version}: {{}}\n" for name, version in versions.items())
    return f"lockfileVersion: '9.0'\n\nimporters:\n\n  {directory}:\n    dependencies:\n{rows}\npackages:\n\n{packages}"


def format_yarn_lock(**versions):
    return "# yarn lockfile v1\n\n" + "".join(f'{name}@{v}:\n  version "{v}"\n\n' for name, v in versions.items())


def format_berry_lock(**versions):
    rows = "".join(f'    {name}: "npm:{version}"\n' for name, version in versions.items())
    workspace_entry = f'"depot@workspace:.":\n  resolution: "depot@workspace:."\n  dependencies:\n{rows}\n'
    return f"__metadata:\n  version: 8\n\n{workspace_entry}" + "".join(
        f'"{n}@npm:{v}":\n  version: {v}\n\n' for n, v in versions.items()
    )


def format_bun_lock(**versions):
    packages = {name: [f"{name}@{version}"] for name, version in versions.items()}
    return json.dumps({"workspaces": {"": {"dependencies": versions}}, "packages": packages})[:-1] + ",}"


LOCKS = [
    pytest.param("package-lock.json", format_npm_lock, id="npm"),
    pytest.param("pnpm-lock.yaml", format_pnpm_lock, id="pnpm"),
    pytest.param("yarn.lock", format_yarn_lock, id="yarn 1"),
    pytest.param("yarn.lock", format_berry_lock, id="yarn berry"),
    pytest.param("bun.lock", format_bun_lock, id="bun"),
]


@pytest.mark.parametrize(("name", "format_lock"), LOCKS)
@pytest.mark.parametrize(
    ("dependencies", "subject"),
    [
        pytest.param({"ms": "2.1.3", "pg": "8.1.0"}, "pg", id="added"),
        pytest.param({"ms": "3.0.0"}, "ms", id="upgraded"),
    ],
)
def test_a_manifest_edit_needs_its_lock(make_stop_lister, name, format_lock, dependencies, subject):
    list_stops = make_stop_lister(
        {"package.json": format_manifest(dependencies={"ms": "2.1.3"}), name: format_lock(ms="2.1.3")}
    )
    edit = {"package.json": format_manifest(dependencies=dependencies)}
    assert list_stops(edit) == [f"lockfile {subject}"]
    assert list_stops(edit | {name: format_lock(**dependencies)}) == []


def test_npm_accepts_a_range_that_the_lock_still_satisfies(make_stop_lister):
    list_stops = make_stop_lister(
        {
            "package.json": format_manifest(dependencies={"ms": "2.1.3"}),
            "package-lock.json": format_npm_lock(ms="2.1.3"),
        }
    )
    assert list_stops({"package.json": format_manifest(dependencies={"ms": "^2.0.0"})}) == []


def test_a_workspace_lock_covers_only_members(make_stop_lister):
    list_stops = make_stop_lister(
        {"pnpm-workspace.yaml": "packages:\n  - libs/*\n", "pnpm-lock.yaml": format_pnpm_lock("libs/a")}
    )
    needs_ms = format_manifest(dependencies={"ms": "2.1.3"})
    assert list_stops({"libs/a/package.json": needs_ms}) == ["lockfile ms"]
    assert list_stops({"tools/package.json": needs_ms}) == []


def test_a_catalog_edit_needs_its_lock(make_stop_lister):
    lock = format_pnpm_lock(ms="'catalog:'") + "catalogs:\n  default:\n    ms:\n      specifier: ^2\n"
    body, _, catalogs = lock.partition("catalogs:")
    files = {
        "package.json": format_manifest(dependencies={"ms": "catalog:"}),
        "pnpm-workspace.yaml": "catalog:\n  ms: ^2\n",
        "pnpm-lock.yaml": f"catalogs:{catalogs}\n{body}",
    }
    assert make_stop_lister(files)({"pnpm-workspace.yaml": "catalog:\n  ms: ^3\n"}) == ["lockfile ms"]


@pytest.mark.parametrize(
    ("version_range", "matching", "excluded"),
    [
        ("^1.2.3", "1.9.0", "2.0.0"),
        ("^0.2.3", "0.2.9", "0.3.0"),
        ("~1.2", "1.2.9", "1.3.0"),
        (">= 1.2 <2", "1.2.0", "2.0.0"),
        ("1.x || 3", "3.4.0", "2.0.0"),
        ("1.0 - 2.1", "2.1.9", "2.2.0"),
    ],
)
def test_a_range_includes_only_matching_versions(version_range, matching, excluded):
    assert (satisfies_range(matching, version_range), satisfies_range(excluded, version_range)) == (True, False)


@pytest.mark.parametrize(("name", "format_lock"), [row for row in LOCKS if row.id != "yarn 1"])
def test_a_dropped_dependency_must_leave_a_lock_that_records_the_manifest(make_stop_lister, name, format_lock):
    list_stops = make_stop_lister(
        {"package.json": format_manifest(dependencies={"ms": "2.1.3"}), name: format_lock(ms="2.1.3")}
    )
    assert list_stops({"package.json": format_manifest()}) == ["lockfile ms"]
    assert list_stops({"package.json": format_manifest(), name: format_lock()}) == []


def test_a_pnpm_override_must_reach_the_lock(make_stop_lister):
    list_stops = make_stop_lister(
        {"package.json": format_manifest(dependencies={"ms": "2.1.3"}), "pnpm-lock.yaml": format_pnpm_lock(ms="2.1.3")}
    )
    override_edits = {
        "package.json": format_manifest(dependencies={"ms": "2.1.3"}, pnpm={"overrides": {"qs@<6": "^6"}})
    }
    assert list_stops(override_edits) == ["lockfile qs@<6"]
    assert (
        list_stops(override_edits | {"pnpm-lock.yaml": "overrides:\n  qs@<6: ^6\n" + format_pnpm_lock(ms="2.1.3")})
        == []
    )


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        pytest.param({"packageManager": "pnpm@10.4.0+sha512.ab"}, ["lockfile qs"], id="pnpm 10"),
        pytest.param({"packageManager": "pnpm@12.31.0+sha512.ab"}, [], id="pnpm 12"),
        pytest.param({"devEngines": {"packageManager": {"name": "pnpm", "version": "^12"}}}, [], id="devEngines"),
        pytest.param({"engines": {"pnpm": ">=11"}}, [], id="engines"),
    ],
)
def test_overrides_in_package_json_count_only_before_pnpm_11(make_stop_lister, fields, expected):
    list_stops = make_stop_lister({"package.json": format_manifest(**fields), "pnpm-lock.yaml": format_pnpm_lock()})
    assert list_stops({"package.json": format_manifest(pnpm={"overrides": {"qs": "^6"}}, **fields)}) == expected


@pytest.mark.parametrize(
    ("selector", "is_removed"),
    [
        *((selector, True) for selector in ("ms", "ms@^2", "ms@>=2", "depot>ms", "depot@1>ms@>1")),
        *((selector, False) for selector in ("pg", "ms@^1", "other>ms", "ms>other")),
    ],
)
def test_a_pnpm_override_removes_the_dependency_that_it_selects(make_stop_lister, selector, is_removed):
    list_stops = make_stop_lister(
        {"package.json": format_manifest(dependencies={"ms": "2.1.3"}), "pnpm-lock.yaml": format_pnpm_lock(ms="2.1.3")}
    )
    overrides = f"overrides:\n  {selector}: '-'\n"
    edits = {"pnpm-workspace.yaml": overrides, "pnpm-lock.yaml": overrides + format_pnpm_lock()}
    assert list_stops(edits) == ([] if is_removed else ["lockfile ms"])


@pytest.mark.parametrize("field", ["devEngines", "engines"])
def test_pnpm_locks_only_a_runtime_that_it_downloads(make_stop_lister, field):
    list_stops = make_stop_lister({"package.json": format_manifest(), "pnpm-lock.yaml": format_pnpm_lock()})
    runtime = {"name": "node", "version": "^26.0.0"}
    downloaded = {"package.json": format_manifest(**{field: {"runtime": [runtime | {"onFail": "download"}]}})}
    assert list_stops(downloaded) == ["lockfile node"]
    assert list_stops(downloaded | {"pnpm-lock.yaml": format_pnpm_lock(node="runtime:^24.0.0")}) == ["lockfile node"]
    assert list_stops(downloaded | {"pnpm-lock.yaml": format_pnpm_lock(node="runtime:^26.0.0")}) == []
    assert list_stops({"package.json": format_manifest(**{field: {"runtime": runtime}})}) == []


def build_yarn_catalog_files(version_range, **fields):
    return {
        "package.json": format_manifest(dependencies={"ms": "catalog:"}, **fields),
        ".yarnrc.yml": f"catalog:\n  ms: {version_range}\n",
        "yarn.lock": format_berry_lock(ms=version_range).replace(f'ms: "npm:{version_range}"', 'ms: "catalog:"'),
    }


@pytest.mark.parametrize(
    "fields", [pytest.param({}, id="single package"), pytest.param({"workspaces": ["libs/*"]}, id="workspace")]
)
def test_a_yarn_catalog_edit_needs_its_lock(make_stop_lister, fields):
    list_stops = make_stop_lister(build_yarn_catalog_files("^2", **fields))
    assert list_stops({".yarnrc.yml": "catalog:\n  ms: ^3\n"}) == ["lockfile ms"]
    assert list_stops({".yarnrc.yml": "catalog:\n  ms: npm:^2\n"}) == []
    assert list_stops(build_yarn_catalog_files("^3", **fields)) == []
    assert list_stops({".yarnrc.yml": "catalog:\n  pg: ^8\n"}) == ["removed ms"]


def test_a_yarn_resolution_replaces_the_catalog_range(make_stop_lister):
    list_stops = make_stop_lister(build_yarn_catalog_files("^2", resolutions={"ms": "^2"}))
    assert list_stops({".yarnrc.yml": "catalog:\n  ms: ^3\n"}) == []


def test_a_bun_catalog_edit_needs_its_lock(make_stop_lister):
    def build_files(version_range):
        catalog = {"catalog": {"ms": version_range}}
        lock = {"workspaces": {"": {"dependencies": {"ms": "catalog:"}}}, "packages": {"ms": ["ms@2.1.3"]}}
        return {
            "package.json": format_manifest(dependencies={"ms": "catalog:"}, workspaces=catalog),
            "bun.lock": json.dumps(lock | catalog),
        }

    list_stops, edited = make_stop_lister(build_files("^2.0.0")), build_files("^2.1.0")
    assert list_stops({"package.json": edited["package.json"]}) == ["lockfile ms"]
    assert list_stops(edited) == []
