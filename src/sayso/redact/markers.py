"""The substrings that indicate a secret. Most text has none, so a hook rarely imports `patterns` or `clients`."""

lazy from collections.abc import Iterator

type Span = tuple[int, int]
type Spans = Iterator[Span]

MASK = "[redacted]"

# fmt: off
TOKEN_PREFIXES = (
    "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "sk-", "sk_live_", "sk_test_", "rk_live_",
    "whsec_", "xoxb-", "xoxp-", "xoxa-", "xapp-", "AKIA", "ASIA", "AIza", "GOCSPX-", "ya29.", "npm_", "pypi-", "hf_",
    "gsk_", "xai-", "dop_v1_", "dckr_pat_", "shpat_", "hvs.", "AGE-SECRET-KEY-", "SG.", "eyJ",
)
WEBHOOKS = ("hooks.slack.com/services/", "discord.com/api/webhooks/")
# Whatever is assigned to a name that ends like this is a secret, unless it is plainly code.
_SECRET_ENDINGS = (
    "password", "passwd", "passphrase", "_pass", "_pwd", "secret", "token", "credential", "credentials",
    "authorization", "_auth", "cookie", "key_base",
)
_SECRET_KEYS = ("api", "access", "secret", "private", "master", "signing", "encryption", "account", "license", "auth")
# After a name that only holds one of these, such as `cache_key` or `TOKEN_URL`, the value must look generated.
HINTS = ("pass", "pwd", "secret", "token", "key", "credential", "auth", "cookie", "signature", "sig=")
ENV_FILE_MENTIONS = (" .env", "/.env", ">.env")

# Each entry is (program names, required subcommand, options). An option's suffix says where the secret is:
#   none  the whole value           `:` `%` `=`  the part of the value after that separator
#   `+`   only an attached value, because the option alone prompts for the password
CLIENTS = (
    ("curl", "", "-u: --user: -U: --proxy-user: -E: --cert: -b= --cookie= --pass --oauth2-bearer"),
    ("http https xh httpie", "", "-a: --auth:"),
    ("mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlshow mysqlsh", "", "-p+"),
    ("mariadb mariadb-dump mariadb-admin", "", "-p+"),
    ("mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat cqlsh cypher-shell sshpass", "", "-p"),
    ("redis-cli valkey-cli redis-benchmark", "", "-a --pass AUTH auth"),
    ("sqlcmd bcp osql mosquitto_pub mosquitto_sub ipmitool unzip zip", "", "-P"),
    ("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd", "", "-w"),
    ("smbclient rpcclient", "", "-U% --user%"),
    ("lftp", "", "-u,"),
    ("7z 7za 7zz rar unrar", "", "-p+"),
    ("docker podman buildah skopeo nerdctl helm oras crane az oc cf", "login", "-p"),
    ("skopeo podman buildah", "", "--creds: --src-creds: --dest-creds:"),
    ("twine", "upload", "-p"),
    ("uv poetry", "publish", "-p"),
    ("gh", "secret", "-b --body"),
    ("az", "secret", "--value"),
    ("aws", "", "--secret-string"),
    ("aws", "put-parameter", "--value"),
    ("kubectl oc", "secret", "--from-literal="),
    ("dotnet nuget", "push", "-k -ApiKey"),
    ("openssl", "", "-k -pass: -passin: -passout: -password:"),
    ("keytool jarsigner", "", "-storepass -keypass -srcstorepass -deststorepass"),
    ("ssh-keygen", "", "-N -P"),
    ("security", "add-generic-password", "-w"),
    ("security", "unlock-keychain", "-p"),
)
# Each entry is (program name, subcommand, how many positional arguments precede the secret).
POSITIONAL_SECRETS = (
    ("vault", "login", 0), ("cargo", "login", 0), ("rabbitmqctl", "add_user", 1), ("rabbitmqctl", "change_password", 1),
    ("htpasswd", "-b", 2), ("htpasswd", "-bc", 2), ("htpasswd", "-cb", 2), ("htpasswd", "-nb", 1),
    ("htpasswd", "-nbB", 1), ("mysqladmin", "password", 0), ("ngrok", "add-authtoken", 0), ("dotnet", "set", 1),
)
STDIN_MARKERS = (
    "-password-stdin", "--with-token", "--passphrase-fd", "sudo -S", "chpasswd", "passwd --stdin", "secret put",
    "secret set", "secret create", "secrets create",
)
# fmt: on
_PROGRAMS = frozenset(" ".join([entry[0] for entry in (*CLIENTS, *POSITIONAL_SECRETS)]).split())
_WORD_SEPARATORS = bytes.maketrans(b"/;&|(`\"'", b" " * 8)
# Each finder in `patterns` requires one of these, one of HINTS, or the colons of a `.pgpass` line.
_MARKERS = (*TOKEN_PREFIXES, *WEBHOOKS, *ENV_FILE_MENTIONS, "Bearer ", "PRIVATE KEY", "://", "IDENTIFIED", "identified")


def has_marker(text: str) -> bool:
    """Return False if `patterns.find_marked_secrets` cannot find a secret in `text`."""
    lowered = text.lower()
    return text.count(":") >= 4 or any(mark in text for mark in _MARKERS) or any(hint in lowered for hint in HINTS)


def has_client_marker(text: str) -> bool:
    """Return False if `clients.find_client_secrets` cannot find a secret in `text`."""
    return " " in text and (bool(find_client_names(text)) or any(marker in text for marker in STDIN_MARKERS))


def find_client_names(text: str) -> frozenset[str]:
    return _PROGRAMS.intersection(text.encode("ascii", "replace").translate(_WORD_SEPARATORS).decode().split())


def is_secret_name(name: str) -> bool:
    normalized_name = name.lower().replace("-", "_")
    if normalized_name.endswith("key"):
        return name.endswith("_KEY") or normalized_name[:-3].rstrip("_").endswith(_SECRET_KEYS)
    is_pass = name.endswith("Pass") or normalized_name in ("sshpass", "requirepass", "storepass", "keypass")
    return (normalized_name.endswith(_SECRET_ENDINGS) or is_pass) and "/" not in name


def is_secret_flag(word: object) -> bool:
    return isinstance(word, str) and word.startswith("--") and not word.startswith("--no-") and is_secret_name(word)


def find_all(text: str, needle: str) -> Iterator[int]:
    index = text.find(needle)
    while index >= 0:
        yield index
        index = text.find(needle, index + len(needle))
