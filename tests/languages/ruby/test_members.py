"""Constants, methods, keywords and paths."""

import pytest

from tests.languages.ruby.conformance import create_bundle

SHOP = """\
module Shop
  LIMIT = 5
  Line = Struct.new(:sku)

  module Named
    def label; end
  end

  class Base
    class << self
      def build(size: 1); end
    end
  end

  class Cart < Base
    include Named
    include Comparable
    attr_reader :lines

    def initialize(owner: nil); end
    def add(line, count: 1); end
    def note(options); end
    alias push add
  end

  class Proxy
    def method_missing(*); end
  end

  class Api < Faraday::Connection; end
end
"""
FILES = create_bundle("faraday", "rspec") | {"lib/shop.rb": SHOP, "lib/data/plans.yml": "", ".gitignore": "tmp/\n"}


@pytest.mark.parametrize(
    ("code", "valid", "invalid"),
    [
        pytest.param("Shop::%s", "LIMIT", "QUOTA", id="constant"),
        pytest.param("module Shop\n  def self.f = %s.new\nend", "Cart", "Basket", id="nested-constant"),
        pytest.param("Shop::Cart.%s", "build", "create", id="inherited-class-method"),
        pytest.param("Shop::Cart.new.%s", "label", "title", id="mixin-method"),
        pytest.param("cart = Shop::Cart.new\ncart.%s(1)", "push", "remove", id="alias"),
        pytest.param("@cart = Shop::Cart.new\n@cart.%s(1, 2)", "between?", "within?", id="stdlib-mixin"),
        pytest.param("Shop::Line.new(1).%s", "sku", "price", id="struct-field"),
        pytest.param(
            "class Shop::Cart\n  def f(rows)\n    rows.each { |(a, b)| a + b + %s }\n  end\nend",
            "lines",
            "items",
            id="bare-call",
        ),
        pytest.param("Shop::Cart.new(%s: 1)", "owner", "user", id="constructor-keyword"),
        pytest.param("Shop::Cart.new.add(1, %s: 2)", "count", "times", id="method-keyword"),
        pytest.param("allow(Shop::Cart).to receive(:%s).and_return(1)", "build", "create", id="stub"),
        pytest.param('YAML.load_file(File.join(__dir__, "data", "%s.yml"))', "plans", "tiers", id="file-join"),
        pytest.param(
            'PATH = File.expand_path("../data/%s.yml", __FILE__)\nFile.open(PATH) { }',
            "plans",
            "tiers",
            id="expand-path",
        ),
        pytest.param('File.read("#{__dir__}/data/%s.yml")', "plans", "tiers", id="interpolation"),
    ],
)
def test_an_invented_name_stops_and_a_real_one_passes(get_stop_subjects, code, valid, invalid):
    [subject] = get_stop_subjects(FILES, {"lib/valid.rb": code % valid, "lib/invalid.rb": code % invalid})
    assert invalid in subject


@pytest.mark.parametrize(
    "code",
    [
        "Shop::Proxy.new.anything",
        "Shop::Api.new.anything",
        "Faraday::Anything.anything",
        "Shop::Cart.new.note(anything: 1)",
        "Shop::Anything if defined?(Shop::Anything)",
        "Shop::Cart.anything if Shop::Cart.respond_to?(:anything)",
        "class Shop::Cart\n  def anything; end\nend\nShop::Cart.new.anything",
        "class Shop::Cart\n  has_many :anything\nend\nShop::Cart.new.anything",
        "class Job\n  def call = anything\nend\nclass Mail < Job\n  def anything; end\nend",
        "class Job\n  def call(other) = other.instance_eval { anything }\nend",
        "def File.anything; end\nFile.anything",
        'File.write("out.txt", "")\nFile.read("out.txt")\nFile.read("tmp/out.yml")',
        'File.read("local.yml") if File.exist?("local.yml")',
    ],
)
def test_a_name_that_may_exist_at_run_time_passes(get_stop_subjects, code):
    assert get_stop_subjects(FILES, {"lib/new.rb": code}) == []


def test_an_autoloaded_constant_is_unknown_until_the_change_removes_it(get_stop_subjects):
    files = create_bundle("rails") | {"app/models/user.rb": "class User; end\n", "app/jobs/job.rb": "User.new\n"}
    assert get_stop_subjects(files, {"app/jobs/other.rb": "Account.new\n"}) == []
    assert get_stop_subjects(files, {"app/models/user.rb": "class Person; end\n"}) == ["User"]


def test_a_keyword_that_is_not_an_identifier_is_matched_literally(get_stop_subjects):
    code = 'class Job\n  def run(size: 1); end\n  def call = run("a(": 1)\nend\n'
    assert get_stop_subjects(FILES, {"lib/new.rb": code}) == ["a("]


@pytest.mark.parametrize("command", ["bin/%s.sh", "zsh bin/%s.sh", "bundle exec bash bin/%s.sh --all"])
def test_a_script_that_is_run_must_exist(get_stop_subjects, command):
    code = "".join(f'system("{command % name}")\n' for name in ("build", "deploy"))
    assert get_stop_subjects(FILES | {"bin/build.sh": ""}, {"lib/new.rb": code + 'system("on-path.sh")\n'}) == [
        "bin/deploy.sh"
    ]
