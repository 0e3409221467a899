"""Find secrets that the text itself marks: by a token prefix, a URL, a file format or the name they are assigned to."""

from sayso.redact import markers
from sayso.redact.markers import MASK, Span, Spans, find_all, is_secret_flag, is_secret_name

_UPPER, _DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
_NAME_CHARACTERS = _UPPER + _UPPER.lower() + _DIGITS + "_-"
_ENCODED_CHARACTERS = _NAME_CHARACTERS + "+/.%="
_SPACE = " \t\r\n"
_VALUE_ENDS = _SPACE + "\"'`;&|<>"
_NESTED_QUOTES = ("'\"'\"'", "'\\''")  # a single quote inside a single-quoted shell word
_MAX_NAME_LENGTH = 80
_MAX_LINE_LENGTH = 320
_MIN_TOKEN_LENGTH = 16
_EMPTY_SPAN = 0, 0

_NON_SECRET_VALUES = (
    "", "0", "1", "true", "false", "yes", "no", "none", "null", "nil", "undefined", "str", "string", "bytes", "int",
    "%s", "%v", "%w", "number", "bool", "boolean", "any", "await", "new", "async", "function", "lambda",
)  # fmt: skip
_ASSIGNMENT_OPERATORS = ("=", ":", ":=", "=>")
_OPERATORS = ("::", "==", ":=", "=>", "=", ":", ",", ">")  # longest first
_SCHEMES = ("bearer ", "basic ", "token ")


def find_marked_secrets(text: str) -> list[Span]:
    """A new finder also needs its marker in `markers.has_marker`."""
    spans = [*_find_tokens(text), *_find_private_keys(text), *_find_named_secrets(text), *_find_env_file_values(text)]
    return [*spans, *_find_url_credentials(text), *_find_sql_passwords(text), *_find_pgpass_passwords(text)]


def is_random_string(word: str) -> bool:
    """Return whether `word` changes character class more often than an identifier made of words does."""
    kinds = [1 if char.islower() else 2 if char.isupper() else 3 if char.isdigit() else 0 for char in word[:200]]
    pairs = [*zip(kinds, kinds[1:], strict=False)]  # noqa: RUF007  # itertools is one more import.
    changes = sum(2 if 3 in pair else 1 for pair in pairs if pair in ((1, 2), (1, 3), (2, 3), (3, 1), (3, 2)))
    return len(word) >= _MIN_TOKEN_LENGTH and changes * 4 > len(kinds)


def _skip_while(text: str, index: int, alphabet: str) -> int:
    while index < len(text) and text[index] in alphabet:
        index += 1
    return index


def _skip_until(text: str, index: int, terminators: str) -> int:
    while index < len(text) and text[index] not in terminators:
        index += 1
    return index


def _find_name_start(text: str, index: int) -> int:
    start = max(0, index - _MAX_NAME_LENGTH)
    return start + len(text[start:index].rstrip(_NAME_CHARACTERS))


def _get_line_prefix(text: str, index: int) -> str:
    return text[max(0, index - _MAX_LINE_LENGTH) : index].rpartition("\n")[2]


def _find_value(text: str, index: int) -> Span:
    """Return the span of the word or quoted string at `index`. It is empty for a reference such as `$TOKEN`."""
    index += text.startswith(('\\"', "\\'"), index)
    if text.startswith(_NESTED_QUOTES, index):
        index = text.index("'", index + 3)
    terminators = _VALUE_ENDS
    if text.startswith(("'", '"'), index):
        terminators = text[index] + "\n"
        index += 1
        if text[index : index + 1] in "+,); \n" and _get_line_prefix(text, index).count(terminators[0]) % 2 == 0:
            return _EMPTY_SPAN  # That quote closed a string, as in `"Token: " + token`.
    if terminators == _VALUE_ENDS and text[index : index + 7].lower().startswith(_SCHEMES):
        index = text.index(" ", index) + 1
    end = _skip_until(text, index, terminators)
    return _EMPTY_SPAN if is_reference(text[index:end]) else (index, end)


def is_reference(value: str) -> bool:
    """Whether `value` is a variable, a substitution or the mask, none of which is a secret."""
    word = value.rstrip("\\").rpartition(" ")[2]
    is_variable = word.startswith("$") and word[1:].isupper() and word[1:].isidentifier()
    return value.startswith(("$(", "{{", MASK)) or word.startswith(("${", "$(")) or is_variable


def _find_tokens(text: str) -> Spans:
    for prefix in [prefix for prefix in markers.TOKEN_PREFIXES if prefix in text]:
        end = 0
        for index in find_all(text, prefix):
            # An escape such as `\n` or a colour code may run into a token, but `task-` does not start with `sk-`.
            before = text[max(0, index - 5) : index]
            if index >= end and (before == before.rstrip(_NAME_CHARACTERS) or any(mark in before for mark in "\\[%")):
                end = _skip_while(text, index, _NAME_CHARACTERS + ".")
                body = text[index + len(prefix) : end].rstrip(".")
                # Names such as `hf_dataset_loader_v2.py` are short words.
                longest = max(body.replace("-", "_").replace(".", "_").split("_"), key=len)
                if is_random_string(body) or (len(longest) >= _MIN_TOKEN_LENGTH and longest.strip(_UPPER.lower())):
                    yield index, index + len(prefix) + len(body)
    for index in find_all(text, "Bearer "):
        start, end = _find_value(text, index)
        if end - start >= _MIN_TOKEN_LENGTH:
            yield start, end
    for address in markers.WEBHOOKS:
        for index in find_all(text, address):
            yield index + len(address), _skip_while(text, index + len(address), _NAME_CHARACTERS + "/")


def _find_private_keys(text: str) -> Spans:
    end = 0
    for index in find_all(text, "-----BEGIN "):
        if index >= end and "PRIVATE KEY" in text[index : index + 40]:
            footer = text.find("-----END ", index)
            end = len(text) if footer < 0 else _skip_while(text, footer, _UPPER + " -")
            yield index, end


def _find_url_credentials(text: str) -> Spans:
    """The password in `scheme://user:password@host`, and a user name that is a token."""
    for index in find_all(text, "://"):
        start = index + 3
        end = _skip_until(text, start, _SPACE + "\"'/")
        authority = text[start:end]
        port = authority.partition(":")[2]
        if "@" not in authority and port[:1].isalnum() and not port.isdigit():
            # It is no port number, so the slash is part of a password.
            authority = text[start : start + _MAX_LINE_LENGTH].split()[0]
        login = authority.rpartition("@")[0]
        user, _, password = login.partition(":")
        if is_random_string(user):
            yield start, start + len(user)
        if _find_value(password, 0) != _EMPTY_SPAN:
            yield start + len(user) + 1, start + len(login)


def _find_sql_passwords(text: str) -> Spans:
    """`IDENTIFIED [WITH plugin] BY 'password'`. `PASSWORD 'password'` is found by its name."""
    for keyword, preposition in (("IDENTIFIED ", " BY "), ("identified ", " by ")):
        for index in find_all(text, keyword):
            start = text.find(preposition, index, index + _MAX_NAME_LENGTH) + len(preposition)
            if start >= len(preposition) and (keyword.isupper() or text.startswith(("'", '"'), start)):
                yield _find_value(text, start)


def _find_pgpass_passwords(text: str) -> Spans:
    """The last field of `host:port:database:user:password`. A `file:line:column:` prefix has a numeric third field."""
    offset = 0
    for word in text.replace("\n", " ").split(" ") if text.count(":") >= 4 else ():
        fields = word.split(":", 4)
        if len(fields) == 5 and all(fields):
            host, port, database, user, password = fields
            is_port = port == "*" or (port.isdigit() and len(port) in (4, 5))
            are_names = all(name == "*" or name[0].isalpha() for name in (database, user))
            is_ipv6 = not word.strip("0123456789abcdef:/")
            if is_port and are_names and "/" not in host and not is_ipv6:
                start = offset + len(word) - len(password)
                yield start, start + len(password.rstrip("\"'`"))
        offset += len(word) + 1


def _find_named_secrets(text: str) -> Spans:
    """Yield the span of each value whose name contains one of `markers.HINTS`."""
    lowered = text.encode("ascii", "replace").decode().lower()  # `text.lower()` may change the length.
    end = 0
    for index in sorted(index for hint in markers.HINTS if hint in lowered for index in find_all(lowered, hint)):
        if index >= end:
            end = _skip_while(text, index, _NAME_CHARACTERS)
            span = _find_value_of_name(text, text[_find_name_start(text, index) : end], end)
            yield span
            end = max(end, span[1])


def _find_value_of_name(text: str, name: str, name_end: int) -> Span:
    """Return the span of the secret that follows `name`, which ends at `name_end`, or an empty span."""
    index = _skip_while(text, name_end, "\"'\\] \t")
    operator = next((operator for operator in _OPERATORS if text.startswith(operator, index)), "")
    is_flag_value = index > name_end and is_secret_flag(name) and not text.startswith("-", index)
    if not operator and (is_flag_value or _has_positional_value(text, name, name_end)):
        return _find_value(text, _skip_while(text, name_end, " "))
    # In a shell, `NAME= next` sets nothing.
    is_adjacent = operator == "=" and index == name_end
    index = index + 1 if is_adjacent else _skip_while(text, index + len(operator), " \t")
    if operator in _ASSIGNMENT_OPERATORS and (is_secret_name(name) or _is_pass_key(text, name, name_end, operator)):
        if is_adjacent and name.istitle() and text.endswith(";", 0, name_end - len(name)):
            return _find_value(text, index)  # A connection string, as in `Server=db;Password=value;`.
        is_shell = is_adjacent and (name.isupper() or name.startswith("-"))
        return _find_assigned_value(text, name, index, is_shell=is_shell)
    if name.lower().endswith(("passed", "passes", "passing", "bypass")) or name.lower() == "pass":
        return _EMPTY_SPAN
    return _find_random_string(text, _skip_while(text, index, "\"'\\"))


def _find_random_string(text: str, start: int) -> Span:
    lookahead = text[start : start + _MAX_NAME_LENGTH]
    word = lookahead[: _skip_while(lookahead, 0, _ENCODED_CHARACTERS)]
    is_path = word.startswith(".") or ("." in word and 0 < len(word.rpartition(".")[2]) < 5)
    if is_path or not is_random_string(word):
        return _EMPTY_SPAN
    return start, _skip_while(text, start, _ENCODED_CHARACTERS)


def _has_positional_value(text: str, name: str, name_end: int) -> bool:
    """Whether the next word is the value of `name`, as in SQL, `.netrc` and `config set NAME VALUE`."""
    if not text.startswith(" ", name_end) or not is_secret_name(name):
        return False
    preceding = _get_line_prefix(text, name_end - len(name)).split()
    following = text[name_end : name_end + _MAX_LINE_LENGTH].partition("\n")[0].split()
    if not following or following[0].startswith(("-", "#")):
        return False
    if name.lower() == "password":
        is_netrc_entry = "login" in preceding[-2:-1] or "machine" in preceding[-2:-1]
        is_netrc_line = name.islower() and preceding in ([], ["|"]) and len(following) == 1
        if is_netrc_entry or is_netrc_line or following[0].startswith(("'", "\\'")):
            return True
    commands = [word.lower() for word in preceding[-4:]]
    return "set" in commands and any(word in commands for word in ("config", "configure"))


def _is_pass_key(text: str, name: str, name_end: int, operator: str) -> bool:
    """Whether `pass` or `pwd` is a key, unlike in "the tests pass: ..." or Go's `--- PASS: TestName`."""
    if name not in ("pass", "PASS", "pwd", "Pwd"):
        return False
    prefix = _get_line_prefix(text, name_end - len(name)).rstrip("\"' \t")
    if operator == "=":
        return name != "pwd" or prefix.endswith(";")
    return name == "pass" and (not prefix.strip("-+| \t") or prefix.endswith(("{", ",")))


def _find_assigned_value(text: str, name: str, index: int, *, is_shell: bool) -> Span:
    index += text[index : index + 1] in "bfru" and text.startswith(("'", '"'), index + 1)  # Python's string prefixes
    start, end = _find_value(text, index)
    word = text[start:end]
    if word.lower().rstrip(",):}") in _NON_SECRET_VALUES:
        is_typed = end and start == index and text.startswith((" = '", ' = "'), end)
        return _find_value(text, end + 3) if is_typed else _EMPTY_SPAN
    if name.lower().endswith("cookie") and "=" in word[:-1].strip("$") and _get_line_prefix(text, index).endswith(": "):
        return start, _skip_until(text, start, "\r\n\"'")
    after = text[end : end + 2]
    if start > index:
        return start, end
    if is_shell:
        # In an env file, `;` and `&` inside a value are part of it.
        return start, _skip_until(text, end, _SPACE + "\"'`") if after[:1] in ";&" and after[1:].isalnum() else end
    return _EMPTY_SPAN if _is_code(word, after, name) else (start, end)


def _is_code(word: str, after: str, name: str) -> bool:
    """Whether an unquoted value is a placeholder, an expression or the start of a sentence."""
    head = word[: _skip_while(word, 0, _NAME_CHARACTERS + ".")]
    rest = word[len(head) :]
    if not head:
        return word[0] in "([{?" or len(word.rstrip(",)")) < 5
    if is_random_string(head):
        return False
    if rest.startswith(("(", "[", "{")):
        return True
    if rest.strip(",)}:") or not head.replace(".", "").replace("_", "").isalpha():
        return head.isdigit() and len(word) < 4
    is_sentence = after[:1] == " " and after[1:].isalpha() and name.lower() != "password"
    return "." in head or rest != "" or after[:1] == ";" or is_sentence or head.lower() == name.lower()


def _find_env_file_values(text: str) -> Spans:
    """Yield the value of every upper-case assignment, if `text` names a `.env` file."""
    if any(mention in text for mention in markers.ENV_FILE_MENTIONS):
        last_end = 0
        for index in find_all(text, "="):
            if index >= last_end and text[_find_name_start(text, index) : index].isupper():
                start, end = _find_assigned_value(text, "", index + 1, is_shell=True)
                yield start, end
                last_end = end
