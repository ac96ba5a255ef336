"""The game log as text: JSON lines with a game each, or CSV with a row for each turn."""

import csv
import io
import json
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, Literal, TextIO

from harness.disk import replacing
from harness.game.transcript import Turn
from harness.store.cells import csv_cell
from harness.store.columns import GAME_COLUMNS
from harness.store.reader import Store

Format = Literal["jsonl", "csv"]
FILES: dict[Format, str] = {"jsonl": "games.jsonl", "csv": "turns.csv"}


def export(store: Store, format: Format, path: Path | None = None) -> Path:
    """Write games.jsonl or turns.csv into the run folder, or to `path`."""
    path = path or store.folder / FILES[format]
    with replacing(path) as file:
        write_log(store, format, file)
    return path


def write_log(store: Store, format: Format, file: BinaryIO) -> None:
    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    try:
        (_write_jsonl if format == "jsonl" else _write_csv)(store, text)
    finally:
        text.detach()


def _write_jsonl(store: Store, file: TextIO) -> None:
    for part in store.parts():
        for game, turns in part.records():
            file.write(json.dumps({**game, "turns": [turn._asdict() for turn in turns]}) + "\n")


def _write_csv(store: Store, file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow([*GAME_COLUMNS, *Turn._fields])
    for part in store.parts():
        for game, turns in part.records():
            head = [_cell(value, name == "secret") for name, value in game.items()]
            # A game that ended before its first turn still gets a row.
            rows = [
                [
                    _cell(value, name == "guess" and (turn.kind != "illegal" or value.isalnum()))
                    for name, value in turn._asdict().items()
                ]
                for turn in turns
            ] or [[None] * len(Turn._fields)]
            writer.writerows([*head, *row] for row in rows)


@lru_cache(maxsize=65536, typed=True)
def _cell(value: object, is_code: bool) -> object:
    if not isinstance(value, str):
        return value
    return csv_cell(" ".join(value) if is_code else value)
