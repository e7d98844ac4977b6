"""Carrying out a plan on this machine, and summing up one that ran anywhere."""

import io
import logging
import tempfile
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import closing, nullcontext
from itertools import groupby
from threading import Event

from redraft.atomic import atomic_file
from redraft.files.plan import Job, Plan
from redraft.files.rewriting import Advance, EditFinder, Outcome, Reading, Rewriter, named_rows
from redraft.progress import progress_bar

logger = logging.getLogger(__name__)

_LARGEST_SMALL_FILE = 2_000_000
_FILES_AHEAD = 8
"""For each thread, so that one slow file does not leave the others idle."""

Done = tuple[Outcome, Iterable[bytes]]
"""A job's outcome, and its rows of `--edits`."""
Results = Generator[Done, None, None]


def rewrite_files(plan: Plan, find: EditFinder, reading: Reading, settings: str | None = None) -> Outcome:
    """Carry out a plan. Files that an earlier run finished with the same `settings` are skipped."""
    rewriter = Rewriter(find, reading, settings, plan.many)
    return sum_up(plan, lambda advance: in_turn(plan.jobs, rewriter, bool(plan.edits), advance))


def sum_up(plan: Plan, run: Callable[[Advance], Results]) -> Outcome:
    """Report and list what `run` yields, which is one result for each job, in their order."""
    total, done, whole = sum(job.size for job in plan.jobs), 0, Outcome()
    with atomic_file(plan.edits) if plan.edits else nullcontext() as log, progress_bar("correcting") as show:

        def advance(size: int) -> None:
            nonlocal done
            done += size
            if total:
                show(done / total)

        with closing(run(advance)) as results:
            for job, (outcome, rows) in zip(plan.jobs, results, strict=True):
                whole.add(outcome)
                if outcome.failed:
                    logger.error("redraft: %s", *outcome.failed)
                elif log:
                    log.writelines(named_rows(job, rows))
    return whole


def on_threads(plan: Plan, threaded: Rewriter, serial: Rewriter, threads: int, advance: Advance) -> Results:
    """A large file shares its passages among the threads. Small ones have too few, and get a thread each."""
    limit = min(_LARGEST_SMALL_FILE, sum(job.size for job in plan.jobs) // (2 * threads))

    def is_small(job: Job) -> bool:
        return threads > 1 and job.output is not None and 0 < job.size <= limit

    for small, jobs in groupby(plan.jobs, is_small):
        if small:
            yield from _side_by_side(jobs, serial, threads, advance)
        else:
            yield from in_turn(jobs, threaded, bool(plan.edits), advance)


def in_turn(jobs: Iterable[Job], rewriter: Rewriter, listing: bool, advance: Advance) -> Results:
    for job in jobs:
        with tempfile.SpooledTemporaryFile(1 << 20) as rows:
            outcome = rewriter.rewrite_file(job, rows if listing or job.receipt else None, advance)
            rows.seek(0)
            yield outcome, rows


def _side_by_side(jobs: Iterable[Job], rewriter: Rewriter, threads: int, advance: Advance) -> Iterator[Done]:
    stopped = Event()

    def advance_or_stop(size: int) -> None:
        if stopped.is_set():
            raise CancelledError
        advance(size)

    def do(job: Job) -> Done:
        outcome = rewriter.rewrite_file(job, rows := io.BytesIO(), advance_or_stop)
        rows.seek(0)
        return outcome, rows

    pool, running = ThreadPoolExecutor(threads), deque[Future[Done]]()
    try:
        for job in jobs:
            running.append(pool.submit(do, job))
            if len(running) > _FILES_AHEAD * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        # After Ctrl-C, files that are under way are dropped, not waited for.
        stopped.set()
        pool.shutdown(cancel_futures=True)
