"""What `require` may name, and Gemfiles against their lockfiles."""

import pytest

from tests.languages.ruby.conformance import create_bundle, format_gemfile

LIB = {"lib/shop.rb": "", "lib/shop/cart.rb": "", "lib/shop/redis.rb": ""}
GEMSPEC = 'Gem::Specification.new do |s|\n  s.name = "shop"\n  s.summary = "redis"\n  s.%s\nend\n'


@pytest.mark.parametrize(
    "files",
    [
        pytest.param(
            {"Gemfile": 'group :test do\n  gem "faraday", "~> 2", require: false\nend\n# gem "redis"\n'}, id="group"
        ),
        pytest.param({"Gemfile": "%w[faraday rake].each { |name| gem name }\n"}, id="loop"),
        pytest.param(
            {"Gemfile": 'eval_gemfile "deps/common.rb"\n', "deps/common.rb": 'gem "faraday"\n'}, id="eval_gemfile"
        ),
        pytest.param(
            {"Gemfile": "gemspec\n", "shop.gemspec": GEMSPEC % 'add_dependency("faraday", ">= 1")'}, id="gemspec"
        ),
        pytest.param({"shop.gemspec": GEMSPEC % 'add_development_dependency "faraday"'}, id="development-dependency"),
        pytest.param({"gems.rb": format_gemfile("faraday")}, id="gems.rb"),
        pytest.param({"Gemfile": 'gem "odd-name", require: "faraday"\n'}, id="require-option"),
        pytest.param(
            {"Gemfile": format_gemfile("octokit"), "Gemfile.lock": "GEM\n  specs:\n    faraday (2.0.0)\n"},
            id="lockfile",
        ),
    ],
)
def test_each_manifest_declares_what_it_lists_and_no_more(get_stop_subjects, files):
    assert get_stop_subjects(LIB | files, {"lib/shop/new.rb": 'require "faraday"\nrequire "redis"\n'}) == ["redis"]


@pytest.mark.parametrize(
    ("gem", "supplied", "unrelated"),
    [
        ("rails", "active_record", "active_merchant"),
        ("rack", "rack/builder", "rack/attack"),
        ("rack-test", "rack/test", "rack/cors"),
        ("concurrent-ruby", "concurrent/map", "parallel"),
        ("dry-types", "dry/types", "dry/validation"),
        ("net-ssh", "net/ssh", "net/scp"),
        ("aws-sdk-s3", "aws-sdk-s3", "aws-sdk-sqs"),
        ("sinatra", "sinatra/base", "sinatra/reloader"),
        ("rake", "net/http", "net/http/persistent"),
        ("rake", "digest/sha2", "json/streamer"),
        ("rake", "shop/cart", "shop/order"),
    ],
)
def test_a_gem_supplies_its_own_files(get_stop_subjects, gem, supplied, unrelated):
    [subject] = get_stop_subjects(
        LIB | {"Gemfile": format_gemfile(gem)}, {"bin/new.rb": f'require "{supplied}"\nrequire "{unrelated}"\n'}
    )
    assert subject.endswith(unrelated)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        pytest.param('begin\n  require "oj"\nrescue LoadError\n  require "json"\nend', [], id="rescued-load-error"),
        pytest.param('require "oj" if RUBY_ENGINE == "ruby"', [], id="engine-check"),
        pytest.param(
            '# require "oj"\nTEXT = <<~X\n  require "oj"\nX\n=begin\nrequire "oj"\n=end', [], id="comments-and-heredoc"
        ),
        pytest.param('require "bundler/inline"\ngemfile { gem "oj" }\nrequire "oj"', [], id="inline-gemfile"),
        pytest.param('require File.expand_path("shop/cart", __dir__)', [], id="existing-path"),
        pytest.param('begin\n  require "oj"\nrescue\nend', ["oj"], id="bare-rescue"),
        pytest.param('def fast\n  require "oj"\nend', ["oj"], id="in-method"),
        pytest.param("%w[json oj].each { |name| require name }", ["oj"], id="loop"),
        pytest.param('require File.expand_path("../shop/order", __FILE__)', ["lib/shop/order"], id="missing-path"),
        pytest.param('autoload :Order, "shop/order"', ["lib/shop/order"], id="autoload"),
    ],
)
def test_only_a_require_that_must_succeed_stops(get_stop_subjects, code, expected):
    assert get_stop_subjects(LIB | create_bundle("rake"), {"lib/new.rb": code + "\n"}) == expected


@pytest.mark.parametrize(
    ("version", "code", "expected"),
    [
        ("3.3.1", 'require "csv"', []),
        ("3.4.1", 'require "csv"', ["csv"]),
        ("3.3.1", "SecureRandom.uuid_v7", []),
        ("3.1.4", "SecureRandom.uuid_v7", ["SecureRandom.uuid_v7"]),
        ("3.3.1", 'File.exists?("a")', ["File.exists?"]),
        ("3.3.1", "Time.current", ["Time.current"]),
        ("3.3.1", "JSON::ParseError", ["JSON::ParseError"]),
        ("3.3.1", "Errno::EDOOFUS\nYAML.safe_load('')\nSet.new.add(1)\nFileUtils.mkdir_p('a')", []),
        ("9.0.0", "File.something_new", []),
        ("9.0.0", 'require "novel"', []),
        ("4.0.0", 'require "novel"', ["novel"]),
        ("9.0.0", "Novel.new", []),
        ("4.0.0", "Novel.new", ["Novel"]),
    ],
)
def test_the_standard_library_is_that_of_the_project_s_ruby(get_stop_subjects, version, code, expected):
    assert get_stop_subjects(create_bundle("rake") | {".ruby-version": version}, {"new.rb": code + "\n"}) == expected


def test_active_support_extends_the_standard_library(get_stop_subjects):
    assert get_stop_subjects(create_bundle("activesupport"), {"new.rb": "Time.current\n"}) == []


@pytest.mark.parametrize(
    ("manifest", "expected"),
    [
        pytest.param('gem "rake", "~> 1.0"\n', ["rake"], id="changed-constraint"),
        pytest.param("", ["rake"], id="removed-gem"),
        pytest.param('gem "rake", ">= 0", require: false\n', [], id="equivalent-constraint"),
        pytest.param('gem "rake"\ngem "pg" if ENV["PG"]\n', [], id="conditional-gem"),
    ],
)
def test_the_lockfile_lists_exactly_what_the_gemfile_does(get_stop_subjects, manifest, expected):
    assert get_stop_subjects(create_bundle("rake"), {"Gemfile": manifest}) == expected


def test_a_gemspec_is_compared_with_its_entry_in_the_lockfile(get_stop_subjects):
    lock = "PATH\n  remote: .\n  specs:\n    shop (1.0)\n      rake (>= 1)\n\nDEPENDENCIES\n  shop!\n"
    declaration = 'add_dependency "rake", ">= 1"'
    files = {"Gemfile": "gemspec\n", "Gemfile.lock": lock, "shop.gemspec": GEMSPEC % declaration}
    assert get_stop_subjects(files, {"shop.gemspec": GEMSPEC % f'{declaration}\n  s.add_dependency "oj"'}) == ["oj"]
    assert get_stop_subjects(files, {"shop.gemspec": GEMSPEC % f'{declaration}\n  s.version = "1.0"'}) == []
