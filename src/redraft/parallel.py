"""Work spread over threads, lazily and in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from redraft.errors import UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(wanted: int | None = None) -> int:
    """By default, the cores that this process may use, which on a cluster are fewer than the machine has."""
    if wanted is not None:
        if wanted < 1:
            raise UsageError(f"--threads {wanted}: give 1 or more")
        return wanted
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
    may_stall: Callable[[], bool] = lambda: False,
) -> Iterator[Result]:
    """Like `map`. Unlike `Executor.map`, it reads only a few items ahead, and none while that `may_stall`."""
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            while running and (len(running) > threads or running[0].done() or may_stall()):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
