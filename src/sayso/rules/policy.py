"""Report changes to sayso's own policy, fixtures and hook settings."""

from collections.abc import Sequence

from sayso.model.pin import is_within
from sayso.model.verdict import Finding
from sayso.rules.context import RuleContext
from sayso.state import POLICY_FILE, SHARED_LEDGER_FILE


def check_policy(context: RuleContext, hook_settings: Sequence[str]) -> set[str]:
    """Return the paths that the other rules should skip, such as those that `init` wrote."""
    handled_paths = set()
    for file in context.files:
        for path in filter(None, set(file)):
            if path in (POLICY_FILE, SHARED_LEDGER_FILE):
                handled_paths.add(path)
                overrides_pin = context.pin.pinned and path not in context.pin.sources
                if path == file.before or overrides_pin:
                    _add_policy_finding(context, path, "is the pin")
            elif any(is_within(path, protected) for protected in context.pin.protected):
                _add_policy_finding(context, path, "is protected by the policy")
            elif any(is_within(path, settings) for settings in hook_settings):
                old_count = context.before.read_text(file.before).count("sayso")
                new_count = context.after.read_text(file.after).count("sayso")
                if new_count < old_count:
                    _add_policy_finding(context, path, "installs sayso's hooks")
                if new_count != old_count:
                    handled_paths.add(path)
    return handled_paths


def _add_policy_finding(context: RuleContext, path: str, role: str) -> None:
    """The finding is only a note unless the change is known to be an agent's."""
    message = f"{path} changed, and it {role}."
    question = f"Did a person make this change? If so: `sayso accept policy {path} --reason TEXT`. Otherwise undo it."
    leaf = "C" if context.change.excludes_user_edits else "B"
    context.add_finding(Finding("policy", leaf, path, None, path, message, next_move=question))
