import pytest

from sayso.languages.rust.locks import satisfies_requirement


@pytest.mark.parametrize(
    ("requirement", "matching_version", "other_version"),
    [
        ("1.2", "1.9.0", "2.0.0"),
        ("1.2.3", "1.2.3", "1.2.2"),
        ("0.2", "0.2.9", "0.3.0"),
        ("^0.0.3", "0.0.3", "0.0.4"),
        ("0", "0.9.0", "1.0.0"),
        ("~1.2.3", "1.2.9", "1.3.0"),
        ("~1", "1.9.0", "2.0.0"),
        ("1.2.*", "1.2.7", "1.3.0"),
        ("=1.2.3", "1.2.3+build", "1.2.4"),
        (">= 1.2, < 1.5", "1.4.9", "1.5.0"),
        ("2.0.0-rc.1", "2.0.0-rc.2", "1.9.0"),
    ],
)
def test_requirements_follow_cargo(requirement, matching_version, other_version):
    assert satisfies_requirement(matching_version, requirement)
    assert not satisfies_requirement(other_version, requirement)
