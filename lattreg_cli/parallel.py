"""One pool of threads for all work on pixels. The codecs and the colour engines release the GIL."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ContextDecorator
from functools import cache, cached_property
from typing import Any, TypeVar

from lattreg_cli.files import MEGABYTE

Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_BYTES_IN_FLIGHT = 48 * MEGABYTE


@cache
def _pool() -> ThreadPoolExecutor:
    # Once it has freed a large buffer, glibc keeps smaller ones for reuse (mallopt(3), M_MMAP_THRESHOLD). Until then
    # every block is fresh memory, whose page faults cost a quarter of the time that a compressed image takes.
    bytes(30 * MEGABYTE)
    return ThreadPoolExecutor(CORES)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a forked process has the pool but none of its threads


class _OneBlasThread(ContextDecorator):
    """For jobs that multiply matrices. They fill the cores already, and BLAS's own threads would slow them tenfold.

    The limit is the whole process's, so the first job to start sets it and the last to end lifts it.
    """

    def __init__(self) -> None:
        self._lock, self._jobs = threading.Lock(), 0

    @cached_property
    def _controller(self) -> Any:
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            if not self._jobs:
                self._limit = self._controller.limit(limits=1, user_api="blas")
            self._jobs += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._jobs -= 1
            if not self._jobs:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()


def in_order(jobs: Iterable[Callable[[], Result]], job_bytes: int = 1) -> Iterator[Result]:
    """The jobs' results, worked out a little ahead of the consumer. A job must not call this itself."""
    ahead = min(2 * CORES, _BYTES_IN_FLIGHT // job_bytes)
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(_pool().submit(job))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        wait([future for future in pending if not future.cancel()])  # none may outlive its file
