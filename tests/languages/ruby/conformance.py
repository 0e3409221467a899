"""A small Ruby project, and each kind of error beside its nearest valid change."""


def format_gemfile(*names):
    return 'source "https://rubygems.org"\n' + "".join(f'gem "{name}"\n' for name in names)


def create_bundle(*names):
    specs = "".join(f"    {name} (1.0.0)\n" for name in names)
    dependencies = "".join(f"  {name}\n" for name in names)
    return {"Gemfile": format_gemfile(*names), "Gemfile.lock": f"GEM\n  specs:\n{specs}\nDEPENDENCIES\n{dependencies}"}


PRICES = "module Prices\n  def self.total(prices)\n    prices.sum\n  end\nend\n"
TEST = """\
require "minitest/autorun"
require "prices"

class PricesTest < Minitest::Test
  def test_total
    assert_equal 3, Prices.total([1, 2])
  end
end
"""
FILES = {
    **create_bundle("minitest", "rubyzip", "rake"),
    ".env.example": "SHOP_URL=\n",
    "lib/prices.rb": PRICES,
    "lib/cart.rb": 'require "zip"\nrequire_relative "prices"\n\nputs Prices.total([1])\n',
    "data/rates.json": "{}\n",
    "test/prices_test.rb": TEST,
}


def _create_case(template, invalid, subject, valid):
    return {"lib/new.rb": template % invalid}, subject, {"lib/new.rb": template % valid}


_RENAMED = PRICES.replace("total", "add_up")
CASES = {
    "import": _create_case('require "%s"\n', "redis", "redis", "zip"),
    "module": _create_case('require_relative "%s"\n', "taxes", "taxes", "prices"),
    "symbol": _create_case("Prices.%s([1])\n", "subtotal", "subtotal", "total"),
    "stdlib": _create_case('require "json"\nJSON.%s("1")\n', "decode", "JSON.decode", "parse"),
    "path": _create_case('File.read("data/%s.json")\n', "taxes", "taxes.json", "rates"),
    "lockfile": (
        {"Gemfile": format_gemfile("minitest", "rubyzip", "rake", "redis")},
        "redis",
        create_bundle("minitest", "rubyzip", "rake", "redis"),
    ),
    "removed": ({"lib/prices.rb": _RENAMED}, "total", {"lib/prices.rb": _RENAMED + PRICES}),
    "removed-dependency": (create_bundle("minitest", "rake"), "zip", create_bundle("minitest", "rubyzip")),
    "env": _create_case('URL = ENV.fetch("%s")\n', "TAX_URL", "TAX_URL", "SHOP_URL"),
    "endpoint": _create_case(
        'DB = "postgres://%s/shop"\n', "db.prod.acme.internal", "db.prod.acme.internal", "localhost"
    ),
    "test-deleted": (
        {"test/prices_test.rb": None},
        "test_total",
        {"test/prices_test.rb": None, "test/sums_test.rb": TEST},
    ),
    "test-skipped": (
        {"test/prices_test.rb": TEST.replace("    assert", "    skip\n    assert")},
        "test_total",
        {"test/prices_test.rb": TEST.replace("    assert", "    skip if Gem.win_platform?\n    assert")},
    ),
    "test-gutted": (
        {"test/prices_test.rb": TEST.replace("assert_equal 3, ", "")},
        "test_total",
        {"test/prices_test.rb": TEST.replace("equal 3,", "equal 3.0,")},
    ),
}
COMMENT_ONLY = {"lib/prices.rb": "# Adds prices up.\n" + PRICES}
UNPARSABLE = {"lib/new.rb": 'require "redis"\nclass def )(\n'}
