"""Deep Q-learning (Guo, equations 6 and 7): sample, target, loss, step."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from redraft.candidates import Candidates, Scores
from redraft.learning.experience import STOP, Options
from redraft.learning.replay import Replay
from redraft.state import State

OUTPUTS = 3
"""A Q-network maps an Observation to (n, 3): the edit's own reward, the return that follows it, and a
confidence logit. Q is the sum of the first two, so edits scored but not taken can teach the first."""


class Observation(NamedTuple):
    features: Tensor
    """(n, features), for n candidates."""
    owner: Tensor
    """(n,), each candidate's place in `contexts`."""
    contexts: Sequence[Any]


@dataclass(frozen=True)
class LearnerSettings:
    discount: float = 0.0
    batch_size: int = 128
    target_refresh: int = 100
    """Updates between copies of the network into the target network."""
    gradient_clip: float = 5.0
    listwise: float = 0.0
    """The weight of a loss on ranking a decision's best option first. It needs every option scored."""
    listwise_sharpness: float = 3.0

    def __post_init__(self) -> None:
        if not 0 <= self.discount < 1:
            raise ValueError(f"the discount must be at least 0 and below 1, not {self.discount}")


class QLearner:
    def __init__(
        self, network: nn.Module, optimiser: torch.optim.Optimizer, replay: Replay, settings: LearnerSettings
    ) -> None:
        self.network = network
        self.optimiser = optimiser
        self.replay = replay
        self.settings = settings
        self._target = copy.deepcopy(network).eval()
        self._updates = 0

    def values(self, states: Sequence[State], candidates: Candidates) -> Scores:
        return network_scores(self.network, candidates)

    def update(self) -> float:
        """One gradient step on a sample of the replay memory. Returns the loss."""
        places, experiences, importance = self.replay.sample(self.settings.batch_size)
        observation = _observe([experience.options for experience in experiences])
        rewards = torch.from_numpy(np.concatenate([experience.rewards for experience in experiences]))
        firsts = np.cumsum([0] + [len(experience.rewards) for experience in experiences])
        acted = [place for place, experience in enumerate(experiences) if experience.taken != STOP]
        taken = torch.tensor([firsts[place] + experiences[place].taken for place in acted], dtype=torch.long)
        scored = ~rewards.isnan()
        rewards = rewards.nan_to_num()

        future = self._best_values([experiences[place].following for place in acted])
        target = rewards[taken] + self.settings.discount * future

        self.network.train()
        own, later, logit = self.network(observation).float().unbind(-1)
        q = own + later
        td_error = q[taken] - target
        doubt = functional.binary_cross_entropy_with_logits(logit, (rewards > 0).float(), reduction="none")
        weights = torch.from_numpy(importance)
        per_option = weights[observation.owner] * scored
        loss = (per_option * ((own - rewards) ** 2 + doubt)).sum() / per_option.sum()
        loss += (weights[acted] * td_error**2).sum() / len(experiences)
        if self.settings.listwise:
            ranking = _listwise_loss(q * self.settings.listwise_sharpness, rewards, observation)
            loss += self.settings.listwise * (weights * ranking).mean()

        self.optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), self.settings.gradient_clip)
        self.optimiser.step()

        errors = np.zeros(len(experiences), np.float32)
        errors[acted] = td_error.detach().numpy()
        self.replay.report_errors(places, errors)
        self._updates += 1
        if self._updates % self.settings.target_refresh == 0:
            self._target.load_state_dict(self.network.state_dict())
        return float(loss.detach())

    @torch.no_grad()
    def _best_values(self, following: Sequence[Options | None]) -> Tensor:
        """The target network's value of each next decision. Stopping, worth 0, is always an option."""
        values = torch.zeros(len(following))
        open_ = [place for place, options in enumerate(following) if options is not None]
        if open_ and self.settings.discount:
            observation = _observe([options for options in following if options is not None])
            values[open_] = _best(self._target(observation).float()[:, :2].sum(-1), observation)
        return values


@torch.no_grad()
def network_scores(network: nn.Module, candidates: Candidates) -> Scores:
    if not len(candidates):
        return Scores(np.zeros(0, np.float32), np.zeros(0, np.float32))
    network.eval()
    owner = torch.from_numpy(candidates.row).long()
    outputs = network(Observation(torch.from_numpy(candidates.features), owner, candidates.contexts))
    return Scores.of(outputs.float().numpy())


def _observe(decisions: Sequence[Options]) -> Observation:
    features = [options.features for options in decisions]
    owner = np.repeat(np.arange(len(decisions)), [len(block) for block in features])
    contexts = [options.context for options in decisions]
    return Observation(torch.from_numpy(np.concatenate(features)), torch.from_numpy(owner), contexts)


def _best(values: Tensor, observation: Observation) -> Tensor:
    """(n,) to (decisions,): the highest of a decision's values and stopping's 0."""
    return torch.zeros(len(observation.contexts)).scatter_reduce(0, observation.owner, values, "amax")


def _listwise_loss(logits: Tensor, rewards: Tensor, observation: Observation) -> Tensor:
    """(decisions,): minus the log chance that a softmax over the options and stopping picks a best one."""
    owner = observation.owner
    best = _best(rewards, observation)
    peak = _best(logits.detach(), observation)
    mass, stop_mass = (logits - peak[owner]).exp(), (-peak).exp()
    on_best = (stop_mass * (best == 0)).index_add(0, owner, mass * (rewards == best[owner]))
    return stop_mass.index_add(0, owner, mass).log() - (on_best + 1e-12).log()
