"""Check the sizes that a binary file's metadata declares, before a library allocates them.

A failed allocation in Rust aborts the process, and these libraries have no option that limits one.
"""

import io
import struct
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import pyarrow as pa

from pollhouse.files import formats

if TYPE_CHECKING:
    from pyarrow.parquet import ColumnChunkMetaData, ParquetFile

_SIZE_QUANTITY = "uncompressed size in bytes"
_MAX_BATCH_ROWS = 1 << 16

# From Arrow's File.fbs and Message.fbs: the indexes of fields in their FlatBuffers tables.
_FOOTER_DICTIONARIES_FIELD = 2
_FOOTER_BATCHES_FIELD = 3
_MESSAGE_HEADER_FIELD = 2
_DICTIONARY_DATA_FIELD = 1
_BATCH_NODES_FIELD = 1
_BATCH_BUFFERS_FIELD = 2
_BATCH_COMPRESSION_FIELD = 3

# From the PSPP manual's description of a system file.
_SPSS_LAYOUT_CODE_OFFSET = 64
_SPSS_HEADER_BYTES = 176
_SPSS_VARIABLE_RECORD_BYTES = 32
_SPSS_DOCUMENT_LINE_BYTES = 80


def check_parquet_columns(path: Path, names: Collection[str]) -> None:
    """Check the values and bytes to which the columns `names` of a Parquet file expand."""
    # This takes 12 MB, and no other format needs it.
    from pyarrow import parquet

    with parquet.ParquetFile(path) as file:
        # A nested column has a leaf for each of its fields.
        leaf_indexes = [index for index, parts in enumerate(file.reader.column_paths) if parts[0] in names]
        value_count = 0
        size_bytes = 0
        for group_index in range(file.num_row_groups):
            group = file.metadata.row_group(group_index)
            for leaf_index in leaf_indexes:
                chunk = group.column(leaf_index)
                value_count += chunk.num_values
                formats.check_limit("cell count, with list items,", value_count, formats.MAX_CELLS)
                fixed_bytes = chunk.num_values * (file.schema.column(leaf_index).length or 0)
                size_bytes += max(chunk.total_uncompressed_size, fixed_bytes)
                formats.check_limit(_SIZE_QUANTITY, size_bytes, formats.MAX_FILE_BYTES)
                if "DELTA_BYTE_ARRAY" in chunk.encodings:
                    size_bytes = _add_decoded_size(size_bytes, file, group_index, chunk)


def _add_decoded_size(
    size_bytes: int, file: ParquetFile, group_index: int, chunk: ColumnChunkMetaData
) -> int:
    """Add the size of a chunk whose strings share prefixes, which only decoding shows, to `size_bytes`."""
    # No string is longer than its chunk.
    batch_size = min(formats.MAX_UNCOMPRESSED_BYTES // chunk.total_uncompressed_size + 1, _MAX_BATCH_ROWS)
    for batch in file.iter_batches(batch_size, [group_index], [chunk.path_in_schema], use_threads=False):
        size_bytes += batch.nbytes
        formats.check_limit(_SIZE_QUANTITY, size_bytes, formats.MAX_FILE_BYTES)
        # Otherwise two batches would be held at once.
        del batch
    return size_bytes


def check_feather_file(path: Path) -> None:
    """Check the array lengths and the uncompressed size of a Feather file, which pyarrow does not expose."""
    size_bytes = 0
    with pa.memory_map(str(path)) as file:
        for message in _iterate_messages(file):
            metadata = message.metadata.to_pybytes()
            (root,) = struct.unpack_from("<I", metadata)
            batch = _find_field(metadata, root, _MESSAGE_HEADER_FIELD)
            if message.type == "dictionary":
                batch = _find_field(metadata, batch, _DICTIONARY_DATA_FIELD)
            for length, _ in _read_structs(metadata, batch, _BATCH_NODES_FIELD, "<qq"):
                formats.check_limit("array length", length, formats.MAX_ROWS)
            if _find_field(metadata, batch, _BATCH_COMPRESSION_FIELD):
                buffers = _read_structs(metadata, batch, _BATCH_BUFFERS_FIELD, "<qq")
                body = memoryview(message.body or b"")
                # A compressed buffer starts with its uncompressed length.
                size_bytes += sum(struct.unpack_from("<q", body, start)[0] for start, size in buffers if size)
    formats.check_limit(_SIZE_QUANTITY, size_bytes, formats.MAX_FILE_BYTES)


def _iterate_messages(file: pa.MemoryMappedFile) -> Iterator[pa.ipc.Message]:
    """Yield the dictionaries and record batches that the footer of a Feather file lists."""
    trailer = struct.Struct("<I6s")
    footer_end = max(file.size() - trailer.size, 0)
    footer_bytes, signature = trailer.unpack(file.read_at(trailer.size, footer_end))
    if signature != b"ARROW1":
        raise ValueError("no footer of Feather version 2")
    footer = file.read_at(footer_bytes, footer_end - footer_bytes)
    (root,) = struct.unpack_from("<I", footer)
    for field_index in (_FOOTER_DICTIONARIES_FIELD, _FOOTER_BATCHES_FIELD):
        for (offset,) in _read_structs(footer, root, field_index, "<q16x"):
            file.seek(offset)
            yield pa.ipc.read_message(file)


def _find_field(metadata: bytes, table_offset: int, field_index: int) -> int:
    """Return the offset of the table or vector in a field of a FlatBuffers table, or 0 if it is absent."""
    vtable_offset = table_offset - struct.unpack_from("<i", metadata, table_offset)[0]
    (vtable_bytes,) = struct.unpack_from("<H", metadata, vtable_offset)
    entry_offset = 4 + 2 * field_index
    if entry_offset >= vtable_bytes:
        return 0
    (field_offset,) = struct.unpack_from("<H", metadata, vtable_offset + entry_offset)
    if not field_offset:
        return 0
    pointer_offset = table_offset + field_offset
    return int(pointer_offset + struct.unpack_from("<I", metadata, pointer_offset)[0])


def _read_structs(
    metadata: bytes, table_offset: int, field_index: int, struct_format: str
) -> list[tuple[int, ...]]:
    """Read the vector of structs in a field of a FlatBuffers table."""
    vector_offset = _find_field(metadata, table_offset, field_index)
    if not vector_offset:
        return []
    (count,) = struct.unpack_from("<I", metadata, vector_offset)
    start = vector_offset + 4
    end = start + count * struct.calcsize(struct_format)
    return list(struct.iter_unpack(struct_format, metadata[start:end]))


def estimate_max_row_bytes(path: Path, metadata: Mapping[str, Any], names: Collection[str]) -> int:
    """Return an upper bound on the text in the columns `names` of one row of a Stata or SPSS file.

    A value label or a Stata `strL` is stored once, but copied to each cell that refers to it.
    """
    variables = [variable for variable in metadata["variables"] if variable["name"] in names]
    row_bytes = 0
    for variable in variables:
        labels = variable.get("value_labels") or {}
        row_bytes += max(map(len, labels.values()), default=0) + variable.get("string_len", 0)
    strl_count = sum(variable["type"] == "StrL" for variable in variables)
    if strl_count:
        row_bytes += strl_count * _find_longest_strl_bytes(path, metadata)
    return row_bytes


def _find_longest_strl_bytes(path: Path, metadata: Mapping[str, Any]) -> int:
    byte_order = "<" if metadata["byte_order"] == "Little" else ">"
    # "GSO", the variable and observation numbers, the type, and the length of the string that follows.
    record_header = struct.Struct(byte_order + ("12xI" if metadata["version"] == 117 else "16xI"))
    longest_bytes = 0
    with path.open("rb") as file:
        file.seek(metadata["strls_offset"] + len("<strls>"))
        while (header := file.read(record_header.size)).startswith(b"GSO"):
            (size_bytes,) = record_header.unpack(header)
            longest_bytes = max(longest_bytes, size_bytes)
            file.seek(size_bytes, io.SEEK_CUR)
    return longest_bytes


def check_spss_file(path: Path) -> None:
    """Check that each length in an SPSS header fits in the file, and the size of its zlib blocks."""
    with path.open("rb") as file:
        _SpssHeader(file, path.stat().st_size).check_lengths()


class _SpssHeader:
    """A cursor over the records that precede an SPSS file's data."""

    def __init__(self, file: BinaryIO, file_bytes: int) -> None:
        self._file = file
        self._file_bytes = file_bytes
        prefix = file.read(_SPSS_LAYOUT_CODE_OFFSET + 4)
        if not prefix.startswith((b"$FL2", b"$FL3")):
            raise ValueError("no SPSS signature")
        self._has_zlib_blocks = prefix.startswith(b"$FL3")
        self._byte_order = "<" if prefix[_SPSS_LAYOUT_CODE_OFFSET] else ">"

    def check_lengths(self) -> None:
        # The count is -1 if it is unknown.
        (variable_count,) = self._read("i")
        self._check_length(variable_count * _SPSS_VARIABLE_RECORD_BYTES)
        self._file.seek(_SPSS_HEADER_BYTES)
        while self._skip_record():
            pass
        if self._has_zlib_blocks:
            self._check_zlib_blocks()

    def _skip_record(self) -> bool:
        """Skip one record, and return whether another follows it."""
        match self._read("I")[0]:
            case 2:  # A variable, with its label and missing values.
                has_label, missing_count = self._read("4xIi16x")
                if has_label:
                    self._skip((self._read("I")[0] + 3) // 4 * 4)
                self._skip(abs(missing_count) * 8)
            case 3:  # Value labels, each of 16 bytes or more.
                (label_count,) = self._read("I")
                self._check_length(label_count * 16)
                for _ in range(label_count):
                    self._file.seek(self._read("8xB7x")[0] // 8 * 8, io.SEEK_CUR)
            case 4:  # The indexes of the variables that have those labels.
                self._skip(self._read("I")[0] * 4)
            case 6:  # A document.
                self._skip(self._read("I")[0] * _SPSS_DOCUMENT_LINE_BYTES)
            case 7:  # An extension.
                item_bytes, item_count = self._read("4xII")
                self._skip(item_bytes * item_count)
            case 999:  # The end of the header.
                return False
            case record_type:
                raise ValueError(f"unknown SPSS record type {record_type}")
        return True

    def _check_zlib_blocks(self) -> None:
        (trailer_offset,) = self._read("12xQ")
        self._file.seek(trailer_offset)
        (block_count,) = self._read("20xI")
        size_bytes = sum(self._read("16xI4x")[0] for _ in range(block_count))
        formats.check_limit(_SIZE_QUANTITY, size_bytes, formats.MAX_FILE_BYTES)

    def _read(self, struct_format: str) -> tuple[int, ...]:
        struct_format = self._byte_order + struct_format
        return struct.unpack(struct_format, self._file.read(struct.calcsize(struct_format)))

    def _skip(self, size_bytes: int) -> None:
        self._check_length(size_bytes)
        self._file.seek(size_bytes, io.SEEK_CUR)

    def _check_length(self, size_bytes: int) -> None:
        advice = "the limit is the file's size, so it is damaged or truncated"
        formats.check_limit("declared header size in bytes", size_bytes, self._file_bytes, advice)
