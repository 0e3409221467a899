"""Infer the modules that a distribution supplies from its name alone, so that nothing has to be installed."""

import re
from functools import cache

from sayso.languages.core.files import read_data_file
from sayso.languages.python.project.requirements import Requirement, normalize_name

# Prefixes that several distributions share, so that only a longer name identifies one.
_NAMESPACES = {
    *("google", "google.cloud", "google.ai", "google.analytics", "azure", "azure.ai", "azure.mgmt", "azure.storage"),
    *("azure.keyvault", "azure.monitor", "azure.search", "azure.data", "backports", "jaraco", "zope", "ruamel"),
    *("sphinxcontrib", "repoze", "plone", "collective", "flufl", "snowflake", "databricks", "opentelemetry"),
    *("opentelemetry.instrumentation", "opentelemetry.exporter", "airflow.providers"),
}
_PREFIX = r"^(python3?|py|django(restframework)?|flask|drf|pytest|sphinx|apache|aws|ibm|lib|standard)[-_]|^py(?=\w{3})"
_SUFFIX = (
    r"[-_](python\d?|py\d?|binary|bin|headless|cpu|gpu|cu(da)?\d+x?|nightly|sdk|client|lib|ng|redux|core|base|lite"
    r"|slim|api|framework|official|fork|\d+)$|(?<=\w{3})(py|\d)$"
)
# The prefix of a family of distributions, and the prefix of their modules.
_FAMILIES = {
    "scikit-": "sk",
    **dict.fromkeys(("djangorestframework-", "drf-"), "rest_framework_"),
    "pyobjc-framework-": "",
    "opentelemetry-propagator-": "opentelemetry.propagators.",
}
_STUBS = re.compile(r"^types-|-stubs$")
_MIN_STEM_LENGTH = 4  # the characters that two names must share to count as similar


@cache
def _load_table(name: str = "import_names.txt") -> dict[str, list[str]]:
    """Each line is `key...: value...`. A line without a colon lists keys whose value is their own name."""
    lines = [line.partition(":") for line in read_data_file(__file__, name).splitlines() if not line.startswith("#")]
    table: dict[str, list[str]] = {}
    for keys, colon, values in lines:
        for key in keys.split():
            table.setdefault(key, []).extend(values.split() if colon else [key.replace("-", "_")])
    return table


@cache
def _list_modules(distribution: str) -> list[str]:
    """Return the modules in the table, or else those that naming conventions suggest, in lower case."""
    if known_modules := _load_table().get(distribution):
        return [name.lower() for name in known_modules]
    if _STUBS.search(distribution):
        return []
    stems = {distribution}
    for pattern in (_SUFFIX, _PREFIX, _SUFFIX):
        stems |= {re.sub(pattern, "", stem) for stem in stems}
    # pytest-redis does not supply redis: a stem that is a known distribution belongs to that distribution.
    variants = {stem.replace("-", separator) for stem in stems - _load_table().keys() for separator in ("_", "", ".")}
    for family, prefix in _FAMILIES.items():
        if distribution.startswith(family):
            variants.add(prefix + distribution.removeprefix(family).replace("-", "_"))
    return sorted(variants - _NAMESPACES - {""})


def supplies_module(distribution: str, module: str) -> bool:
    module = module.lower()
    dotted_form = module.replace("_", ".") + "."
    for name in _list_modules(distribution):
        if f"{module}.".startswith((f"{name}.", f"_{name}.")) or name.startswith(f"{module}."):
            return True
        if "." in name and dotted_form.startswith(f"{name}.") and module.partition(".")[0] == name.partition(".")[0]:
            return True
    # google-cloud-secret-manager supplies google.cloud.secretmanager_v1: separators and versions are ignored.
    prefix = get_owned_prefix(module)
    if prefix in _NAMESPACES or not any(module.startswith(f"{namespace}.") for namespace in _NAMESPACES):
        return False
    distribution_stem, module_stem = (re.sub(r"^apache|[-_.]|v\d\w*$", "", name) for name in (distribution, prefix))
    return distribution_stem.startswith(module_stem)


def get_owned_prefix(module: str) -> str:
    """Return the shortest prefix of the dotted name `module` that belongs to a single distribution."""
    parts = module.split(".")
    prefixes = (".".join(parts[: end + 1]) for end in range(len(parts)))
    return next((prefix for prefix in prefixes if prefix not in _NAMESPACES), module)


def get_stubbed_distribution(distribution: str) -> str:
    """Return the distribution that the stub package `distribution` describes, or ""."""
    return _STUBS.sub("", distribution) if _STUBS.search(distribution) else ""


def list_known_distributions(module: str) -> list[str]:
    top_name = module.lower().partition(".")[0]
    names = [name for name in _load_table() if any(known.startswith(top_name) for known in _list_modules(name))]
    return [name for name in names if supplies_module(name, module)]


def list_companions(requirement: Requirement) -> list[str]:
    """Return the distributions that `requirement` always installs, and that its users import directly."""
    names = [requirement.name, *(f"{name}[{extra}]" for extra in requirement.extras for name in (requirement.name, ""))]
    for name in names:
        names += [companion for companion in _load_table("companions.txt").get(name, ()) if companion not in names]
    return [*names[1:], *requirement.extras]


def list_provided_names(requirement: Requirement) -> list[str]:
    """Return the top-level names in imports of `requirement` and its companions."""
    distributions = (requirement.name, *list_companions(requirement))
    modules = [*(_load_table().get(name) or _list_modules(name)) for name in distributions]
    top_names = {module.partition(".")[0] for module in modules}
    return sorted(top_names | set(map(str.title, top_names)))


def may_supply(distribution: str, module: str) -> bool:
    """Return whether a `distribution` that the table lacks has a name similar to that of `module`."""
    if "boto" in distribution and _STUBS.search(distribution):
        return module.startswith(("mypy_boto3", "types_aiobotocore"))
    if distribution in _load_table() or _STUBS.search(distribution) or "." in get_owned_prefix(module):
        return False
    words, parts = set(distribution.split("-")) - {"py", "python"}, normalize_name(get_owned_prefix(module)).split("-")
    if len(parts) > 1 and parts[0] in _load_table():
        words, parts = words - {parts[0]}, parts[1:]  # Two Flask plugins are not similar just for that.
    pairs = (sorted((word, part), key=len) for word in words for part in parts)
    return any(short == long or (len(short) >= _MIN_STEM_LENGTH and short in long) for short, long in pairs)
