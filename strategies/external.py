"""Strategies in any language: a program that speaks JSON lines on standard input and output."""

import json
import logging
import os
import random
import shutil
import subprocess
import threading
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Annotated, Any

from annotated_types import MinLen

from harness import Codemaker, HarnessError, Rng, Solver, Variant, View, hookimpl

PROTOCOL = 1

Command = Annotated[tuple[str, ...], MinLen(1)]

_MARK = "HARNESS_PROGRAM"  # a variable that the program's children inherit, and are known by
_LONGEST_REPLY = 64_000_000
_GRACE_SECONDS = 1.0

log = logging.getLogger("external")


class ProgramError(RuntimeError):
    """The program ended, broke the protocol or reported an error."""


class Process:
    """One life of a program, with its standard error going to the log."""

    def __init__(self, command: list[str], folder: Path) -> None:
        self._mark, pipe = uuid.uuid4().hex, subprocess.PIPE
        environment = {**os.environ, _MARK: self._mark}
        # It stays in the worker's process group, so that whatever ends the worker ends it too.
        self._process: Any = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, env=environment
        )
        self.last_words = deque[str](maxlen=12)
        self._listener = threading.Thread(
            target=self._listen, args=[self._process.stderr], daemon=True
        )
        self._listener.start()

    def _listen(self, stream: IO[bytes]) -> None:
        with stream:
            while line := stream.readline(2000):
                if text := line.decode(errors="replace").rstrip():
                    self.last_words.append(text)
                    log.info("%s", text)

    def exchange(self, request: dict[str, Any]) -> bytes:
        """Send a request, and return the next line that is not blank; nothing if there is none."""
        with suppress(OSError):  # it has ended, which reading will show
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
        line: bytes = b"\n"
        while line.isspace():
            line = self._process.stdout.readline(_LONGEST_REPLY)
        return line

    def end(self) -> int | None:
        """End it and all that it started. Returns its exit status, if it went of itself."""
        family = self._family()
        with suppress(OSError):
            self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        status: int | None = self._process.poll()
        self._process.kill()
        self._process.wait()
        for member in {*family, *self._family()}:
            with _if_alive():
                member.kill()
        self._process.stdout.close()
        self._listener.join(_GRACE_SECONDS)
        return status

    def _family(self) -> list[Any]:
        """Its descendants. Those of a program that has ended are orphans, which bear its mark."""
        import psutil

        family = []
        if self._process.poll() is None:
            with _if_alive():
                family += psutil.Process(self._process.pid).children(recursive=True)
        for each in psutil.process_iter():
            with _if_alive():
                near = not hasattr(os, "getpgid") or os.getpgid(each.pid) == os.getpgid(0)
                if near and each.environ().get(_MARK) == self._mark:
                    family.append(each)
        return family


@contextmanager
def _if_alive() -> Iterator[None]:
    import psutil

    with suppress(psutil.Error, OSError):
        yield


class Program:
    """A program that serves all games of a matchup, and is started again if it fails."""

    def __init__(self, command: list[str], folder: Path, hello: dict[str, Any]) -> None:
        self._command, self._folder, self._hello = command, folder, hello
        self._process: Process | None = None
        self._requests = 0
        self.greeting: dict[str, Any] = {}
        """Its reply to `hello`."""

    def start(self) -> None:
        if self._process is None:
            self._process = Process(self._command, self._folder)
            try:
                self.greeting = self.ask("hello", "protocol", protocol=PROTOCOL, **self._hello)
                if (spoken := self.greeting["protocol"]) != PROTOCOL:
                    raise ProgramError(f"the program speaks protocol {spoken!r}, not {PROTOCOL}")
            except BaseException:
                self.stop()
                raise

    def stop(self) -> int | None:
        process, self._process = self._process, None
        return None if process is None else process.end()

    def ask(self, kind: str, wanted: str, **content: Any) -> dict[str, Any]:
        """The reply to one request, which must have the key `wanted`."""
        self.start()
        process, self._requests = self._process, self._requests + 1
        assert process is not None
        try:
            line = process.exchange({"id": self._requests, "type": kind, **content})
            reply = self._read(line, kind) if line else None
        except BaseException:  # requests and replies are out of step from here on
            self.stop()
            raise
        if reply is None:
            status = self.stop()
            how = "closed its output" if status is None else f"ended with status {status}"
            error = ProgramError(f'the program {how} before it answered "{kind}"')
            if process.last_words:
                error.add_note("\n".join(["Its standard error ended with:", *process.last_words]))
            raise error
        if reply.get("error") is not None:
            raise ProgramError(f"the program reports: {reply['error']}")
        if wanted not in reply:
            raise ProgramError(f'the reply to "{kind}" has no key "{wanted}": {_quoted(line)}')
        return reply

    def _read(self, line: bytes, kind: str) -> dict[str, Any]:
        reply = None
        with suppress(ValueError, RecursionError):
            reply = json.loads(line.decode("utf-8-sig", errors="replace"))
        if not isinstance(reply, dict):
            raise ProgramError(
                f"the program wrote {_quoted(line)}, which is not a JSON object on one line. "
                "Standard output is for replies: print all else to standard error"
            )
        if reply.get("id") != self._requests:
            raise ProgramError(
                f'the reply to "{kind}" must repeat its "id", {self._requests}: {_quoted(line)}. '
                "Write exactly one reply to each request"
            )
        return reply


def _quoted(line: bytes) -> str:
    return repr(line[:100].decode(errors="replace").strip())


class External:
    """What the solver and the codemaker share: finding, starting and ending the program."""

    role: str
    prepared: Any

    def __init__(
        self, command: Command, folder: Path = Path(), options: dict[str, Any] | None = None
    ) -> None:
        self.command, self.folder, self.options = command, Path(folder), options or {}

    def executable(self) -> str | None:
        """A name with a slash starts from `folder`; any other is looked for on the PATH."""
        name = self.command[0]
        return shutil.which(self.folder.absolute() / name if os.path.dirname(name) else name)

    def unsupported(self, variant: Variant) -> str | None:
        name = self.command[0]
        if not self.folder.is_dir():
            return f"there is no folder {self.folder}"
        if self.executable():
            return None
        if (self.folder / name).is_file():
            return (
                f'"{name}" cannot be run as it is. Put its interpreter first, or make it '
                f'executable and write "./{name.removeprefix("./")}"'
            )
        hint = ". No shell is used, so write a list: [node, solver.js]" if " " in name else ""
        return f'there is no program "{name}"{hint}'

    def prepare(self, variant: Variant) -> Program:
        rules = {"name": variant.name, **variant.rules}
        hello = {"role": self.role, "variant": rules, "options": self.options}
        command = [self.executable() or self.command[0], *self.command[1:]]
        program = Program(command, self.folder, hello)
        program.start()
        return program

    def release(self) -> None:
        self.prepared.stop()


class ExternalSolver(External, Solver):
    """Ask a program, in any language, for each guess."""

    name = "external"
    role = "solver"
    needs_candidates = False  # they are sent only to a program that asks for them

    def __init__(self, command: Command, deterministic: bool = False, **rest: Any) -> None:
        super().__init__(command, **rest)
        self.deterministic = deterministic

    def guess(self, view: View) -> str:
        request: dict[str, Any] = {
            "history": [row._asdict() for row in view.history],
            "guesses_left": view.guesses_left,
            "rejected": view.rejected,
            "seed": 0 if self.deterministic else view.rng.getrandbits(32),
        }
        if self.prepared.greeting.get("candidates"):
            request["candidates"] = list(view.candidates)
        reply = self.prepared.ask("guess", "guess", **request)
        if reply.get("note") is not None:
            view.note(reply["note"])
        guess: str = reply["guess"]  # the referee judges it, whatever it is
        return guess


class ExternalCodemaker(External, Codemaker):
    """Ask a program, in any language, for each secret."""

    name = "external"
    role = "codemaker"

    def secret(self, variant: Variant, rng: random.Random) -> str:
        number = rng.number if isinstance(rng, Rng) else None
        reply = self.prepared.ask("secret", "secret", number=number, seed=rng.getrandbits(32))
        secret: str = reply["secret"]
        return secret

    def weights(self, variant: Variant) -> list[float] | None:
        if not (self.prepared.greeting.get("weights") and variant.listable):
            return None
        given = self.prepared.ask("weights", "weights")["weights"]
        if not isinstance(given, dict):
            raise ProgramError('"weights" must be an object from codes to numbers')
        odds = [0.0] * len(variant.secrets)
        for code, weight in given.items():
            try:
                odds[variant.secrets.index(variant.read_secret(code))] += weight
            except (HarnessError, TypeError) as error:
                raise ProgramError(f'cannot use the weight of "{code}": {error}') from None
        return odds


@hookimpl
def harness_solvers() -> list[type[Solver]]:
    return [ExternalSolver]


@hookimpl
def harness_codemakers() -> list[type[Codemaker]]:
    return [ExternalCodemaker]
