import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso import quickjson

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


@given(VALUES)
def test_it_agrees_with_json(value):
    assert quickjson.dumps(value) == json.dumps(value, separators=(",", ":"))
    assert quickjson.loads(json.dumps(value, indent=1)) == value


@pytest.mark.parametrize("text", ["", "{", '{"a": 1} x', '"\\q"', "[" * 200_000], ids=lambda text: text[:10])
def test_bad_input_is_a_value_error(text):
    with pytest.raises(ValueError):
        quickjson.loads(text)
