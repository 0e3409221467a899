import pytest

from sayso.text import decode, is_binary

UNICODE_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("encoding", [*UNICODE_ENCODINGS, "latin-1"])
@pytest.mark.parametrize("line_count", [0, 50_000])
def test_text_decodes_alike_in_each_encoding_wherever_its_first_accent_is(encoding, line_count):
    text = "x = 1\n" * line_count + 'name = "café"\n'
    data = text.replace("\n", "\r\n").encode(encoding)
    assert not is_binary(data)
    assert decode(data) == text


def test_an_image_is_binary():
    assert is_binary(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
