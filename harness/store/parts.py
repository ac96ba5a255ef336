"""A part: the games of one chunk and their turns, as two Parquet files.

Both files are named `<first game id>-<last game id>-<CRC-32 of the file>.parquet`.
"""

import json
import re
import zlib
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from harness.game.board import Array
from harness.store.columns import COLUMNS, Columns, Texts

_KEY = "codebreaker_harness"
_NAME = re.compile(r"(\d{10})-(\d{10})-([0-9a-f]{8})\.parquet")


@dataclass(frozen=True)
class Remarks:
    """What a part says beside its rows. It is kept in the metadata of the `games` file."""

    timings: dict[str, float] = field(default_factory=dict)
    """`calls` and `seconds` of the solver, `codemaker_calls` and `codemaker_seconds`."""
    strikes: list[tuple[int, int]] = field(default_factory=list)
    """The first game id and the site of each timeout or crash."""
    traceback: tuple[int, str] | None = None
    """The first game that has a traceback, and its text."""
    doubt: str | None = None
    """How the solver was caught not being deterministic."""
    abandoned: bool = False
    """The matchup ends with this part."""


@dataclass(frozen=True)
class Part:
    start: int
    stop: int
    files: dict[str, bytes]
    """The content of the `games` file and of the `turns` file."""
    remarks: Remarks

    def name(self, table: str) -> str:
        return f"{self.start:010}-{self.stop - 1:010}-{zlib.crc32(self.files[table]):08x}.parquet"

    def abandoned_at(self, stop: int) -> "Part":
        """This part up to the game id `stop`, marked as the last of its matchup."""
        import pyarrow.compute as pc

        traceback = self.remarks.traceback
        remarks = replace(
            self.remarks,
            strikes=[each for each in self.remarks.strikes if each[0] < stop],
            traceback=traceback if traceback and traceback[0] < stop else None,
            abandoned=True,
        )
        tables = {
            name: decode(data).filter(pc.field("game_id") < stop).replace_schema_metadata()
            for name, data in self.files.items()
        }
        return _part(self.start, stop, tables, remarks)


class PartFile(NamedTuple):
    """One file of a part, as its name describes it."""

    start: int
    stop: int
    checksum: int
    path: Path

    @classmethod
    def of(cls, path: Path) -> "PartFile | None":
        match = _NAME.fullmatch(path.name)
        return cls(int(match[1]), int(match[2]) + 1, int(match[3], 16), path) if match else None


def encode(start: int, stop: int, columns: Columns, remarks: Remarks) -> Part:
    import pyarrow as pa

    tables = {
        name: pa.Table.from_arrays(
            [_arrow(values[column], kind) for column, kind in COLUMNS[name].items()],
            list(COLUMNS[name]),
        )
        for name, values in (("games", columns.games), ("turns", columns.turns))
    }
    return _part(start, stop, tables, remarks)


def _part(start: int, stop: int, tables: dict[str, Any], remarks: Remarks) -> Part:
    import pyarrow as pa
    import pyarrow.parquet as pq

    files = {}
    for name, table in tables.items():
        sink, rising = pa.BufferOutputStream(), ("game_id", "number")
        with pq.ParquetWriter(
            sink,
            table.schema,
            compression="zstd",
            use_dictionary=[each for each in table.column_names if each not in rising],
            column_encoding=dict.fromkeys(rising, "DELTA_BINARY_PACKED"),
            write_statistics=["game_id"],
            store_schema=False,  # so that text reads back as text, not as categories
        ) as writer:
            writer.write_table(table)
            if name == "games":
                writer.add_key_value_metadata({_KEY: json.dumps(asdict(remarks))})
        files[name] = sink.getvalue().to_pybytes()
    return Part(start, stop, files, remarks)


def _arrow(values: Array | Texts, kind: str) -> Any:
    # From buffers, as pyarrow.array() would import pandas into every worker.
    import pyarrow as pa

    if isinstance(values, Texts):
        words = [word.encode(errors="backslashreplace") for word in values.words]
        offsets = np.cumsum([0, *map(len, words)], dtype=np.int32)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(words))]
        dictionary = pa.Array.from_buffers(pa.string(), len(words), buffers)
        return pa.DictionaryArray.from_arrays(
            _arrow(values.places, "int32"), dictionary, safe=False
        )
    data, known = np.ascontiguousarray(values, dtype=kind), values >= 0
    valid = None if known.all() else pa.py_buffer(np.packbits(known, bitorder="little"))
    return pa.Array.from_buffers(pa.type_for_alias(kind), len(data), [valid, pa.py_buffer(data)])


def decode(data: bytes, columns: list[str] | None = None, categories: bool = False) -> Any:
    """A file's Arrow table. With `categories`, text stays dictionary-encoded, which is faster."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    text = [name for table in COLUMNS.values() for name, kind in table.items() if kind == "string"]
    wanted = [name for name in text if name in (columns or ())] if categories else None
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=wanted)
    return file.read(columns, use_threads=False)


def remarks_in(data: bytes) -> Remarks:
    """The remarks in a `games` file."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(pa.BufferReader(data)).metadata or {}
    return Remarks(**json.loads(metadata.get(_KEY.encode(), b"{}")))
