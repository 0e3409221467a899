import pytest

from sayso.languages.core.paths import resolve_path
from sayso.languages.core.resolution import Miss, MissKind, Status
from sayso.tree.views import CommitTree

FILES = {".gitignore": "/build/\n", "config/app.json": "{}\n", "legacy/prod.json": "{}\n"}


@pytest.fixture
def resolve(make_repo):
    tree = CommitTree(make_repo(FILES).root, "HEAD")
    return lambda *paths: resolve_path(tree, paths, Miss(MissKind.PATH, paths[0]))


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        pytest.param(["config/app.json"], Status.FOUND, id="file"),
        pytest.param(["config"], Status.FOUND, id="directory"),
        pytest.param(["app.json", "config/app.json"], Status.FOUND, id="second-candidate"),
        pytest.param(["build/app.json"], Status.UNKNOWN, id="ignored"),
        pytest.param(["../app.json"], Status.UNKNOWN, id="outside-repo"),
        pytest.param(["config/prod.json"], Status.MISSING, id="missing"),
    ],
)
def test_status(resolve, paths, expected):
    assert resolve(*paths).status is expected


@pytest.mark.parametrize(
    ("path", "directory", "suggestion"),
    [
        pytest.param("config/apps.json", "config/", "config/app.json", id="misspelt-file"),
        pytest.param("config/prod.json", "config/", "legacy/prod.json", id="wrong-directory"),
        pytest.param("configs/db/main.json", "./", "config", id="misspelt-directory"),
    ],
)
def test_a_miss_has_the_nearest_directory_and_similar_paths(resolve, path, directory, suggestion):
    miss = resolve(path).miss
    assert (miss.owner, miss.near[0]) == (directory, suggestion)
