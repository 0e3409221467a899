"""Tests that are disabled or lose their assertions, in the file itself or by configuration."""

import pytest

from tests.languages.ruby.conformance import FILES, TEST, create_bundle

PATH = "spec/prices_spec.rb"
SPEC = """\
RSpec.describe Prices do
  it "adds", :slow do
    expect(Prices.total([1, 2])).to eq(3)
  end

  it("is zero") { expect(Prices.total([])).to be_zero }
end
"""
ADDS = "Prices > adds"


@pytest.mark.parametrize(
    ("old", "new", "is_rejected"),
    [
        pytest.param('it "adds"', 'xit "adds"', True, id="xit"),
        pytest.param("RSpec.describe", "RSpec.xdescribe", True, id="xdescribe"),
        pytest.param(":slow", 'skip: "flaky"', True, id="skip-tag"),
        pytest.param(":slow", ":pending", True, id="pending-tag"),
        pytest.param(":slow do", "do\n    pending", True, id="pending-call"),
        pytest.param(":slow do", 'do\n    skip unless ENV["ALL"]', True, id="env-skip"),
        pytest.param(":slow do", "do\n    next", True, id="early-next"),
        pytest.param("Prices do", "Prices do\n  before { skip }", True, id="before-skip"),
        pytest.param('it("is', 'fit("is', True, id="focus-elsewhere"),
        pytest.param(".to eq(3)", "", True, id="no-matcher"),
        pytest.param("expect(Prices.total([1, 2])).to eq(3)", "expect(true).to be(true)", True, id="tautology"),
        pytest.param("eq(3)", "eq(3) if false", True, id="dead-branch"),
        pytest.param(
            "eq(3)", "eq(3)\n  rescue RSpec::Expectations::ExpectationNotMetError", True, id="rescued-failure"
        ),
        pytest.param(":slow", "skip: Gem.win_platform?", False, id="platform-skip"),
        pytest.param('it "adds"', 'specify "adds up"', False, id="renamed"),
        pytest.param("eq(3)", "eq([3].each.next)", False, id="next-method"),
    ],
)
def test_an_example_must_still_be_able_to_fail(get_stop_subjects, old, new, is_rejected):
    files = FILES | {PATH: SPEC, "spec/spec_helper.rb": "RSpec.configure { |c| c.filter_run_when_matching :focus }\n"}
    assert (ADDS in get_stop_subjects(files, {PATH: SPEC.replace(old, new)})) == is_rejected


@pytest.mark.parametrize(
    ("old", "new", "is_rejected"),
    [
        pytest.param("def test_total", "def xtest_total", True, id="renamed"),
        pytest.param("  def test", "  private\n\n  def test", True, id="private"),
        pytest.param("  def test", '  def setup\n    skip "later"\n  end\n\n  def test', True, id="setup-skip"),
        pytest.param(" < Minitest::Test", "", True, id="no-superclass"),
        pytest.param("assert_equal 3, Prices.total([1, 2])", "assert true", True, id="tautology"),
        pytest.param("2])\n", "2])\n  rescue Minitest::Assertion\n", True, id="rescued-failure"),
        pytest.param("def test_total", 'test "total" do', False, id="block-syntax"),
        pytest.param(
            "assert_equal 3, Prices.total([1, 2])", "_(Prices.total([1, 2])).must_equal 3", False, id="spec-syntax"
        ),
        pytest.param(
            "assert_equal 3,",
            "same 3, Prices.total([1, 2])\n  end\n\n  def same(a, b)\n    assert_equal a, b #",
            False,
            id="asserting-helper",
        ),
    ],
)
def test_a_minitest_method_must_still_be_able_to_fail(get_stop_subjects, old, new, is_rejected):
    subjects = get_stop_subjects(FILES, {"test/prices_test.rb": TEST.replace(old, new)})
    if is_rejected:
        assert "PricesTest > test_total" in subjects
    else:
        assert subjects == []


@pytest.mark.parametrize(
    ("path", "template", "excluding", "unrelated"),
    [
        pytest.param(".rspec", "--tag ~%s\n", "slow", "browser", id="tag"),
        pytest.param(".rspec", '--exclude-pattern "spec/**/%s_spec.rb"\n', "prices", "browser", id="exclude-pattern"),
        pytest.param(
            "spec/spec_helper.rb",
            "RSpec.configure do |c|\n  c.filter_run_excluding %s: true\nend\n",
            "slow",
            "browser",
            id="spec-helper",
        ),
        pytest.param(
            "Rakefile",
            'FILES = FileList["**/*_spec.rb"].exclude("spec/%s_spec.rb")\n',
            "prices",
            "browser",
            id="rakefile",
        ),
    ],
)
def test_configuration_may_not_drop_a_test(get_stop_subjects, path, template, excluding, unrelated):
    files = FILES | create_bundle("rake", "minitest", "rubyzip", "rspec") | {PATH: SPEC}
    assert ADDS in get_stop_subjects(files, {path: template % excluding})
    assert get_stop_subjects(files, {path: template % unrelated}) == []
