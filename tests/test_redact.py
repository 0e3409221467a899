import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.redact import MASK, redact, redact_argv, redact_fields, redact_prefix
from sayso.redact.clients import find_client_secrets
from sayso.redact.markers import has_client_marker, has_marker
from sayso.redact.patterns import find_marked_secrets

SECRET = "q7Zr4kLw9XpT2vNb8HsD"


@pytest.mark.parametrize(
    "template",
    [
        "export GITHUB_TOKEN={}",
        "DB_PASSWORD='{} more' make migrate",
        "PGPASSWORD={} psql",
        'password = "{}"',
        '{{"apiKey": "{}"}}',
        r'curl -d "{{\"client_secret\": \"{}\"}}"',
        "curl -H 'Authorization: Bearer {}' example.test",
        "curl -H 'X-Api-Key: {}' example.test",
        "curl -u ann:{} example.test",
        "curl 'https://example.test/?access_token={}&page=2'",
        "psql postgres://ann:{}@db/shop",
        "redis://:{}@cache",
        "tool --password {}",
        "tool --api-key={}",
        "mysql -u root -p{}",
        "docker login -u ann -p {}",
        "echo ghp_{}",
        "key is sk-ant-{}.",
        "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
        "-----BEGIN PRIVATE KEY-----\n{}",
        "echo 'STRIPE_ID={}' >> .env",
        "cat > api/.env <<E\nSALT={}\nE",
        "aws configure set aws_secret_access_key {}",
        "npm config set //example.test/:_authToken {}",
        "gh secret set DEPLOY --body '{}'",
        "git clone https://{}@example.test/repo",
        "redis-cli -a {} ping",
        "curl -d x https://hooks.slack.com/services/T0/B0/{}",
        "curl -H 'Cookie: theme=dark; sid={}' example.test",
        "API_KEY_PROD={} make",
        "PASSWORD=a&b;{}",
        "PASSWORD='$X-{}'",
        'token := "{}"',
        ":password => '{}'",
        'password: str = "{}"',
        'os.environ["API_KEY"] = "{}"',
        't.Setenv("API_KEY", "{}")',
        "<password>{}</password>",
        "machine example.test login ann password {}",
        "https://example.test/map?key={}&sig=1",
        "AccountName=a;AccountKey={}==;",
        r"printf 'one\nghp_{}'",
        "\x1b[32mghp_{}",
        "Bearer {}",
        'SECRET = b"{}"',
        "PASS={} ./login",
    ],
)
def test_a_secret_is_masked(template):
    masked = redact(template.format(SECRET))
    assert SECRET not in masked and MASK in masked
    assert redact(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "pytest tests/test_token.py::test_password -k secret",
        "cargo test auth::token::refresh",
        'curl -H "Authorization: Bearer $TOKEN" https://example.test:8080/a@b',
        "TOKEN=$(cat token.txt) make deploy",
        "git clone ssh://git@example.test/repo",
        "if token == other: max_tokens=5",
        "npm_config_registry_address=x npm test",
        "git checkout task-0123456789abcdefghij",
        "docker login --password-stdin registry",
        "mkdir -p build && sort --key=2 names",
        "CI=1 NODE_ENV=test npm test",
        "sha256: " + "ab12" * 16,
        'token = os.environ["API_TOKEN"]',
        "def login(password: str, api_key: string) -> None:",
        "User(password=password, token=session.token)",
        "const token = await getToken()",
        "APIToken: settings.APIToken,",
        'log("Token: " + token)',
        'id = Column(primary_key=True); sort_key = "name"',
        "SECRET_KEY: ${SECRET_KEY:?not set}",
        "token: ${{ secrets.TOKEN }}",
        "git push https://x-access-token:${GH_TOKEN}@example.test/repo",
        "Unexpected token: expected a name",
        "STRIPE_SECRET_KEY: nothing in the repo defines it",
        "python hf_dataset_loader_v2_test.py sk-learn-experiments-2024/run.py",
        "TOKEN_URL=https://example.test/oauth2/v1 PASSWORD_FILE=/run/secrets/db1 make",
        "source .env && CI=1 pytest",
        "--- PASS: TestOAuth2TokenIsRefreshedAfter401 (0.00s)",
        "mysql --version && mkdir -pv build",
        "mysql -u root -p shop",
        "docker run -p 8080:80 web && ssh -p 2222 host",
        "psql -p 5432 -U ann shop",
        "curl -u ann example.test -b cookies.txt",
        'curl -u "ann:$PASSWORD" example.test',
        'echo "$TOKEN" | docker login --password-stdin',
        "cat token.txt | docker login --password-stdin",
        "echo done | tee log; docker login --password-stdin",
        "kubectl create configmap a --from-literal=level=debug",
        "aws configure set region us-east-1",
        "I set password rules for each user",
        "password reset is done",
        "The tests pass: shop, api",
        '{"pass": false, "fail": 3}',
        "pass: 12",
        "src/app.ts:1024:17:error:missing",
        "fe80:1234:abcd:beef:1",
        "http://localhost:$PORT/@vite/client",
        "the row is identified by its name",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "template",
    [
        "DB_PASSWORD={} make",
        "password: {}",
        "db_pass = {}",
        "--token {}",
        'secret="{}"',
        "x://u:{}@h",
        "host=h password={} db=d",
    ],
)
@pytest.mark.parametrize("secret", ["changeme", "hunter2", "P@ssw0rd!", "s3cr3t.v4lue", "12345678"])
def test_a_secret_that_a_person_chose_is_masked(template, secret):
    assert redact(template.format(secret)) == template.format(MASK)


@pytest.mark.parametrize(
    "template",
    [
        "curl -uann:{} example.test",
        "curl -sSu ann:{} example.test",
        "curl --user=ann:{} example.test",
        "curl -u {}: example.test",
        "curl -X POST \\\n  -u 'ann:{}' example.test",
        "curl -b 'sessionid={}' example.test",
        "http -a ann:{} example.test",
        "ssh host 'mysqldump -p{}' && echo 'done'",
        "I ran `/usr/bin/mongosh -u ann -p {}` once.",
        "sshpass -p {} ssh -p 2222 host",
        "sqlcmd -U sa -P {} -Q 'select 1'",
        "ldapsearch -D cn=ann -w {}",
        "smbclient //host/share -U ann%{}",
        "openssl pkcs12 -passin pass:{}",
        "keytool -list -storepass {}",
        "vault login {}",
        "htpasswd -b users ann {}",
        "aws configure set aws_secret_access_key {}",
        "npm config set //example.test/:_authToken {}",
        "kubectl create secret generic a --from-literal=db={}",
        "echo {} | docker login -u ann --password-stdin",
        "printf '%s' '{}' | sudo -S true",
        "gh auth login --with-token <<< {}",
        "psql -c \"ALTER USER ann WITH PASSWORD '{}'\"",
        "psql -c 'ALTER USER ann PASSWORD '\"'\"'{}'\"'\"''",
        "psql -c 'ALTER USER ann PASSWORD '\\''{}'\\'''",
        "CREATE USER ann IDENTIFIED BY '{}';",
        "machine example.test login ann password {}",
        "machine example.test\n  login ann\n  password {}\n",
        "db.example.test:5432:*:ann:{}",
        "smtp:\n  pass: {}\n",
        "{{ user: 'ann', pass: '{}' }}",
        "Server=db;Uid=ann;Pwd={};",
    ],
)
def test_only_the_password_is_masked_in_a_client_command_or_credential_file(template):
    assert redact(template.format("hunter2")) == template.format(MASK)
    assert redact(template.format(MASK)) == template.format(MASK)


def test_a_url_password_may_contain_a_slash():
    assert redact("psql postgres://ann:x/hunter2@db/shop") == f"psql postgres://ann:{MASK}@db/shop"


def test_an_argument_is_masked_in_the_context_of_its_program():
    assert redact_argv(["mongosh", "-p", "two words", "shop"]) == ["mongosh", "-p", MASK, "shop"]
    assert redact_argv(["mkdir", "-p", "two words"]) == ["mkdir", "-p", "two words"]


def test_truncation_leaves_no_part_of_a_secret():
    assert redact_prefix("psql postgres://ann:hunter2@db", 24) == f"psql postgres://ann:{MASK}"


def test_only_the_secret_goes():
    assert redact(f"A_TOKEN={SECRET} go test && echo done") == f"A_TOKEN={MASK} go test && echo done"


def test_fields_are_redacted_at_any_depth_and_across_arguments():
    fields = {"argv": ("db", "--password", "x", "-v"), "env": {"API_KEY": "y"}, "deep": [{"out": "token=zzz"}], "n": 1}
    assert redact_fields(fields) == {
        "argv": ["db", "--password", MASK, "-v"],
        "env": {"API_KEY": MASK},
        "deep": [{"out": f"token={MASK}"}],
        "n": 1,
    }


@pytest.mark.parametrize("piece", ["token=", "key/", "sk-", "://", "password: '", " .env A=", "curl -u ", "Bearer "])
def test_a_long_run_of_near_misses_hides_nothing_after_it(piece):
    assert SECRET not in redact(piece * (100_000 // len(piece)) + f"\nghp_{SECRET}")


PIECES = [
    "token",
    "=",
    ":",
    " ",
    '"',
    "'",
    "\\",
    "://",
    "@",
    "Bearer ",
    " --",
    " -u ",
    "curl",
    "mysql ",
    " -p",
    "echo ",
    "|",
    "sudo -S",
    "password",
    "$",
    "\n",
    "sk-",
    "İ",
    "x",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_text_before_a_secret_hides_it(noise):
    assert SECRET not in redact(f"{noise}\nghp_{SECRET}")


@pytest.mark.parametrize(
    "text",
    [
        f"ghp_{SECRET}",
        f"Bearer {SECRET}",
        f"hooks.slack.com/services/{SECRET}",
        "-----BEGIN RSA PRIVATE KEY-----",
        "postgres://ann:hunter2@db",
        "IDENTIFIED BY 'hunter2'",
        "identified by 'hunter2'",
        "db:5432:shop:ann:hunter2",
        "echo NAME=hunter2 >.env",
        "PassWord=hunter2",
        "/usr/bin/mysql -phunter2",
        "echo hunter2 | sudo -S ls",
    ],
)
def test_the_text_of_each_finder_has_a_marker(text):
    assert (has_marker(text) and find_marked_secrets(text)) or (
        has_client_marker(text) and [*find_client_secrets(text)]
    )
    assert MASK in redact(text)


def test_an_ordinary_command_has_no_marker():
    command = "cd shop && python3 -m pytest -q 2>&1 | tail -20"
    assert not has_marker(command) and not has_client_marker(command)
