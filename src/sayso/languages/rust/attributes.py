"""Attributes: whether they may generate code, and whether a `cfg` predicate can be true."""

import re
from collections.abc import Collection, Iterator

from tree_sitter import Node

from sayso.languages.core.syntax import get_text
from sayso.languages.rust.syntax import COMMENTS

# The node types that may precede an item and belong to it.
ITEM_PREFIXES = ("attribute_item", *COMMENTS)
# These add no names to the module or members to the type.
_INERT = re.compile(
    r"allow|warn|deny|forbid|expect|cfg|doc|repr|inline|cold|must_use|non_exhaustive|deprecated|path|macro_\w+|"
    r"no_mangle|no_std|no_main|unsafe|link\w*|export_name|track_caller|target_feature|feature|recursion_limit|used|"
    r"global_allocator|automatically_derived|proc_macro\w*|should_panic|ignore|bench|default|derive|cfg_attr|"
    r"(rustfmt|clippy|diagnostic)::\w+|(\w+::)*(test|main|instrument|async_trait)|"
    r"serde|schemars|error|command|clap|arg|group|value|diesel|sqlx|strum|validate|schema|builder|prost|sea_orm"
)
# These may change a function's signature, but keep its body as written and add no name that code would use.
_WRAPPING = re.compile(
    r"(\w+::)*(get|post|put|patch|delete|head|options|route|catch|launch|(debug_)?handler|async_recursion|napi|"
    r"wasm_bindgen|py(function|methods|o3)|\w+_test|rstest|case|test_case|serial|serde_as)|tauri::command|utoipa::path"
)
STANDARD_DERIVES = frozenset(["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"])
_CLAP_ARGS = (
    "from_arg_matches from_arg_matches_mut update_from_arg_matches update_from_arg_matches_mut group_id has_subcommand "
    "augment_args augment_args_for_update augment_subcommands augment_subcommands_for_update"
)
_CLAP_PARSER = "parse try_parse parse_from try_parse_from update_from try_update_from command command_for_update"
# The members of common third-party traits. A derive of the same name only implements the trait.
DERIVED_MEMBERS = {
    "Serialize": "serialize",
    "Deserialize": "deserialize",
    "Error": "source description cause provide to_string fmt from",
    "Context": "context with_context",
    "Parser": f"{_CLAP_ARGS} {_CLAP_PARSER}",
    "Args": _CLAP_ARGS,
    "Subcommand": _CLAP_ARGS,
    "ValueEnum": "value_variants from_str to_possible_value",
    "JsonSchema": "schema_name schema_id json_schema inline_schema always_inline_schema is_referenceable",
    "FromRow": "from_row",
    "Validate": "validate validate_with validate_with_args validate_into",
    "Queryable": "build build_from_row",
    "Insertable": "values insert_into",
    "Identifiable": "id table",
    "AsChangeset": "as_changeset save_changes",
    "Selectable": "construct_selection as_select as_returning",
}
_KNOWN_DERIVES = {*STANDARD_DERIVES, *DERIVED_MEMBERS}
_PLATFORM_OPTIONS = re.compile(r"unix|windows|debug_assertions|panic|proc_macro|target_\w+")


class Attributes(list[str]):
    """The attributes of an item, without their brackets."""

    def get_derives(self) -> list[str]:
        derive_lists = [*re.findall(r"\bderive\s*\(([^)]*)", attribute) for attribute in self]
        return [*re.findall(r"(\w+)\s*(?:,|$)", derive_list) for derive_list in derive_lists]

    def get_predicates(self) -> list[str]:
        return [attribute[4:-1] for attribute in self if attribute.startswith("cfg(")]

    def get_paths(self) -> list[str]:
        return [*re.findall(r'(?:^|[\s,])path\s*=\s*r?"([^"]*)"', attribute) for attribute in self]

    def may_replace_item(self) -> bool:
        return not all(map(_WRAPPING.fullmatch, self._iter_macros()))

    def may_change_signature(self) -> bool:
        return any(self._iter_macros())

    def may_generate_items(self) -> bool:
        return self.may_replace_item() or not _KNOWN_DERIVES.issuperset(self.get_derives())

    def is_test(self) -> bool:
        return any(re.fullmatch(r"(\w+::)*(\w*test|test_case|quickcheck)", get_attribute_name(text)) for text in self)

    def is_test_only(self) -> bool:
        return self.is_test() or any(re.match(r"cfg\s*\((?!\s*not\b).*\btest\b", text, re.S) for text in self)

    def _iter_macros(self) -> Iterator[str]:
        for attribute in self:
            cfg_attr = re.match(r"cfg_attr\s*\((?:[^(),]|\((?:[^()]|\([^()]*\))*\))*,\s*(.*)", attribute, re.S)
            name = get_attribute_name(cfg_attr[1].rstrip(")") if cfg_attr else attribute)
            if not _INERT.fullmatch(name):
                yield name


def get_attributes(item: Node) -> Attributes:
    """Return the outer attributes of `item`, nearest first, and then its inner attributes."""
    attributes = Attributes()
    node = item.prev_named_sibling
    while node and node.type in ITEM_PREFIXES:
        if node.type == "attribute_item":
            attributes.append(get_text(node)[2:-1].strip())
        node = node.prev_named_sibling
    body = item if item.type == "source_file" else item.child_by_field_name("body")
    node = body.named_child(0) if body and body.named_child_count else None
    while node and node.type in ("inner_attribute_item", *COMMENTS):
        if node.type == "inner_attribute_item":
            attributes.append(get_text(node)[3:-1].strip())
        node = node.next_named_sibling
    return attributes


def get_attribute_name(attribute: str) -> str:
    return re.split(r"[\s(=\[{]", attribute, maxsplit=1)[0]


def evaluate_cfg(predicate: str, features: Collection[str] | None, options: Collection[str] = ()) -> bool | None:
    """Evaluate `predicate`, up to a top-level comma, under `cargo test`. Return None if it varies between builds.

    `features` are those that the package declares, or None if unknown. `options` are custom ones that some build sets.
    """
    stack = re.findall(r'"[^"]*"|\w+|[(),=]', predicate)[::-1]

    def evaluate_next() -> bool | None:
        name = stack.pop() if stack else ""
        if stack[-1:] == ["("]:
            operands = []
            while stack and stack.pop() != ")":
                if stack[-1:] != [")"]:
                    operands.append(evaluate_next())
            return _apply_operator(name, operands)
        if stack[-1:] == ["="] and len(stack) > 1:
            _, value = stack.pop(), stack.pop().strip('"')
            if name == "feature":
                return None if features is None or value in features else False
        if name in ("test", "true"):
            return True
        return None if _PLATFORM_OPTIONS.fullmatch(name) or name in options else False

    return evaluate_next()


def _apply_operator(operator: str, operands: list[bool | None]) -> bool | None:
    """Apply `not`, `any` or `all` in three-valued logic."""
    if operator == "not":
        return None if None in operands else not any(operands)
    dominant_value = operator == "any"
    if dominant_value in operands:
        return dominant_value
    return None if None in operands else not dominant_value
