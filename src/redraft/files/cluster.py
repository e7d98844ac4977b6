"""Spreading a plan over Dask distributed, a task for each file. Workers read and write the files."""

import logging
import secrets
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from distributed import Client, KilledWorker
from distributed.comm.addressing import resolve_address
from distributed.comm.core import CommClosedError

from redraft.atomic import SCRATCH
from redraft.editor import Editor
from redraft.errors import DataError, RedraftError, UsageError
from redraft.files.cluster_worker import Assignment, do_job
from redraft.files.correcting import Choices, SegmentEditor
from redraft.files.plan import Job, Plan
from redraft.files.receipts import saved_rows
from redraft.files.rewriting import Advance, Outcome
from redraft.files.running import Results

logger = logging.getLogger(__name__)

SECONDS_TO_CONNECT = 10
SECONDS_WITHOUT_WORKERS = 60
"""How long to wait for a new worker after the last one has gone."""
_SECONDS_BETWEEN_COUNTS = 1
_SECONDS_FOR_A_RESULT = 5
_TASKS_FOR_EACH_THREAD = 4


def on_cluster(
    address: str, plan: Plan, editor: SegmentEditor, choices: Choices, settings: str | None, advance: Advance
) -> Results:
    receipts = [job.receipt for job in plan.jobs if job.receipt]
    if len(receipts) < len(plan.jobs):
        # Only a receipt tells a retried task that its file is done.
        raise UsageError("--scheduler spreads many files; give it a folder, or several files with -o")
    if not isinstance(editor, Editor):
        raise UsageError("only an editor that can be saved can go to a cluster; train or load one")
    name = f"redraft-{secrets.token_hex(8)}"
    marker = receipts[0].with_name(name).absolute()
    # With no settings nothing from an earlier run counts as finished, but what this run did still must.
    assignment = Assignment.of(editor, choices, settings or name, marker)
    scratch_before = _scratch_files(plan)
    with _connected(address) as client, _handed_out(client, name, assignment):
        early: dict[int, Outcome] = {}
        finished = _finished(client, address, name, plan.jobs)
        for number, receipt in enumerate(receipts):
            while number not in early:
                which, early[which] = next(finished)
                advance(plan.jobs[which].size)
            yield early.pop(number), saved_rows(receipt)
    for path in _scratch_files(plan) - scratch_before:
        path.unlink(missing_ok=True)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    connect: Callable[..., Any] = Client
    try:
        # Dask's client would sit out its timeout on an address that it cannot parse.
        resolve_address(address)
        client = connect(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except ValueError:
        raise UsageError(f"--scheduler {address}: give an address such as tcp://HOST:8786") from None
    except OSError:
        raise DataError(f"{address}: no Dask scheduler answers; check the address, or start one") from None
    try:
        yield client
    except (CancelledError, CommClosedError) as error:
        raise _lost(address, "the scheduler has gone") from error
    finally:
        # A client that is closed while it tries to reconnect logs pages of tracebacks.
        noisy = logging.getLogger("distributed.client")
        noisy.addFilter(quiet := logging.Filter("redraft"))
        client.close()
        noisy.removeFilter(quiet)


@contextmanager
def _handed_out(client: Any, name: str, assignment: Assignment) -> Iterator[None]:
    """The scheduler keeps a plugin and gives it to each worker that joins. Scattered data dies with one."""
    assignment.marker.parent.mkdir(parents=True, exist_ok=True)
    assignment.marker.touch()
    try:
        for last_try in False, True:
            try:
                client.register_plugin(assignment, name=name)
                break
            except Exception as error:  # A worker's own error arrives as a bare Exception.
                # A worker that dies just then cuts the broadcast short, hence the second try.
                if last_try:
                    raise DataError(
                        f"a worker cannot take the model ({error}); install redraft on each"
                    ) from error
        yield
    finally:
        assignment.marker.unlink(missing_ok=True)
        if client.status == "running":
            with suppress(OSError, KeyError, ValueError):
                client.unregister_worker_plugin(name)


def _finished(client: Any, address: str, name: str, jobs: list[Job]) -> Iterator[tuple[int, Outcome]]:
    """Keep a few tasks waiting for each of the cluster's threads, and yield them as they end."""
    remaining, threads = enumerate(jobs), _thread_counts(client, address)
    running: dict[Any, int] = {}
    ended: SimpleQueue[Any] = SimpleQueue()
    for count in threads:
        for number, job in islice(remaining, max(_TASKS_FOR_EACH_THREAD * count - len(running), 0)):
            task = client.submit(do_job, name, job.absolute(), key=f"{name}-{number}")
            running[task] = number
            task.add_done_callback(ended.put)
        try:
            task = ended.get(timeout=_SECONDS_BETWEEN_COUNTS)
            outcome = _outcome(task, jobs[running[task]])
        except Empty:
            continue
        except TimeoutError:
            # The result died with its worker, and Dask runs the task again.
            task.add_done_callback(ended.put)
            continue
        task.release()
        yield running.pop(task), outcome


def _outcome(task: Any, job: Job) -> Outcome:
    try:
        outcome, messages = task.result(timeout=_SECONDS_FOR_A_RESULT)
    except KilledWorker:
        return Outcome(failed=[f"{job.input}: every worker that took it died; give workers more memory"])
    for level, message in messages:
        logger.log(level, "%s", message)
    assert isinstance(outcome, Outcome)
    return outcome


def _thread_counts(client: Any, address: str) -> Iterator[int]:
    """The first workers may queue for hours, so only the loss of all of them ends the wait."""
    last_seen = None
    while True:
        try:
            if client.status != "running":
                raise ConnectionError
            count, now = sum(client.nthreads().values()), time.monotonic()
        except OSError as error:
            raise _lost(address, "the scheduler has gone") from error
        if count:
            last_seen = now
        elif last_seen is None:
            logger.info("%s has no workers yet; waiting for the first", address)
            last_seen = float("inf")
        elif now - last_seen > SECONDS_WITHOUT_WORKERS:
            raise _lost(address, "all workers have gone")
        while time.monotonic() - now < _SECONDS_BETWEEN_COUNTS:
            yield count


def _lost(address: str, what: str) -> RedraftError:
    return DataError(f"{address}: {what}; finished files are kept, so start the cluster and run again")


def _scratch_files(plan: Plan) -> set[Path]:
    """What `atomic_file` writes to, which a worker that is killed leaves behind."""
    folders = {path.parent for job in plan.jobs for path in (job.output, job.receipt) if path}
    return {path for folder in folders for path in folder.glob(SCRATCH) if path.is_file()}
