"""The long, supervised stages of training: on which device they run, and how they survive being stopped.

A resumed run starts again from the top. Preparing follows from the seed and is quick, and each stage then
takes up where its checkpoint left off.
"""

import json
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import nn
from torch.optim import Optimizer

from redraft.atomic import SCRATCH, atomic_file
from redraft.errors import DataError, UsageError
from redraft.learning.budget import Clock

SECONDS_APART = 15.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkpoints:
    """A folder with one file for each stage."""

    folder: Path
    fingerprint: str = ""
    """Sums up what is being trained."""

    def begin(self, resume: bool) -> None:
        found = {self._read(path)[0]["fingerprint"] for path in self._files()}
        if resume and found - {self.fingerprint}:
            raise DataError(
                f"{self.folder}: that run had other data or options; give the same, or leave out --resume"
            )
        if self.fingerprint in found and not resume:
            raise UsageError(
                f"{self.folder}: holds a run of this training; add --resume, or delete that folder"
            )
        if resume:
            log.info("Going on from %s." if found else "%s has no checkpoint, so starting anew.", self.folder)
        elif found:
            log.warning("Starting anew, in place of another training that was stopped in %s.", self.folder)
            self.clear()
        if self.folder.exists() and not (self.folder.is_dir() and os.access(self.folder, os.W_OK)):
            raise DataError(f"{self.folder}: checkpoints cannot be written here; move it out of the way")

    def clear(self) -> None:
        for path in [*self._files(), *self.folder.glob(SCRATCH)]:
            path.unlink()
        with suppress(OSError):  # It may be missing, or hold something that is not ours.
            self.folder.rmdir()

    def save(self, stage: int, network: nn.Module, optimisers: Sequence[Optimizer], **facts: Any) -> None:
        tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
        for number, optimiser in enumerate(optimisers):
            for place, state in optimiser.state_dict()["state"].items():
                tensors |= {f"{number}/{place}/{name}": tensor for name, tensor in state.items()}
        # Tied weights share their memory, which a tensor file cannot say.
        copies = {name: tensor.cpu().contiguous().clone() for name, tensor in tensors.items()}
        metadata = {"facts": json.dumps(facts | {"fingerprint": self.fingerprint})}
        with atomic_file(self._path(stage)) as file:
            file.write(safetensors.torch.save(copies, metadata))

    def restore(self, stage: int, network: nn.Module, optimisers: Sequence[Optimizer]) -> dict[str, Any]:
        """Gives the facts that were saved with the stage, if it was."""
        if not self._path(stage).exists():
            return {}
        facts, tensors = self._read(self._path(stage))
        network.load_state_dict(_under("network", tensors))
        for number, optimiser in enumerate(optimisers):
            own = _under(str(number), tensors)
            state = {int(place): _under(place, own) for place in {name.split("/")[0] for name in own}}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
        return facts

    def _path(self, stage: int) -> Path:
        return self.folder / f"stage-{stage}.safetensors"

    def _files(self) -> list[Path]:
        return list(self.folder.glob("stage-*.safetensors"))

    def _read(self, path: Path) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
        try:
            with safetensors.safe_open(path, "pt") as file:
                names = file.keys()
                return json.loads(file.metadata()["facts"]), {name: file.get_tensor(name) for name in names}
        except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
            raise DataError(
                f"{path}: the checkpoint is damaged; delete {self.folder} to start anew"
            ) from error


@dataclass(frozen=True)
class Run:
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    checkpoints: Checkpoints | None = None
    _stages: Iterator[int] = field(default_factory=count)

    def stage(
        self,
        network: nn.Module,
        optimisers: Sequence[Optimizer],
        steps: int,
        label: str,
        clock: Clock,
        random: np.random.Generator,
    ) -> Iterator[float]:
        """Like `Clock.steps`. While it lasts, the network is on the device."""
        stage, checkpoints = next(self._stages), self.checkpoints
        network.to(self.device)
        facts = checkpoints.restore(stage, network, optimisers) if checkpoints else {}
        done, spent = facts.get("done", 0), facts.get("spent", 0.0)
        random.bit_generator.state = facts.get("random", random.bit_generator.state)
        began = clock.time.now()
        due = spent + SECONDS_APART

        def save(done: int, optimisers: Sequence[Optimizer]) -> None:
            if checkpoints:
                state, spent = random.bit_generator.state, clock.time.now() - began
                checkpoints.save(stage, network, optimisers, done=done, spent=spent, random=state)

        for step, progress in enumerate(clock.steps(steps, label, done, spent), done + 1):
            yield progress
            if (spent := clock.time.now() - began) >= due:
                save(step, optimisers)
                due = spent + SECONDS_APART
        save(steps, ())
        network.cpu()


def _under(prefix: str, tensors: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    return {
        name.partition("/")[2]: tensor for name, tensor in tensors.items() if name.startswith(f"{prefix}/")
    }
