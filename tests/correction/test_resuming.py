"""Training that is stopped goes on from its checkpoints, and a device that is missing is refused."""

import itertools
from pathlib import Path

import numpy as np
import pytest
import torch

import redraft
from redraft.cli import main
from redraft.learning import run
from redraft.learning.budget import Clock
from redraft.learning.muon import Muon

TRAIN = ["train", "pairs.tsv", "-o", "model", "--threads", "1"]


@pytest.fixture(autouse=True)
def at_every_step(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(run, "SECONDS_APART", 0)


def fit(stop_at=None, resume=False):
    """Two stages of a small regression. Gives the weights, and the number of steps that were made."""
    torch.manual_seed(0)
    (checkpoints := run.Checkpoints(Path("kept"), "data")).begin(resume)
    network, random, steps = torch.nn.Linear(3, 3), np.random.default_rng(0), itertools.count()
    training = run.Run(checkpoints=checkpoints)
    for _ in range(2):
        optimisers = [Muon([network.weight]), torch.optim.AdamW([network.bias])]
        for progress in training.stage(network, optimisers, 5, "", Clock(), random):
            if next(steps) == stop_at:
                return None
            network.zero_grad()
            (
                network(torch.tensor(random.random(3), dtype=torch.float32)) - progress
            ).square().sum().backward()
            for optimiser in optimisers:
                optimiser.step()
    checkpoints.clear()
    return [weight.tolist() for weight in network.parameters()], next(steps)


@pytest.mark.parametrize("stop_at", [0, 3, 5, 8])
def test_a_resumed_run_repeats_no_step_and_ends_as_an_unbroken_one(stop_at):
    weights, steps = fit()
    fit(stop_at)
    assert fit(resume=True) == (weights, steps - stop_at)
    assert not Path("kept").exists()


def test_time_that_was_spent_before_counts_against_the_limit():
    clock = Clock.minutes(100)
    progress = next(clock.share(0.5).steps(1000, "", done=1, spent=1500))
    assert (progress, clock.left) == pytest.approx((0.5, 4500), rel=0.05)


def test_the_command_goes_on_after_ctrl_c(toy_pairs, monkeypatch, capsys, caplog):
    def write_pairs(seed):
        Path("pairs.tsv").write_text("".join(f"{draft}\t{target}\n" for draft, target in toy_pairs(40, seed)))

    def step(*_):
        if next(steps) == 80:
            raise KeyboardInterrupt

    monkeypatch.setattr(run, "SECONDS_APART", 0.1)
    monkeypatch.setattr(torch.nn.utils, "clip_grad_norm_", step)
    steps = itertools.count()
    write_pairs(0)
    assert main(TRAIN) == 130
    assert main(TRAIN) == 2
    assert "add --resume" in capsys.readouterr().err
    write_pairs(1)
    assert main([*TRAIN, "--resume"]) == 1
    assert "other data" in capsys.readouterr().err
    write_pairs(0)
    assert main([*TRAIN, "--resume"]) == 0
    assert "Going on from" in caplog.text
    assert redraft.load("model").correct("tbe rnan said").text == "the man said"
    assert not Path("model.checkpoints").exists()


def test_a_damaged_checkpoint_is_named():
    fit(stop_at=3)
    Path("kept/stage-0.safetensors").write_bytes(b"half")
    with pytest.raises(redraft.DataError, match=r"stage-0.*damaged"):
        fit(resume=True)


@pytest.mark.parametrize("device", ["cuda:99", "gpu"])
def test_a_device_that_is_not_there_is_refused(toy_pairs, device):
    with pytest.raises(redraft.UsageError, match="--device cpu"):
        redraft.train(toy_pairs(20), device=device)
