"""YAML with line numbers. Every scalar stays a string, so `on` is not True and `3.10` is not 3.1."""

from collections.abc import Iterator
from typing import Any

from sayso.documents import compose_yaml
from sayso.languages.core.facts import ParseError

MAX_NODES = 100_000


class YamlNode:
    """A node, or a falsy null object. An accessor that does not apply to the node returns an empty value."""

    def __init__(self, node: Any = None) -> None:
        self._node = node

    def __bool__(self) -> bool:
        return self._node is not None

    def __getitem__(self, key: str) -> YamlNode:
        return self.pairs.get(key, YamlNode())

    @property
    def text(self) -> str:
        return str(self._node.value) if self._is_kind("scalar") else ""

    @property
    def line(self) -> int:
        return int(self._node.start_mark.line) + 1 if self else 1

    @property
    def is_tagged(self) -> bool:
        return bool(self) and str(self._node.tag).startswith("!")

    @property
    def items(self) -> list[YamlNode]:
        return [YamlNode(node) for node in self._node.value] if self._is_kind("sequence") else []

    @property
    def pairs(self) -> dict[str, YamlNode]:
        """The entries of a mapping, including one level of `<<` merges."""
        own_pairs = self._get_own_pairs()
        merge = own_pairs.pop("<<", YamlNode())
        merged = {key: value for base in (merge, *merge.items) for key, value in base._get_own_pairs().items()}
        return merged | own_pairs

    def iter_scalars(self) -> Iterator[tuple[str, YamlNode]]:
        """Yield each scalar at or below this node in document order, with its nearest key."""
        stack = [("", self)]
        for _ in range(MAX_NODES):
            if not stack:
                return
            key, node = stack.pop()
            if node._is_kind("scalar"):
                yield key, node
            stack += reversed([*node._get_own_pairs().items(), *((key, item) for item in node.items)])
        raise ParseError(f"its aliases expand to more than {MAX_NODES:,} nodes")

    def _get_own_pairs(self) -> dict[str, YamlNode]:
        pairs = self._node.value if self._is_kind("mapping") else ()
        return {YamlNode(key).text: YamlNode(value) for key, value in pairs}

    def _is_kind(self, kind: str) -> bool:
        return bool(self) and self._node.id == kind


def parse_yaml(text: str) -> YamlNode:
    try:
        return YamlNode(compose_yaml(text))
    except ValueError as error:
        raise ParseError(str(error)) from None
