"""Ruby."""

from sayso.languages.stacks import STACKS

SOURCES = STACKS["ruby"].source_suffixes
PROJECT_FILES = (
    *("Gemfile", "Gemfile.lock", "gems.locked", "*.gemspec", "*.gemfile", "Rakefile", ".rspec"),
    *("exe/*", "config/*.yml"),  # may be a Ruby script, or hold ERB
)
