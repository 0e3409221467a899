"""Renderers of verdicts, audits and traces. They make no decisions."""
