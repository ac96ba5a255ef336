"""The environment variables that a plugin reads. Python has no audit event for those."""

import os
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator
from hashlib import sha256
from types import FrameType

from harness.plugins.credentials import holds_a_credential, masked

_OF_THE_SESSION = re.compile(
    r"_|(OLD)?PWD|PATH|HOME|USER(NAME)?|LOGNAME|HOSTNAME|SHELL|SHLVL|LANG|TE?MP(DIR)?|COLUMNS|LINES"
    r"|(COLOR)?TERM|(NO|FORCE)_COLOR|(WAYLAND_)?DISPLAY|WINDOWID|STY|TMUX|VIRTUAL_ENV|PYTHON\w*"
    r"|(TERM|ITERM|TMUX|WT|VSCODE|SSH|XDG|DBUS|LC|CONDA|SLURM|PBS|PYTEST)_\w+|\w+_PROXY",
    re.IGNORECASE,
)


def is_a_setting(name: str) -> bool:
    """A key may be rotated, and a run may be resumed in another terminal."""
    return not (holds_a_credential(name) or _OF_THE_SESSION.fullmatch(name))


def digest_of(name: str) -> str:
    """Of its value in this process, less any password in it."""
    value = masked(os.environ.get(name), name)
    return sha256(ascii((name, value)).encode()).hexdigest()[:16]


def is_their_file(path: str) -> bool:
    """Such as `.env`, `.env.local` or `keys.env`."""
    return (name := os.path.basename(path)).endswith(".env") or name.startswith(".env.")


def digest_of_file(path: str) -> str:
    """Of its lines, less comments and keys."""
    with open(path, encoding="utf-8", errors="replace") as file:
        lines = [line.strip().removeprefix("export ").partition("=") for line in file]
    settings = [
        (name, masked(value, name))
        for name, _, value in lines
        if name and not name.startswith("#") and not holds_a_credential(name.strip())
    ]
    return sha256(ascii(settings).encode()).hexdigest()[:16]


def watch(note: Callable[[str, FrameType], None]) -> None:
    """From now on, tell `note` of each variable that is asked for by name, and by which frame."""
    copying = deque[str]()

    class Watched(os._Environ[str]):
        def __iter__(self) -> Iterator[str]:
            copying.clear()
            copying.extend(names := list(super().__iter__()))
            return iter(names)

        def __getitem__(self, name: str) -> str:
            try:
                if copying and copying[0] == name:  # as for a child process, which gets them all
                    copying.popleft()
                else:
                    copying.clear()
                    note(name, _asker(sys._getframe(1)))
            except IndexError:  # another thread has emptied it
                pass
            return super().__getitem__(name)

    os.environ.__class__ = Watched


def _asker(frame: FrameType) -> FrameType:
    while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc"):
        frame = frame.f_back
    return frame
