import errno
import json
import os
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import pytest

from sayso.errors import SaysoError
from sayso.trace import chain, writer
from sayso.trace.reader import find_damage, iter_records
from sayso.trace.records import RunRecord
from sayso.trace.repair import restart_if_damaged
from sayso.trace.writer import Writer, count_mutating_calls
from tests.trace.stored import append_stored, create_stored, read_stored


@pytest.fixture
def root(tmp_path):
    return str(tmp_path)


@pytest.fixture
def trace(root):
    """The file, with three records in it."""
    for word in ("one", "two", "three"):
        append_stored(root, "note", {"word": word})
    return Path(root, chain.TRACE_FILE)


def read_words(root):
    return [record.get("word") for record in read_stored(root)]


def test_no_trace_is_an_empty_intact_one_and_reading_makes_nothing(root):
    assert (read_words(root), find_damage(root), count_mutating_calls(root, "")) == ([], None, 0)
    assert os.listdir(root) == []


def test_records_are_numbered_and_chained_as_documented(trace):
    previous = ""
    for number, line in enumerate(trace.read_bytes().splitlines(), 1):
        record = json.loads(line)
        assert (record["n"], record["prev"]) == (number, previous)
        previous = sha256(line.rpartition(b',"hash":')[0]).hexdigest()
        assert record["hash"] == previous


def test_fields_are_redacted_and_cannot_replace_the_envelope(root):
    assert append_stored(root, "note", {"word": "PASSWORD=hunter22 \udcff", "n": 9, "hash": "x"}) == 1
    assert (read_words(root), find_damage(root)) == (["PASSWORD=[redacted] \udcff"], None)


def test_records_can_be_picked_by_kind(root, trace):
    append_stored(root, "run", {"command": "note", "folder": "app"})
    append_stored(root, "note", {"nested": {"kind": "run"}})
    assert [(record.number, record.directory) for record in iter_records(root, RunRecord)] == [(4, "app")]


def test_a_sample_of_format_1_still_opens(root):
    os.mkdir(f"{root}/.sayso")
    Path(root, chain.TRACE_FILE).write_bytes((Path(__file__).parent / "format-1.jsonl").read_bytes())
    assert [record["kind"] for record in read_stored(root)] == ["session", "call", "result"]
    assert (find_damage(root), count_mutating_calls(root, "t1"), append_stored(root, "note", {})) == (None, 1, 4)


@pytest.mark.parametrize(
    ("corrupt", "number", "problem"),
    [
        pytest.param(lambda a, b, c: [a, b.replace(b"two", b"too"), c], 2, "was changed", id="edited-middle"),
        pytest.param(lambda a, b, c: [a, b, c.replace(b"three", b"tree")], 3, "was changed", id="edited-last"),
        pytest.param(lambda a, b, c: [a, c], 2, "is missing", id="deleted-middle"),
        pytest.param(lambda a, b, c: [b, c], 1, "is missing", id="deleted-first"),
        pytest.param(lambda a, b, c: [a, c, b], 2, "is missing", id="reordered"),
        pytest.param(lambda a, b, c: [a, b, b, c], 3, "is missing", id="duplicated"),
        pytest.param(lambda a, b, c: [a, b"\xff\x00\n", c], 2, "cannot be read", id="binary-line"),
        pytest.param(lambda a, b, c: [a, b, c, b"[]\n"], 4, "cannot be read", id="not-an-object"),
    ],
)
def test_damage_is_named_and_a_later_append_does_not_hide_it(root, trace, corrupt, number, problem):
    trace.write_bytes(b"".join(corrupt(*trace.read_bytes().splitlines(keepends=True))))
    append_stored(root, "note", {})
    damage = find_damage(root)
    assert damage.number == number and problem in str(damage)


def test_a_damaged_trace_is_archived_and_the_budget_is_preserved(root, trace):
    with Writer(root) as held:
        held.append(create_stored("call", {}), budget=("task", 4))
    restart_if_damaged(root)
    assert len(read_words(root)) == 4
    damaged = trace.read_bytes().replace(b"two", b"too")
    trace.write_bytes(damaged)
    restart_if_damaged(root)
    [note] = read_stored(root)
    assert Path(root, note["moved_to"], "trace.jsonl").read_bytes() == damaged
    assert (find_damage(root), count_mutating_calls(root, "task"), count_mutating_calls(root, "another")) == (
        None,
        4,
        0,
    )


@pytest.mark.parametrize(
    "resave",
    [
        pytest.param(lambda data: data.replace(b"\n", b"\r\n"), id="crlf"),
        pytest.param(lambda data: b"\xef\xbb\xbf" + data, id="bom"),
        pytest.param(bytes.rstrip, id="no-final-newline"),
    ],
)
def test_saving_it_in_an_editor_is_no_damage(root, trace, resave):
    trace.write_bytes(resave(trace.read_bytes()))
    assert append_stored(root, "note", {"word": "four"}) == 4
    assert (read_words(root), find_damage(root)) == (["one", "two", "three", "four"], None)


def test_a_tear_at_any_byte_loses_only_the_torn_record(root, trace):
    whole = trace.read_bytes()
    start = whole.rindex(b"\n", 0, -1) + 1
    for size in range(start + 1, len(whole) - 1):
        trace.write_bytes(whole[:size])
        assert (read_words(root), find_damage(root)) == (["one", "two"], None)
        with Writer(root) as held:
            assert held.append(create_stored("note", {}), durable=False) == 3
        assert (read_stored(root)[-1]["torn_bytes"], find_damage(root)) == (size - start, None)


def test_a_full_disk_is_an_error_and_leaves_the_trace_whole(root, trace, monkeypatch):
    before, real_write, room = trace.read_bytes(), os.write, [40]

    def write(file, data):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_write(file, data[: room.pop()])

    with monkeypatch.context() as patch, pytest.raises(SaysoError, match="No space left"):
        patch.setattr(os, "write", write)
        append_stored(root, "note", {})
    assert trace.read_bytes() == before
    assert append_stored(root, "note", {}) == 4


def test_a_newer_format_is_refused_by_name_and_left_alone(root, trace):
    newer = trace.read_bytes().replace(b'"format":1', b'"format":2')
    trace.write_bytes(newer)
    for attempt in (read_words, find_damage, restart_if_damaged, lambda root: append_stored(root, "note", {})):
        with pytest.raises(SaysoError, match=r"trace\.jsonl is in format 2.*upgrade"):
            attempt(root)
    assert trace.read_bytes() == newer


def test_a_symlink_at_the_trace_path_is_not_followed(root, trace, tmp_path):
    trace.unlink()
    trace.symlink_to(tmp_path / "elsewhere")
    with pytest.raises(OSError):
        append_stored(root, "note", {})
    assert not (tmp_path / "elsewhere").exists()


def test_a_lock_that_is_never_let_go_is_an_error(root, monkeypatch):
    monkeypatch.setattr(writer, "LOCK_SECONDS", 0)
    with Writer(root), pytest.raises(SaysoError, match=r"trace\.lock"):
        append_stored(root, "note", {})


def test_old_files_are_pruned_and_the_chain_and_budget_go_on(root, monkeypatch):
    monkeypatch.setattr(chain, "FILE_BYTES", 1000)
    for number in range(1, 41):
        with Writer(root) as held:
            assert held.append(create_stored("call", {}), budget=("task", number), durable=False) == number
        assert (find_damage(root), count_mutating_calls(root, "task")) == (None, number)
    numbers = [record["n"] for record in read_stored(root)]
    assert numbers[0] > 1 and numbers == [*range(numbers[0], 41)]
    assert len(chain.list_rotated_files(root)) == chain.MAX_ROTATED_FILES
    os.unlink(chain.list_rotated_files(root)[0])
    assert "is missing" in str(find_damage(root))


def test_an_append_reads_only_the_end(root, monkeypatch):
    with Writer(root) as held:
        for _ in range(1000):
            held.append(create_stored("note", {}), durable=False)
    sizes, real_read = [], os.pread
    monkeypatch.setattr(os, "pread", lambda file, size, offset: sizes.append(size) or real_read(file, size, offset))
    append_stored(root, "note", {})
    assert sum(sizes) < 10_000


def test_a_record_longer_than_one_read_is_chained_to(root):
    append_stored(root, "note", {"word": "x" * 100_000})
    assert (append_stored(root, "note", {}), find_damage(root)) == (2, None)


def test_sixteen_writers_leave_one_chain_across_files(root):
    script = (
        "import sys; from sayso.trace import chain, writer; chain.FILE_BYTES = 20_000; sys.stdin.read()\n"
        "for turn in range(10): writer.append_record(sys.argv[1], "
        "writer.create_record({'kind': 'note', 'word': f'{sys.argv[2]}.{turn}'}))"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, root, str(n)], stdin=subprocess.PIPE) for n in range(16)]
    for process in writers:
        process.stdin.close()
    assert [process.wait() for process in writers] == [0] * 16
    assert (len(set(read_words(root))), find_damage(root)) == (160, None)
