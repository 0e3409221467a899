"""Select the parser for an automation file by its name."""

from collections.abc import Iterator

from sayso.languages import automation
from sayso.languages.automation import docker, github, gitlab, task_files
from sayso.languages.automation.steps import ANYWHERE, Job, Step, to_absolute_path
from sayso.languages.core.files import require_text
from sayso.paths.globs import ends_with_glob
from sayso.tree.base import Tree

_NOT_DOCKERFILES = (".dockerignore", ".md", ".j2", ".in", ".tmpl", ".template", ".erb", ".jinja", ".eex", ".tt")


def parse_jobs(tree: Tree, path: str) -> Iterator[Job]:
    text = require_text(tree, path)
    if path.endswith(automation.SOURCES):
        yield [Step(1, ANYWHERE, text, own_path=to_absolute_path(path))]
    elif ends_with_glob(path, automation.GITHUB_FILES):
        yield from github.parse_jobs(text) if path.startswith(".github/") else ()
    elif ends_with_glob(path, automation.GITLAB_FILES):
        yield from gitlab.parse_jobs(text)
    elif ends_with_glob(path, automation.DOCKERFILES):
        yield from () if path.endswith(_NOT_DOCKERFILES) else docker.parse_jobs(text)
    elif not ends_with_glob(path, automation.COMPOSE_FILES):
        yield from task_files.parse_jobs(tree, path)
