"""Recognise a string that is specific to one deployment: a host, connection string, region or credential."""

import re
from enum import StrEnum
from typing import NamedTuple

from sayso.languages.core.facts import StringLiteral

_MAX_LITERAL_LENGTH = 4000
_SERVICE_SCHEMES = (
    r"(?:postgres(?:ql)?|mysql|mariadb|mssql|sqlserver|oracle|rediss?|valkey|amqps?|mongodb|kafka|nats|mqtts?|smtps?"
    r"|ldaps?|memcached|clickhouse|cassandra|neo4j|bolt|grpcs?|tcp|sftp|elasticsearch)(?:\+\w+)?"
)
_PRIVATE_SUFFIXES = (".internal", ".corp", ".intranet", ".lan", ".svc", ".cluster.local", ".consul", ".private")
# Under these, the first labels name one customer's resource.
_CLOUD_SUFFIXES = (
    ".amazonaws.com", ".cloudfront.net", ".azurewebsites.net", ".windows.net", ".database.azure.com", ".azurecr.io",
    ".openai.azure.com", ".herokuapp.com", ".run.app", ".appspot.com", ".cloudfunctions.net", ".firebaseio.com",
    ".mongodb.net", ".supabase.co", ".neon.tech", ".upstash.io", ".redislabs.com", ".confluent.cloud", ".fly.dev",
    ".onrender.com", ".railway.app", ".ondigitalocean.com", ".auth0.com", ".okta.com", ".ingest.sentry.io",
)  # fmt: skip
_STAGES = {"prod", "production", "prd", "staging", "stg", "stage", "preprod", "uat", "qa", "internal", "corp"}
_LOCAL_HOST = r"localhost|.*\.localhost|127\..*|0\.0\.0\.0|.*\.docker\.internal|metadata\.google\.internal|169\.254\..*"
_RESERVED_HOST = r"(?:.*\.)?(?:example(?:\.\w+)?|test|invalid)|192\.0\.2\..*|198\.51\.100\..*|203\.0\.113\..*"
_URL = r"(?i)(?:jdbc:)?([a-z][a-z\d+]*)://(?:[^/@\s]*@)?([a-z\d][a-z\d.-]*)(?=$|[:/?,;]|\{\})\S*$"
_IP_ADDRESS = r"(?:\d{1,3}\.){3}\d{1,3}"
_HOST_NAME_HINT = (
    r"(?i)host|url|uri\b|endpoint|server|addr|broker|dsn|domain|gateway|origin|connect|dial|client|redis|smtp"
)
_REQUEST_FUNCTION = r"(?i)(?:\b|_)(?:fetch|get|post|put|request|urlopen|newrequest\w*)$"
_REGION = (
    r"(?:us|eu|ap|sa|ca|me|af|il)-(?:gov-)?(?:north|south|east|west|central){1,2}-\d[a-f]?"
    r"|(?:us|europe|asia|australia|northamerica|southamerica)-(?:north|south|east|west|central){1,2}\d(?:-[a-f])?"
    r"|(?:east|west|central)us\d?|(?:west|north)europe|uksouth"
)
_TOKEN = (
    r"AKIA[0-9A-Z]{16}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|[sr]k_live_\w{10,}|sk-[\w-]{32,}"
    r"|xox[abp]-[\w-]{20,}|AIza[\w-]{35}|whsec_\w{20,}|-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\s|\\n)+[\w+/]{40}"
    r"|hooks\.slack\.com/services/\w+/\w+/\w+"
)
_SECRET_NAME_HINT = r"(?i)(?:passw(?:or)?d|secret|token|(?:api|access|secret|private|signing)[_-]?key|authorization)$"
_PLACEHOLDER = r"(?i)example|sample|dummy|fake|test|change|your|placeholder|xxxx|insecure|[<>{}$%*/\\]|\.\.\."
# The strings of a file are parsed only if its added text matches this.
PREFILTER = (
    r"(?i)://|\d\.\d+\.\d|\w\.[a-z]+(?::\d+)?['\"`,]|east|west|north|south|central"
    r"|pass|secret|token|key|author|_live_|gh._|AKIA|AIza|xox|sk-|glpat|whsec|host=|server=|@tcp"
)


class EndpointKind(StrEnum):
    HOST = "host"
    CONNECTION = "connection string"
    REGION = "region"
    CREDENTIAL = "credential"
    PUBLIC_API = "public API"


class Endpoint(NamedTuple):
    kind: EndpointKind
    subject: str  # never a secret
    value: str  # the text that grounds it, if the repo already contains that text


def parse_code_endpoint(literal: StringLiteral) -> Endpoint | None:
    literal = literal._replace(text=literal.text.strip())
    if len(literal.text) > _MAX_LITERAL_LENGTH:
        return None
    return _parse_url(literal) or _parse_credential(literal) or _parse_bare_host(literal) or _parse_region(literal)


def parse_setting_endpoint(literal: StringLiteral) -> Endpoint | None:
    """Hosts and placeholder passwords belong in settings, so only a remote service or a real token counts."""
    if re.search(_TOKEN, literal.text):
        return _parse_credential(literal)
    endpoint = _parse_url(literal)
    if endpoint and endpoint.kind is EndpointKind.CONNECTION and not endpoint.subject.endswith((".svc", ".local")):
        return endpoint
    return None


def _split_url(text: str) -> tuple[str, str]:
    """Return the scheme and host of a URL or a `key=value` connection string, with "" for a part that is absent."""
    if url := re.match(_URL, text):
        return url[1].lower(), url[2].lower()
    pair = re.search(r"(?i)(?:^|[ ;])(?:host|server|data source)=(?:tcp:)?([\w-]+\.[\w.-]+)|@tcp\(([\w.-]+)", text)
    return "", (pair[1] or pair[2]).lower() if pair else ""


def _parse_url(literal: StringLiteral) -> Endpoint | None:
    scheme, host = _split_url(literal.text)
    if "." not in host.strip(".") or host.endswith(".") or re.fullmatch(_LOCAL_HOST, host):
        return None
    is_reserved = re.fullmatch(_RESERVED_HOST, host)
    if not scheme or re.fullmatch(_SERVICE_SCHEMES, scheme):
        if _is_deployment_host(host) or not is_reserved:
            return Endpoint(EndpointKind.CONNECTION, host, host)
    elif _is_deployment_host(host) or scheme in ("s3", "gs"):
        return Endpoint(EndpointKind.HOST, host, host)
    is_requested = re.search(_HOST_NAME_HINT, literal.name) or re.search(_REQUEST_FUNCTION, literal.call)
    return Endpoint(EndpointKind.PUBLIC_API, host, host) if is_requested and not is_reserved else None


def _parse_bare_host(literal: StringLiteral) -> Endpoint | None:
    match = re.fullmatch(rf"(?i)({_IP_ADDRESS}|(?:[a-z\d-]+\.)+[a-z]{{2,}})(:\d{{2,5}})?(?:,\S+)?", literal.text)
    if not match:
        return None
    host, port = match[1].lower(), match[2]
    if re.fullmatch(_LOCAL_HOST, host) or not _is_deployment_host(host):
        return None
    # Without a port or one of these signs, `config.prod.json` or a version number would pass for a host.
    has_host_suffix = host.endswith((*_PRIVATE_SUFFIXES, *_CLOUD_SUFFIXES)) and host.count(".") > 1 and not literal.call
    has_host_name = re.search(_HOST_NAME_HINT, f"{literal.name} {literal.call}")
    return Endpoint(EndpointKind.HOST, host, host) if port or has_host_name or has_host_suffix else None


def _is_deployment_host(host: str) -> bool:
    if re.fullmatch(_IP_ADDRESS, host):
        is_network_address = host.startswith(("255.", "224.")) or host.endswith(".0")
        return not is_network_address and not re.fullmatch(_RESERVED_HOST, host)
    if host.endswith(_CLOUD_SUFFIXES):
        return not host.startswith(("s3.", "sts.", "login.", "www.", "docs.", "api.", "cdn."))
    labels = re.split(r"[.-]", host.rsplit(".", 2)[0]) if host.count(".") > 1 else []
    return host.endswith(_PRIVATE_SUFFIXES) or not _STAGES.isdisjoint(label.rstrip("0123456789") for label in labels)


def _parse_region(literal: StringLiteral) -> Endpoint | None:
    if re.fullmatch(_REGION, literal.text) and (literal.call or re.search(r"(?i)region|zone|location", literal.name)):
        return Endpoint(EndpointKind.REGION, literal.text, literal.text)
    return None


def _parse_credential(literal: StringLiteral) -> Endpoint | None:
    value = re.sub(r"(?i)^(?:bearer|basic|token) ", "", literal.text)
    token = re.search(_TOKEN, value)
    if token and not re.search(r"(?i)xxxx|\.\.\.|your", token[0]):
        return Endpoint(EndpointKind.CREDENTIAL, literal.name or "credential", value)
    if _is_generated_value(value) and re.search(_SECRET_NAME_HINT, literal.name):
        return Endpoint(EndpointKind.CREDENTIAL, literal.name, value)
    return None


def _is_generated_value(value: str) -> bool:
    is_env_key = re.fullmatch(r"[A-Z\d]+(?:_[A-Z\d]+)+", value)
    if len(value) < 8 or " " in value or is_env_key or re.search(_PLACEHOLDER, value):
        return False
    return bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value))
