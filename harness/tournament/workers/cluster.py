"""The connection to a Dask scheduler, for a run or a search."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Any, TypeVar

from harness.extras import missing_extra
from harness.game.errors import HarnessError
from harness.game.printing import describe
from harness.notices import notices
from harness.search.kernels.loading import NoKernels
from harness.tournament.workers.local_executor import Stopped

T = TypeVar("T")
_CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 60
IDLE_SECONDS = 60  # after which a Dask worker takes a client for dead


def _version_there() -> str:
    try:
        return version("codebreaker-harness")
    except PackageNotFoundError:
        return "none"


class Cluster:
    """The workers of a Dask scheduler. It gives the task of a lost worker to another."""

    def __init__(self, address: str, wait: bool = True) -> None:
        """If there is no worker, `wait` for one now. Otherwise that begins when one is needed."""
        try:
            from distributed import Client
        except ImportError:
            raise HarnessError(missing_extra("--scheduler", "dask")) from None
        self._address, self._staffed = address, time.monotonic()
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise HarnessError(
                f"{address}: no Dask scheduler answers there ({describe(error)}). "
                'Start one with "dask scheduler", and give the address that it prints.'
            ) from None
        try:
            if wait:
                self._wait_for_a_worker()
            self._checked = self._check_versions()
        except BaseException:
            self._client.close()
            raise
        self._executor = self._client.get_executor(pure=False)
        self._slots, self._counted = 1, -1e9

    def _wait_for_a_worker(self) -> None:
        if not self._client.nthreads():
            self._tell_of_waiting()
        try:
            self._client.wait_for_workers(1, timeout=NO_WORKER_SECONDS)
        except TimeoutError:
            raise HarnessError(
                f'{self._address}: the scheduler has no workers. Start some with "dask worker '
                f'{self._address}".'
            ) from None

    def _tell_of_waiting(self) -> None:
        notices.warning(
            f"The Dask scheduler has no workers. Waiting up to {NO_WORKER_SECONDS} s for one: "
            f'"dask worker {self._address}" starts it.'
        )

    def _check_versions(self) -> bool:
        """False if there is no worker to check."""
        ours, versions = _version_there(), self._client.run(_version_there, on_error="return")
        for worker, theirs in versions.items():
            if theirs != ours:
                found = theirs if isinstance(theirs, str) else "none"
                raise HarnessError(
                    f"the Dask worker {worker} needs codebreaker-harness {ours}, and has {found}."
                )
        return bool(versions)

    @property
    def slots(self) -> int:
        return max(1, self.threads)

    @property
    def threads(self) -> int:
        """Of all workers. Raises `Stopped` once there has been none for a while."""
        if time.monotonic() - self._counted > 1:
            try:
                threads = sum(self._client.nthreads().values())
            except Exception as error:
                raise self._lost(error) from None
            self._counted = time.monotonic()
            if threads:
                self._checked = self._checked or self._check_versions()
            elif self._slots:
                self._staffed = self._counted
                self._tell_of_waiting()
            elif self._counted - self._staffed > NO_WORKER_SECONDS:
                raise Stopped(f"the Dask scheduler at {self._address} has no workers")
            self._slots = threads
        return self._slots

    def _lost(self, error: BaseException) -> Stopped:
        return Stopped(f"the Dask scheduler at {self._address} was lost ({describe(error)})")

    def submit(
        self, topic: str, unpack: Callable[[Any], T], function: Callable[..., Any], *arguments: Any
    ) -> Future[T]:
        """Call a function on some worker, and `unpack` its answer here."""
        from distributed import KilledWorker

        outcome: Future[T] = Future()

        def finish(future: Future[Any]) -> None:
            try:
                answer = future.result()
            except KilledWorker:
                outcome.set_exception(Stopped(f"Dask workers keep dying in {topic}"))
            except BaseException as error:
                outcome.set_exception(
                    error if type(error) in (RuntimeError, NoKernels) else self._lost(error)
                )
            else:
                outcome.set_result(unpack(answer))

        try:
            self._executor.submit(function, *arguments).add_done_callback(finish)
        except Exception as error:
            raise self._lost(error) from None
        return outcome

    def hold(self, data: bytes) -> Any:
        """What stands for the data as an argument. It travels to each worker just once."""
        return self._client.submit(bytes, data, pure=False)

    def run_everywhere(self, function: Callable[..., T], *arguments: Any) -> list[T]:
        """The answers of the workers that can still be reached."""
        with suppress(Exception):
            if self._client.status == "running":
                return list(self._client.run(function, *arguments, on_error="ignore").values())
        return []

    def close(self) -> None:
        with suppress(Exception):
            self._client.close(timeout=5)
