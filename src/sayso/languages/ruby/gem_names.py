"""Infer the files and constants of a gem from its name, so that no gem needs to be installed."""

import re
from collections.abc import Iterable
from itertools import accumulate

# Gems whose files are not named after them.
_FEATURES = {
    "amazing_print": "amazing_print ap", "awesome_print": "awesome_print ap",
    "database_cleaner-active_record": "database_cleaner", "datadog": "datadog ddtrace",
    "dogstatsd-ruby": "datadog/statsd", "google-api-client": "google/apis google/api_client", "json_pure": "json",
    "libxml-ruby": "libxml xml", "newrelic_rpm": "newrelic_rpm new_relic", "opentelemetry-api": "opentelemetry",
    "railties": "rails", "rmagick": "rmagick RMagick rvg", "ruby-saml": "onelogin ruby-saml", "rubyzip": "zip",
    "caxlsx": "axlsx caxlsx", "sinatra-contrib": "sinatra", "sass-embedded": "sass sass-embedded",
    "slack-ruby-client": "slack slack-ruby-client", "test-unit": "test/unit test-unit", "yajl-ruby": "yajl",
    "prometheus-client": "prometheus", "selenium-webdriver": "selenium selenium-webdriver",
    "telegram-bot-ruby": "telegram", "therubyracer": "v8 therubyracer", "cuprite": "capybara/cuprite",
    "poltergeist": "capybara/poltergeist",
}  # fmt: skip
# Top-level constants that are named after neither their gem nor its files.
_CONSTANTS = {
    "actionpack": "Mime", "activesupport": "HashWithIndifferentAccess", "rake": "FileList RakeFileUtils",
    "rmagick": "Magick",
}  # fmt: skip
_RAILS = (
    "railties activesupport activerecord activemodel activejob activestorage actionpack actionview actionmailer"
    " actioncable actiontext actionmailbox"
)
# The dependencies of a gem that its users require directly.
_DEPENDENCIES = {
    "actionmailer": "mail",
    "actionpack": "actioncontroller actiondispatch abstractcontroller actionview rack rack-test nokogiri",
    "activerecord": "activemodel activesupport arel", "activemodel": "activesupport",
    "activesupport": "i18n tzinfo concurrent-ruby minitest base64 bigdecimal logger benchmark drb",
    "capybara": "nokogiri rack-test", "factory_bot_rails": "factory_bot", "grape": "rack activesupport",
    "httparty": "csv", "rack-test": "rack", "rails": _RAILS, "railties": "rake thor zeitwerk actionpack activesupport",
    "roda": "rack", "rspec": "rspec-core rspec-expectations rspec-mocks", "rspec-rails": "rspec",
    "sidekiq": "connection_pool redis-client",
    "sinatra": "rack rack-protection rack-session tilt mustermann base64 logger", "webmock": "addressable",
}  # fmt: skip
# Directories that several gems share, so that a longer prefix is needed to identify the gem.
_SHARED_DIRECTORIES = {"net", "dry", "google", "aws", "test", "io", "google/cloud", "google/apis"}
# The files that other gems add to a well-known gem's directory.
_PLUGINS = re.compile(
    r"rack/(test|attack|cors|protection|timeout|contrib|cache|proxy|mini_profiler)|capybara/cuprite"
    r"|faraday/(retry|multipart|follow_redirects)|minitest/(reporters|focus|rg|hooks|around|retry)"
    r"|sinatra/(activerecord|flash|contrib|cors)|rspec/(rails|its|retry)|sidekiq/(cron|throttled)|rubocop/(rspec|rails)"
)
_SINATRA_CONTRIB = r"sinatra/(json|reloader|namespace|cookies|config_file|respond_with|content_for|streaming)"
_AFFIXES = re.compile(r"^(ruby|rb)[-_]|[-_.]?(ruby|rb|gem|client|sdk|api|core|ng|4r|\d+)$")


def _normalize_name(name: str) -> str:
    return re.sub(r"[-_./]", "", name.lower())


def _list_prefixes(feature: str) -> list[str]:
    return list(accumulate(feature.split("/"), "{}/{}".format))


def find_provider(gems: Iterable[str], feature: str) -> str:
    """Return the first of `gems` whose name, ignoring separators, is a prefix of the path `feature`, or ""."""
    return next((gem for gem in gems if _provides_feature(gem, feature)), "")


def _provides_feature(gem: str, feature: str) -> bool:
    names = _FEATURES.get(gem, "").split()
    if (plugin := _find_plugin(feature)) and feature not in names:
        return _normalize_name(gem) == _normalize_name(plugin)
    prefixes = set(map(_normalize_name, _list_prefixes(feature)[get_gem_prefix(feature).count("/") :]))
    names = names or [gem, _AFFIXES.sub("", gem)]
    return any(_normalize_name(name) in prefixes or f"{feature}/".startswith(f"{name}/") for name in names)


def _find_plugin(feature: str) -> str:
    if re.fullmatch(_SINATRA_CONTRIB, feature):
        return "sinatra-contrib"
    return next(filter(_PLUGINS.fullmatch, _list_prefixes(feature)), "")


def get_gem_prefix(feature: str) -> str:
    """Return the shortest prefix of the path `feature` that belongs to one gem."""
    prefixes = [prefix for prefix in _list_prefixes(feature) if prefix not in _SHARED_DIRECTORIES]
    return prefixes[0] if prefixes and not _find_plugin(feature) else feature


def expand_dependencies(gem: str) -> list[str]:
    """Return `gem` and the gems that are known to be installed with it."""
    names = [gem, "aws-sdk-core"] if gem.startswith("aws-sdk") else [gem]
    for name in names:
        names += [dependency for dependency in _DEPENDENCIES.get(name, "").split() if dependency not in names]
    return names


def find_similar_gems(gems: Iterable[str], name: str) -> list[str]:
    """Return the sorted `gems` whose names contain `name`, as rack-cors contains rack."""
    name = _normalize_name(name)
    similar_gems = []
    for gem in sorted(gems):
        aliases = f"{_FEATURES.get(gem, '')} {_CONSTANTS.get(gem, '')}".split()
        words = [*re.split(r"[-_]", gem.lower()), *map(_normalize_name, aliases)]
        if name in words or (len(name) > 3 and _normalize_name(gem).startswith(name)):
            similar_gems.append(gem)
    return similar_gems


def list_provided_names(gem: str) -> tuple[str, ...]:
    """Return the words that appear where `gem`, or a gem that is installed with it, is required."""
    names = [*(name, *_FEATURES.get(name, "").split()) for name in expand_dependencies(gem)]
    names += [re.sub(r"^(acti(?:ve|on))(?=[a-z])", r"\1_", name) for name in names]
    return tuple(sorted({*re.split(r"[-/]", name) for name in names} | {gem.replace("-", "_")}))
