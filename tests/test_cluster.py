"""A real scheduler, and workers that are processes of their own, all on 127.0.0.1."""

import shutil
import socket
import subprocess
import sys
import time
from itertools import count
from pathlib import Path

import pytest
from distributed import LocalCluster

import redraft
from redraft.cli import main
from redraft.files import cluster

FILES = 60


class Site:
    def __init__(self, scheduler, folder):
        self.scheduler, self.address, self.folder = scheduler.scheduler, scheduler.scheduler_address, folder
        self.workers = []

    def start_worker(self):
        options = "--host 127.0.0.1 --no-nanny --nthreads 1 --no-dashboard --dashboard-address 127.0.0.1:0"
        command = [sys.executable, "-m", "distributed.cli.dask_worker", self.address, *options.split()]
        self.workers.append(subprocess.Popen(command, cwd=self.folder))

    def have_workers(self, wanted):
        while len(self.workers) < wanted:
            self.start_worker()
        wait_until(lambda: len(self.scheduler.workers) == wanted)

    def kill_worker(self):
        worker = self.workers.pop(0)
        worker.kill()
        worker.wait()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    quiet = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=0, host="127.0.0.1", **quiet) as scheduler:
        site = Site(scheduler, tmp_path_factory.mktemp("workers"))
        yield site
        while site.workers:
            site.kill_worker()


@pytest.fixture(autouse=True)
def pages(tmp_path, monkeypatch, toy_pairs):
    monkeypatch.chdir(tmp_path)
    for number in range(FILES):
        path = Path(f"in/{number % 3}/{number}.txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{draft}\n" for draft, _ in toy_pairs(20, seed=number + 1)))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def tree(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def said(caplog):
    own = (record for record in caplog.records if record.name.startswith("redraft"))
    return sorted(record.getMessage().replace(f"{Path.cwd()}/", "") for record in own)


def after_files(monkeypatch, actions):
    """Do each action once so many files have come back, while the workers are busy with the next."""
    outcome, counter = cluster._outcome, count(1)

    def counted(task, job):
        result = outcome(task, job)
        actions.get(next(counter), lambda: None)()
        return result

    monkeypatch.setattr(cluster, "_outcome", counted)


def correct(model, arguments):
    return main(["correct", str(model), *arguments.split()])


def test_a_cluster_gives_the_files_edits_and_messages_of_a_local_run(site, corrector_folder, caplog):
    site.have_workers(2)
    Path("words.txt").write_text("tbe\n")
    Path("in/0/bad.txt").write_text("\0")
    Path("in/0/empty.txt").touch()
    options = "in --words words.txt --protect rnan"
    assert correct(corrector_folder, f"{options} -o local --edits local.jsonl") == 1
    said_locally = said(caplog)
    caplog.clear()
    spread = f"{options} -o spread --edits spread.jsonl --scheduler {site.address}"
    assert correct(corrector_folder, spread) == 1
    assert tree("spread") == tree("local")
    assert Path("spread.jsonl").read_bytes() == Path("local.jsonl").read_bytes() != b""
    assert said(caplog) == said_locally
    assert not [name for name in site.scheduler.worker_plugins if "redraft" in name]

    assert correct(corrector_folder, spread) == 1
    assert f"files finished before: {FILES + 1}" in caplog.text
    assert Path("spread.jsonl").read_bytes() == Path("local.jsonl").read_bytes()


def test_a_run_in_place_outlives_every_worker_that_it_began_with(site, corrector, monkeypatch):
    site.have_workers(2)
    shutil.copytree("in", "originals")
    corrector.correct_file("in", in_place=True, edits="local.jsonl")
    Path("in").rename("local")
    Path("originals").rename("in")

    def replace_the_last():
        site.kill_worker()
        assert 0 < len(site.scheduler.tasks) < FILES // 4
        Path("in/0/.redraft-0.partial").write_text("as a kill can leave")
        site.start_worker()

    after_files(monkeypatch, {10: site.kill_worker, 30: replace_the_last})
    outcome = corrector.correct_file("in", in_place=True, edits="spread.jsonl", scheduler=site.address)
    assert outcome.written + outcome.already_finished == FILES
    assert Path("spread.jsonl").read_bytes() == Path("local.jsonl").read_bytes()
    shutil.rmtree("in/.redraft")
    shutil.rmtree("local/.redraft")
    assert tree("in") == tree("local")


def test_a_worker_that_cannot_see_the_files_stops_the_run(site, corrector):
    site.have_workers(1)
    # To each process, this is its own working folder.
    elsewhere = Path("/proc/self/cwd")
    if not elsewhere.exists():
        pytest.skip("needs Linux")
    for path, output in (elsewhere / "in", "out"), ("in", elsewhere / "out"):
        with pytest.raises(redraft.DataError, match="cannot see"):
            corrector.correct_file(path, output, scheduler=site.address)
    assert not tree("out") and not list(site.folder.glob("out"))


def test_losing_all_workers_ends_the_run(site, corrector, monkeypatch):
    site.have_workers(1)
    monkeypatch.setattr(cluster, "SECONDS_WITHOUT_WORKERS", 0)
    after_files(monkeypatch, {1: site.kill_worker})
    with pytest.raises(redraft.DataError, match="all workers have gone"):
        corrector.correct_file("in", "out", scheduler=site.address)


def test_a_scheduler_that_does_not_answer_is_one_line(corrector_folder, monkeypatch, capsys):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert correct(corrector_folder, f"in -o out --scheduler {address}") == 1
    assert capsys.readouterr().err.startswith(f"redraft: {address}: no Dask scheduler answers")
    assert not Path("out").exists()


@pytest.mark.parametrize("address", ["", "127.0.0.1", "127.0.0.1:port", "nothing://127.0.0.1"])
def test_a_malformed_address_is_a_wrong_call(corrector, address):
    with pytest.raises(redraft.UsageError, match="give an address"):
        corrector.correct_file("in", "out", scheduler=address)


@pytest.mark.parametrize("arguments", ["in/0/0.txt", "in/0/0.txt in/1/1.txt --in-place"])
def test_files_without_receipts_are_refused(site, corrector_folder, arguments):
    assert correct(corrector_folder, f"{arguments} --scheduler {site.address}") == 2


def test_without_dask_the_message_names_the_extra(site, corrector, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(redraft.UsageError, match=r"redraft\[cluster\]"):
        corrector.correct_file("in", "out", scheduler=site.address)
