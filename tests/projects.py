"""Small projects that several test files start from."""

LIMITS = """\
def clamp(value, low, high):
    return max(low, min(value, high))


def double(value):
    return 2 * value
"""
TEST_HEAD = "import pytest\n\nfrom app.limits import clamp, double\n"
TEST_CLAMP = "\n\ndef test_clamp_caps():\n    assert clamp(15, 0, 10) == 10\n"
TEST_DOUBLE = "\n\ndef test_double():\n    assert double(21) == 42\n"
APP = {
    ".gitignore": "__pycache__/\n.pytest_cache/\n.env\nnode_modules/\n",
    "README.md": "# app\n",
    "requirements.txt": "flask\npytest\n",
    ".env.example": "PORT=8000\nCACHE_URL=redis://cache:6379\nACCOUNT_ID=\n",
    "app/__init__.py": "",
    "app/limits.py": LIMITS,
    "tests/test_limits.py": TEST_HEAD + TEST_CLAMP + TEST_DOUBLE,
}


def format_policy(write_roots=("app/", "tests/"), checks=(), extra=""):
    return (
        f"format = 1\nwrite_roots = {list(write_roots)}\n{extra}\n"
        f'[[project]]\npath = "."\nstack = "python"\nmanager = "pip"\nchecks = {list(checks)}\n'
    )
