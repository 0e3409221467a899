"""The files that decide whether a host runs sayso's hooks. Only a person may change them."""

# Relative to the repo root. A directory includes everything in it.
HOOK_SETTINGS = (
    ".claude/settings.json", ".claude/settings.local.json",
    ".codex/hooks.json", ".codex/config.toml",
    ".gemini/settings.json",
    ".github/hooks", ".github/copilot/settings.json", ".github/copilot/settings.local.json",
    ".opencode/plugins", ".opencode/plugin",
    ".cursor/hooks.json",
    ".git/sayso-hook",
)  # fmt: skip

# Relative to the home directory. These can switch off, or distrust, the hooks of every repo.
USER_HOOK_SETTINGS = (
    ".claude/settings.json",
    ".codex/config.toml", ".codex/hooks.json",
    ".gemini/settings.json", ".gemini/trustedFolders.json",
    ".copilot/config.json", ".copilot/settings.json",
    ".cursor/hooks.json",
)  # fmt: skip
