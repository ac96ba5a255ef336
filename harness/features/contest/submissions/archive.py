"""A folder or a zip as a tree of names. Nothing is unpacked onto the disk."""

import io
import os
import re
import stat
import unicodedata
import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from harness.disk import encoding_of
from harness.game.errors import HarnessError
from harness.game.printing import printable

MB = 1_000_000
MAX_CLASS_BYTES, MAX_CLASS_FILES = 1000 * MB, 100_000
MAX_FOLDER_DEPTH = 32

_NO_ONES_WORK = {"__macosx", "__pycache__", "node_modules", "site-packages"}
_NO_ONES_WORK |= {"desktop.ini", "thumbs.db", "icon\r", ".ds_store", ".git", ".hg", ".svn"}
_NO_ONES_WORK |= {".venv", ".tox", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
_IN_A_VENV = {"pyvenv.cfg", "cachedir.tag", "bin", "scripts", "lib", "lib64", "include"}
_IN_A_VENV |= {"etc", "man", "share"}
_MARKED_UTF8 = 0x800
_DAMAGE = (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError)


class Refused(HarnessError):
    """Files that cannot be read, or are past a limit."""


@dataclass(frozen=True)
class File:
    size: int
    read: Callable[[], bytes]


class Folder(dict[str, "Item"]):
    comment = b""
    """What a zip says of itself, or of this folder."""

    def work(self) -> dict[str, "Item"]:
        """The entries that may be a student, in order: none that is hidden."""
        return {name: entry for name, entry in self._kept() if not is_hidden(name)}

    def files(self) -> Iterator[tuple[tuple[str, ...], File]]:
        """All of a student's files, hidden ones too."""
        for name, entry in self._kept():
            if isinstance(entry, File):
                yield (name,), entry
            else:
                yield from (((name, *path), file) for path, file in entry.files())

    def _kept(self) -> Iterator[tuple[str, "Item"]]:
        for name, entry in sorted(self.items()):
            if not _is_clutter(name) and not (isinstance(entry, Folder) and _is_environment(entry)):
                yield name, entry


Item: TypeAlias = Folder | File


def is_hidden(*parts: str) -> bool:
    return any(each.startswith(".") for each in parts)


def _is_clutter(name: str) -> bool:
    return name.startswith(("._", "~$")) or name.lower() in _NO_ONES_WORK


def _is_environment(names: Collection[str]) -> bool:
    """One that was made in the project's own folder has the student's work beside it."""
    visible = {name.lower() for name in names if not _is_clutter(name) and not is_hidden(name)}
    return "conda-meta" in visible or {"pyvenv.cfg"} <= visible <= _IN_A_VENV


def _plain(name: str) -> str:
    """macOS writes an accent as a character of its own."""
    text = name.encode(errors="surrogateescape").decode(errors="replace")
    return unicodedata.normalize("NFC", text)


@dataclass
class Allowance:
    """Limits on size and count, and how much of them is used."""

    most_bytes: int
    most_files: int
    whole: "Allowance | None" = None
    """That of the class, if this is a student's."""
    bytes: int = 0
    files: int = 0

    def take(self, size: int = 0, files: int = 0) -> None:
        self.bytes, self.files = self.bytes + size, self.files + files
        self.check()
        if self.whole:
            self.whole.take(size, files)

    def check(self) -> None:
        remedy = "Leave out videos, data sets and installed packages"
        if self.bytes > self.most_bytes:
            raise Refused(f"it is past the limit of {self.most_bytes // MB:,} MB. {remedy}")
        if self.files > self.most_files:
            raise Refused(f"it is past the limit of {self.most_files:,} files. {remedy}")


def file_at(path: Path) -> File:
    def read() -> bytes:
        try:
            return path.read_bytes()
        except OSError as error:
            raise Refused(f"{path.name} cannot be read: {error.strerror}") from None

    return File(path.stat().st_size, read)


def folder_at(path: Path, allowance: Allowance, depth: int = 0) -> Folder:
    """Links are followed only at the top: one in a student's folder could lead to a classmate's."""
    with os.scandir(path) as scan:
        entries = {each.name: each for each in scan}
    folder = Folder({_plain(name): File(0, bytes) for name in entries})
    if depth and _is_environment(entries):
        return folder
    allowance.take(files=len(entries))
    for name, each in entries.items():
        if _is_clutter(name):
            continue
        if each.is_dir(follow_symlinks=not depth) and depth < MAX_FOLDER_DEPTH:
            folder[_plain(name)] = folder_at(Path(each), allowance, depth + 1)
        elif each.is_file(follow_symlinks=not depth):
            folder[_plain(name)] = file_at(Path(each))
    return folder


def unzipped(name: str, file: File, allowance: Allowance) -> Folder:
    """What a zip lists. Its files are inflated only when they are read."""
    Allowance(allowance.most_bytes, 0).take(file.size)
    data, root = file.read(), Folder()
    # Each file's record starts so. Counting them is quick, where listing millions is not.
    Allowance(0, allowance.most_files).take(files=data.count(b"PK\x01\x02"))
    try:
        archive = ZipFile(io.BytesIO(data), metadata_encoding="latin-1")  # see _paths_in
    except _DAMAGE:
        raise Refused(f"{name} is damaged, or is no zip. Make or download it again") from None
    root.comment = archive.comment
    for info, written in _paths_in(archive):
        path = _plain(written).replace("\\", "/")
        parts = [each for each in path.split("/") if each not in ("", ".")]
        if ".." in parts or (parts and re.match("/|[A-Za-z]:/", path)):
            raise Refused(f'"{printable(path, 80)}" leads out of {name}. Make the zip again')
        if len(parts) > MAX_FOLDER_DEPTH:
            raise Refused(f"{name} has folders more than {MAX_FOLDER_DEPTH} deep. Flatten them")
        folder, is_folder = root, path.endswith("/")
        for part in parts if is_folder else parts[:-1]:
            if not isinstance(inner := folder.get(part), Folder):
                inner = folder[part] = Folder()
            folder = inner
        if is_folder:
            folder.comment = info.comment or folder.comment
        elif parts and not isinstance(folder.get(parts[-1]), Folder):
            link = stat.S_ISLNK(info.external_attr >> 16)
            read = partial(_inflate, archive, info, parts[-1])
            folder[parts[-1]] = File(0, bytes) if link else File(info.file_size, read)
    sizes = [file.size for _, file in root.files()]  # what is passed over is never inflated
    allowance.take(sum(sizes), len(sizes))
    return root


def _paths_in(archive: ZipFile) -> Iterator[tuple[ZipInfo, str]]:
    """A zip from Windows has its names in the console's code page, and does not say which."""
    raw = {
        info: info.orig_filename.encode("latin-1")
        for info in archive.infolist()
        if not info.flag_bits & _MARKED_UTF8 and not info.orig_filename.isascii()
    }
    # What a platform adds to every name is English, and would outweigh the names.
    parts = {part for path in raw.values() for part in re.split(rb"/|_\d+_|\.\w+$", path)}
    names = sorted(part for part in parts if not part.isascii())
    encoding = encoding_of(b"\n".join(names)) if names else ""
    for info in archive.infolist():
        yield info, raw[info].decode(encoding, errors="replace") if info in raw else info.filename


def _inflate(archive: ZipFile, info: ZipInfo, name: str) -> bytes:
    if info.flag_bits & 1:
        raise Refused(f"{name} is locked with a password. Zip it without one")
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # the others inflate without a bound
        raise Refused(f'{name} is compressed in an unusual way. Zip it with the method "Deflate"')
    try:
        with archive.open(info) as file:
            return file.read(info.file_size + 1)
    except _DAMAGE:
        raise Refused(f"{name} is damaged in its zip. Make or download the zip again") from None
