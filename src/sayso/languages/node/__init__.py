"""JavaScript and TypeScript."""

from sayso.languages.stacks import STACKS

SOURCES = STACKS["node"].source_suffixes
PROJECT_FILES = (
    *("package.json", "pnpm-workspace.yaml", "tsconfig*.json", "jsconfig.json", "jest.config.json", ".mocharc.*"),
    *("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", ".yarnrc.yml", "bun.lock"),
)
