"""An agent loop on sayso's library, with a scripted stand-in for the model. Run it: python examples/agent_loop.py"""

import subprocess
import sys
import tempfile
from pathlib import Path

import sayso

POLICY = """\
write_roots = ["."]

[[project]]
stack = "python"
checks = ["python3 -m unittest"]
"""
TEST = """\
import unittest


class SlugTest(unittest.TestCase):
    def test_slug(self):
        from slug import slug

        self.assertEqual(slug("A b"), "a-b")
"""


def generate_patch(prompt: str) -> str:
    """Stand in for the model: import an undeclared library unless `prompt` contains a rejection."""
    if "REJECT" in prompt:
        lines = ["def slug(text):", "    return '-'.join(text.lower().split())"]
    else:
        lines = ["from slugify import slugify", "slug = slugify"]
    return "--- /dev/null\n+++ b/slug.py\n@@ -0,0 +1,2 @@\n" + "".join(f"+{line}\n" for line in lines)


def solve_task(repo: Path, task: str) -> bool:
    prompt = task
    for _ in range(3):
        patch = generate_patch(prompt)
        verdict = sayso.gate(patch, repo)
        print(f"leaf {verdict.leaf}", verdict.replay)
        if verdict.ok:
            subprocess.run(["git", "apply"], cwd=repo, input=patch, text=True, check=True)
            run = sayso.run(["python3", "-m", "unittest"], repo)
            print("greens:", run.greens)
            return sayso.check(repo).ok
        prompt = f"{task}\n\n{verdict.replay}"
    return False


def main() -> int:
    with tempfile.TemporaryDirectory() as directory:
        repo = Path(directory)
        files = {"sayso.toml": POLICY, "test_slug.py": TEST, "requirements.txt": "", ".gitignore": "__pycache__/\n"}
        for name, text in files.items():
            (repo / name).write_text(text)
        git = ["git", "-c", "user.name=example", "-c", "user.email=example@example.invalid"]
        for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "start"]):
            subprocess.run([*git, *command], cwd=repo, check=True)
        print("npm install:", sayso.judge("npm install slugify", repo).decision)
        return 0 if solve_task(repo, "Write slug().") else 1


if __name__ == "__main__":
    sys.exit(main())
