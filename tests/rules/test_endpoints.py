import pytest

from tests.projects import APP

TOKEN = "gh" + "p_" + "a1B2c3D4" * 5


@pytest.mark.parametrize(
    ("code", "subject"),
    [
        ('DSN = "postgresql://app:pw@orders.acme.io:5432/orders"', "orders.acme.io"),
        ('URL = "https://billing.staging.acme.com/v1"', "billing.staging.acme.com"),
        ('URL = f"https://ledger.corp/{__name__}"', "ledger.corp"),
        ('HOST = "10.4.0.17"', "10.4.0.17"),
        ('BROKERS = ["kafka-1.prod.acme.net:9092"]', "kafka-1.prod.acme.net"),
        ('DB = "main.c9x.eu-west-1.rds.amazonaws.com"', "main.c9x.eu-west-1.rds.amazonaws.com"),
        ('DSN = "host=pg.acme.io user=app"', "pg.acme.io"),
        ('client = dict(region_name="eu-west-2")', "eu-west-2"),
        (f'AUTH = "{TOKEN}"', "AUTH"),
        ('DB_PASSWORD = "k3yb0ard-c4t"', "DB_PASSWORD"),
    ],
)
def test_a_deployment_value_needs_a_person(make_repo, code, subject):
    result = make_repo(APP).run_gate({"app/conf.py": code + "\n"})
    assert (result.code, [actual_subject for _, actual_subject in result.stops]) == (3, [subject])
    assert not any(secret in result.out for secret in (TOKEN, "k3yb0ard", "app:pw"))


@pytest.mark.parametrize(
    "code",
    [
        'DSN = "postgresql://localhost:5432/orders"',
        'DSN = "redis://cache:6379"',
        'HELP = "https://docs.python.org/3/library/re.html"',
        'URL = "https://api.example.com/v1"',
        'FILE = "config.prod.json"',
        'VERSION = "10.4.0.17"',
        'HOST = "0.0.0.0"',
        'PASSWORD = "changeme123"',
        'TOKEN = "X_AUTH_TOKEN_V2"',
        'REGIONS = ["us-east-1", "us-west-2", "eu-west-1", "ap-south-1"]',
        '# "postgresql://orders.prod.acme.io/x"',
    ],
)
def test_a_harmless_string_passes(make_repo, code):
    assert make_repo(APP).run_gate({"app/conf.py": code + "\n"}).stops == []


def test_a_host_that_the_repo_knows_or_that_a_test_uses_passes(make_repo):
    code = 'DSN = "postgresql://orders.prod.acme.io/x"\n'
    assert make_repo(APP).run_gate({"tests/test_conf.py": code}).stops == []
    assert make_repo({**APP, "k8s/db.yaml": "host: orders.prod.acme.io\n"}).run_gate({"app/conf.py": code}).stops == []


def test_a_new_public_api_is_unchecked(make_repo):
    result = make_repo(APP).run_gate({"app/conf.py": 'API_URL = "https://api.weather.gov/points"\n'})
    assert result.code == 0
    assert "api.weather.gov" in [item["subject"] for item in result.json["unchecked"]]


@pytest.mark.parametrize(
    ("path", "setting"),
    [
        ("compose.yaml", "services:\n  app:\n    environment:\n      - DATABASE_URL={}\n"),
        ("config/app.json", '{{"db": {{"url": "{}"}}}}\n'),
        ("alembic.ini", "[alembic]\nsqlalchemy.url = {}\n"),
        ("Dockerfile", "FROM python\nENV A=1 DATABASE_URL={}\n"),
        ("deploy.sh", "export DATABASE_URL='{}'\n"),
    ],
)
def test_a_settings_file_may_not_invent_a_service_or_a_token(make_repo, path, setting):
    repo = make_repo(APP)
    remote = "postgres://app:pw@orders.acme.io/x?sslmode=require"
    assert repo.run_gate({path: setting.format(remote)}).stops == [("endpoint", "orders.acme.io")]
    result = repo.run_gate({path: setting.format(TOKEN)})
    assert ([rule for rule, _ in result.stops], TOKEN in result.out) == (["credential"], False)
    for value in ("postgres://app:pw1234567@db/x", "redis://cache.shop.svc.cluster.local", "https://staging.acme.io"):
        assert repo.run_gate({path: setting.format(value)}).stops == []
