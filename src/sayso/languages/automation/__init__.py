"""Shell scripts, task runners, Dockerfiles and CI files: the paths, targets and scripts that they name."""

SOURCES = (".sh", ".bash")
MAKEFILES = ("Makefile", "makefile", "GNUmakefile", "*.mk")
JUSTFILES = ("justfile", "Justfile", ".justfile")
MISE_FILES = ("mise.toml", ".mise.toml")
TASKFILES = ("Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml")
DOCKERFILES = ("Dockerfile", "Dockerfile.*", "*.Dockerfile", "*.dockerfile", "Containerfile")
GITHUB_FILES = (".github/workflows/*.yml", ".github/workflows/*.yaml", "action.yml", "action.yaml")
GITLAB_FILES = ("*.gitlab-ci.yml", ".gitlab/ci/*.yml", ".gitlab/*.yml")
COMPOSE_FILES = ("compose*.yml", "compose*.yaml", "docker-compose*.yml", "docker-compose*.yaml")
PROJECT_FILES = (
    *("package.json", *MAKEFILES, *JUSTFILES, *MISE_FILES, *TASKFILES),
    *(*DOCKERFILES, *COMPOSE_FILES, *GITHUB_FILES, *GITLAB_FILES),
)
