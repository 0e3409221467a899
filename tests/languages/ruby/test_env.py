"""Environment keys that Ruby code reads."""

import pytest

from tests.languages.ruby.conformance import create_bundle


@pytest.mark.parametrize(
    ("code", "is_required"),
    [
        ('NAME = "APP_KEY".freeze\nENV.fetch(NAME)', True),
        ('ENV.fetch("APP_KEY") { raise "set it" }', True),
        ('key = ENV["APP_KEY"] or abort "set it"', True),
        ('raise "set it" unless ENV.key?("APP_KEY")', True),
        ('key = ENV["APP_KEY"]\nraise "set it" if key.nil? || key.empty?', True),
        ('Integer(ENV["APP_KEY"])', True),
        ('ENV["APP_KEY"].strip', True),
        ('Faraday.new(url: ENV["APP_KEY"])', True),
        ('ENV["APP_KEY"] || "a"', False),
        ('ENV["APP_KEY"]&.strip', False),
        ('ENV.fetch("APP_KEY", nil)', False),
        ('ENV["APP_KEY"].strip if ENV["APP_KEY"]', False),
        ('key = ENV["APP_KEY"]\nkey.strip if key', False),
        ('ENV["APP_KEY"] ||= "a"\nENV.fetch("APP_KEY")', False),
    ],
)
def test_a_key_needs_evidence_only_if_the_code_fails_without_it(get_stop_subjects, code, is_required):
    assert get_stop_subjects(create_bundle("faraday"), {"lib/new.rb": code}) == (["APP_KEY"] if is_required else [])
