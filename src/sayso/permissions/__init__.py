"""Allow, ask about or deny one action. `evaluator.CommandEvaluator` checks invocations and file edits against a pin.

This is on the before-tool hook's path, so whatever a read-only command does not need is imported lazily.
"""
