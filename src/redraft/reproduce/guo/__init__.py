"""Guo, "Generating Text with Deep Reinforcement Learning" (2015): the paper's system and its experiments."""

from redraft.reproduce.guo.experiments import reproduce

__all__ = ["reproduce"]
