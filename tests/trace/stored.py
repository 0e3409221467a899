"""Read and write trace records by their stored keys, which no rename in the source may change."""

from sayso.trace.base_records import Record, create_record
from sayso.trace.reader import iter_records
from sayso.trace.writer import append_record


def read_stored(root, *kinds):
    return [record.data for record in iter_records(root, Record) if not kinds or record.kind in kinds]


def create_stored(kind, fields):
    return create_record({"kind": kind, **fields})


def append_stored(root, kind, fields):
    return append_record(root, create_stored(kind, fields))
