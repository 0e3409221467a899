"""The base of the trace's record types, and the `call` record. `records.py` has the other kinds.

The before-tool hook loads this module, so it imports neither `dataclasses` nor `typing` at run time.
"""

lazy from collections.abc import Callable, Sequence
lazy from typing import Any, ClassVar, Literal, Self

type CallState = Literal["allowed", "asked", "refused"]
type Converter = Callable[[Any], Any]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import dataclass_transform
else:

    def dataclass_transform(**_options):
        return lambda record_type: record_type


_RECORD_TYPES: dict[str, type[Record]] = {}


class _Field:
    __slots__ = ("_decode", "_default", "_encode", "_key")

    def __init__(self, key: str, default: object, encode: Converter | None, decode: Converter | None) -> None:
        self._key = key
        self._default = default
        self._encode = encode
        self._decode = decode

    def __get__(self, record: Record, _owner: type) -> object:
        value = record.data.get(self._key)
        if value is None:
            return self._default
        return self._decode(value) if self._decode else value

    def __set__(self, record: Record, value: object) -> None:
        record.data[self._key] = self._encode(value) if self._encode and value is not None else value


def field(key: str, *, default: object, encode: Converter | None = None, decode: Converter | None = None) -> Any:
    """Declare an attribute that is stored under `key`, and is `default` where that is absent or null."""
    return _Field(key, default, encode, decode)


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field,))
class Record:
    """A typed view of one JSON object, `data`. The writer sets the fields that are declared here."""

    KIND: ClassVar[str] = ""
    data: dict[str, Any]

    kind: str = field("kind", default="")
    number: int = field("n", default=0)
    time: float = field("time", default=0)
    hash: str = field("hash", default="")
    budget_task_id: str = field("budget_task", default="")
    budget_used: int = field("budget_used", default=0)

    def __init_subclass__(cls) -> None:
        _RECORD_TYPES[cls.KIND] = cls

    def __init__(self, **fields: object) -> None:
        self.data = {"kind": self.KIND}
        for name, value in fields.items():
            setattr(self, name, value)

    @property
    def location(self) -> str:
        return f"trace #{self.number}"

    def copy(self) -> Self:
        record = type(self)()
        record.data = dict(self.data)
        return record


def create_record(data: dict[str, Any]) -> Record:
    """Wrap `data` in the type of its kind. That is `Record` for a kind that is unknown, or not imported."""
    record = object.__new__(_RECORD_TYPES.get(data["kind"], Record))
    record.data = data
    return record


class HookRecord(Record):
    host: str = field("host", default="")
    settings_host: str = field("via", default="")  # the host whose settings file ran the hook
    session_id: str = field("session", default="")
    fingerprint: str = field("fingerprint", default="")  # a hash of a tool call's command or paths


class ToolRecord(HookRecord):
    tool: str = field("tool", default="")
    call_id: str = field("call_id", default="")
    command: str = field("command", default="")
    paths: Sequence[str] = field("paths", default=())
    directory: str = field("folder", default="")


class CallRecord(ToolRecord):
    KIND = "call"
    state: CallState = field("state", default="allowed")
    rule: str = field("rule", default="")
    reason: str = field("reason", default="")
    mutates: bool = field("mutates", default=False)
    understood: bool = field("understood", default=True)
    written_paths: Sequence[str] = field("writes", default=())
