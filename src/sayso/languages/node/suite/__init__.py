"""The tests of a project: their definitions, their assertions, and the configuration that selects them."""

# Each runner, and the name prefixes of its config files.
CONFIG_PREFIXES = {
    "vitest": ("vitest.config.", "vite.config."),
    "jest": ("jest.config.",),
    "mocha": (".mocharc.",),
    "playwright": ("playwright.config.",),
    "ava": ("ava.config.",),
    "node": (),
}
