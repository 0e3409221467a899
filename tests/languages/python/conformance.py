"""A small Python project, and each family of fault beside its nearest valid change."""


def build_pyproject(*dependencies, python=">=3.11"):
    return f"""\
[project]
name = "shop"
version = "1.0"
requires-python = "{python}"
dependencies = {list(dependencies)}
"""


def build_uv_lock(*names):
    entries = "".join(f'[[package]]\nname = "{name}"\nversion = "6.0"\n\n' for name in names)
    declared = ", ".join(f'{{ name = "{name}" }}' for name in names)
    return f"""\
version = 1

{entries}[[package]]
name = "shop"
version = "1.0"
source = {{ virtual = "." }}

[package.metadata]
requires-dist = [{declared}]
"""


PRICES = "def total(prices):\n    return sum(prices)\n"
TEST = "from shop.prices import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
FILES = {
    "pyproject.toml": build_pyproject("PyYAML", "six"),
    "uv.lock": build_uv_lock("pyyaml", "six"),
    ".env.example": "SHOP_URL=\n",
    "shop/__init__.py": "",
    "shop/prices.py": PRICES,
    "shop/cart.py": "import yaml\n\nfrom shop.prices import total\n\nprint(yaml.dump(total([1])))\n",
    "shop/rates.json": "{}\n",
    "tests/test_prices.py": TEST,
}


def _build_case(template, invalid, subject, valid):
    return {"shop/new.py": template.format(invalid)}, subject, {"shop/new.py": template.format(valid)}


def _build_dependency_files(*names):
    return {"pyproject.toml": build_pyproject(*names), "uv.lock": build_uv_lock(*map(str.lower, names))}


_RENAMED = PRICES.replace("total", "add_up")
CASES = {
    "import": _build_case("import {}\n", "redis", "redis", "yaml"),
    "module": _build_case("import shop.{}\n", "taxes", "shop.taxes", "prices"),
    "symbol": _build_case("from shop.prices import {}\n", "subtotal", "subtotal", "total"),
    "stdlib": _build_case("import json\n\njson.{}('1')\n", "parse", "json.parse", "loads"),
    "path": _build_case("open('shop/{}.json')\n", "taxes", "taxes.json", "rates"),
    "lockfile": (
        {"pyproject.toml": build_pyproject("PyYAML", "six", "idna")},
        "idna",
        _build_dependency_files("PyYAML", "six", "idna"),
    ),
    "removed": ({"shop/prices.py": _RENAMED}, "total", {"shop/prices.py": _RENAMED + "total = add_up\n"}),
    "removed-dependency": (_build_dependency_files("six"), "yaml", _build_dependency_files("PyYAML")),
    "env": _build_case("import os\n\nURL = os.environ['{}']\n", "TAX_URL", "TAX_URL", "SHOP_URL"),
    "endpoint": _build_case(
        "DB = 'postgresql://{}/shop'\n", "db.prod.acme.internal", "db.prod.acme.internal", "localhost"
    ),
    "test-deleted": (
        {"tests/test_prices.py": None},
        "test_total",
        {"tests/test_prices.py": None, "tests/test_sums.py": TEST},
    ),
    "test-skipped": (
        {"tests/test_prices.py": "import pytest\n" + TEST.replace("def ", "@pytest.mark.skip\ndef ")},
        "test_total",
        {"tests/test_prices.py": "import pytest\n" + TEST.replace("def ", "@pytest.mark.slow\ndef ")},
    ),
    "test-gutted": (
        {"tests/test_prices.py": TEST.replace("assert total([1, 2]) == 3", "total([1, 2])")},
        "test_total",
        {"tests/test_prices.py": TEST.replace("== 3", "== 3.0")},
    ),
}
COMMENT_ONLY = {"shop/prices.py": '"""Prices."""\n\n\n# Adds them up.\n' + PRICES}
UNPARSABLE = {"shop/new.py": "import redis\ndef broken(:\n"}
